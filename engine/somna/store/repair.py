"""Put a sound store in the place of a damaged one, from all that is left of it."""

import io
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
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
    losses,
    migrations,
    projection,
    salvage,
)
from somna.store.connection import Connection, wal_of
from somna.store.events import Event, MemoryPurged

_UNFINISHED = "unfinished"  # Marks files that were set aside for a store that is not in place.

Remains = dict[int, Event]  # By their positions in the log.


class Repair(NamedTuple):
    snapshot: Path | None  # Not needed if the store's own log was whole.
    was_whole: bool
    salvaged: int
    missing: int
    kept_in: Path | None


def repair(path: Path, snapshots: Sequence[Path], advance: Callable[[int, int], None]) -> Repair:
    """The damaged files are kept, and read again if this is cut short and repeated."""
    with ExitStack() as held:
        draft = draft_beside(path)
        held.callback(draft.unlink, missing_ok=True)
        # To close any handle on the file would give up SQLite's locks, so this one goes last.
        raw = held.enter_context(path.open("rb")) if path.is_file() else io.BytesIO()
        in_use = held.enter_context(ExitStack())
        existed, opens = database.exists(path), _hold(path, in_use)
        left = _remains(path, raw)
        copies = [*snapshots, *backups.listed(path.with_name(backups.FOLDER))[::-1]]
        base = _begin(draft, path, ([path] if opens else []) + copies, left)
        with closing(Connection(draft, shown_as=path)) as db:
            migrations.run_steps(db, rebuild=False)
            with db.transaction(write=True):
                reach = log.last_position(db)
                salvaged = 0 if base == path else _add(db, left)
                projection.rebuild(db, advance)
            db.rows("PRAGMA journal_mode = WAL")
            database.note_replica(path, log.replica(db))
        kept_in = _set_aside(path, raw) if existed else None
        if os.name == "nt":  # Windows replaces no file that is open.
            in_use.close()
            raw.close()
        for file in losses.files_of(path):  # What a recovery loses, it reports by itself.
            file.unlink(missing_ok=True)
        if existed:
            _replace(path, draft)
        elif not database.publish(draft, path):
            raise SomnaError("refused", f"{path} was made meanwhile. Run `somna load {base}`.")
    later = [position for position in left if position > reach and base != path]
    missing = max(later, default=reach) - reach - len(later)
    return Repair(None if base == path else base, base == path, salvaged, missing, kept_in)


def _hold(path: Path, held: ExitStack) -> bool:
    """Keep writers out, if the file is sound enough for there to be any."""
    try:
        database.require_content(path)
        db = held.enter_context(closing(Connection(path)))
        db.rows("BEGIN IMMEDIATE")
        migrations.format_of(db)
    except SomnaError as error:
        if error.code != "store_damaged":
            raise
        return False
    return True


def _remains(path: Path, raw: BinaryIO) -> Remains:
    found = salvage.events_in(raw, _wal_content(path))
    for mark in _marks(path):
        found |= _salvaged(mark.with_name(path.name))
    return found


def _begin(draft: Path, path: Path, copies: Sequence[Path], left: Remains) -> Path | None:
    """From the first copy that is sound. What is left of those before it joins the remains."""
    for file in copies:
        try:
            database.require_content(file)
            with closing(Connection(file)) as db:
                migrations.format_of(db)
                if _is_another_store(db, left):
                    continue
                backups.copy(db, draft)
            return file
        except SomnaError as error:
            if error.code != "store_damaged":
                raise
            draft.unlink(missing_ok=True)
            if file != path:
                left |= _salvaged(file) | left
    if not left:
        raise SomnaError(
            "store_damaged",
            f"Nothing can be read from {path}, and no sound snapshot is known to be of it, so it "
            "was left as it is. Move it and any -wal file aside, then `somna sync`, or "
            "`somna load` a dump or one of SOMNA_HOME/snapshots.",
        )
    database.lay_out(draft, path, database.noted_replica(path))
    return None


def _is_another_store(db: Connection, left: Remains) -> bool:
    is_comparable = min(left, default=1 << 62) <= log.last_position(db)
    return is_comparable and not any(log.contains(db, event.id) for event in left.values())


def _add(db: Connection, left: Remains) -> int:
    """What was decided here since the snapshot is lost, so nothing from elsewhere is trusted."""
    found = {event.id: event for _, event in sorted(left.items())}
    new, own = [e for e in found.values() if not log.contains(db, e.id)], log.replica(db)
    log.append(db, new)
    for event in new:
        if (event.type, event.replica) == (MemoryPurged.type, own):
            log.erase(db, event.subject)
    arrivals.note(db, {event.subject for event in new if event.replica != own}, None, trusted=False)
    db.script(
        "UPDATE remotes SET trusted = 0; UPDATE arrivals SET by_trusted = 0; "
        "DELETE FROM trusted_authors"
    )
    return len(new)


def _set_aside(path: Path, raw: BinaryIO) -> Path:
    """By hard links where there are any, since the disk may be nearly full."""
    folders = (path.with_name(salvage.FOLDER) / f"{number:04}" for number in count(1))
    folder = next(each for each in folders if not each.exists())
    try:
        location.prepare(folder.parent)
        location.prepare(folder)
        for file in filter(Path.exists, (wal_of(path), path)):
            try:
                os.link(file, folder / file.name)
            except OSError:
                raw.seek(0)
                overwrite(folder / file.name, raw.read() if file == path else file.read_bytes())
        (folder / path.name).touch(0o600)
        overwrite(folder / _UNFINISHED, b"")
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder


def _replace(path: Path, draft: Path) -> None:
    """In between it is empty, so that neither store is opened with the other's -wal file."""
    overwrite(path, b"")
    for end in ("-wal", "-shm"):
        path.with_name(path.name + end).unlink(missing_ok=True)
    draft.replace(path)
    for mark in _marks(path):
        mark.unlink()


def _marks(path: Path) -> list[Path]:
    return list(path.with_name(salvage.FOLDER).glob(f"*/{_UNFINISHED}"))


def _salvaged(file: Path) -> Remains:
    with file.open("rb") as stream:
        return salvage.events_in(stream, _wal_content(file))


def _wal_content(file: Path) -> bytes:
    return wal_of(file).read_bytes() if wal_of(file).is_file() else b""
