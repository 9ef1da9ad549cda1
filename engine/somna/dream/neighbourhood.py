"""The new memories of a store, each with the current ones that are most like it."""

from collections.abc import Collection, Iterable, Set
from itertools import islice, pairwise

import msgspec

from somna.encoder.files import ModelFiles
from somna.recall.alike import WordNeighbours
from somna.store import catalog, vectors
from somna.store.connection import Connection
from somna.store.records import Record
from somna.text.scripts import latin_share
from somna.text.terms import terms
from somna.writing.clashes import CANDIDATES, SPARE_CANDIDATES, Judge

NEAR_LIKENESS = 0.4
NEAR_SHARE = 0.3  # Of their words, without an encoder.
READ_CHARACTERS = 400
_SLICE = 1000


class Near(msgspec.Struct, frozen=True, gc=False):
    record: Record
    likeness: float  # By the encoder or, without one, the share of their words in common.


class Neighbourhood:
    def __init__(
        self, db: Connection, current: dict[str, int], new: Set[str], model: ModelFiles | None
    ) -> None:
        """`current` gives each memory's key, oldest first."""
        self.judge = Judge()
        self.by_meaning = model is not None
        self._words: dict[str, frozenset[str]] = {}
        self.records: dict[str, Record] = {}
        self.near: dict[str, list[Near]] = {}  # Oldest first, and its neighbours best first.
        if new and len(current) > 1:
            if model:
                self._by_meaning(db, current, new, model)
            else:
                self._by_words(db, current, new)

    def words(self, record: Record) -> Set[str]:
        claims = self.judge.claims(record)
        if len(claims) == 1:  # As most have. A copy of each would take much memory.
            return claims[0].keys
        if record.id not in self._words:
            keys = {key for claim in claims for key in claim.keys}
            start = f"{record.title or ''} {record.text[:READ_CHARACTERS]}"
            self._words[record.id] = frozenset(keys or (term.key for term in terms(start)))
        return self._words[record.id]

    def _by_meaning(
        self, db: Connection, current: dict[str, int], new: Collection[str], model: ModelFiles
    ) -> None:
        from somna.encoder.nearest import nearest

        ids = list(current)
        wanted = [row for row, memory_id in enumerate(ids) if memory_id in new]
        encoded = vectors.in_order(db, model.vector_key, ids)
        found = nearest(model.profile, encoded, wanted, CANDIDATES, NEAR_LIKENESS)
        while some := dict(islice(found, _SLICE)):
            rows = {*some, *(row for near in some.values() for row, _ in near)}
            self._load(db, current, (ids[row] for row in rows))
            for row, near in some.items():
                record = self.records[ids[row]]
                others = (Near(self.records[ids[other]], likeness) for other, likeness in near)
                if model.profile.english_only:
                    others = (each for each in others if self._is_real(record, each.record))
                self.near[record.id] = list(others)

    def _is_real(self, first: Record, second: Record) -> bool:
        """To an English encoder all texts of another language look alike, so words must agree."""
        is_read = all(claim.english for claim in self.judge.claims(first)[:1])
        if is_read and (first.text.isascii() or latin_share(first.text[:READ_CHARACTERS]) > 0.5):
            return True
        return _share(self.words(first), self.words(second)) >= NEAR_SHARE

    def _by_words(self, db: Connection, current: dict[str, int], new: Collection[str]) -> None:
        ids, index = {key: memory_id for memory_id, key in current.items()}, WordNeighbours(db)
        self._load(db, current, new)
        found = {
            memory_id: index.of(self.records[memory_id].text, CANDIDATES + SPARE_CANDIDATES)
            for memory_id in current
            if memory_id in new
        }
        self._load(db, current, {ids[key] for keys in found.values() for key in keys if key in ids})
        for memory_id, keys in found.items():
            own = self.words(self.records[memory_id])
            others = [self.records[ids[k]] for k in keys if ids.get(k, memory_id) != memory_id]
            near = (Near(other, _share(own, self.words(other))) for other in others[:CANDIDATES])
            ranked = sorted(near, key=lambda n: (-n.likeness, n.record.counter, n.record.id))
            self.near[memory_id] = [each for each in ranked if each.likeness >= NEAR_SHARE]

    def _load(self, db: Connection, current: dict[str, int], ids: Iterable[str]) -> None:
        unread = (current[memory_id] for memory_id in ids if memory_id not in self.records)
        while keys := list(islice(unread, _SLICE)):
            records = list(catalog.by_keys(db, keys).values())
            _compact(records)
            self.records |= {record.id: record for record in records}


def _compact(records: list[Record]) -> None:
    """Halve their size: most fields equal those of the record before. No dream edits a value."""
    for before, record in pairwise(records):
        for name in Record.__struct_fields__:
            if getattr(record, name) == (value := getattr(before, name)):
                setattr(record, name, value)


def _share(first: Set[str], second: Set[str]) -> float:
    return round(2 * len(first & second) / (len(first) + len(second) or 1), 2)
