"""The table of memories: one row for each, holding its record and the columns to find it by.

A row's `key` is a small local number for the indexes. It is no part of the state.
"""

import zlib
from collections.abc import Collection, Iterable

import msgspec

from somna.store.connection import Connection, Parameters, as_json, damaged_index
from somna.store.events import Work
from somna.store.records import Record
from somna.text.labels import slug
from somna.text.places import Place
from somna.text.spelling import END_PUNCTUATION
from somna.text.wikilinks import names_in

SCHEMA = """
    CREATE TABLE memories (
        key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, standing TEXT NOT NULL,
        kind TEXT NOT NULL, pinned INTEGER NOT NULL, disputed INTEGER NOT NULL,
        valid_from INTEGER NOT NULL, expires_at INTEGER, replaced_at INTEGER,
        recorded_at INTEGER NOT NULL,
        changed_at INTEGER NOT NULL, counter INTEGER NOT NULL, session TEXT,
        dormant INTEGER NOT NULL, woken_at INTEGER NOT NULL, checksum INTEGER NOT NULL,
        worth REAL NOT NULL, private INTEGER NOT NULL, status TEXT, due INTEGER, assignee TEXT,
        timed INTEGER NOT NULL, branch TEXT, work BLOB, applies_to TEXT, record BLOB NOT NULL
    );
    CREATE INDEX open_tasks
        ON memories (id, status, due, assignee, recorded_at, counter, expires_at, replaced_at)
        WHERE standing = 'live' AND status IN ('todo', 'doing');
    CREATE INDEX timed_tasks ON memories (key) WHERE timed;
    CREATE TABLE mentions (slug TEXT, key INTEGER, PRIMARY KEY (slug, key)) WITHOUT ROWID;
    CREATE INDEX memories_by_rank
        ON memories (pinned, worth, woken_at, counter, expires_at, replaced_at, private)
        WHERE standing = 'live' AND NOT dormant AND status IS NULL;
    CREATE INDEX dormant_memories ON memories (expires_at, replaced_at, private)
        WHERE standing = 'live' AND dormant AND status IS NULL;
    CREATE INDEX memories_in_order ON memories (counter, id);
    CREATE INDEX memories_by_text ON memories (checksum);
    CREATE INDEX memories_by_session ON memories (session, counter, id) WHERE session IS NOT NULL;
    CREATE INDEX memories_that_end ON memories (standing, expires_at, replaced_at)
        WHERE standing != 'live' OR expires_at IS NOT NULL OR replaced_at IS NOT NULL;
    CREATE INDEX memories_with_work ON memories (id, work) WHERE work IS NOT NULL;
    CREATE INDEX scoped_memories ON memories (id, applies_to) WHERE applies_to IS NOT NULL;
    CREATE TABLE tags (tag TEXT, key INTEGER, PRIMARY KEY (tag, key)) WITHOUT ROWID;
    CREATE TABLE places (
        path TEXT, symbol TEXT, key INTEGER, name TEXT, PRIMARY KEY (path, symbol, key)
    ) WITHOUT ROWID;
    CREATE INDEX places_by_name ON places (name);
    CREATE TABLE titles (slug TEXT, key INTEGER, PRIMARY KEY (slug, key)) WITHOUT ROWID
"""

_decoder, _work_decoder = msgspec.msgpack.Decoder(Record), msgspec.msgpack.Decoder(Work)


def put(db: Connection, key: int | None, record: Record) -> int:
    """Write a memory's row, under a new key if it has none."""
    row = (
        *(key, record.id, record.standing, record.kind, record.pinned, record.disputes > 0),
        *(record.valid_from, record.expires_at, record.replaced_at),
        *(record.recorded_at, record.changed_at),
        *(record.counter, record.session, record.dormant, record.woken_at),
        *(_checksum(record.text), record.worth, record.private, record.status, record.due),
        *(record.assignee, bool(record.stints), record.basis and record.basis.branch),
        record.work and msgspec.msgpack.encode(record.work),
        None if record.applies_to is None else as_json(record.applies_to),
        msgspec.msgpack.encode(record),
    )
    marks = ", ".join("?" * len(row))
    return int(db.value(f"REPLACE INTO memories VALUES ({marks}) RETURNING key", row))


