"""Stored vectors: a local cache, keyed by model, that lies outside the log's promises."""

from collections.abc import Collection, Iterable

from somna.store import catalog
from somna.store.connection import Connection, as_json
from somna.store.records import Record


def passage(title: str | None, text: str) -> str:
    """What the encoder reads of a memory."""
    return f"{title}\n{text}" if title else text


def put(db: Connection, model: str, vectors: Iterable[tuple[str, bytes]]) -> None:
    """Store each memory's chunk vectors, unless the memory has been purged meanwhile."""
    db.each(
        "REPLACE INTO vectors (model, memory, data) SELECT ?, id, ? FROM memories WHERE id = ?",
        [(model, data, memory_id) for memory_id, data in vectors],
    )


def discard(db: Connection, memory_id: str) -> None:
    db.rows("DELETE FROM vectors WHERE memory = ?", [memory_id])


def discard_orphans(db: Connection) -> None:
    db.rows("DELETE FROM vectors WHERE memory NOT IN (SELECT id FROM memories)")


def added_after(db: Connection, model: str, position: int) -> list[tuple[int, int, bytes]]:
    """The position, memory key and data of the vectors stored since a position."""
    return db.rows(
        """SELECT position, key, data FROM vectors CROSS JOIN memories ON id = memory
           WHERE position > ? AND +model = ? ORDER BY position""",
        [position, model],
    )


def of_memories(db: Connection, model: str, ids: Collection[str]) -> dict[str, bytes]:
    sql = """SELECT memory, data FROM vectors
             WHERE memory IN (SELECT value FROM json_each(?)) AND model = ?"""
    return dict(db.rows(sql, [as_json(ids), model]))


def smallest(db: Connection, model: str) -> int:
    """The bytes of one vector, unless every memory has several chunks."""
    return int(db.value("SELECT min(length(data)) FROM vectors WHERE model = ?", [model]))


def count_missing(db: Connection, model: str) -> int:
    return catalog.size(db) - int(db.value("SELECT count(*) FROM vectors WHERE model = ?", [model]))


def missing(db: Connection, model: str, limit: int) -> dict[int, Record]:
    """Memories that have no vector from this model, newest first."""
    if not count_missing(db, model):
        return {}
    clauses = """WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE memory = id AND model = ?)
                 ORDER BY key DESC LIMIT ?"""
    return catalog.select(db, clauses, [model, limit])
