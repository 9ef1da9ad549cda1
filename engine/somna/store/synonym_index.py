"""A large file of synonyms, indexed beside it, so that a question reads only its own lines."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from somna.errors import SomnaError
from somna.store.connection import Connection, as_json
from somna.store.disposable import open_disposable
from somna.text.thesaurus import MOST_ALTERNATIVES, Phrase, Table, keys_of, lines_of, shortened

FILE_NAME = "synonyms-1.db"  # Renumber it with any change to its tables, or to how terms are keyed.
LINES_AT_ONCE = 2000

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS source (stamp TEXT, checksum TEXT, done INTEGER);
    CREATE TABLE IF NOT EXISTS lines (id INTEGER PRIMARY KEY, line TEXT);
    CREATE TABLE IF NOT EXISTS phrases (
        first TEXT, second TEXT, line INTEGER, keys TEXT, PRIMARY KEY (first, second, line, keys)
    ) WITHOUT ROWID
"""


class IndexedTable(Table):
    def __init__(self, file: Path, stamp: str, read: Callable[[], str]) -> None:
        """`stamp` changes with the file, and is empty if that is not sure."""
        self._how, self._file, self._read = "yours", file.with_name(FILE_NAME), read
        with self._opened() as db:
            if not stamp or db.value("SELECT stamp FROM source") != stamp:
                _update(db, stamp, read())

    @cached_property
    def lines(self) -> list[str]:
        return lines_of(self._read())

    def _candidates(self, keys: Sequence[str]) -> Iterator[tuple[Phrase, str]]:
        sql = """SELECT keys, lines.line FROM phrases JOIN lines ON id = phrases.line
                 WHERE first = ? AND second IN (SELECT value FROM json_each(?)) LIMIT ?"""
        seconds = as_json(["", *keys])
        try:
            with self._opened() as db:
                rows = [
                    row for key in keys for row in db.rows(sql, [key, seconds, MOST_ALTERNATIVES])
                ]
        except SomnaError:
            return Table(self._read(), self._how)._candidates(keys)
        return ((tuple(phrase.split("\n")), line) for phrase, line in rows)

    @contextmanager
    def _opened(self) -> Iterator[Connection]:
        """A damaged index is deleted, and the next question makes a new one."""
        try:
            with closing(open_disposable(self._file, lambda db: db.script(_SCHEMA))) as db:
                if not db.value("SELECT file FROM pragma_database_list"):
                    raise SomnaError("store_busy", f"{self._file} cannot be used now.")
                yield db
        except SomnaError as error:
            if error.code == "store_damaged":
                self._file.unlink(missing_ok=True)
            raise


def _update(db: Connection, stamp: str, text: str) -> None:
    """In steps, so that a hook that runs out of time keeps its progress."""
    checksum = f"{len(text)} {zlib.crc32(text.encode(errors='replace'))}"
    if db.rows("SELECT checksum, done FROM source") != [(checksum, -1)]:
        lines = list(dict.fromkeys(lines_of(text)))
        while _index_more(db, checksum, lines):
            pass
    if stamp:
        db.rows("UPDATE source SET stamp = ? WHERE checksum = ? AND done < 0", [stamp, checksum])


def _index_more(db: Connection, checksum: str, lines: list[str]) -> bool:
    """Whether lines are left. `done` counts those in the index, and is -1 at the end."""
    with db.transaction(write=True):
        start = db.value("SELECT done FROM source WHERE checksum = ?", [checksum])
        if start is None:
            for table in ("source", "lines", "phrases"):
                db.rows(f"DELETE FROM {table}")
            db.rows("INSERT INTO source VALUES ('', ?, ?)", [checksum, start := 0])
        if start < 0:
            return False
        some = list(enumerate(lines[start : start + LINES_AT_ONCE], start))
        db.each("INSERT INTO lines VALUES (?, ?)", [(n, shortened(line)) for n, line in some])
        rows = [
            (keys[0], "".join(keys[1:2]), number, "\n".join(keys))
            for number, line in some
            for keys in filter(None, map(keys_of, line.partition(":")[0].split(",")))
        ]
        db.each("INSERT OR IGNORE INTO phrases VALUES (?, ?, ?, ?)", rows)
        db.rows("UPDATE source SET done = ?", [start + len(some) if some else -1])
    return bool(some)
