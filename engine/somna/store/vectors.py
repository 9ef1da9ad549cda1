"""Stored vectors: a local cache, keyed by model, that lies outside the log's promises.

Each full run of positions is also kept as one packed block, so that a new process can read all of
a large store's vectors in a few rows.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from somna.store import catalog
from somna.store.connection import Connection, as_json
from somna.store.records import Record

BLOCK = 256
TABLES = ("vectors", "vector_blocks")


def put(db: Connection, model: str, vectors: Iterable[tuple[str, bytes]]) -> None:
    """Store each memory's chunk vectors, unless the memory has been purged meanwhile."""
    db.each(
        "REPLACE INTO vectors (model, memory, data) SELECT ?, id, ? FROM memories WHERE id = ?",
        [(model, data, memory_id) for memory_id, data in vectors],
    )


def discard(db: Connection, memory_id: str) -> None:
    sql = "DELETE FROM vectors WHERE memory = ? RETURNING model, position / ?"
    db.each(
        "DELETE FROM vector_blocks WHERE model = ? AND number = ?", db.rows(sql, [memory_id, BLOCK])
    )


def discard_orphans(db: Connection) -> None:
    db.rows("DELETE FROM vectors WHERE memory NOT IN (SELECT id FROM memories)")


def discard_blocks(db: Connection) -> None:
    """Blocks refer to memories by key, so they must go when the keys are assigned anew."""
    db.rows("DELETE FROM vector_blocks")


def keep_only(db: Connection, model: str) -> None:
    for table in TABLES:
        db.rows(f"DELETE FROM {table} WHERE model != ?", [model])


def last_model(db: Connection) -> str | None:
    model: str | None = db.value("SELECT model FROM vectors ORDER BY position DESC LIMIT 1")
    return model


def last_position(db: Connection) -> int:
    return int(db.value("SELECT max(position) FROM vectors") or 0)


def blocks(db: Connection, model: str) -> list[tuple[int, bytes, bytes, bytes]]:
    return db.rows("SELECT number, keys, scales, rows FROM vector_blocks WHERE model = ?", [model])


def unsealed(db: Connection, model: str) -> list[int]:
    """The numbers of the blocks that are full, and not yet stored."""
    sealed = db.column("SELECT number FROM vector_blocks WHERE model = ?", [model])
    return sorted({*range(last_position(db) // BLOCK)}.difference(sealed))


def seal(db: Connection, model: str, number: int, block: tuple[bytes, bytes, bytes]) -> None:
    db.rows("REPLACE INTO vector_blocks VALUES (?, ?, ?, ?, ?)", [model, number, *block])


def in_block(db: Connection, model: str, number: int, after: int = 0) -> list[tuple[int, bytes]]:
    """Each memory's key and vectors."""
    return db.rows(
        """SELECT key, data FROM vectors CROSS JOIN memories ON id = memory
           WHERE position BETWEEN ? AND ? AND +model = ? ORDER BY position""",
        [max(number * BLOCK, after + 1), (number + 1) * BLOCK - 1, model],
    )


def loose(
    db: Connection, model: str, after: int, sealed: Collection[int]
) -> Iterator[tuple[int, bytes]]:
    """Those stored since a position, outside the given blocks."""
    for number in sorted(
        {*range(after // BLOCK, last_position(db) // BLOCK + 1)}.difference(sealed)
    ):
        yield from in_block(db, model, number, after)


def of_memories(db: Connection, model: str, ids: Collection[str]) -> dict[str, bytes]:
    sql = """SELECT memory, data FROM vectors
             WHERE memory IN (SELECT value FROM json_each(?)) AND model = ?"""
    return dict(db.rows(sql, [as_json(ids), model]))


def in_order(db: Connection, model: str, ids: Sequence[str]) -> Iterator[bytes]:
    for start in range(0, len(ids), BLOCK):
        found = of_memories(db, model, some := ids[start : start + BLOCK])
        yield from (found.get(memory_id, b"") for memory_id in some)


def count_missing(db: Connection, model: str) -> int:
    return catalog.size(db) - int(db.value("SELECT count(*) FROM vectors WHERE model = ?", [model]))


def missing(db: Connection, model: str, limit: int) -> dict[int, Record]:
    """Memories that have no vector from this model, newest first."""
    if not count_missing(db, model):
        return {}
    clauses = """WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE memory = id AND model = ?)
                 ORDER BY key DESC LIMIT ?"""
    return catalog.select(db, clauses, [model, limit])
