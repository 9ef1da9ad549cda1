"""Put a sound store in the place of a damaged one, from all that is left of it."""

import io
import os
import shutil
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

from somna.documents import draft_beside, overwrite
from somna.errors import SomnaError
from somna.store import (
    arrivals,
    backups,
    database,
    location,
    log,
    migrations,
    projection,
    remotes,
    salvage,
    snapshots,
)
from somna.store.connection import Connection, wal_of
from somna.store.events import Event, MemoryPurged

_UNFINISHED = "unfinished"  # Marks files that were set aside for a store that is not in place.


class Repair(NamedTuple):
    snapshot: Path | None  # Not needed if the store's own log was whole.
    events: int
    salvaged: int
    missing: int
    kept_in: Path | None


def repair(path: Path, home: Path, advance: Callable[[int, int], None]) -> Repair:
    """The damaged files are kept, and read again if this is cut short and repeated."""
    with ExitStack() as held:
        draft = draft_beside(path)
        held.callback(draft.unlink, missing_ok=True)
        # To close any handle on the file would give up SQLite's locks, so this one goes last.
        raw = held.enter_context(path.open("rb")) if path.is_file() else io.BytesIO()
        in_use = held.enter_context(ExitStack())
        opens = _hold(path, in_use)
        existed, left = database.exists(path), _remains(path, raw)
        replicas = {event.replica for event in left.values()}
        candidates = snapshots.of_place(home, path, replicas)
        candidates += backups.listed(path.with_name(backups.FOLDER))[::-1]
        base = _begin(draft, [path] * opens + candidates, left)
        if base is None and not left:
            raise _hopeless(path)
        if base is None:
            database.lay_out(draft, path)
        with closing(Connection(draft, shown_as=path)) as db:
            migrations.run_steps(db, rebuild=False)
            with db.transaction(write=True):
                reach = log.last_position(db) if base else 0
                salvaged = _add(db, left, path, is_blank=base is None)
                projection.rebuild(db, advance)
            db.rows("PRAGMA journal_mode = WAL")
            size = log.size(db)
        kept_in = _set_aside(path, raw) if existed else None
        if os.name == "nt":  # Windows replaces no file that is open.
            in_use.close()
            raw.close()
        if existed:
            _replace(path, draft)
        elif not database.publish(draft, path):
            raise SomnaError("refused", f"{path} was made meanwhile. Run `somna load {base}`.")
    later = [position for position in left if position > reach]
    missing = max(later, default=reach) - reach - len(later)
    return Repair(None if base == path else base, size, salvaged, missing, kept_in)


def _hold(path: Path, held: ExitStack) -> bool:
    """Keep writers out, if the file is sound enough for there to be any."""
    try:
        db = held.enter_context(closing(Connection(path)))
        db.rows("BEGIN IMMEDIATE")
        migrations.format_of(db)
    except SomnaError as error:
        if path.exists() and error.code != "store_damaged":
            raise
        return False
    return True


def _remains(path: Path, raw: BinaryIO) -> dict[int, Event]:
    found = salvage.events_in(raw, _content(wal_of(path)))
    for mark in _marks(path):
        with (earlier := mark.with_name(path.name)).open("rb") as file:
            found |= salvage.events_in(file, _content(wal_of(earlier)))
    return found


def _marks(path: Path) -> list[Path]:
    return list(path.with_name(salvage.FOLDER).glob(f"*/{_UNFINISHED}"))


def _begin(draft: Path, candidates: list[Path], left: dict[int, Event]) -> Path | None:
    """Copy the first that is sound, and that holds something of what is left of the store."""
    for file in candidates:
        with suppress(SomnaError), closing(Connection(file)) as db:
            migrations.format_of(db)
            is_later = min(left, default=0) > log.last_position(db)  # There is nothing to compare.
            if not left or is_later or any(log.contains(db, e.id) for e in left.values()):
                backups.copy(db, draft)
                return file
        draft.unlink(missing_ok=True)
    return None


def _add(db: Connection, left: dict[int, Event], path: Path, *, is_blank: bool) -> int:
    """What another copy wrote is unvetted, since the record of its acceptance may be lost."""
    found = {event.id: event for _, event in sorted(left.items())}
    new = [event for event in found.values() if not log.contains(db, event.id)]
    log.append(db, new)
    for event in new:
        if event.type == MemoryPurged.type:
            log.erase(db, event.subject)
    if not is_blank or path.with_name(remotes.MIRROR).exists():
        own = log.replica(db)
        arrivals.note(db, {e.subject for e in new if e.replica != own}, None, trusted=False)
    return len(new)


def _set_aside(path: Path, raw: BinaryIO) -> Path:
    folders = (path.with_name(salvage.FOLDER) / f"{number:04}" for number in count(1))
    folder = next(each for each in folders if not each.exists())
    location.prepare(folder.parent)
    location.prepare(folder)
    if wal := _content(wal_of(path)):
        overwrite(wal_of(folder / path.name), wal)
    (folder / path.name).touch(0o600)
    with (folder / path.name).open("wb") as copy:
        raw.seek(0)
        shutil.copyfileobj(raw, copy)
        copy.flush()
        os.fsync(copy.fileno())
    overwrite(folder / _UNFINISHED, b"")
    return folder


def _replace(path: Path, draft: Path) -> None:
    """In between it is empty, so that neither store is opened with the other's -wal file."""
    overwrite(path, b"")
    for end in ("-wal", "-shm"):
        path.with_name(path.name + end).unlink(missing_ok=True)
    draft.replace(path)
    for mark in _marks(path):
        mark.unlink()


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _hopeless(path: Path) -> SomnaError:
    return SomnaError(
        "store_damaged",
        f"Nothing can be read from {path}, and it has no snapshot, so it was left as it is. "
        "Move it and any -wal file aside, then `somna load` a dump or `somna sync`.",
    )
