"""Kimetsu: a SQLite file, or the SQL that makes one."""

import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

from somna.api.limits import BATCH_BYTES, NOTE_BYTES
from somna.errors import SomnaError
from somna.exchange import files, values
from somna.exchange.formats.item import Item, Link
from somna.exchange.formats.source import Source, parse_json
from somna.exchange.formats.vocabulary import describe
from somna.store.connection import is_database

NAME = "Kimetsu"
MOST_STEPS = 200_000_000  # SQLite VM steps, so that a script cannot run for ever.
STEPS_PER_CHECK = 1000

_TABLES = ("memories", "memory_edges", "memory_entities")
_DERIVED = ("text", "normalized_text", "embedding", "embedding_model", "last_used_at")
_TAGS = re.compile(r"(?:(?<! ) +)?\[tags:([^\[\]]*)\] *")
_DENIED = (sqlite3.SQLITE_ATTACH, sqlite3.SQLITE_CREATE_VTABLE, sqlite3.SQLITE_RECURSIVE)

Row = dict[str, Any]


def fits(file: Path, start: str) -> bool:
    if file.suffix == ".sql":
        return "kimetsu_schema_version" in start or "provenance_snapshot_json" in start
    return is_database(file)


def read(source: Source, file: Path) -> Iterator[Item]:
    try:
        memories, edges, entities = _tables(source, file)
    except sqlite3.Error as error:
        raise SomnaError("invalid_input", f"SQLite cannot read it: {error}.") from None
    links: dict[str | None, list[Link]] = defaultdict(list)
    tags: dict[str | None, list[str]] = defaultdict(list)
    for edge in edges:
        if edge["edge_type"] != "relates_to":  # Those only say that two share words.
            links[edge["src_id"]].append(Link(edge["edge_type"], edge["dst_id"]))
    for entity in entities:
        if entity["source"] == "tag":
            tags[entity["memory_id"]].append(entity["entity"])
    for row in memories:
        with source.attempt(file, what=f"Memory {row['memory_id']}"):
            item = _memory(source, file, row)
            item.links += links[item.key]
            item.tags += tags[item.key]
            yield item


def _memory(source: Source, file: Path, row: Row) -> Item:
    tags = [tag for group in _TAGS.findall(row["text"]) for tag in re.findall(r"[^\s,]+", group)]
    item = Item(text=values.body_of(_TAGS.sub(" ", row["text"]).strip()), file=file, tags=tags)
    item.place = f"Memory {row['memory_id']}"
    said = {k: v for k, v in row.items() if k not in _DERIVED and not isinstance(v, bytes)}
    try:
        said["provenance"] = parse_json(str(said.pop("provenance_snapshot_json", None) or "{}"))
    except SomnaError:
        source.warn(file, None, f"{item.place}: Its provenance is not JSON, so it was left out.")
    describe(source, item, said)
    item.state = "forgotten" if row.get("invalidated_at") else item.state
    folder = file.parent.parent if file.parent.name.endswith("kimetsu") else file.parent
    if folder == Path.home():
        item.scope = "user"
    elif item.scope == "project":
        source.label_by_place(item, folder)
    return item


def _tables(source: Source, file: Path) -> list[list[Row]]:
    with tempfile.TemporaryDirectory() as scratch:
        if file.suffix != ".sql":
            files.copy_database(file, Path(scratch, "copy"))
        with closing(sqlite3.connect(Path(scratch, "copy"))) as db:
            _restrain(db)
            if file.suffix == ".sql":
                db.execute("PRAGMA synchronous = OFF")
                db.set_authorizer(_authorise)
                db.executescript(source.text(file))
                db.set_authorizer(None)
            db.row_factory = sqlite3.Row
            db.text_factory = lambda cell: cell.decode(errors="surrogateescape")
            tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
            names = {row[0] for row in tables}
            columns = {row[1] for row in db.execute("PRAGMA table_info(memories)")}
            if "memories" not in names or not {"memory_id", "text"} <= columns:
                advice = " `somna load` reads a snapshot." if "events" in names else ""
                raise SomnaError("invalid_input", f"This database is not Kimetsu's.{advice}")
            return [list(_rows(db, table)) if table in names else [] for table in _TABLES]


def _restrain(db: sqlite3.Connection) -> None:
    """A few bytes of SQL can ask for any amount of time, memory and disk."""
    steps = count(step=STEPS_PER_CHECK)
    db.set_progress_handler(lambda: next(steps) > MOST_STEPS, STEPS_PER_CHECK)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, NOTE_BYTES)
    for schema in ("main", "temp"):
        [page_bytes] = db.execute(f"PRAGMA {schema}.page_size").fetchone()
        db.execute(f"PRAGMA {schema}.max_page_count = {2 * BATCH_BYTES // page_bytes}")


def _rows(db: sqlite3.Connection, table: str) -> Iterator[Row]:
    """A computed column takes no room in the file, so what is read is measured too."""
    size = 0
    for number, row in enumerate(db.execute(f"SELECT * FROM {table}"), 1):
        files.require_count(number, "rows")
        size += sum(len(cell) if isinstance(cell, str | bytes) else 8 for cell in row)
        if size > BATCH_BYTES:
            raise SomnaError("too_large", f"It holds more than {BATCH_BYTES >> 20} MiB.")
        yield dict(row)


def _authorise(action: int, *details: str | None) -> int:
    if action == sqlite3.SQLITE_PRAGMA:
        return sqlite3.SQLITE_IGNORE
    return sqlite3.SQLITE_DENY if action in _DENIED else sqlite3.SQLITE_OK
