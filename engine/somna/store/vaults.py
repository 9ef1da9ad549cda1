"""What each file of a vault held when Somna last looked. This is local, and no part of the log."""

import os
from pathlib import Path
from typing import Any

import msgspec

from somna.store import log
from somna.store.connection import Connection, as_json
from somna.store.edges import CONTEXT_FOR, DEPENDS_ON, RELATES_TO


class Entry(msgspec.Struct, kw_only=True):
    path: str  # From the vault's folder.
    memory: str  # The version whose text the file holds.
    former_id: str | None = None  # An editor that has not reloaded the file still writes this.
    digest: str = ""  # Of the file.
    rendered: str = ""  # The digest of the file that Somna would have written.
    properties: dict[str, Any] = {}
    named: str | None = None  # The name that Somna gave the file, until someone renames it.
    deleted: bool = False


def entries(db: Connection, folder: Path) -> list[Entry]:
    rows = db.column("SELECT entry FROM vault_files WHERE vault = ?", [os.fsencode(folder)])
    return [msgspec.json.decode(row, type=Entry) for row in rows]


def folders(db: Connection) -> list[Path]:
    return [Path(os.fsdecode(at)) for at in db.column("SELECT DISTINCT vault FROM vault_files")]


def move(db: Connection, old: Path, new: Path) -> None:
    db.rows(
        "UPDATE vault_files SET vault = ? WHERE vault = ?", [os.fsencode(new), os.fsencode(old)]
    )


def put(db: Connection, folder: Path, entry: Entry) -> None:
    row = [os.fsencode(folder), entry.path, entry.memory, entry.deleted, msgspec.json.encode(entry)]
    db.rows("REPLACE INTO vault_files VALUES (?, ?, ?, ?, ?)", row)
    log.note_local_change(db)


def drop(db: Connection, folder: Path, path: str) -> None:
    db.rows("DELETE FROM vault_files WHERE vault = ? AND path = ?", [os.fsencode(folder), path])


def deleted(db: Connection) -> list[str]:
    """The memories whose files were deleted, and that wait for a decision."""
    return db.column("SELECT DISTINCT memory FROM vault_files WHERE deleted ORDER BY memory")


def reprieve(db: Connection, ids: list[str]) -> None:
    """Their files will be written again."""
    among = "memory IN (SELECT value FROM json_each(?))"
    db.rows(f"DELETE FROM vault_files WHERE deleted AND {among}", [as_json(ids)])
    log.note_local_change(db)


def release(db: Connection, memory_id: str) -> None:
    """Forget a memory's files, and the links to it in other files."""
    db.rows("DELETE FROM vault_files WHERE memory = ?", [memory_id])
    sql = "SELECT vault, entry FROM vault_files WHERE instr(CAST(entry AS TEXT), ?)"
    for folder, row in db.rows(sql, [memory_id]):
        if unlink(entry := msgspec.json.decode(row, type=Entry), memory_id):
            put(db, Path(os.fsdecode(folder)), entry)


def unlink(entry: Entry, memory_id: str) -> bool:
    """Take an entry's links to a memory out of it, with their labels. Whether it had any."""
    before = dict(entry.properties)
    for name in (DEPENDS_ON, CONTEXT_FOR, RELATES_TO, "links"):
        links = entry.properties.pop(name, ())
        if kept := [link for link in links if link.rpartition(" ")[2] != memory_id]:
            entry.properties[name] = kept
    return entry.properties != before
