"""Notice that a store has lost writes which it had committed.

SQLite takes damage in a -wal file for an unfinished write, and silently drops all from there on.
So each commit's last event is noted beside the store. The note is written after the commit and
read before the store, so it can be behind the store, and is never ahead of a whole one.
"""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from somna import clock
from somna.documents import overwrite
from somna.errors import SomnaError
from somna.store import log
from somna.store.connection import Connection

_LAST, _LOST = ".last", ".lost"  # The first becomes the second, which later writes leave alone.


class Note(msgspec.Struct, array_like=True):
    replica: str
    event: str
    time: int


def last_of(db: Connection) -> Note | None:
    rows = db.rows("SELECT id, time FROM events ORDER BY position DESC LIMIT 1")
    return Note(log.replica(db), *rows[0]) if rows else None


def note(store: Path, last: Note, suffix: str = _LAST) -> None:
    with suppress(OSError):
        overwrite(store.with_suffix(suffix), msgspec.json.encode(last), durable=suffix == _LOST)


def read(store: Path) -> dict[str, Note]:
    found = {}
    for file in filter(os.path.isfile, files_of(store)):
        with suppress(OSError, ValueError, msgspec.DecodeError), file.open("rb") as stream:
            found[file.suffix] = msgspec.json.decode(stream.read(200), type=Note)
    return found


def find(db: Connection, store: Path, notes: dict[str, Note]) -> Note | None:
    """The latest write that is known to be lost. One that has come back, as by a sync, is not."""
    with suppress(SomnaError):  # Damage is reported by the read that needs the page.
        for each in notes.values():
            if each.replica == log.replica(db) and not log.contains(db, each.event):
                if each != notes.get(_LOST):
                    note(store, each, _LOST)
                return each
    return None


def files_of(store: Path) -> list[Path]:
    return [store.with_suffix(suffix) for suffix in (_LAST, _LOST)]


def describe(store: Path, lost: Note) -> str:
    return (
        f"{store} has lost one or more writes, the last made at "
        f"{clock.to_datetime(lost.time).astimezone():%Y-%m-%d %H:%M}: its -wal file was damaged or "
        "deleted, or it is an old copy. `somna sync` brings back any that were shared, and "
        "`somna doctor` names a snapshot that has any."
    )
