"""Notes on agents' sessions on this machine. They are no part of the log, and may be lost."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager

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
    PRAGMA user_version = 1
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
        self._db.rows("DELETE FROM notes WHERE time < ?", [now - KEPT_NOTES])


def discard(store: Store) -> None:
    """It may repeat the words of a memory that is being purged."""
    for file in store.path.parent.glob(f"{FILE_NAME}*"):
        file.unlink(missing_ok=True)


def _prepare(db: Connection) -> None:
    db.rows("PRAGMA secure_delete = ON")
    if not db.value("PRAGMA user_version"):
        db.script(_SCHEMA)
