"""Score the turns and commits of history against a question, on recall's scale."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterable
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from somna.history import meaning
from somna.history.index import Index, Said
from somna.recall.parts import parts_of
from somna.recall.relevance import Scale
from somna.recall.words import COMMON_SHARE, MOST_TERMS, SMALLEST_SAMPLE, idf
from somna.text.terms import terms

if TYPE_CHECKING:
    from somna.encoder.model import Encoder

BY_WORDS, BY_MEANING = 80, 30  # How many entries each signal puts forward.
USUAL_LENGTH = 40  # In terms. A match in a longer text is likelier to be chance.
LENGTH_EXPONENT = 0.08
TURN_SHARE = 0.5  # For a word that is elsewhere in the turn.
KIND_WEIGHTS = {"command": 0.8, "summary": 0.8}


class Match(NamedTuple):
    score: float
    said: Said  # The best entry of its turn.
    coverage: float
    likeness: float
    is_weak: bool
    is_sure: bool = False  # Enough to be said unasked.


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
        self.length = sum(term.weight for term in asked if not term.whole)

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
        turns = [self._index.in_turns(source, turn, turn) for source, turn in places]
        closest = [
            max((likenesses[s.id] for s in turn if s.id in likenesses), default=None)
            for turn in turns
        ]
        usual = median([each for each in closest if each is not None] or [0])
        found = []
        for turn, likeness in zip(turns, closest, strict=True):
            coverage, said = self._best_of(turn)
            likeness = usual if likeness is None else likeness  # It waits for its vector.
            score = scale.weigh_words(coverage) + scale.trust * likeness
            found.append(Match(score, said, coverage, likeness, False))
        return sorted(found, key=lambda match: (-match.score, -match.said.at))

    def _best_of(self, turn: list[Said]) -> tuple[float, Said]:
        spoken = {key for said in turn if said.kind != "command" for key in said.keys.split()}

        def coverage(said: Said) -> float:
            keys = set(said.keys.split())
            own: float = (
                self.coverage(keys) * min(USUAL_LENGTH / (len(keys) or 1), 1) ** LENGTH_EXPONENT
            )
            return (own + TURN_SHARE * self.coverage(spoken - keys)) * KIND_WEIGHTS.get(
                said.kind, 1
            )

        return max((coverage(said), said) for said in turn if said.kind != "edit")
