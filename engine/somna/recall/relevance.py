"""Fuse words, meaning and time into one number, and say which numbers are more than chance.

Scores are added, and not ranks, because a sum keeps a scale on which "I don't know" can be said.
"""

from collections.abc import Collection, Sequence
from itertools import islice
from math import log10

from somna.recall.corpus import Corpus
from somna.recall.periods import period_in
from somna.recall.words import WordSignal
from somna.text import terms
from somna.text.scripts import latin_share
from somna.text.thesaurus import Table
from somna.workspace import Workspace

# Beside an encoder that can read the question, and without one.
WORDS_WEIGHT = 0.66
WORDS_WEIGHT_ALONE = 1.5
COVERAGE_EXPONENT = 1.45  # Half of a question's words are much less than half of the evidence.
FOREIGN_TRUST = 0.25  # To an English encoder, all texts in one foreign script look alike.
RARITY_EMPHASIS = 1.6  # How much more the store's rarest word counts in the question's vector.
PERIOD_GAIN = 0.6

# What an unrelated question scores by chance. The best chance likeness grows with the store.
CHANCE_WORDS = 0.08
CHANCE_LIKENESS = 0.08
CHANCE_LIKENESS_PER_DECADE = 0.06
CHANCE_DECADES = 3
RUNNERS_UP = 4  # Chance brings one memory near a question, and seldom several unlike ones.
FEWEST_WORDS = 3  # For those to count. Nonsense lies a little near to everything.
# How far above chance an answer lies. One word in common is much of a short question, so the
# margin shrinks with its length; and it grows with a large store, in which chance keeps rising.
MARGIN_TIMES_TERMS = 0.63
TERMS_RANGE = (2, 7)
MARGIN_WITHOUT_ENCODER = 0.05
MARGIN_PER_FURTHER_DECADE = 0.11


class Relevance:
    def __init__(
        self, ws: Workspace, corpus: Corpus, question: str, tables: Sequence[Table], count: int
    ) -> None:
        """`count` is how many `candidates` it finds: the most relevant memories, best first."""
        # Signs alone mean nothing to an encoder, which would match them to whatever it cannot read.
        encoder = ws.model.encoder() if any(map(str.isalnum, question)) else None
        self._is_word = encoder.knows if encoder else lambda word: False
        self.words = WordSignal(corpus, question, self._is_word, tables)
        self._corpus, self._period = corpus, period_in(question, ws.now)
        self._scores: dict[int, float] = {}
        self._meaning = None
        self._trust = 0.0
        sought = count * (3 if self._period else 1)
        wait = encoder.begin_question(*self._as_read(question)) if encoder else None
        self.load(docs := self.words.likeliest(sought if encoder else 2 * sought))
        if encoder and wait:
            from somna.recall.meaning import MeaningSignal

            self._meaning = MeaningSignal(corpus, encoder, wait())
            self.load(docs := [*docs, *self._meaning.closest(sought)])
            readable = latin_share(question) if encoder.files.profile.english_only else 1.0
            self._trust = max(readable, FOREIGN_TRUST)
            if left := self._meaning.unencoded:
                ws.notice(f"{left:,} memories are found by words alone until `somna model pull`.")
        self._words_weight = WORDS_WEIGHT_ALONE - self._trust * (WORDS_WEIGHT_ALONE - WORDS_WEIGHT)
        decades = log10(corpus.size)
        growth = CHANCE_LIKENESS_PER_DECADE * min(decades, CHANCE_DECADES)
        self._chance_likeness = CHANCE_LIKENESS + growth
        self.chance = CHANCE_WORDS + self._trust * self._chance_likeness
        self.likely = self.chance + self._margin(max(decades - CHANCE_DECADES, 0))
        scored = sorted([(self.of(doc), doc) for doc in set(docs)], reverse=True)[:count]
        self.candidates = {doc: score for score, doc in scored if score}

    def is_on_topic(self) -> bool:
        """Whether the best candidate beats chance, or those behind it do in meaning."""
        if max(self.candidates.values(), default=0.0) >= self.chance:
            return True
        words = (term.source for term in self.words.asked if term.source.isalpha())
        if sum(len(word) > 2 and self._is_word(word) for word in words) < FEWEST_WORDS:
            return False
        nearest = self.words.unlike(sorted(self.candidates, key=self.by_meaning, reverse=True))
        behind = map(self.by_meaning, islice(nearest, 1, 1 + RUNNERS_UP))
        return sum(behind) > RUNNERS_UP * self._chance_likeness

    def load(self, docs: Collection[int]) -> None:
        """Ahead of asking about them one by one."""
        self.words.load(docs)
        if self._period:
            self._corpus.load(docs)

    def by_words(self, doc: int) -> float:
        return float(self._words_weight * self.words.coverage(doc) ** COVERAGE_EXPONENT)

    def by_meaning(self, doc: int) -> float:
        return self._trust * self._meaning.likeness(doc) if self._meaning else 0.0

    def of(self, doc: int) -> float:
        if doc not in self._scores:
            score = self.by_words(doc) + self.by_meaning(doc)
            if self._period:
                score *= 1 + PERIOD_GAIN * self._period.nearness(
                    self._corpus[doc].record.valid_from
                )
            self._scores[doc] = score
        return self._scores[doc]

    def _as_read(self, question: str) -> tuple[str, dict[str, float]]:
        """For the encoder: with its typos put right, names split, and weight on its rare words."""
        respelled = terms.with_names_split(self.words.respelled(question))
        return respelled, {word: RARITY_EMPHASIS * rare for word, rare in self.words.rarity.items()}

    def _margin(self, further_decades: float) -> float:
        fewest, most = TERMS_RANGE
        length = sum(term.weight for term in self.words.asked if not term.whole)
        for_size = MARGIN_PER_FURTHER_DECADE * further_decades
        for_words = (1 - self._trust) * MARGIN_WITHOUT_ENCODER
        return MARGIN_TIMES_TERMS / min(max(length, fewest), most) + for_size + for_words
