"""Keep the derived tables equal to a function of the log.

Writing, merging and rebuilding all take one path: fold each touched subject from the start of
its history. That is why the order in which events arrive cannot matter.
"""

import os
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import astuple

from somna.clock import DAY
from somna.store import catalog, log, rule_lines, themes, vectors, word_index
from somna.store.connection import Connection
from somna.store.edges import fold_edges
from somna.store.events import Event, MemoryPurged
from somna.store.records import Record, fold_record

TABLES = (
    "memories",
    "tags",
    "places",
    "titles",
    "mentions",
    "postings",
    "bags",
    "spellings",
    "entities",
    "edges",
    "members",
    "rule_lines",
    "days",
)
SCHEMA = f"""
    {catalog.SCHEMA};
    {word_index.SCHEMA};
    {themes.SCHEMA};
    {rule_lines.SCHEMA};
    CREATE TABLE edges (
        owner TEXT, source TEXT, target TEXT, relation TEXT, made INTEGER, uses INTEGER,
        used_at INTEGER, PRIMARY KEY (owner, source, target, relation)
    ) WITHOUT ROWID;
    CREATE INDEX edges_by_source ON edges (source);
    CREATE INDEX edges_by_target ON edges (target);
    CREATE INDEX dependencies ON edges (source, target) WHERE relation = 'depends_on';
    CREATE INDEX successions ON edges (target, source) WHERE relation = 'supersedes';
    CREATE TABLE days (day INTEGER PRIMARY KEY)
"""
_USING_ACTORS = ("person", "agent")


def project(db: Connection, subject: str) -> None:
    """Bring one subject's rows up to date with its events."""
    history = as_folded(db, log.history(db, subject))
    project_graph(db, subject, history)
    record = fold_record(history)
    if record is not None:
        _replace(db, record)
    elif any(event.type == MemoryPurged.type for event in history):
        _remove(db, subject)


def as_folded(db: Connection, history: list[Event]) -> list[Event]:
    """One subject's events, less what they say of a memory that is purged."""
    return log.as_erased(db, history) if any(event.other for event in history) else history


def project_graph(db: Connection, subject: str, history: Sequence[Event]) -> None:
    themes.project(db, subject, history)
    db.rows("DELETE FROM edges WHERE owner = ?", [subject])
    db.each(
        "INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(subject, *astuple(edge)) for edge in fold_edges(history)],
    )


def rebuild(db: Connection, advance: Callable[[int, int], None] | None = None) -> None:
    """Make every derived table anew, inside the caller's transaction."""
    drop(db)
    db.script(SCHEMA)
    used = "SELECT DISTINCT time FROM events WHERE actor IN (?, ?)"
    _mark(db, db.column(used, _USING_ACTORS))
    subjects = log.subjects(db)
    for done, subject in enumerate(subjects, 1):
        project(db, subject)
        if advance:
            advance(done, len(subjects))
    vectors.discard_orphans(db)
    _begin_generation(db)


def drop(db: Connection) -> None:
    """Remove the derived tables. Whoever next opens the store makes them again."""
    for table in TABLES:
        db.rows(f"DROP TABLE IF EXISTS {table}")
    drop_marks(db)
    vectors.discard_blocks(db)


def drop_marks(db: Connection) -> None:
    db.rows("DELETE FROM main.meta WHERE name IN ('projection', 'themes')")


def generation(db: Connection) -> str | None:
    """A mark that changes whenever keys are dealt anew; `None` while the tables are dropped."""
    mark: str | None = db.value("SELECT value FROM meta WHERE name = 'projection'")
    return mark


def versions_mark(db: Connection) -> tuple[str, ...]:
    """It changes when a memory is superseded, bound or tied to a file, or keys are dealt anew."""
    return tuple(db.column("SELECT value FROM meta WHERE name IN ('projection', 'versions')"))


def used_days(db: Connection) -> list[int]:
    """The UTC days, in order, on which a person or an agent wrote."""
    return db.column("SELECT day FROM days ORDER BY day")


def is_used(db: Connection, day: int) -> bool:
    return bool(db.value("SELECT 1 FROM days WHERE day = ?", [day]))


def mark_days(db: Connection, new: Iterable[Event]) -> None:
    _mark(db, (event.time for event in new if event.actor in _USING_ACTORS))


def _mark(db: Connection, times: Iterable[int]) -> None:
    db.each("INSERT OR IGNORE INTO days VALUES (?)", {(time // DAY,) for time in times})


def _begin_generation(db: Connection) -> None:
    db.rows("REPLACE INTO meta VALUES ('projection', ?)", [os.urandom(8).hex()])


def _remove(db: Connection, memory_id: str) -> None:
    for key, old in catalog.by_ids(db, [memory_id]).items():
        word_index.remove(db, key, old)
        catalog.remove(db, key, old)
        rule_lines.remove(db, key)
        vectors.discard(db, memory_id)
        themes.discard_names(db)
        _begin_generation(db)  # Its key may be dealt again.


def _versioning(record: Record) -> tuple[object, ...]:
    return record.work, record.successors, record.rule_lines


def _replace(db: Connection, record: Record) -> None:
    found = catalog.select(db, "WHERE id = ?", [record.id])
    old_key, old = found.popitem() if found else (None, None)
    key = catalog.put(db, old_key, record)
    rule_lines.put(db, key, old, record)
    if _versioning(record) != (_versioning(old) if old else (None, {}, {})):
        db.rows("REPLACE INTO meta VALUES ('versions', ?)", [os.urandom(8).hex()])
    if old is None:
        catalog.label(db, key, record)
        word_index.add(db, key, record)
        return
    if old.all_names != record.all_names:
        catalog.retitle(db, key, old.all_names, record.all_names)
    if word_index.indexed_fields(old) == word_index.indexed_fields(record):
        return
    word_index.remove(db, key, old)
    if (old.title, old.text) != (record.title, record.text):
        vectors.discard(db, record.id)
    word_index.add(db, key, record)
    catalog.retag(db, key, old.tags, record.tags)
    catalog.relocate(db, key, old.places, record.places)
