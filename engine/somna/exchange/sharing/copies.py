"""The dumps and snapshots in places that the user named. They are noted, for purge to reach."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from somna.documents import name_for, overwrite
from somna.errors import SomnaError, cause_of
from somna.exchange.sharing import lines
from somna.store import erasure, location, log
from somna.store.connection import is_database
from somna.store.database import Store
from somna.store.events import Event
from somna.workspace import Workspace

FOLDER = "copies"


class _Copy(msgspec.Struct):
    path: bytes
    store: bytes
    replica: str
    counter: int  # The highest in its log.


def note(ws: Workspace, store: Store, file: Path) -> None:
    db = store.db
    copy = _Copy(os.fsencode(file), os.fsencode(store.path), log.replica(db), log.last_counter(db))
    try:
        location.prepare(ws.home)
        location.prepare(ws.home / FOLDER)
        overwrite(ws.home / FOLDER / name_for(file), msgspec.json.encode(copy))
    except OSError as error:
        ws.notice(f"A purge will not reach {file}, since it cannot be noted: {cause_of(error)}")


def of(ws: Workspace, store: Store, since: int) -> list[Path]:
    """A store's copies whose log reaches a counter, and any that an earlier store there left."""
    found, replica = [], log.replica(store.db)
    for entry in sorted((ws.home / FOLDER).glob("[!.]*")):
        with suppress(OSError, ValueError):
            copy = msgspec.json.decode(entry.read_bytes(), type=_Copy)
            file = Path(os.fsdecode(copy.path))
            is_earlier = copy.store == os.fsencode(store.path) and os.path.exists(file)
            if copy.counter >= since if copy.replica == replica else is_earlier:
                found.append(file)
    return found


def scrub(store: Store, memory_id: str, files: Sequence[Path]) -> Iterator[str]:
    """Erase a purged memory from each, and say where that cannot be done."""
    tombstones = erasure.tombstones_of(store.db, memory_id)
    for file in files:
        try:
            if not os.path.lexists(file):
                yield f"{file} is gone. If you moved it, that copy may still have the memory."
            elif file.is_symlink() or not file.is_file() or file.stat().st_nlink > 1:
                raise SomnaError("refused", "It is a link now, or no regular file.")
            elif not (file.stat().st_mode & 0o200 and os.access(file, os.W_OK)):
                raise SomnaError("refused", "It is read-only.")
            elif is_database(file):
                erasure.scrub_backup(file, memory_id, tombstones, checked=True)
            else:
                _scrub_dump(file, memory_id, tombstones)
        except (SomnaError, OSError) as error:
            is_damaged = isinstance(error, SomnaError) and error.code == "store_damaged"
            cause = "It is damaged." if is_damaged else cause_of(error)
            yield f"{file} may still have the memory. {cause}"


def _scrub_dump(file: Path, memory_id: str, tombstones: Sequence[Event]) -> None:
    """Every other line keeps its bytes."""
    first, *rows = file.read_bytes().splitlines(keepends=True) or [b""]
    edited = SomnaError("refused", "It is no longer as `somna dump` wrote it.")
    try:
        header = msgspec.json.decode(first, type=lines.Header)
    except (ValueError, RecursionError):
        raise edited from None
    missing, is_changed = {event.id: event for event in tombstones}, False
    for number, row in enumerate(rows):
        for event in lines.decode([row], file.name) if memory_id.encode() in row else ():
            if not isinstance(event, Event):
                raise edited
            missing.pop(event.id, None)
            if event.payload and log.goes_with(event, {memory_id}):
                rows[number], is_changed = lines.encode(log.emptied(event)), True
    if is_changed:
        header.events += len(missing)
        start = [msgspec.json.encode(header) + b"\n", *map(lines.encode, missing.values())]
        overwrite(file, b"".join([*start, *rows]))