def label(db: Connection, key: int, record: Record) -> None:
    """Add the rows by which a new memory is found, other than by its words."""
    retag(db, key, (), record.tags)
    relocate(db, key, (), record.places)
    retitle(db, key, (), record.all_names)
    mentions = [(slug(name), key) for name in names_in(record.text)]
    db.each("INSERT OR IGNORE INTO mentions VALUES (?, ?)", mentions)


def remove(db: Connection, key: int, record: Record) -> None:
    retag(db, key, record.tags, ())
    relocate(db, key, record.places, ())
    retitle(db, key, record.all_names, ())
    db.rows("DELETE FROM mentions WHERE key = ?", [key])
    db.rows("DELETE FROM memories WHERE key = ?", [key])


def retag(db: Connection, key: int, before: Iterable[str], after: Iterable[str]) -> None:
    db.each("DELETE FROM tags WHERE tag = ? AND key = ?", [(t.casefold(), key) for t in before])
    db.each("INSERT OR IGNORE INTO tags VALUES (?, ?)", [(t.casefold(), key) for t in after])


def relocate(db: Connection, key: int, before: Iterable[Place], after: Iterable[Place]) -> None:
    old = [(place.path, place.symbol or "", key) for place in before]
    new = [(place.path, place.symbol or "", key, place.name) for place in after]
    db.each("DELETE FROM places WHERE path = ? AND symbol = ? AND key = ?", old)
    db.each("INSERT INTO places VALUES (?, ?, ?, ?)", new)


def retitle(db: Connection, key: int, before: Iterable[str], after: Iterable[str]) -> None:
    db.each("DELETE FROM titles WHERE slug = ? AND key = ?", [(slug(t), key) for t in before])
    db.each("INSERT OR IGNORE INTO titles VALUES (?, ?)", [(slug(t), key) for t in after])


