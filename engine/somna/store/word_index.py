"""The inverted index: which memories hold which terms, spellings and entities."""

from collections.abc import Collection, Mapping

import msgspec

from somna.store.connection import Connection, as_json, damaged_index
from somna.store.records import Record
from somna.text.entities import entities
from somna.text.terms import identifiers, terms

SCHEMA = """
    CREATE TABLE postings (term TEXT, key INTEGER, weight INTEGER, PRIMARY KEY (term, key))
        WITHOUT ROWID;
    CREATE TABLE bags (key INTEGER PRIMARY KEY, bag BLOB NOT NULL);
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
NEARBY_WEIGHT = 0.65  # Of the code around an anchor. Every other weight is higher.
MOST_NEARBY = 64
# A match in a long text is likelier to be chance. The reference length is a constant, and not
# the store's mean, so that a memory's postings depend on that memory alone.
USUAL_LENGTH = 16
LENGTH_EXPONENT = 0.1
LENGTH_FACTOR_RANGE = (0.7, 1.1)

LONGEST_SUBJECT = 40
MOST_SHARING = 6  # A name in more memories than this says little about any two of them.

_OWN = f"weight > {NEARBY_WEIGHT * FULL_WEIGHT:.0f}"  # The memory itself has the term.
_LAST = "\U0010ffff"


class Bag(msgspec.Struct, array_like=True, gc=False):
    """A memory's terms, for scoring it without reading any postings."""

    weights: dict[str, int]
    names: tuple[str, ...]  # Its capitalised words.
    subject: tuple[str, ...]  # The terms of a short title, or of its start before a colon.


_decoder = msgspec.msgpack.Decoder(Bag)


def indexed_fields(record: Record) -> tuple[str, str, str, str, str]:
    """Names, tags, body, places and nearby code: only a change to these needs indexing."""
    names = "\n".join([record.title or "", *record.aliases])
    places = "\n".join(f"{path} {symbol or ''}" for path, symbol in record.places)
    latest = (sightings[-1] for sightings in record.sightings.values())
    nearby = [name for seen in latest for name in seen.names or identifiers(seen.snippet or "")]
    nearby = list(dict.fromkeys(nearby))[:MOST_NEARBY]
    return names, "\n".join(record.tags), record.text, places, " ".join(nearby)


def add(db: Connection, key: int, record: Record) -> None:
    weights, spellings = _analyse(record)
    db.each("INSERT INTO postings VALUES (?, ?, ?)", [(t, key, w) for t, w in weights.items()])
    db.each(
        "INSERT INTO spellings VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET uses = uses + 1",
        spellings,
    )
    named = entities(f"{record.title or ''}\n{record.text}")
    db.each("INSERT INTO entities VALUES (?, ?, ?)", [(e, key, name) for e, name in named.items()])
    lead, colon, _ = record.text[: LONGEST_SUBJECT + 2].partition(": ")
    subject = record.title or (lead if colon else "")
    keys = [t.key for t in terms(subject) if not t.whole] if len(subject) <= LONGEST_SUBJECT else []
    bag = Bag(weights, tuple(filter(str.istitle, named.values())), tuple(keys))
    db.rows("INSERT INTO bags VALUES (?, ?)", [key, msgspec.msgpack.encode(bag)])


def remove(db: Connection, key: int, record: Record) -> None:
    weights, spellings = _analyse(record)
    db.each("DELETE FROM postings WHERE term = ? AND key = ?", [(term, key) for term in weights])
    db.each("UPDATE spellings SET uses = uses - 1 WHERE word = ? AND term = ?", spellings)
    db.each("DELETE FROM spellings WHERE word = ? AND term = ? AND uses = 0", spellings)
    db.rows("DELETE FROM entities WHERE key = ?", [key])
    db.rows("DELETE FROM bags WHERE key = ?", [key])


def bags(db: Connection, keys: Collection[int]) -> list[tuple[int, Bag]]:
    sql = "SELECT bags.key, bag FROM json_each(?) CROSS JOIN bags ON bags.key = value"
    try:
        return [(key, _decoder.decode(bag)) for key, bag in db.rows(sql, [as_json(keys)])]
    except (msgspec.DecodeError, UnicodeDecodeError, TypeError) as error:
        raise damaged_index(db.path, str(error)) from error


def fingerprints(db: Connection) -> dict[str, float]:
    """For each term, the sum over its postings of the key times the weight."""
    return dict(db.rows("SELECT term, total(key * weight) FROM postings GROUP BY term"))


def count_holders(db: Connection, wanted: Collection[str]) -> list[tuple[str, int]]:
    sql = "SELECT value, (SELECT count(*) FROM postings WHERE term = value) FROM json_each(?)"
    return db.rows(sql, [as_json(wanted)])


def holders(db: Connection, term: str) -> list[int]:
    return db.column(f"SELECT key FROM postings WHERE term = ? AND {_OWN}", [term])


def best_holders(
    db: Connection, worths: Mapping[str, float], limit: int
) -> list[tuple[int, float]]:
    """By the sum, over the terms that a memory holds, of each one's worth times its weight."""
    return db.rows(
        """SELECT postings.key, sum(weight * wanted.value) FROM json_each(?) AS wanted
           CROSS JOIN postings ON term = wanted.key GROUP BY 1 ORDER BY 2 DESC, 1 DESC LIMIT ?""",
        [msgspec.json.encode(worths).decode(), limit],
    )


def latest_holders(db: Connection, term: str, limit: int, also: str | None = None) -> list[int]:
    both = "AND EXISTS (SELECT 1 FROM postings WHERE term = ?3 AND key = a.key)"
    sql = f"SELECT key FROM postings AS a WHERE term = ?1 AND {_OWN} {both if also else ''}"
    return db.column(f"{sql} ORDER BY key DESC LIMIT ?2", [term, limit, *filter(None, [also])])


def spellings(db: Connection, prefix: str) -> list[tuple[str, str]]:
    """The words that start with a prefix, each with its term."""
    sql = "SELECT word, term FROM spellings WHERE word >= ? AND word < ?"
    return db.rows(sql, [prefix, prefix + _LAST])


def spelled_like(db: Connection, word: str, start: str, edits: int) -> list[tuple[str, str]]:
    """Of those that start so, the ones of about its length that share its end or its start."""
    return db.rows(
        """SELECT word, term FROM spellings WHERE word >= ?1 AND word < ?2
           AND abs(length(word) - length(?3)) <= ?4
           AND (substr(word, -1) = substr(?3, -1) OR substr(word, 1, 2) = substr(?3, 1, 2))""",
        [start, start + _LAST, word, edits],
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
    names, tags, body, places, nearby = (
        list(terms(field)) if field else [] for field in indexed_fields(record)
    )
    length = sum(term.weight for term in body if not term.whole)
    lowest, highest = LENGTH_FACTOR_RANGE
    body_weight = min(max((USUAL_LENGTH / max(length, 1)) ** LENGTH_EXPONENT, lowest), highest)
    weights = dict.fromkeys((term.key for term in nearby), round(NEARBY_WEIGHT * FULL_WEIGHT))
    fields = (
        (places, PLACE_WEIGHT),
        (body, body_weight),
        (tags, TAG_WEIGHT),
        (names, TITLE_WEIGHT),
    )
    for found, weight in fields:
        weights |= dict.fromkeys((term.key for term in found), round(weight * FULL_WEIGHT))
    return weights, {(term.word, term.key) for found, _ in fields for term in found if term.word}
