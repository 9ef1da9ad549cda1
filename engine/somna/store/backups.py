"""Copies of a store, taken before a migration."""

from pathlib import Path

from somna.store.connection import Connection, draft_beside

KEPT = 3


def take(db: Connection, folder: Path, label: str) -> Path:
    """Copy a store into the folder, then let all but the newest few copies go."""
    folder.mkdir(0o700, exist_ok=True)
    earlier = listed(folder)
    number = int(earlier[-1].name[:4]) + 1 if earlier else 1  # Not a time: clocks go back.
    backup = folder / f"{number:04}-{label}.db"
    draft = draft_beside(backup)
    db.copy_to(draft)
    draft.replace(backup)
    for surplus in listed(folder)[:-KEPT]:
        surplus.unlink(missing_ok=True)
    return backup


def listed(folder: Path) -> list[Path]:
    """The backups in a folder, oldest first."""
    return sorted(folder.glob("[0-9][0-9][0-9][0-9]-*.db"))
