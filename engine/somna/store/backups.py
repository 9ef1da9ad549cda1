"""Verified copies of a store's log. They leave out whatever can be made anew from it."""

import re
from contextlib import closing
from pathlib import Path

from somna.documents import draft_beside, sweep_drafts
from somna.store import projection, soundness, vectors
from somna.store.connection import PAGE_BYTES, Connection

FOLDER = "backups"  # Beside a store, for the copy that is taken before each migration.
KEPT = 3


def take(db: Connection, folder: Path, label: str, kept: int | None = KEPT) -> Path:
    """Copy a store into the folder while others write, then let all but the newest copies go."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    sweep_drafts(folder)
    earlier = listed(folder)
    number = _number(earlier[-1]) + 1 if earlier else 1  # Not a time: clocks go back.
    backup = folder / f"{number:04}-{label}.db"
    draft = draft_beside(backup)
    try:
        copy(db, draft)
        draft.replace(backup)
    finally:
        draft.unlink(missing_ok=True)
    for surplus in listed(folder)[:-kept] if kept else ():
        surplus.unlink(missing_ok=True)
    return backup


def copy(db: Connection, file: Path) -> None:
    """Into a new file, which this user alone can read. It works for a store of any format."""
    soundness.check_definitions(db)
    file.touch(0o600, exist_ok=False)
    with closing(Connection(file, shown_as=db.path)) as target:
        target.script(f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA main.journal_mode = OFF")
        target.attach(db, "source")
        # It takes no write lock on the source.
        with soundness.suspecting(db), target.transaction(write=False):
            for pragma in ("application_id", "user_version"):
                target.rows(f"PRAGMA main.{pragma} = {target.value(f'PRAGMA source.{pragma}')}")
            schema = "SELECT type, name, tbl_name, sql FROM source.sqlite_schema WHERE sql NOT NULL"
            for kind, name, table, sql in target.rows(schema):
                if table in projection.TABLES or table.startswith("sqlite_"):
                    continue
                target.rows(sql)
                if kind == "table" and name not in vectors.TABLES:
                    target.rows(f'INSERT INTO main."{name}" SELECT * FROM source."{name}"')
            projection.drop_marks(target)
        target.rows("DETACH source")
        soundness.check_file(target)


def listed(folder: Path) -> list[Path]:
    """The backups in a folder, oldest first."""
    files = (file for file in folder.glob("*.db") if not file.is_symlink())
    return sorted((file for file in files if re.match(r"\d{4,}-", file.name)), key=_number)


def _number(backup: Path) -> int:
    return int(backup.name.partition("-")[0])
