"""Make sure that no byte of a purged memory stays in a store's files or its backups."""

import shutil
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

from somna.documents import sweep_drafts
from somna.errors import SomnaError
from somna.store import (
    backups,
    log,
    notebook,
    projection,
    remotes,
    salvage,
    soundness,
    vaults,
    vectors,
)
from somna.store.connection import Connection
from somna.store.database import Store, Writer
from somna.store.events import Event, MemoryPurged

_UNFINISHED = "purging "


def erase(writer: Writer, memory_id: str, advance: Callable[[int, int], None]) -> None:
    """Leave a tombstone, empty the payloads, and remake every table that was derived from them."""
    db = writer.store.db
    if memory_id not in log.purged(db):
        if remotes.private_among(db, [memory_id]):
            remotes.keep_secluded(db, memory_id)
        writer.emit(MemoryPurged(), memory_id)
    log.erase(db, memory_id)
    db.rows("REPLACE INTO meta VALUES (?, '')", [f"{_UNFINISHED}{memory_id}"])
    projection.rebuild(db, advance)


def scrub(store: Store, memory_id: str, snapshots: Mapping[Path, bool]) -> list[Path]:
    """Clear what `erase` left in free pages, the write-ahead log, backups and snapshots.

    Each folder of `snapshots` comes with whether it is the store's own. Returns the store's own
    copies that were damaged, and so were deleted instead.
    """
    tombstones = tombstones_of(store.db, memory_id)
    folders = {store.backup_folder: True, **snapshots}
    for folder in (store.path.parent, *filter(folders.get, folders)):
        sweep_drafts(folder, 0)  # First, so that no copy begun before the purge is finished.
    deleted, stuck = [], []
    for folder, is_own in folders.items():
        for backup in backups.listed(folder):
            try:
                scrub_backup(backup, memory_id, tombstones, checked=is_own)
            except SomnaError as error:
                if error.code != "store_damaged" and backup.exists():
                    stuck.append(str(backup))
                elif is_own and backup.exists():
                    backup.unlink()
                    deleted.append(backup)
    if (set_aside := store.path.with_name(salvage.FOLDER)).exists():
        shutil.rmtree(set_aside)
        deleted.append(set_aside)
    notebook.discard(store)
    if not _compact(store.db):
        raise SomnaError(
            "store_busy",
            f"Memory {memory_id} is purged, but a reader keeps old pages of {store.path} alive. "
            "Close other programs that use the store, then run the same purge again.",
        )
    if stuck:
        raise SomnaError(
            "io_error",
            f"Memory {memory_id} is purged from the store, but {', '.join(stuck)} cannot be "
            "edited. Make room, fix the permissions or delete what is named, then purge again.",
        )
    store.db.rows("DELETE FROM meta WHERE name = ?", [f"{_UNFINISHED}{memory_id}"])
    return deleted


def unfinished(db: Connection) -> list[str]:
    """The memories that were erased, and not scrubbed."""
    names = db.column("SELECT name FROM meta WHERE name GLOB ?", [f"{_UNFINISHED}*"])
    return [name.removeprefix(_UNFINISHED) for name in names]


def tombstones_of(db: Connection, memory_id: str) -> list[Event]:
    return [event for event in log.history(db, memory_id) if event.type == MemoryPurged.type]


def scrub_backup(backup: Path, memory_id: str, tombstones: list[Event], *, checked: bool) -> None:
    with closing(Connection(backup)) as db:
        if checked:  # Damage could hide the memory from a query, and leave its words.
            soundness.check_file(db)
        if not log.mentioning(db, memory_id):
            return
        with db.transaction(write=True):
            log.append(db, [event for event in tombstones if not log.contains(db, event.id)])
            log.erase(db, memory_id)
            vaults.release(db, memory_id)
            vectors.discard(db, memory_id)
            projection.drop(db)
        _compact(db)


def _compact(db: Connection) -> bool:
    db.rows("VACUUM")
    blocked = db.value("PRAGMA wal_checkpoint(TRUNCATE)")
    return not blocked
