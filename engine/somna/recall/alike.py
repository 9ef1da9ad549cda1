"""Find the memories that share most words with a text, in the same time in a store of any size."""

import heapq
from collections import defaultdict
from math import log

from somna.store import catalog, word_index
from somna.store.connection import Connection
from somna.text.terms import terms

READ_CHARACTERS = 1000
MOST_POSTINGS = 600  # Read for one text, those of its rarest words first.


class WordNeighbours:
    def __init__(self, db: Connection) -> None:
        self._db = db
        self._size = catalog.size(db)
        self._holders: dict[str, list[int]] = {}

    def of(self, text: str, count: int) -> list[int]:
        """Keys, in any state, the closest first and of those the latest."""
        keys = dict.fromkeys(term.key for term in terms(text[:READ_CHARACTERS]))
        for key in keys.keys() - self._holders.keys():
            self._holders[key] = word_index.latest_holders(self._db, key, MOST_POSTINGS)
        scores: dict[int, float] = defaultdict(float)
        budget = MOST_POSTINGS
        for holders in sorted((self._holders[key] for key in keys), key=len):
            if budget > 0 and len(holders) > 1:
                budget -= len(holders)
                weight = log(2 + self._size / len(holders))
                for holder in holders:
                    scores[holder] += weight
        return [key for _, key in heapq.nlargest(count, zip(scores.values(), scores, strict=True))]
