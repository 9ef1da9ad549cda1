"""Force a write into the middle of a checkpoint, and count the committed rows that are lost.

A checkpoint reads the log's header, unmaps the database, and only then reads how much of the log
was copied before. SQLite lets a program replace `munmap`, so the write is made from there.
"""

import _sqlite3
import ctypes
import json
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from somna.store.connection import Connection

ROWS = 200
SET_SYSTEM_CALL = 18  # The place of xSetSystemCall in a sqlite3_vfs, in pointers.

Unmap = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t)
Setter = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)


def replace_munmap(function: object) -> None:
    find = ctypes.CDLL(getattr(_sqlite3, "__file__", None)).sqlite3_vfs_find
    find.restype = ctypes.POINTER(ctypes.c_void_p)
    vfs = find(None)
    assert Setter(vfs[SET_SYSTEM_CALL])(vfs, b"munmap", function) == sqlite3.SQLITE_OK


def trial(file: Path, checkpoint: Callable[[Connection], object]) -> dict[str, int]:
    overlaps = []
    with closing(sqlite3.connect(file, isolation_level=None, timeout=0)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (round, filler)")
        writer.executemany("INSERT INTO t VALUES (0, zeroblob(3000))", [()] * ROWS)
        writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")

        def write_meanwhile(address: int, size: int) -> int:
            overlaps.append(address)
            with suppress(sqlite3.OperationalError):
                writer.execute("UPDATE t SET round = 2 WHERE rowid = 1")
            return int(Unmap(("munmap", ctypes.CDLL(None)))(address, size))

        with closing(Connection(file)) as db:
            db.script("PRAGMA mmap_size = 10000000; SELECT sum(round) FROM t")
            writer.executescript("UPDATE t SET round = 1; PRAGMA wal_checkpoint")
            replace_munmap(callback := Unmap(write_meanwhile))
            checkpoint(db)
            replace_munmap(None)
            del callback  # SQLite held only its address.
        writer.execute("UPDATE t SET round = 3")
    with closing(Connection(file)) as db:
        lost = db.value("SELECT count(*) FROM t WHERE round != 3")
    return {"overlaps": len(overlaps), "lost": lost}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        plain = trial(Path(folder, "plain.db"), lambda db: db.rows("PRAGMA wal_checkpoint"))
        somna = trial(Path(folder, "somna.db"), Connection.checkpoint)
    print(json.dumps({"sqlite": sqlite3.sqlite_version, "plain": plain, "somna": somna}))


if __name__ == "__main__":
    main()
