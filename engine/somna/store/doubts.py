"""Which commits have been compared with a store's memories, and the doubts that they raised.

It is a cache beside the store, shared by all worktrees. It holds no word of any memory.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from somna.errors import SomnaError
from somna.store.connection import as_json
from somna.store.disposable import Cache

DOUBTS_FILE = "doubts-1.db"  # Renumber it with any change to its tables, or to the scoring.

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS compared (
        hash TEXT PRIMARY KEY, position INTEGER, skipped INTEGER
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS heads (hash TEXT PRIMARY KEY, position INTEGER, skipped INTEGER);
    CREATE TABLE IF NOT EXISTS doubts (
        memory TEXT, hash TEXT, mark INTEGER, score REAL, reason TEXT, PRIMARY KEY (memory, hash)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS owner (identity TEXT)
"""


class Raised(NamedTuple):
    memory: str
    commit: str
    mark: int
    score: float
    reason: str


class DoubtCache(Cache):
    """A *position* is the length that the store's log had when something was compared."""

    SCHEMA = _SCHEMA

    def claim(self, identity: str) -> None:
        """Empty it, if it was filled for another store or with another encoder."""
        if self._rows("SELECT * FROM owner") != [(identity,)] and self._db:
            with self._healing(), self._db.transaction(write=True):
                for table in ("compared", "heads", "doubts", "owner"):
                    self._db.rows(f"DELETE FROM {table}")
                self._db.rows("INSERT INTO owner VALUES (?)", [identity])

    def progress_at(self, identity: str, head: str) -> tuple[int, int] | None:
        """The position up to which a commit's whole history is done, and how much was skipped."""
        sql = "SELECT position, skipped FROM heads, owner WHERE identity = ? AND hash = ?"
        rows = self._rows(sql, identity, head)
        return rows[0] if rows else None

    def finish(self, head: str, position: int, skipped: int) -> None:
        self._rows("REPLACE INTO heads VALUES (?, ?, ?)", head, position, skipped)

    def compared(self) -> dict[str, tuple[int, bool]]:
        return {row[0]: row[1:] for row in self._rows("SELECT * FROM compared")}

    def put(self, commits: Collection[str], position: int, raised: Iterable[Raised] | None) -> None:
        """With `None`, the commits were skipped."""
        if db := self._db:
            with self._healing(), db.transaction(write=True):
                rows = [(commit, position, raised is None) for commit in commits]
                db.each("REPLACE INTO compared VALUES (?, ?, ?)", rows)
                db.each("INSERT OR IGNORE INTO doubts VALUES (?, ?, ?, ?, ?)", raised or ())

    def drop(self, commits: Collection[str]) -> None:
        for table in ("doubts", "compared"):
            sql = f"DELETE FROM {table} WHERE hash IN (SELECT value FROM json_each(?))"
            self._rows(sql, as_json(commits))

    def raised(self, ids: Collection[str] | None = None) -> list[Raised]:
        """The closest first, from any branch."""
        among = "" if ids is None else "WHERE memory IN (SELECT value FROM json_each(?))"
        sql = f"SELECT * FROM doubts {among} ORDER BY score DESC, hash"
        with suppress(SomnaError):  # Another process may be holding it.
            return [Raised(*r) for r in self._rows(sql, *([] if ids is None else [as_json(ids)]))]
        return []
