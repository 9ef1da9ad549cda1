"""The table of the lines in rule files that memories were read from."""

from typing import NamedTuple

from msgspec.structs import astuple

from somna.store.connection import Connection
from somna.store.records import Record

SCHEMA = """
    CREATE TABLE rule_lines (
        key INTEGER, rule TEXT, memory TEXT, is_copy INTEGER, file TEXT, former_key TEXT,
        follows INTEGER, joined INTEGER, finds_more INTEGER, PRIMARY KEY (key, rule)
    ) WITHOUT ROWID
"""


class Row(NamedTuple):
    rule: str
    memory: str
    is_copy: bool
    file: str
    former_key: str | None
    follows: bool
    joined: bool
    finds_more: bool


def put(db: Connection, key: int, old: Record | None, record: Record) -> None:
    if old and old.rule_lines:
        remove(db, key)
    if lines := record.rule_lines.items():
        rows = [(key, rule, record.id, record.is_copy, *astuple(line)) for rule, line in lines]
        db.each("INSERT INTO rule_lines VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def remove(db: Connection, key: int) -> None:
    db.rows("DELETE FROM rule_lines WHERE key = ?", [key])


def rows(db: Connection) -> list[Row]:
    """Those of the memories that came to this store first, first."""
    return [Row(*row) for row in db.rows(f"SELECT {', '.join(Row._fields)} FROM rule_lines")]
