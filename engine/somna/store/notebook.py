"""Notes on agents' sessions on this machine. They are no part of the log, and may be lost."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Literal

from somna.clock import DAY
from somna.store.connection import Connection
from somna.store.database import Store
from somna.store.disposable import open_disposable

FILE_NAME = "sessions.sqlite"
KEPT_SUMMARIES = 20
KEPT_NOTES = 30 * DAY

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS notes (
        session TEXT, kind TEXT, value TEXT, time INTEGER, UNIQUE (session, kind, value)
    );
    CREATE TABLE IF NOT EXISTS summaries (session TEXT UNIQUE, time INTEGER, summary TEXT);
    CREATE TABLE IF NOT EXISTS given (
        session TEXT, what TEXT, kind TEXT, time INTEGER, tokens INTEGER,
        cited INTEGER DEFAULT 0, corrected INTEGER DEFAULT 0, UNIQUE (session, what)
    );
    PRAGMA user_version = 2
"""


class Notebook:
    def __init__(self, db: Connection) -> None:
        self._db = db

    @classmethod
    @contextmanager
    def beside(cls, stores: Sequence[Store], *, create: bool = True) -> Iterator["Notebook"]:
        """The first store's."""
        file = stores[0].path.with_name(FILE_NAME) if stores and stores[0].writable else None
        is_wanted = file and (create or file.exists())
        with closing(open_disposable(file if is_wanted else None, _prepare)) as db:
            yield cls(db)

    def note(self, session: str, kind: str, value: str, now: int) -> bool:
        """Whether it is new. Of several processes that note the same, one is told so."""
        sql = "INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?) RETURNING 1"
        return bool(self._db.rows(sql, [session, kind, value, now]))

    def notes(self, session: str, kind: str) -> list[str]:
        sql = "SELECT value FROM notes WHERE session = ? AND kind = ? ORDER BY rowid"
        return self._db.column(sql, [session, kind])

    def began(self, session: str) -> int | None:
        time: int | None = self._db.value(
            "SELECT min(time) FROM notes WHERE session = ?", [session]
        )
        return time

    def strike(self, session: str, kind: str) -> None:
        self._db.rows("DELETE FROM notes WHERE session = ? AND kind = ?", [session, kind])

    def together(self) -> AbstractContextManager[None]:
        return self._db.transaction(write=True)

    def summarise(self, session: str, summary: str, now: int) -> None:
        self._db.rows("REPLACE INTO summaries VALUES (?, ?, ?)", [session, now, summary])
        newest = "SELECT rowid FROM summaries ORDER BY rowid DESC LIMIT ?"
        self._db.rows(f"DELETE FROM summaries WHERE rowid NOT IN ({newest})", [KEPT_SUMMARIES])

    def summaries(self) -> list[tuple[str, int, str]]:
        """Each one's session, time and text, newest first."""
        return self._db.rows("SELECT * FROM summaries ORDER BY rowid DESC")

    def drop_old_notes(self, now: int) -> None:
        for table in ("notes", "given"):
            self._db.rows(f"DELETE FROM {table} WHERE time < ?", [now - KEPT_NOTES])

    def give(
        self, session: str, ids: Sequence[str], refs: Sequence[str], tokens: int, now: int
    ) -> None:
        """Count the memories and passages of one answer to a hook, and what it cost."""
        rows = [("", "cost", tokens)] if tokens else []
        rows += [(i, "memory", 0) for i in ids] + [(ref, "passage", 0) for ref in refs]
        self._db.each(
            """INSERT INTO given (session, time, what, kind, tokens) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens""",
            [(session, now, *row) for row in rows],
        )

    def given(self, session: str) -> list[str]:
        sql = "SELECT what FROM given WHERE session = ? AND kind = 'memory'"
        return self._db.column(sql, [session])

    def mark(self, session: str, memory_id: str, how: Literal["cited", "corrected"]) -> None:
        sql = f"UPDATE given SET {how} = 1 WHERE session = ? AND what = ?"
        self._db.rows(sql, [session, memory_id])

    def usefulness(self) -> dict[str, float]:
        """From -1 to 1, for each memory that was cited. A correction outweighs its citation."""
        sql = "SELECT what, sum(cited - 2 * corrected) FROM given WHERE cited GROUP BY what"
        return {what: net / (abs(net) + 2) for what, net in self._db.rows(sql)}

    def totals(self, now: int) -> list[int]:
        """Sessions, tokens, memories, passages, citations and corrections."""
        [row] = self._db.rows(
            """SELECT count(DISTINCT session), total(tokens), total(kind = 'memory'),
            total(kind = 'passage'), total(cited), total(corrected) FROM given WHERE time >= ?""",
            [now - KEPT_NOTES],
        )
        return [int(each) for each in row]


def discard(store: Store) -> None:
    """It may repeat the words of a memory that is being purged."""
    for file in store.path.parent.glob(f"{FILE_NAME}*"):
        file.unlink(missing_ok=True)


def _prepare(db: Connection) -> None:
    db.rows("PRAGMA secure_delete = ON")
    if db.value("PRAGMA user_version") < 2:
        db.script(_SCHEMA)
