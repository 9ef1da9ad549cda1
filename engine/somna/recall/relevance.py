"""Fuse words, meaning and time into one number.

Scores are added, and not ranks, because a sum keeps a scale on which "I don't know" can be said.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from somna.encoder.tokenizer import in_background
from somna.recall.advice import advise_on_model
from somna.recall.corpus import Corpus
from somna.recall.parts import parts_of
from somna.recall.periods import period_in
from somna.recall.words import WordSignal
from somna.text.chunks import CHUNK_BYTES
from somna.text.scripts import latin_share
from somna.text.terms import Term, terms
from somna.text.thesaurus import Table
from somna.workspace import Workspace

if TYPE_CHECKING:
    from somna.encoder.comparing import Vectors
    from somna.encoder.model import Encoder
    from somna.recall.meaning import MeaningSignal

# Beside an encoder that can read the question, and without one. The exponent says that half of a
# question's words are much less than half of the evidence.
WORDS_WEIGHT, WORDS_WEIGHT_ALONE = 0.6, 1.5
COVERAGE_EXPONENT, COVERAGE_EXPONENT_ALONE = 2, 1.45
FOREIGN_TRUST = 0.25  # To an English encoder, all texts in one foreign script look alike.
PERIOD_GAIN = 0.6
LONGEST_THINNED = 12  # In terms. In a longer text, a common word has little weight as it is.

# One word in common is much of a short text, so that needs a higher score to mean as much.
HANDICAP_TIMES_TERMS = 1.05
TERMS_RANGE = (2, 7)
# These apply to the parts of a prompt other than what is asked: side orders, logs, and the gist.
# Each rare word in common gains a fixed amount, since its share of a long prompt would be nothing.
ASIDE_HANDICAP, ASIDE_HANDICAP_ALONE = 0.26, 1.3
RARE_WORD_GAIN, RARE_WORD_GAIN_ALONE = 0.08, 0.4
WARNING_GAIN = 0.05  # For a memory that warns, since a prompt may ask for the very thing.

_WARNING = r"(?i)\b(?:don['’]t|do not|never|avoid|must not)\b"


class Part:
    """One text to search for, with its signals."""

    def __init__(self, text: str, words: WordSignal, is_asked: bool, aside_handicap: float) -> None:
        self.text, self.words, self.is_asked = words.respelled(text), words, is_asked
        self.meaning: MeaningSignal | None = None
        self.length = sum(term.weight for term in words.asked if not term.whole)
        self.handicap = handicap(self.length) + (0 if is_asked else aside_handicap)

    def encode(self, encoder: Encoder, without: Sequence[Term] = ()) -> Vectors:
        """Words that much of the store has, such as the project's name, count half."""
        whole = _without(self.text, without)
        rarer = _without(whole, self.words.common) if self.length <= LONGEST_THINNED else whole
        is_other = rarer != whole and any(terms(rarer))
        return encoder.encode_question(whole, rarer) if is_other else encoder.encode_question(whole)


class Scale:
    """How words count beside meaning, by how well the encoder can read the question."""

    def __init__(self, encoder: Encoder | None, question: str) -> None:
        self.trust = _trust(encoder, question)
        self._words_weight = self.blend(WORDS_WEIGHT, WORDS_WEIGHT_ALONE)
        self._exponent = self.blend(COVERAGE_EXPONENT, COVERAGE_EXPONENT_ALONE)

    def blend(self, with_encoder: float, alone: float) -> float:
        return self.trust * with_encoder + (1 - self.trust) * alone

    def weigh_words(self, coverage: float) -> float:
        return float(self._words_weight * coverage**self._exponent)


