"""Which memories a reader sees. Every read asks its `View`, and none decides this itself."""

from __future__ import annotations

from collections.abc import Callable, Collection
from copy import copy
from typing import TYPE_CHECKING, NamedTuple

from somna.api.base import Scope
from somna.branches.served import Served
from somna.errors import SomnaError
from somna.rulefiles.stated import Stated, stated_in
from somna.store import catalog, edges, projection
from somna.store.connection import Connection, as_json
from somna.store.database import Store
from somna.store.records import Record

if TYPE_CHECKING:
    from somna.branches.presence import Presence
    from somna.code.checkout import Checkout

_NO_KEYS = {"elsewhere": "[]", "kept": "[]"}


class Located(NamedTuple):
    """A memory, with the store that holds it."""

    store: Store
    record: Record

    @classmethod
    def read(cls, store: Store, memory_id: str) -> Located:
        for record in catalog.by_ids(store.db, [memory_id]).values():
            return cls(store, record)
        raise SomnaError("not_found", f"Memory {memory_id} was purged.")

    def reread(self) -> Located:
        """The memory as it is now. Call it under the write lock before deciding anything."""
        return self.read(self.store, self.record.id)


class View:
    """The stores as seen at one moment, from one checkout.

    A reader sees the *current* memories: those that are live or dormant. The rule is written as
    `state` for a loaded record and as the SQL below for a row, and a test holds them together.
    It ignores `valid_from`, so a clock that was set back hides nothing.
    """

    _ELSEWHERE = "key IN (SELECT value FROM json_each(:elsewhere))"
    _REPLACED = "(replaced_at IS NOT NULL AND key NOT IN (SELECT value FROM json_each(:kept)))"
    STATE = f"""CASE WHEN standing = 'forgotten' THEN standing
                WHEN standing = 'live' AND {_ELSEWHERE} THEN 'elsewhere'
                WHEN {_REPLACED} THEN 'superseded' WHEN standing != 'live' THEN standing
                WHEN expires_at <= :now THEN 'expired'
                WHEN dormant THEN 'dormant' ELSE 'live' END"""
    CURRENT = f"""standing = 'live' AND coalesce(expires_at > :now, 1)
                  AND NOT {_REPLACED} AND NOT {_ELSEWHERE}"""
    # The negation of CURRENT, as SQLite can answer it from the index `memories_that_end`.
    MAY_END = "(standing != 'live' OR expires_at IS NOT NULL OR replaced_at IS NOT NULL)"
    ENDED = f"""key IN (SELECT key FROM memories WHERE {MAY_END} AND NOT ({CURRENT})
                        UNION ALL SELECT value FROM json_each(:elsewhere))"""
    TRUE_AT = f"""standing NOT IN ('forgotten', 'pending')
                  AND valid_from <= :at AND coalesce(expires_at > :at, 1)
                  AND NOT ({_REPLACED} AND replaced_at <= :at) AND NOT {_ELSEWHERE}"""

    def __init__(
        self, now: int, stores: Callable[[], list[Store]], checkout: Callable[[], Checkout]
    ) -> None:
        self.now, self._stores, self._checkout = now, stores, checkout
        self._branching: dict[Store, _Branching] = {}

    def state(self, record: Record) -> str:
        if record.forgotten:
            return "forgotten"
        if record.standing == "live" and self.is_elsewhere(record):
            return "elsewhere"
        if record.successors and record.id not in self.served.kept:
            return "superseded"
        if record.standing != "live":
            return record.standing
        if record.has_expired(self.now):
            return "expired"
        return "dormant" if record.dormant else "live"

    def shows(self, record: Record) -> bool:
        return self.state(record) in ("live", "dormant")

    def stands(self, record: Record) -> bool:
        """Whether it is current, or has only expired."""
        return self.state(record) in ("live", "dormant", "expired")

    def is_elsewhere(self, record: Record) -> bool:
        return (record.work is not None or record.is_copy) and record.id in self.served.elsewhere

    def successors(self, record: Record) -> dict[str, int]:
        """What replaced a memory in this checkout, and when."""
        if not record.successors or self.is_elsewhere(record):
            return record.successors
        served = self.served
        here = {key: at for key, at in record.successors.items() if key not in served.elsewhere}
        return {} if record.id in served.kept else here

    def valid_to(self, record: Record) -> int | None:
        ends = [*self.successors(record).values(), record.expires_at]
        return min((end for end in ends if end is not None), default=None)

    @property
    def served(self) -> Served:
        found = [served for store in self.stores() if any(served := self._of(store).served)]
        return Served(*map(frozenset.union, *found)) if found[1:] else next(iter(found), Served())

    def stated(self, store: Store) -> Stated:
        """Which of a store's memories the rule files have now."""
        return self._of(store).stated

    def parameters(self, db: Connection) -> dict[str, object]:
        """Those of the SQL above, for one store."""
        keys = next((self._of(store).keys for store in self.stores() if store.db is db), _NO_KEYS)
        return {"now": self.now, **keys}

    def shown_among(self, store: Store, keys: Collection[int]) -> list[Located]:
        records = catalog.by_keys(store.db, keys).values()
        return [Located(store, record) for record in records if self.shows(record)]

    def at(self, instant: int | None) -> View:
        """The same view at another moment, if one is given."""
        other = copy(self)
        other.now = self.now if instant is None else instant
        return other

    def stores(self, scope: Scope | None = None) -> list[Store]:
        """The stores that exist and are turned on, the project's first."""
        return [store for store in self._stores() if scope in (None, store.scope)]

    @property
    def checkout(self) -> Checkout:
        return self._checkout()

    def _of(self, store: Store) -> _Branching:
        if store not in self._branching:
            self._branching[store] = _Branching(store, self._checkout)
        return self._branching[store].refreshed()


class _Branching:
    """What the checkout is served. It is worked out anew when the operation writes a version."""

    def __init__(self, store: Store, checkout: Callable[[], Checkout]) -> None:
        self._store, self._checkout = store, checkout
        self._presence: Presence | None = None
        self._mark: object = None

    def refreshed(self) -> _Branching:
        db = self._store.db
        if (mark := projection.versions_mark(db)) != self._mark:
            self.stated = stated_in(self._store, self._checkout)
            self.served = self._choose(db)
            ids = {"elsewhere": self.served.elsewhere, "kept": self.served.kept}
            self.keys = {name: as_json(catalog.keys_of(db, each)) for name, each in ids.items()}
            self._mark = mark
        return self

    def _choose(self, db: Connection) -> Served:
        works = catalog.works(db) if self._store.scope == "project" else {}
        if not (works or self.stated.absent or self.stated.side_by_side):
            return Served()
        from somna.branches.choosing import choose
        from somna.branches.presence import Presence

        if works:
            self._presence = self._presence or Presence(self._checkout())
        findings = self._presence.of(works) if works and self._presence else {}
        return choose(findings, edges.successions(db), self.stated)
