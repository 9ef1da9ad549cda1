"""Open a database beside a store that holds nothing which could not be lost."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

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
