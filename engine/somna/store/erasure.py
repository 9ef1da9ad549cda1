"""Make sure that no byte of a purged memory stays in a store's files or its backups."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from somna.errors import SomnaError
from somna.store import backups, log, notebook, projection, remotes, vaults, vectors
from somna.store.connection import Connection
from somna.store.database import Store, Writer
from somna.store.events import Event, MemoryPurged


def erase(writer: Writer, memory_id: str, advance: Callable[[int, int], None]) -> None:
    """Leave a tombstone, empty the payloads, and remake every table that was derived from them."""
    db = writer.store.db
    if memory_id not in log.purged(db):
        if remotes.private_among(db, [memory_id]):
            remotes.keep_secluded(db, memory_id)
        writer.emit(MemoryPurged(), memory_id)
    log.erase(db, memory_id)
    projection.rebuild(db, advance)


def scrub(store: Store, memory_id: str, home: Path) -> list[Path]:
    """Clear what `erase` left in free pages, the write-ahead log, backups and snapshots.

    Returns the store's own backups that were too damaged to edit, and so were deleted.
    """
    tombstones = [e for e in log.history(store.db, memory_id) if e.type == MemoryPurged.type]
    deleted = []
    own = (store.backup_folder, backups.snapshot_folder(home, store.db, Path(), store.scope))
    for backup in (*backups.listed(store.backup_folder), *backups.snapshots(home)):
        try:
            _scrub_backup(backup, memory_id, tombstones)
        except SomnaError as error:
            if error.code != "store_damaged":
                raise
            if backup.parent in own:
                backup.unlink()
                deleted.append(backup)
    for folder in (store.path.parent, *own):
        for leftover in folder.glob("*.partial*"):  # From a copy that was killed midway.
            leftover.unlink(missing_ok=True)
    notebook.discard(store)
    if not _compact(store.db):
        raise SomnaError(
            "store_busy",
            f"Memory {memory_id} is purged, but a reader keeps old pages of {store.path} alive. "
            "Close other programs that use the store, then run the same purge again.",
        )
    return deleted


def _scrub_backup(backup: Path, memory_id: str, tombstones: list[Event]) -> None:
    with closing(Connection(backup)) as db:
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
