"""The word signal: what share of a question's information each memory holds."""

import re
from collections import defaultdict
from collections.abc import Callable
from math import log

from somna.api.results import Match
from somna.recall import spelling
from somna.recall.corpus import Corpus
from somna.recall.spelling import Reading
from somna.store import catalog, word_index
from somna.store.word_index import FULL_WEIGHT
from somna.text.terms import Term, terms

MOST_TERMS = 128
LITERAL_COVERAGE = 0.7
# In a store of one memory every word is in all of them, and would count for next to nothing.
SMALLEST_SAMPLE = 50


class WordSignal:
    """`coverage[doc]` is the share of the question's total IDF that the memory matches.

    Unlike BM25 it has a fixed scale, so it can be added to a cosine and can say "no match".
    """

    def __init__(self, corpus: Corpus, question: str, is_word: Callable[[str], bool]) -> None:
        self._corpus = corpus
        self._is_word = is_word
        self._found: list[tuple[Term, Reading, dict[int, int]]] = []
        asked = list({term.key: term for term in terms(question)}.values())[:MOST_TERMS]
        self.keys = {term.key for term in asked}
        self.coverage = self._cover(asked) if asked else self._find_literally(question)
        for doc in corpus.hidden.intersection(self.coverage):
            del self.coverage[doc]

    def matches(self, doc: int) -> list[Match]:
        first: dict[str, Match] = {}
        for term, reading, holders in self._found:
            if doc in holders:
                match = Match(asked=term.source, found=reading.word, how=reading.how)
                first.setdefault(term.key, match)
        return list(first.values())

    def respelled(self, question: str) -> str:
        """The question with its typos put right, for an encoder to which they are noise."""
        for term, reading, _ in self._found:
            if reading.how == "typo" and not term.whole:
                question = re.sub(rf"\b{re.escape(term.source)}\b", reading.word, question)
        return question

    def _cover(self, asked: list[Term]) -> dict[int, float]:
        matched: dict[int, float] = defaultdict(float)
        total = 0.0
        size = max(self._corpus.size, SMALLEST_SAMPLE)
        for term in asked:
            weights, frequency = self._look_up(term)
            if not frequency and term.whole:
                continue  # Its parts speak for it.
            information = term.weight * log(1 + (size - frequency + 0.5) / (frequency + 0.5))
            total += information
            for doc, weight in weights.items():
                matched[doc] += information * weight
        return {doc: value / total / FULL_WEIGHT for doc, value in matched.items()}

    def _look_up(self, term: Term) -> tuple[dict[int, float], int]:
        """How well each memory matches a term, and in how many memories it counts as found."""
        exact = self._postings(term, Reading("exact", term.key, term.source))
        weights: dict[int, float] = dict(exact)
        others = spelling.readings(self._corpus, term, in_store=bool(exact), is_word=self._is_word)
        for reading in others:
            for doc, weight in self._postings(term, reading).items():
                weights.setdefault(doc, weight * spelling.WEIGHTS[reading.how])
        return weights, len(exact) or len(weights)

    def _postings(self, term: Term, reading: Reading) -> dict[int, int]:
        holders: dict[int, int] = {}
        for store, offset in self._corpus.parts:
            holders.update(word_index.postings(store.db, reading.key, offset))
        self._found.append((term, reading, holders))
        return holders

    def _find_literally(self, question: str) -> dict[int, float]:
        """For a question of only signs or function words, which the index leaves out."""
        phrase = r"\s+".join(map(re.escape, question.split()))
        pattern = re.compile(rf"(?:(?<!\w)|(?!\w)){phrase}(?:(?!\w)|(?<!\w))", re.IGNORECASE)
        return {
            offset + key: LITERAL_COVERAGE
            for store, offset in self._corpus.parts
            for key, record in catalog.select(store.db).items()
            if any(map(pattern.search, word_index.indexed_fields(record)))
        }