class Relevance(Scale):
    def __init__(
        self, ws: Workspace, corpus: Corpus, question: str, tables: Sequence[Table], count: int
    ) -> None:
        """`count` is how many `candidates` it finds: the most relevant memories, best first."""
        # Signs alone mean nothing to an encoder, which would match them to whatever it cannot read.
        self.encoder = encoder = ws.model.encoder() if any(map(str.isalnum, question)) else None
        self.is_word = encoder.knows if encoder else lambda word: False
        gist, *_ = found = parts_of(question, partial(_promise, corpus))
        super().__init__(encoder, gist)
        aside = self.blend(ASIDE_HANDICAP, ASIDE_HANDICAP_ALONE)
        self.parts = [
            Part(text, WordSignal(corpus, text, self.is_word, tables), is_asked, aside)
            for text, is_asked in found.items()
            if text == gist or any(terms(text))
        ]
        self.whole = self.parts[0]
        self.corpus, self._period = corpus, period_in(gist, ws.now)
        self._scores: dict[int, float] = {}
        self._bonuses: dict[int, dict[str, float]] = {}
        sought = count * (3 if self._period else 1)
        wait = encoder and in_background(lambda: [part.encode(encoder) for part in self.parts])
        docs = {d for p in self.parts for d in p.words.likeliest(sought if encoder else 2 * sought)}
        self.load(docs)
        if encoder and wait:
            from somna.recall.meaning import MeaningSignal

            for part, vector in zip(self.parts, wait(), strict=True):
                part.meaning = meaning = MeaningSignal(corpus, encoder, vector)
                docs.update(meaning.closest(sought))
            self.load(docs)
            if left := meaning.unencoded:
                ws.notice(f"{left:,} memories are found by words alone until `somna model pull`.")
            advise_on_model(ws, encoder.files, [gist])
        scored = sorted([(self.of(doc), doc) for doc in docs], reverse=True)[:count]
        self.candidates = {doc: score for score, doc in scored if score}

    def load(self, docs: Collection[int]) -> None:
        """Fetch what scoring needs of many memories at once, ahead of asking one by one."""
        for part in self.parts:
            part.words.load(docs)
        if self._period or not self.whole.is_asked:
            self.corpus.load(docs)

    def of(self, doc: int) -> float:
        if doc not in self._scores:
            self._scores[doc] = sum(self.signals(doc).values())
        return self._scores[doc]

    def of_whole(self, doc: int) -> float:
        """By the words and meaning of the whole question alone."""
        return self.weigh_words(self.whole.words.coverage(doc)) + self.by_meaning(self.whole, doc)

    def signals(self, doc: int) -> dict[str, float]:
        """What its relevance is the sum of."""
        signals = self._by_part(self.best_part(doc), doc)
        if self._period:
            nearness = self._period.nearness(self.corpus[doc].record.valid_from)
            signals["date"] = PERIOD_GAIN * nearness * sum(signals.values())
        return signals

    def best_part(self, doc: int) -> Part:
        if len(self.parts) == 1:
            return self.whole
        return max(self.parts, key=lambda part: sum(self._by_part(part, doc).values()))

    def by_meaning(self, part: Part, doc: int) -> float:
        return self.trust * part.meaning.likeness(doc) if part.meaning else 0.0

    def _by_part(self, part: Part, doc: int) -> dict[str, float]:
        words, meaning = self.weigh_words(part.words.coverage(doc)), self.by_meaning(part, doc)
        signals = {"words": words, "meaning": meaning}
        if part is not self.whole and (words or meaning):
            signals["part"] = self.whole.handicap - part.handicap
        return signals if part.is_asked or not (words or meaning) else signals | self._bonus(doc)

    def _bonus(self, doc: int) -> dict[str, float]:
        if doc not in self._bonuses:
            text = self.corpus[doc].record.text
            gain = self.blend(RARE_WORD_GAIN, RARE_WORD_GAIN_ALONE)
            scatter = max(len(text) / CHUNK_BYTES, 1) ** 0.5  # A long note shares words by chance.
            shared = max(part.words.rare_words(doc) for part in self.parts)
            self._bonuses[doc] = {
                "rare_words": gain * shared / scatter,
                "warning": WARNING_GAIN if re.search(_WARNING, text[:CHUNK_BYTES]) else 0,
            }
        return self._bonuses[doc]


def handicap(length: float) -> float:
    """Of a text of so many terms."""
    fewest, most = TERMS_RANGE
    return HANDICAP_TIMES_TERMS / min(max(length, fewest), most)


def _promise(corpus: Corpus, text: str) -> float:
    """A quick guess at whether a memory is about it: it has words that only a few memories have."""
    holders = corpus.count_holders({term.key for term in terms(text)})
    return sum(1 / count for count in sorted(holders.values()) if count)


def _trust(encoder: Encoder | None, question: str) -> float:
    if encoder is None:
        return 0.0
    return max(latin_share(question), FOREIGN_TRUST) if encoder.files.profile.english_only else 1.0


def _without(text: str, unwanted: Sequence[Term]) -> str:
    words = "|".join(re.escape(term.source) for term in unwanted)
    return re.sub(rf"\b(?:{words})\b(?:'s)?", "", text) if words else text