def has_mentions(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM mentions LIMIT 1"))


def mentioning(db: Connection, slugs: Collection[str]) -> list[Record]:
    keys = "SELECT key FROM mentions WHERE slug IN (SELECT value FROM json_each(?))"
    return list(select(db, f"WHERE key IN ({keys})", [as_json(slugs)]).values())


def works(db: Connection) -> dict[str, Work]:
    """By id, for the memories that were written about changed code, or on a branch."""
    rows = db.rows("SELECT id, work FROM memories WHERE work IS NOT NULL")
    try:
        return {memory_id: _work_decoder.decode(work) for memory_id, work in rows}
    except (msgspec.DecodeError, UnicodeDecodeError, TypeError) as error:
        raise damaged_index(db.path, str(error)) from error


def scopes(db: Connection) -> dict[str, tuple[str, ...]]:
    """By id, for the memories that apply to a part of the project."""
    rows = db.rows("SELECT id, applies_to FROM memories WHERE applies_to IS NOT NULL")
    decoded = {scope: tuple(msgspec.json.decode(scope)) for scope in {scope for _, scope in rows}}
    return {memory_id: decoded[scope] for memory_id, scope in rows}


def has_works(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM memories WHERE work IS NOT NULL LIMIT 1"))


def keys_of(db: Connection, ids: Collection[str]) -> list[int]:
    sql = "SELECT key FROM memories WHERE id IN (SELECT value FROM json_each(?))"
    return db.column(sql, [as_json(ids)]) if ids else []


def timed_tasks(db: Connection) -> list[Record]:
    return list(select(db, "WHERE timed").values())


def not_superseded(db: Connection, ids: Collection[str]) -> list[str]:
    sql = """SELECT id FROM memories
             WHERE id IN (SELECT value FROM json_each(?)) AND replaced_at IS NULL"""
    return db.column(sql, [as_json(ids)])


def titled(db: Connection, part: str, *, exactly: bool) -> list[int]:
    """The keys of memories with a title or alias that holds a part, the earliest match first."""
    match = "slug = ?1" if exactly else "instr(slug, ?1)"
    return db.column(
        f"SELECT key FROM titles WHERE {match} ORDER BY instr(slug, ?1), slug", [slug(part)]
    )


def anchored_to_names(db: Connection, names: Collection[str]) -> list[tuple[Place, int]]:
    """The places whose last name is one of these, each with a memory's key."""
    sql = "SELECT path, symbol, key FROM places WHERE name IN (SELECT value FROM json_each(?))"
    return [
        (Place(path, symbol or None), key) for path, symbol, key in db.rows(sql, [as_json(names)])
    ]


def has_anchors(db: Connection) -> bool:
    return bool(db.value("SELECT 1 FROM places LIMIT 1"))


def anchored_paths(db: Connection) -> list[str]:
    return db.column("SELECT DISTINCT path FROM places")


def anchored_at(db: Connection, paths: Collection[str]) -> list[int]:
    sql = "SELECT key FROM places WHERE path IN (SELECT value FROM json_each(?))"
    return db.column(sql, [as_json(paths)])


def anchored_in(db: Connection, path: str) -> list[tuple[str, int]]:
    """The symbol, empty for the file itself, and the memory's key of each anchor in a file."""
    return db.rows("SELECT symbol, key FROM places WHERE path = ?", [path])


def select(db: Connection, clauses: str = "", parameters: Parameters = ()) -> dict[int, Record]:
    rows = db.rows(f"SELECT key, record FROM memories {clauses}", parameters)
    try:
        return {key: _decoder.decode(record) for key, record in rows}
    except (msgspec.DecodeError, UnicodeDecodeError, TypeError) as error:
        raise damaged_index(db.path, str(error)) from error


def by_keys(db: Connection, keys: Collection[int]) -> dict[int, Record]:
    return select(db, "WHERE key IN (SELECT value FROM json_each(?))", [as_json(keys)])


def by_ids(db: Connection, ids: Collection[str]) -> dict[int, Record]:
    return select(db, "WHERE id IN (SELECT value FROM json_each(?))", [as_json(ids)])


def by_prefix(db: Connection, prefix: str, limit: int) -> list[Record]:
    clauses = "WHERE id >= ?1 AND id < ?1 || '~' ORDER BY id LIMIT ?2"
    return list(select(db, clauses, [prefix, limit]).values())


def by_text(db: Connection, text: str) -> list[Record]:
    """The memories with this text, white space around it aside, oldest first."""
    alike = select(db, "WHERE checksum = ? ORDER BY counter, id", [_checksum(text)])
    return [record for record in alike.values() if record.text.strip() == text.strip()]


def spelled_like(db: Connection, text: str) -> list[Record]:
    """The memories, in any state, with this text but for case, spacing and end punctuation."""
    alike = select(db, "WHERE checksum = ?", [_checksum(text)])
    return [record for record in alike.values() if _squeezed(record.text) == _squeezed(text)]


def near_copies(db: Connection) -> list[list[Record]]:
    """Groups of standing memories that may differ in spelling alone."""
    groups = db.column(
        """SELECT json_group_array(key) FROM memories WHERE +standing = 'live' AND checksum IN (
               SELECT checksum FROM memories GROUP BY checksum HAVING count(*) > 1
           ) GROUP BY checksum HAVING count(*) > 1"""
    )
    return [list(by_keys(db, msgspec.json.decode(group)).values()) for group in groups]


def size(db: Connection) -> int:
    return int(db.value("SELECT count(*) FROM memories"))


def misdated(db: Connection, after: int) -> list[Record]:
    """Standing memories that were written after an instant, and hold from their writing on."""
    clauses = "WHERE recorded_at > ? AND valid_from >= recorded_at AND standing = 'live'"
    return [record for record in select(db, clauses, [after]).values() if not record.successors]


def session_neighbours(db: Connection, record: Record, reach: int) -> list[tuple[int, int]]:
    """The keys written just before and after a memory in its session, each with its distance."""
    found = []
    for direction, comparison, order in ((1, ">", "ASC"), (-1, "<", "DESC")):
        keys = db.column(
            f"""SELECT key FROM memories WHERE session = ? AND (counter, id) {comparison} (?, ?)
                ORDER BY counter {order}, id {order} LIMIT ?""",
            [record.session, record.counter, record.id, reach],
        )
        found += [(key, direction * steps) for steps, key in enumerate(keys, 1)]
    return found


def _checksum(text: str) -> int:
    return zlib.crc32(_squeezed(text).encode())


def _squeezed(text: str) -> str:
    return "".join(text.casefold().split()).rstrip(END_PUNCTUATION)
