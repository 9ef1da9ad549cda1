"""Verified copies of a store: beside it before a migration, and as snapshots in the user's home."""

import re
from contextlib import closing
from pathlib import Path

from somna.store import log
from somna.store.connection import Connection, damaged, draft_beside

KEPT = 3
KEPT_SNAPSHOTS = 10
SNAPSHOTS = "snapshots"


def take(db: Connection, folder: Path, label: str, kept: int | None = KEPT) -> Path:
    """Copy a store into the folder while others write, then let all but the newest copies go."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    earlier = listed(folder)
    number = _number(earlier[-1]) + 1 if earlier else 1  # Not a time: clocks go back.
    backup = folder / f"{number:04}-{label}.db"
    draft, fewest = draft_beside(backup), log.size(db)
    db.copy_to(draft)
    try:
        with closing(Connection(draft, shown_as=db.path)) as copy:
            verify(copy)
            if log.size(copy) < fewest:
                raise damaged(db.path, "a copy of it lacks events")
        draft.replace(backup)
    finally:
        draft.unlink(missing_ok=True)
    for surplus in listed(folder)[:-kept] if kept else ():
        surplus.unlink(missing_ok=True)
    return backup


def verify(db: Connection) -> None:
    if (verdict := db.value("PRAGMA integrity_check(1)")) != "ok":
        raise damaged(db.path, " ".join(str(verdict).split()))


def listed(folder: Path) -> list[Path]:
    """The backups in a folder, oldest first."""
    return sorted((f for f in folder.glob("*.db") if re.match(r"\d{4,}-", f.name)), key=_number)


def snapshot_folder(home: Path, db: Connection, root: Path, scope: str) -> Path:
    """It outlives the clone. It goes by the replica, so that a rename does not lose it."""
    replica = log.replica(db)
    name = f"{root.name[:80] if scope == 'project' else scope}-{replica}"
    return next((home / SNAPSHOTS).glob(f"*-{replica}"), home / SNAPSHOTS / name)


def snapshots(home: Path) -> list[Path]:
    return [file for folder in (home / SNAPSHOTS).glob("*") for file in listed(folder)]


def _number(backup: Path) -> int:
    return int(backup.name.partition("-")[0])
