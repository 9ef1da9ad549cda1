"""The word signal: what share of a question's information each memory holds.

Only the postings of the rarer words are read, to find who may match. Those memories are then
scored exactly, from their own bags of terms. So the work hardly grows with the store.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from math import log
from typing import NamedTuple

from somna.api.results import Match
from somna.recall import spelling
from somna.recall.corpus import Corpus
from somna.store import catalog, word_index
from somna.store.word_index import FULL_WEIGHT, NEARBY_WEIGHT, Bag
from somna.text.terms import Term, terms
from somna.text.thesaurus import Alternative, Table

WEIGHTS = {"exact": 1.0, "yours": 1.0, "category": 0.95, "typo": 0.8, "prefix": 0.6, "variant": 0.6}
_SPELLINGS = ("exact", "typo", "prefix", "variant")
MOST_TERMS = 128
COMMON_SHARE = 0.2  # Of the store's memories.
LITERAL_COVERAGE = 0.7
# In a store of one memory every word is in all of them, and would count for next to nothing.
SMALLEST_SAMPLE = 50
POSTINGS_READ = 1200
POSTINGS_READ_PER_MEMORY = 0.03


class Way(NamedTuple):
    """One way in which a memory can match one of the question's terms."""

    term: int
    worth: float  # The share of the question that it stands for.
    reading: Alternative


