"""A SQLite connection whose failures come out as errors that a person can act on."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from somna.errors import SomnaError, disk_full

BUSY_SECONDS = 60.0
PAGE_BYTES = 4096
WAL_BYTES = 4 << 20  # A longer write-ahead log is checkpointed, as by SQLite's own rule.
_LEAST_ROOM = 1 << 20

T = TypeVar("T")
Parameters = Sequence[object] | Mapping[str, object]


def as_json(values: Iterable[object]) -> str:
    """Pack values for `json_each`, which unlike placeholders has no limit on their number."""
    return msgspec.json.encode(list(values)).decode()


def wal_of(file: Path) -> Path:
    return file.with_name(f"{file.name}-wal")


def has_wal_race(version: tuple[int, int, int] = sqlite3.sqlite_version_info) -> bool:
    """Whether a checkpoint that overlaps a write can lose pages: SQLite's "WAL-reset bug"."""
    mended_in = {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}.get(version[:2], (3, 51, 3))
    return version < mended_in


def is_database(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(16) == b"SQLite format 3\0"


def _uri(file: Path) -> str:
    """SQLite refuses a host, so that of a Windows share goes into the path."""
    uri = file.absolute().as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


class Connection:
    def __init__(self, file: Path | None, *, shown_as: Path | None = None) -> None:
        """Open an existing file, or with `None` a database in memory.

        Errors name `shown_as`, where the file is a stand-in for that one.
        """
        self.path = shown_as or file or Path(":memory:")
        self._file = file
        self._address = f"{_uri(file)}?mode=rw" if file else ":memory:"
        try:
            self._db = sqlite3.connect(
                self._address,
                uri=True,
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
        except sqlite3.Error as error:
            raise self._explain(error) from error
        try:
            self.rows("PRAGMA synchronous = FULL")
            self.rows("PRAGMA fullfsync = ON")  # On macOS, a plain fsync stops at the disk's cache.
            self.rows("PRAGMA cache_size = -16000")
            if has_wal_race():  # Then `transaction` checkpoints, by the size of the file.
                self.script(
                    f"PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = {WAL_BYTES}"
                )
        except SomnaError:
            self.close()
            raise

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        try:
            return self._db.execute(sql, parameters).fetchall()
        except (sqlite3.Error, UnicodeDecodeError) as error:  # Its message may quote the damage.
            raise self._explain(error) from error

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def packed(self, kind: type[T], columns: str, rest: str, parameters: Parameters = ()) -> T:
        """Fetch rows as one JSON text, which for thousands of short ones is much quicker."""
        text = self.value(f"SELECT json_group_array(json_array({columns})) {rest}", parameters)
        try:
            return msgspec.json.decode(text, type=kind)
        except msgspec.DecodeError as error:
            raise damaged_index(self.path, str(error)) from error

    def each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self._db.executemany(sql, rows)
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._explain(error) from error

    def script(self, statements: str) -> None:
        """Run several statements. Unlike `executescript`, this stays inside the transaction."""
        for statement in statements.split(";"):
            self.rows(statement)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        """One snapshot to read, or all-or-nothing writes that wait their turn."""
        self.rows("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.rows("COMMIT")
        finally:
            if self._db.in_transaction:
                self._db.rollback()
        if write and self._file and has_wal_race():
            with suppress(OSError):
                if wal_of(self._file).stat().st_size > WAL_BYTES:
                    self.checkpoint()

    def checkpoint(self) -> None:
        """Copy the write-ahead log into the file, while a second connection keeps writers out.

        If a write is under way it does nothing, and that writer's turn comes next. SQLite's FULL
        mode is no substitute: when it cannot get the lock, it goes on without.
        """
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(self._address, uri=True, timeout=0)) as guard,
        ):
            guard.execute("BEGIN IMMEDIATE")
            self._db.execute("PRAGMA main.wal_checkpoint(PASSIVE)").fetchall()

    def attach(self, other: "Connection", name: str) -> None:
        self.rows("ATTACH ? AS ?", [other._address, name])

    def copy_to(self, file: Path) -> None:
        """Write a consistent copy, readable by this user alone, to a file that is new."""
        file.touch(0o600, exist_ok=False)
        try:
            self.rows("VACUUM INTO CAST(? AS TEXT)", [os.fsencode(file)])
            with file.open("rb+") as copy:  # Older SQLite leaves this to the caller.
                os.fsync(copy.fileno())
        except BaseException:
            file.unlink()
            raise

    def close(self) -> None:
        self._db.close()

    def _is_writable(self) -> bool:
        file = self._file or self.path
        files = (file.parent, file, wal_of(file), Path(f"{file}-shm"))
        return all(os.access(each, os.W_OK) for each in files if each.exists())

    def _explain(self, error: Exception) -> SomnaError:
        code = getattr(error, "sqlite_errorcode", 0)
        match code & 0xFF:
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                return busy(self.path)
            case sqlite3.SQLITE_READONLY if self._is_writable() and code == sqlite3.SQLITE_READONLY:
                return damaged(self.path, "its header forbids writing")
            case sqlite3.SQLITE_READONLY:
                return read_only(self.path)
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_CANTOPEN:
                return _unusable(self._file or self.path, str(error))
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return damaged(self.path, str(error))
        if "decode" in str(error):
            return damaged(self.path, "it holds text that is not UTF-8")
        if "unsupported file format" in str(error):
            return damaged(self.path, str(error))
        if "no such" in str(error) or "no column" in str(error):
            return damaged_index(self.path, str(error))
        return SomnaError("internal", f"SQLite refused a statement on {self.path}: {error}.")


def busy(path: Path) -> SomnaError:
    return SomnaError("store_busy", f"Another process is holding or moving {path}. Try again.")


def read_only(path: Path) -> SomnaError:
    return SomnaError(
        "store_read_only",
        f"{path} is read-only, so nothing was written. Fix its permissions, "
        "or run `somna init --here` if only .git is read-only.",
    )


def damaged(path: Path, cause: str) -> SomnaError:
    return SomnaError(
        "store_damaged",
        f"{path} is damaged ({cause}) and was left as it is. "
        "`somna recover` makes it anew from its last snapshot and from what can be read of it.",
    )


def damaged_index(path: Path, cause: str) -> SomnaError:
    message = f"A table in {path} is damaged ({cause}). `somna rebuild` remakes them from the log."
    return SomnaError("store_damaged", message)


def _unusable(file: Path, cause: str) -> SomnaError:
    """SQLite reports a full disk in several ways, and even a read needs room beside the file."""
    import shutil

    with suppress(OSError):
        if "full" in cause or shutil.disk_usage(file.parent).free < _LEAST_ROOM:
            return disk_full(file)
    message = f"Cannot use {file}: {cause}. Check its permissions and free space."
    return SomnaError("io_error", message)
