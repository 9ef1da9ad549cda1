"""Open a database beside a store that holds nothing which could not be lost."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar, Self

from somna.errors import SomnaError
from somna.store.connection import Connection

PATIENCE_MILLISECONDS = 1000


def open_disposable(file: Path | None, prepare: Callable[[Connection], None]) -> Connection:
    """One that is damaged is begun anew. One that cannot be written lives in memory."""
    for _ in range(2):
        with suppress(OSError):
            if file and (db := _open(file, prepare)):
                return db
    prepare(db := Connection(None))
    return db


class Cache:
    """One that is opened when it is first needed, and made when there is something to keep."""

    SCHEMA: ClassVar[str]
    _db: Connection | None

    def __init__(self, file: Path) -> None:
        self._file, self._db = file, None

    def open(self, *, create: bool) -> Self:
        if self._db is None and (create or self._file.exists()):
            self._db = open_disposable(self._file, lambda db: db.script(self.SCHEMA))
        return self

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        with self._healing():
            return self._db.rows(sql, parameters) if self._db else []
        return []

    @contextmanager
    def _healing(self) -> Iterator[None]:
        """A damaged cache is deleted, and the next read fills a new one."""
        try:
            yield
        except SomnaError as error:
            if error.code != "store_damaged":
                raise
            Cache.close(self)
            with suppress(OSError):
                self._file.unlink()


def _open(file: Path, prepare: Callable[[Connection], None]) -> Connection | None:
    db = None
    try:
        file.touch(0o600)
        if not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)):
            return None
        db = Connection(file)
        db.rows(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS}")
        db.rows("PRAGMA synchronous = OFF")
        prepare(db)
    except SomnaError as error:
        if db:
            db.close()
        if error.code == "store_damaged":
            file.unlink(missing_ok=True)
        return None
    return db