class WordSignal:
    """Coverage is the share of the question's total IDF that a memory matches.

    Unlike BM25 it has a fixed scale, so it can be added to a cosine and can say "no match".
    """

    def __init__(
        self,
        corpus: Corpus,
        question: str,
        is_word: Callable[[str], bool],
        tables: Sequence[Table] = (),
    ) -> None:
        self._corpus = corpus
        self.asked = list({term.key: term for term in terms(question)}.values())[:MOST_TERMS]
        self.keys = {term.key for term in self.asked}
        self._bags: dict[int, Bag] = {}
        self._coverage = {} if self.asked else self._find_literally(question)
        self._ways: dict[str, list[Way]] = defaultdict(list)  # By their rarest key.
        self._holders = corpus.count_holders(self.keys)
        self._readings = self._read(is_word, tables)
        self._weigh()
        many = COMMON_SHARE * max(corpus.size, SMALLEST_SAMPLE)
        self.common = [term for term in self.asked if self._holders[term.key] > many]

    def likeliest(self, count: int) -> list[int]:
        worths = {key: max(way.worth for way in ways) or 1e-9 for key, ways in self._ways.items()}
        budget, read, unread = self._budget(), {}, []
        for key in sorted(worths, key=lambda key: self._holders[key] / worths[key] ** 2):
            if self._holders[key] <= budget:
                budget -= self._holders[key]
                read[key] = worths[key] / FULL_WEIGHT
            elif key in self.keys:
                unread.append(key)
        guesses = self._corpus.best_holders(read, count) | self._coverage
        if common := unread[:2]:  # Where they matter, those that hold both are guesses too.
            worth = sum(worths[key] for key in common)
            if sum(guess > worth for guess in guesses.values()) < count // 4:
                for doc in self._corpus.holding_all(common, count):
                    guesses[doc] = guesses.get(doc, 0) + worth
        shown = [(guess, doc) for doc, guess in guesses.items() if doc not in self._corpus.hidden]
        return [doc for _, doc in sorted(shown, reverse=True)[:count]]

    def load(self, docs: Collection[int]) -> None:
        """Score many memories at once, ahead of asking for them one by one."""
        for store, offset, keys in self._corpus.by_store([d for d in docs if d not in self._bags]):
            for key, bag in word_index.bags(store.db, keys):
                self._bags[offset + key] = bag
                if self.asked and not self._ways.keys().isdisjoint(bag.weights):
                    found = self._matched(bag).values()
                    self._coverage[offset + key] = sum(share for share, _ in found)

    def coverage(self, doc: int) -> float:
        if doc not in self._bags:
            self.load([doc])
        return self._coverage.get(doc, 0.0)

    def coverage_of(self, text: str) -> float:
        """Of a text that is not in the index, such as one chunk of a memory."""
        bag = Bag(dict.fromkeys((term.key for term in terms(text)), FULL_WEIGHT), (), ())
        return sum(share for share, _ in self._matched(bag).values())

    def rare_words(self, doc: int) -> float:
        """How many rare words a memory shares with the question. Commoner ones count far less."""
        self.load([doc])
        shares = (share for share, _ in self._matched(self._bags[doc]).values())
        return sum((share * self._rare_words) ** 2 for share in shares)

    def missing(self, doc: int) -> list[Term]:
        """The question's words that a memory lacks."""
        self.load([doc])
        found = self._matched(self._bags[doc])
        return [t for number, t in enumerate(self.asked) if not t.whole and number not in found]

    def names_subject_of(self, doc: int) -> bool:
        subject = self._bags[doc].subject if doc in self._bags else ()
        return bool(subject) and self.keys.issuperset(subject)

    def matches(self, doc: int) -> list[Match]:
        """A spelling of the word that was asked for is shown, even if another word scored."""
        self.load([doc])
        bag, found = self._bags[doc], []
        for term, (_, best) in sorted(self._matched(bag).items()):
            spelled = (r for r in self._readings[term] if r.how in _SPELLINGS and _holds(bag, r))
            shown = next(spelled, best)
            is_nearby = bag.weights[shown.keys[0]] <= NEARBY_WEIGHT * FULL_WEIGHT
            how = "code" if is_nearby else shown.how
            found.append(Match(asked=self.asked[term].source, found=shown.word, how=how))
        return found

    def respelled(self, question: str) -> str:
        """The question with its typos put right, for an encoder to which they are noise."""
        for term, readings in zip(self.asked, self._readings, strict=True):
            for reading in (each for each in readings if each.how == "typo" and not term.whole):
                question = re.sub(rf"\b{re.escape(term.source)}\b", reading.word, question)
        return question

    def _read(
        self, is_word: Callable[[str], bool], tables: Sequence[Table]
    ) -> list[list[Alternative]]:
        """For each term, those of its readings that the store has."""
        found = {term.key: [Alternative("exact", (term.key,), term.source)] for term in self.asked}
        words = [term.key for term in self.asked if not term.whole]
        for table in tables:
            for phrase, other in table.alternatives(words):
                for key in phrase if not self.keys.issuperset(other.keys) else ():
                    found[key].append(other)
        for term in self.asked:
            is_known = is_word if len(found[term.key]) == 1 else lambda word: True
            in_store = self._holders[term.key] > 0
            found[term.key] += spelling.readings(
                self._corpus, term, in_store=in_store, is_word=is_known
            )
        keys = {key for readings in found.values() for each in readings for key in each.keys}
        holders = self._holders = self._corpus.count_holders(keys)
        return [
            [r for r in readings if all(map(holders.get, r.keys))] for readings in found.values()
        ]

    def _weigh(self) -> None:
        information = [
            self._information(*each) for each in zip(self.asked, self._readings, strict=True)
        ]
        total = sum(information)
        self._rare_words = total / self._idf(1)  # As if each were in one memory only.
        for number, (term, readings) in enumerate(zip(self.asked, self._readings, strict=True)):
            for reading in readings:
                rarest = min(reading.keys, key=self._holders.__getitem__)
                # A common word is weak evidence, even as the synonym of a rare one.
                own = term.weight * self._idf(self._holders[rarest])
                worth = WEIGHTS[reading.how] * min(information[number], own) / total
                self._ways[rarest].append(Way(number, worth, reading))

    def _information(self, term: Term, readings: Sequence[Alternative]) -> float:
        spelled = (r for r in readings if r.how in _SPELLINGS)
        frequency = self._holders[term.key] or sum(self._holders[r.keys[0]] for r in spelled)
        if term.whole and not frequency:
            return 0.0  # Its parts speak for it.
        return term.weight * self._idf(frequency)

    def _idf(self, frequency: int) -> float:
        return idf(frequency, self._corpus.size)

    def _budget(self) -> float:
        """With a narrow filter, most of what is read would be thrown away."""
        corpus = self._corpus
        shown = max(corpus.size - len(corpus.hidden), 1)
        return (POSTINGS_READ + POSTINGS_READ_PER_MEMORY * corpus.size) * corpus.size / shown

    def _matched(self, bag: Bag) -> dict[int, tuple[float, Alternative]]:
        """The best way in which it matches each term."""
        weights = bag.weights
        best: dict[int, tuple[float, Alternative]] = {}
        for key in self._ways.keys() & weights.keys():
            for term, worth, reading in self._ways[key]:
                if reading.how != "exact" and not _holds(bag, reading):
                    continue
                found = worth * weights[key] / FULL_WEIGHT, reading
                if term not in best or found > best[term]:
                    best[term] = found
        return best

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


def idf(frequency: int, size: int) -> float:
    """How much a term tells, if so many of `size` texts hold it."""
    size = max(size, SMALLEST_SAMPLE, frequency)
    return log(1 + (size - frequency + 0.5) / (frequency + 0.5))


def _holds(bag: Bag, reading: Alternative) -> bool:
    """A product's name that is also an ordinary word counts only with its capital."""
    if reading.how == "category" and reading.word.isalpha() and not reading.word.islower():
        return reading.word in bag.names
    return all(key in bag.weights for key in reading.keys)
