"""Score the turns and commits of history against a question, on recall's scale."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterable
from math import log10
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from somna.history import meaning
from somna.history.index import Index, Said
from somna.recall.confidence import CHANCE_LIKENESS_PER_DECADE
from somna.recall.parts import parts_of
from somna.recall.relevance import Scale, handicap
from somna.recall.words import COMMON_SHARE, MOST_TERMS, SMALLEST_SAMPLE, idf
from somna.text.terms import terms

if TYPE_CHECKING:
    from somna.encoder.model import Encoder

BY_WORDS, BY_MEANING = 100, 40  # How many entries each signal puts forward.
USUAL_LENGTH = 40  # In terms. A match in a longer text is likelier to be chance.
LENGTH_EXPONENT, NEARBY_LENGTH_EXPONENT = 0.08, 0.16
TURN_SHARE = 0.5  # For a word that is elsewhere in the turn.
KIND_WEIGHTS = {"command": 0.8, "summary": 0.8}
WORDS_GAIN = 2  # Beside an encoder, which has read only a little of each turn.
# The bars for a likely answer, and for speaking unasked. Chance rises with the size of history.
LIKELY, SURE = 0.1, 0.22
LIKELY_WITHOUT_ENCODER, SURE_WITHOUT_ENCODER = -0.05, 0.1
LEAD = 0.05  # A weak match is shown only if it is this far above chance.


class Match(NamedTuple):
    said: Said  # The best entry of its turn.
    score: float = 0.0
    is_weak: bool = False
    is_sure: bool = False


class Question:
    def __init__(self, index: Index, text: str) -> None:
        self._index, self._size = index, index.size()
        self._holders: dict[str, int] = {}
        self.gist = next(iter(parts_of(text, lambda sentence: 0)))
        asked = list({term.key: term for term in terms(self.gist)}.values())[:MOST_TERMS]
        rarity = self.rarity([term.key for term in asked])
        information = {
            term.key: term.weight * rarity[term.key]
            for term in asked
            if self._holders[term.key] or not term.whole
        }
        total = sum(information.values())
        self.worths = {key: each / total for key, each in information.items()}
        self._handicap = handicap(sum(term.weight for term in asked if not term.whole))

    def rarity(self, keys: Collection[str]) -> dict[str, float]:
        self._holders |= self._index.count_holders([k for k in keys if k not in self._holders])
        return {key: idf(self._holders[key], self._size) for key in keys}

    def coverage(self, keys: Iterable[str]) -> float:
        """The share of its information that some terms hold."""
        return sum(self.worths[key] for key in self.worths.keys() & keys)

    def matches(self, encoder: Encoder | None) -> list[Match]:
        """One for each turn or commit that may answer, best first."""
        likenesses = meaning.likenesses(self._index, encoder, self.gist) if encoder else {}
        scale = Scale(encoder if likenesses else None, self.gist)
        many = COMMON_SHARE * max(self._size, SMALLEST_SAMPLE)
        rarer = [key for key in self.worths if self._holders[key] <= many] or list(self.worths)
        ids = self._index.matching(rarer, BY_WORDS)
        ids += heapq.nlargest(BY_MEANING, likenesses, likenesses.__getitem__)
        places = dict.fromkeys((said.source, said.turn) for said in self._index.with_ids(ids))
        measured = [self._measure(source, turn, likenesses) for source, turn in places]
        usual = median([likeness for *_, likeness in measured if likeness is not None] or [0])
        chance = CHANCE_LIKENESS_PER_DECADE * log10(self._size or 1)
        likely = chance + self._handicap + scale.blend(LIKELY, LIKELY_WITHOUT_ENCODER)
        sure = chance + self._handicap + scale.blend(SURE, SURE_WITHOUT_ENCODER)
        scored = []
        for said, coverage, likeness in measured:
            score = scale.blend(WORDS_GAIN, 1) * scale.weigh_words(coverage)
            scored.append((score + scale.trust * (usual if likeness is None else likeness), said))
        scored.sort(key=lambda each: (-each[0], -each[1].at))
        return [
            Match(said, score, score < likely, score >= sure)
            for score, said in scored
            if score >= chance + LEAD
        ]

    def _measure(
        self, source: int, number: int, likenesses: dict[int, float]
    ) -> tuple[Said, float, float | None]:
        """A turn's best entry, its coverage, and its likeness if it has a vector.

        Half of the coverage is that of the turn with its neighbours: a matter takes several turns.
        """
        near = self._index.in_turns(source, number - 1, number + 1)
        turn = [said for said in near if said.turn == number and said.kind != "edit"]
        spoken = _spoken(turn)

        def coverage(said: Said) -> float:
            keys = set(said.keys.split())
            own = self._discounted(keys, LENGTH_EXPONENT)
            elsewhere = TURN_SHARE * self.coverage(spoken - keys)
            return (own + elsewhere) * KIND_WEIGHTS.get(said.kind, 1)

        own, best = max((coverage(said), said) for said in turn)
        nearby = self._discounted(_spoken(near) | set(best.keys.split()), NEARBY_LENGTH_EXPONENT)
        likeness = max((likenesses[s.id] for s in turn if s.id in likenesses), default=None)
        return best, (own + nearby) / 2, likeness

    def _discounted(self, keys: set[str], exponent: float) -> float:
        return float(self.coverage(keys) * min(USUAL_LENGTH / (len(keys) or 1), 1) ** exponent)


def _spoken(entries: Iterable[Said]) -> set[str]:
    return {key for said in entries if said.kind != "command" for key in said.keys.split()}
