"""The inverted index: which memories hold which terms, spellings and entities."""

from collections.abc import Collection

from somna.store.connection import Connection, as_json
from somna.store.records import Record
from somna.text.entities import entities
from somna.text.terms import terms

SCHEMA = """
    CREATE TABLE postings (term TEXT, key INTEGER, weight INTEGER, PRIMARY KEY (term, key))
        WITHOUT ROWID;
    CREATE TABLE spellings (word TEXT, term TEXT, uses INTEGER, PRIMARY KEY (word, term))
        WITHOUT ROWID;
    CREATE TABLE entities (entity TEXT, key INTEGER, name TEXT, PRIMARY KEY (entity, key))
        WITHOUT ROWID;
    CREATE INDEX entities_by_key ON entities (key)
"""

FULL_WEIGHT = 100  # Of a term in the body of a memory of usual length.
TITLE_WEIGHT = 1.25
TAG_WEIGHT = 1.15
PLACE_WEIGHT = 0.9
# A match in a long text is likelier to be chance. The reference length is a constant, and not
# the store's mean, so that a memory's postings depend on that memory alone.
USUAL_LENGTH = 16
LENGTH_EXPONENT = 0.1
LENGTH_FACTOR_RANGE = (0.7, 1.1)

_LAST = "\U0010ffff"


def indexed_fields(record: Record) -> tuple[str, str, str, str]:
    """Names, tags, body and places: a memory needs indexing again only when these change."""
    names = "\n".join([record.title or "", *record.aliases])
    places = "\n".join(f"{path} {symbol or ''}" for path, symbol in record.places)
    return names, "\n".join(record.tags), record.text, places


def add(db: Connection, key: int, record: Record) -> None:
    weights, spellings = _analyse(record)
    db.each("INSERT INTO postings VALUES (?, ?, ?)", [(t, key, w) for t, w in weights.items()])
    db.each(
        "INSERT INTO spellings VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET uses = uses + 1",
        spellings,
    )
    named = entities(f"{record.title or ''}\n{record.text}")
    db.each("INSERT INTO entities VALUES (?, ?, ?)", [(e, key, name) for e, name in named.items()])


def remove(db: Connection, key: int, record: Record) -> None:
    weights, spellings = _analyse(record)
    db.each("DELETE FROM postings WHERE term = ? AND key = ?", [(term, key) for term in weights])
    db.each("UPDATE spellings SET uses = uses - 1 WHERE word = ? AND term = ?", spellings)
    db.each("DELETE FROM spellings WHERE word = ? AND term = ? AND uses = 0", spellings)
    db.rows("DELETE FROM entities WHERE key = ?", [key])


def postings(db: Connection, term: str, offset: int) -> list[tuple[int, int]]:
    """The key (plus an offset) and weight of each memory that holds a term."""
    return db.rows("SELECT key + ?, weight FROM postings WHERE term = ?", [offset, term])


def latest_holders(db: Connection, term: str, limit: int) -> list[int]:
    return db.column(
        "SELECT key FROM postings WHERE term = ? ORDER BY key DESC LIMIT ?", [term, limit]
    )


def spellings(db: Connection, prefix: str, shortest: int, longest: int) -> list[tuple[str, str]]:
    """The words that start with a prefix, each with its term."""
    return db.rows(
        """SELECT word, term FROM spellings
           WHERE word >= ? AND word < ? AND length(word) BETWEEN ? AND ?""",
        [prefix, prefix + _LAST, shortest, longest],
    )


def entities_of(db: Connection, keys: Collection[int]) -> list[tuple[int, str, str]]:
    """The key, entity and spelling of everything that the given memories name."""
    return db.rows(
        "SELECT key, entity, name FROM entities WHERE key IN (SELECT value FROM json_each(?))",
        [as_json(keys)],
    )


def naming(db: Connection, entity: str, limit: int) -> list[int]:
    return db.column("SELECT key FROM entities WHERE entity = ? LIMIT ?", [entity, limit])


def _analyse(record: Record) -> tuple[dict[str, int], set[tuple[str, str]]]:
    names, tags, body, places = (list(terms(field)) for field in indexed_fields(record))
    length = sum(term.weight for term in body if not term.whole)
    lowest, highest = LENGTH_FACTOR_RANGE
    body_weight = min(max((USUAL_LENGTH / max(length, 1)) ** LENGTH_EXPONENT, lowest), highest)
    weights: dict[str, int] = {}
    fields = (
        (places, PLACE_WEIGHT),
        (body, body_weight),
        (tags, TAG_WEIGHT),
        (names, TITLE_WEIGHT),
    )
    for found, weight in fields:
        weights |= dict.fromkeys((term.key for term in found), round(weight * FULL_WEIGHT))
    return weights, {(term.word, term.key) for found, _ in fields for term in found if term.word}
