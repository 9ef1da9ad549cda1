"""Fuse words and meaning into one number, and say which numbers are more than chance.

Scores are added, and not ranks, because a sum keeps a scale on which "I don't know" can be said.
"""

import heapq
from math import log10

from somna.recall.corpus import Corpus
from somna.recall.words import WordSignal
from somna.text.scripts import latin_share
from somna.workspace import Workspace

WORDS_WEIGHT = 1.5
COVERAGE_EXPONENT = 1.6  # Half of a question's words are much less than half of the evidence.
FOREIGN_TRUST = 0.25  # To an English encoder, all texts in one foreign script look alike.

# What an unrelated question scores by chance. The best chance cosine grows with the store.
CHANCE_WORDS = 0.08
CHANCE_COSINE = 0.08
CHANCE_COSINE_PER_DECADE = 0.06
CHANCE_DECADES = 3
CONFIDENCE_MARGIN = 0.21


class Relevance:
    def __init__(self, ws: Workspace, corpus: Corpus, question: str) -> None:
        # Signs alone mean nothing to an encoder, which would match them to whatever it cannot read.
        encoder = ws.encoder() if any(map(str.isalnum, question)) else None
        self.words = WordSignal(corpus, question, encoder.knows if encoder else lambda word: False)
        self._meaning = None
        self._trust = 0.0
        if encoder:
            from somna.recall.meaning import MeaningSignal

            self._meaning = MeaningSignal(corpus, encoder, self.words.respelled(question))
            readable = latin_share(question) if encoder.files.english_only else 1.0
            self._trust = max(readable, FOREIGN_TRUST)
            if count := self._meaning.unencoded:
                ws.notice(f"{count:,} memories are found by words alone until `somna model pull`.")
        decades = min(log10(corpus.size), CHANCE_DECADES)
        chance_cosine = CHANCE_COSINE + CHANCE_COSINE_PER_DECADE * decades
        self.chance = CHANCE_WORDS + self._trust * chance_cosine
        self.likely = self.chance + CONFIDENCE_MARGIN

    def by_words(self, doc: int) -> float:
        return float(WORDS_WEIGHT * self.words.coverage.get(doc, 0.0) ** COVERAGE_EXPONENT)

    def by_meaning(self, doc: int) -> float:
        return self._trust * self._meaning.cosine(doc) if self._meaning else 0.0

    def of(self, doc: int) -> float:
        return self.by_words(doc) + self.by_meaning(doc)

    def candidates(self, count: int) -> dict[int, float]:
        """The most relevant memories, best first."""
        coverage = self.words.coverage
        docs = set(heapq.nlargest(2 * count, coverage, key=lambda doc: (coverage[doc], doc)))
        docs.update(self._meaning.closest(2 * count) if self._meaning else ())
        return {doc: score for score, doc in heapq.nlargest(count, ((self.of(d), d) for d in docs))}
