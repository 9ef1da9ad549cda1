"""Filter a view's memories by state, kind, tag and time."""

from collections.abc import Iterable

import msgspec

from somna import dates
from somna.api.base import Scope
from somna.api.reads import Filters
from somna.reading.view import Located, View
from somna.store import catalog, log
from somna.store.connection import Connection, as_json
from somna.store.records import Record, fold_record
from somna.text.labels import tag_names


class Selection(msgspec.Struct, frozen=True):
    """By default, all that the view shows. `history`, `states` and `at` reach beyond that."""

    view: View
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
    branch: str | None = None

    @classmethod
    def of(cls, view: View, filters: Filters) -> "Selection":
        return cls(
            view,
            kinds=tuple(filters.kinds),
            states=tuple(filters.states),
            pinned=filters.pinned,
            tags=tag_names(filters.tags),
            since=dates.parse(filters.since, "start", "since", view.now),
            until=dates.parse(filters.until, "end", "until", view.now),
        )

    def memories(self, scope: Scope | None = None) -> list[Located]:
        """Store by store, newest first."""
        return [Located(s, record) for s in self.view.stores(scope) for record in self.newest(s.db)]

    def count(self, db: Connection) -> int:
        sql = f"SELECT count(*) FROM memories WHERE {self._condition()}"
        return int(db.value(sql, self._parameters(db)))

    def keys(self, db: Connection) -> dict[str, int]:
        """By id, oldest first."""
        sql = f"SELECT id, key FROM memories WHERE {self._condition()} ORDER BY counter, id"
        return dict(db.rows(sql, self._parameters(db)))

    def newest(self, db: Connection, limit: int | None = None) -> list[Record]:
        clauses = f"WHERE {self._condition()} ORDER BY counter DESC, id DESC LIMIT :limit"
        limited = {**self._parameters(db), "limit": -1 if limit is None else limit}
        return list(catalog.select(db, clauses, limited).values())

    def hidden(self, db: Connection) -> tuple[set[int], dict[int, Record]]:
        """The keys that are left out, and the records that `known_at` shows as they once were."""
        if self.known_at is None:
            return self._hidden_now(db), {}
        then = msgspec.structs.replace(self, view=self.view.at(self.known_at), known_at=None)
        hidden = then._hidden_now(db)
        earlier: dict[int, Record] = {}
        changed = "SELECT key, id, recorded_at FROM memories WHERE changed_at > ?"
        for key, memory_id, recorded_at in db.rows(changed, [self.known_at]):
            hidden.add(key)
            if recorded_at <= self.known_at:
                known = [e for e in log.history(db, memory_id) if e.time <= self.known_at]
                if record := fold_record(known):
                    earlier[key] = record
        return hidden - then._admitted(db, earlier.items()), earlier

    def _hidden_now(self, db: Connection) -> set[int]:
        condition = self._condition()
        negation = self.view.ENDED if condition == self.view.CURRENT else f"NOT ({condition})"
        return set(db.column(f"SELECT key FROM memories WHERE {negation}", self._parameters(db)))

    def _admitted(self, db: Connection, records: Iterable[tuple[int, Record]]) -> set[int]:
        """Apply the same SQL to past states of records, by putting them in a scratch table."""
        scratch = Connection(None)
        try:
            scratch.script(catalog.SCHEMA)
            for key, record in records:
                catalog.retag(scratch, catalog.put(scratch, key, record), (), record.tags)
            sql = f"SELECT key FROM memories WHERE {self._condition()}"
            return set(scratch.column(sql, self._parameters(db)))
        finally:
            scratch.close()

    def _condition(self) -> str:
        current = not (self.history or self.states or self.at is not None)
        conditions = {
            self.view.CURRENT: current,
            self.view.TRUE_AT: self.at is not None,
            f"{self.view.STATE} IN (SELECT value FROM json_each(:states))": bool(self.states),
            "kind IN (SELECT value FROM json_each(:kinds))": bool(self.kinds),
            "valid_from >= :since": self.since is not None,
            "valid_from <= :until": self.until is not None,
            "woken_at < :idle_since": self.idle_since is not None,
            "branch = :branch": self.branch is not None,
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

    def _parameters(self, db: Connection) -> dict[str, object]:
        return {
            **self.view.parameters(db),
            **{name: getattr(self, name) for name in ("at", "since", "until", "idle_since")},
            "branch": self.branch,
            "states": as_json(self.states),
            "kinds": as_json(self.kinds),
            **{f"tag{n}": tag.casefold() for n, tag in enumerate(self.tags)},
        }
