"""Reading a host's SQLite database without changing it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from somna.errors import SomnaError
from somna.transcripts.lines import open_file
from somna.transcripts.records import LONGEST_RECORD
from somna.transcripts.values import ANY, decode

Database = sqlite3.Connection


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    path = Path(os.path.realpath(path))
    address = path.as_uri() + ("?immutable=1" if _is_at_rest(path) else "?mode=ro")
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=2)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_RECORD)
            yield database
    except sqlite3.Error as error:
        raise SomnaError("io_error", f"Cannot read {path}: {error}.") from None


def _is_at_rest(path: Path) -> bool:
    """Whether it uses a write-ahead log and has none. Even a reader would then create one."""
    if os.path.exists(f"{path}-wal"):
        return False
    with open_file(path) as file:
        return file.read(19)[18:] == b"\x02"


def columns(database: Database, table: str) -> set[str]:
    """Empty if there is no such table."""
    return {row[1] for row in database.execute(f"PRAGMA table_info({table})")}


def cell(database: Database, table: str, column: str, key_column: str, key: object) -> bytes:
    """One value, or nothing if it is missing or too long."""
    query = f"SELECT CAST({column} AS BLOB) FROM {table} WHERE {key_column} = ?"
    try:
        row = database.execute(query, (key,)).fetchone()
    except sqlite3.DataError:
        return b""
    return row[0] if row and row[0] else b""


def document(database: Database, table: str, column: str, key_column: str, key: object) -> object:
    return decode(ANY, cell(database, table, column, key_column, key))
