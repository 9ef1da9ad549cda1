"""Which memories a reader sees. Every read asks its `View`, and none decides this itself."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

from somna.api.base import Scope
from somna.errors import SomnaError
from somna.store import catalog
from somna.store.database import Store
from somna.store.records import Record

if TYPE_CHECKING:
    from somna.code.checkout import Checkout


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

    STATE = """CASE WHEN standing != 'live' THEN standing WHEN valid_to <= :now THEN 'expired'
               WHEN dormant THEN 'dormant' ELSE 'live' END"""
    CURRENT = "standing = 'live' AND coalesce(valid_to > :now, 1)"
    # The negation of CURRENT. Its first half lets SQLite use the index `memories_that_end`.
    ENDED = f"(standing != 'live' OR valid_to IS NOT NULL) AND NOT ({CURRENT})"

    def __init__(
        self, now: int, stores: Callable[[], list[Store]], checkout: Callable[[], Checkout]
    ) -> None:
        self.now, self._stores, self._checkout = now, stores, checkout
        self.parameters: dict[str, object] = {"now": now}  # Those of the SQL above.

    def state(self, record: Record) -> str:
        if record.standing != "live":
            return record.standing
        if record.has_expired(self.now):
            return "expired"
        return "dormant" if record.dormant else "live"

    def shows(self, record: Record) -> bool:
        return self.state(record) in ("live", "dormant")

    def shown_among(self, store: Store, keys: Collection[int]) -> list[Located]:
        records = catalog.by_keys(store.db, keys).values()
        return [Located(store, record) for record in records if self.shows(record)]

    def at(self, instant: int | None) -> View:
        """The same view at another moment, if one is given."""
        return self if instant is None else View(instant, self._stores, self._checkout)

    def stores(self, scope: Scope | None = None) -> list[Store]:
        """The stores that exist and are turned on, the project's first."""
        return [store for store in self._stores() if scope in (None, store.scope)]

    @property
    def checkout(self) -> Checkout:
        return self._checkout()
