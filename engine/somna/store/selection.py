"""Which memories a read is about: by state, kind, tag and either clock."""

from collections.abc import Iterable

import msgspec

from somna.store import catalog, log
from somna.store.connection import Connection, as_json
from somna.store.records import Record, fold_record

# Spelled so that its negation matches the partial index on memories that end.
_ENDED = "(standing != 'live' OR valid_to IS NOT NULL) AND (standing != 'live' OR valid_to <= :now)"
_TRUE_AT = """standing NOT IN ('forgotten', 'pending') AND valid_from <= :at
              AND coalesce(valid_to > :at, 1)"""
_STATE = """CASE WHEN standing != 'live' THEN standing WHEN valid_to <= :now THEN 'expired'
            WHEN dormant THEN 'dormant' ELSE 'live' END"""


class Selection(msgspec.Struct, frozen=True, kw_only=True):
    """By default, what is current: live or dormant.

    Being current does not depend on `valid_from`, so a clock that was set back hides nothing.
    """

    now: int
    history: bool = False
    states: tuple[str, ...] = ()
    at: int | None = None
    known_at: int | None = None
    kinds: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    since: int | None = None
    until: int | None = None
    pinned: bool = False
    disputed: bool = False
    anchored: bool = False
    idle_since: int | None = None

    def count(self, db: Connection) -> int:
        sql = f"SELECT count(*) FROM memories WHERE {self._condition()}"
        return int(db.value(sql, self._parameters()))

    def keys(self, db: Connection) -> dict[str, int]:
        """By id, oldest first."""
        sql = f"SELECT id, key FROM memories WHERE {self._condition()} ORDER BY counter, id"
        return dict(db.rows(sql, self._parameters()))

    def newest(self, db: Connection, limit: int | None = None) -> list[Record]:
        clauses = f"WHERE {self._condition()} ORDER BY counter DESC, id DESC LIMIT :limit"
        limited = {**self._parameters(), "limit": -1 if limit is None else limit}
        return list(catalog.select(db, clauses, limited).values())

    def hidden(self, db: Connection) -> tuple[set[int], dict[int, Record]]:
        """The keys that are left out, and the records that `known_at` shows as they once were."""
        if self.known_at is None:
            return self._hidden_now(db), {}
        then = msgspec.structs.replace(self, now=self.known_at, known_at=None)
        hidden = then._hidden_now(db)
        earlier: dict[int, Record] = {}
        changed = "SELECT key, id, recorded_at FROM memories WHERE changed_at > ?"
        for key, memory_id, recorded_at in db.rows(changed, [self.known_at]):
            hidden.add(key)
            if recorded_at <= self.known_at:
                known = [e for e in log.history(db, memory_id) if e.time <= self.known_at]
                if record := fold_record(known):
                    earlier[key] = record
        return hidden - then._admitted(earlier.items()), earlier

    def _hidden_now(self, db: Connection) -> set[int]:
        condition = self._condition()
        negation = _ENDED if condition == f"NOT ({_ENDED})" else f"NOT ({condition})"
        return set(db.column(f"SELECT key FROM memories WHERE {negation}", self._parameters()))

    def _admitted(self, records: Iterable[tuple[int, Record]]) -> set[int]:
        """Judge records that are in no table by the same SQL, in a catalog of their own."""
        scratch = Connection(None)
        try:
            scratch.script(catalog.SCHEMA)
            for key, record in records:
                catalog.retag(scratch, catalog.put(scratch, key, record), (), record.tags)
            sql = f"SELECT key FROM memories WHERE {self._condition()}"
            return set(scratch.column(sql, self._parameters()))
        finally:
            scratch.close()

    def _condition(self) -> str:
        current = not (self.history or self.states or self.at is not None)
        conditions = {
            f"NOT ({_ENDED})": current,
            _TRUE_AT: self.at is not None,
            f"{_STATE} IN (SELECT value FROM json_each(:states))": bool(self.states),
            "kind IN (SELECT value FROM json_each(:kinds))": bool(self.kinds),
            "valid_from >= :since": self.since is not None,
            "valid_from <= :until": self.until is not None,
            "woken_at < :idle_since": self.idle_since is not None,
            "pinned": self.pinned,
            "disputed": self.disputed,
            "key IN (SELECT key FROM places)": self.anchored,
        }
        tagged = [
            f"key IN (SELECT key FROM tags WHERE tag = :tag{n})" for n in range(len(self.tags))
        ]
        return (
            " AND ".join([*(sql for sql, wanted in conditions.items() if wanted), *tagged]) or "1"
        )

    def _parameters(self) -> dict[str, object]:
        return {
            **{name: getattr(self, name) for name in ("now", "at", "since", "until", "idle_since")},
            "states": as_json(self.states),
            "kinds": as_json(self.kinds),
            **{f"tag{n}": tag.casefold() for n, tag in enumerate(self.tags)},
        }


def count_by_state(db: Connection, now: int) -> dict[str, int]:
    return dict(db.rows(f"SELECT {_STATE}, count(*) FROM memories GROUP BY 1", {"now": now}))
