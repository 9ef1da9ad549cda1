"""What was found of anchors whose files have changed, and where files have gone.

It is a cache beside the store, shared by all worktrees. It holds no word of any memory.
"""

from contextlib import suppress
from pathlib import Path

from somna.errors import SomnaError
from somna.store.disposable import Cache

VERDICTS_FILE = "verdicts-1.db"  # Renumber it with any change to its tables.
MOST_ROWS = 100_000  # The oldest go first.
ROWS_AT_ONCE = 100


class VerdictCache(Cache):
    SCHEMA = "CREATE TABLE IF NOT EXISTS verdicts (key BLOB UNIQUE, value BLOB)"

    def __init__(self, file: Path) -> None:
        super().__init__(file)
        self._unsaved: dict[bytes, bytes] = {}

    def get(self, key: bytes) -> bytes | None:
        with suppress(SomnaError):  # Another process may be holding it.
            sql = "SELECT value FROM verdicts WHERE key = ?"
            rows = [] if key in self._unsaved else self.open(create=False)._rows(sql, key)
            return rows[0][0] if rows else self._unsaved.get(key)
        return None

    def put(self, key: bytes, value: bytes) -> None:
        self._unsaved[key] = value
        if len(self._unsaved) >= ROWS_AT_ONCE:
            self._save()

    def close(self) -> None:
        self._save()
        super().close()

    def _save(self) -> None:
        rows, self._unsaved = self._unsaved, {}
        if db := self.open(create=True)._db if rows else None:
            with suppress(SomnaError), self._healing(), db.transaction(write=True):
                db.each("REPLACE INTO verdicts VALUES (?, ?)", rows.items())
                db.rows("DELETE FROM verdicts WHERE rowid <= last_insert_rowid() - ?", [MOST_ROWS])
