"""Which memories came from a remote, and whether agents here may be told them unasked."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from somna.store import log
from somna.store.connection import Connection, as_json


class Arrival(NamedTuple):
    remote: str | None  # Its name; `None` for a memory that was unvetted when it was dumped.
    unvetted: bool


def of(db: Connection, ids: Collection[str]) -> dict[str, Arrival]:
    rows = db.rows(
        """SELECT memory, name, EXISTS (SELECT 1 FROM unvetted WHERE memory = a.memory)
           FROM arrivals AS a LEFT JOIN remotes ON key = remote
           WHERE memory IN (SELECT value FROM json_each(?))""",
        [as_json(ids)],
    )
    return {memory_id: Arrival(name, bool(unvetted)) for memory_id, name, unvetted in rows}


def unvetted_among(db: Connection, ids: Collection[str]) -> set[str]:
    sql = "SELECT memory FROM unvetted WHERE memory IN (SELECT value FROM json_each(?))"
    return set(db.column(sql, [as_json(ids)]))


def unvetted(db: Connection) -> dict[str, bool]:
    """Each with whether someone has turned it down."""
    rows = db.rows("SELECT memory, accepted IS NOT NULL FROM unvetted ORDER BY memory")
    return {memory_id: bool(is_declined) for memory_id, is_declined in rows}


def note(db: Connection, ids: Collection[str], remote: int | None, *, trusted: bool) -> None:
    """A trusted remote's change vouches for nothing else. Any other's ends an acceptance."""
    again = "NOTHING" if trusted else "UPDATE SET remote = ?2, accepted = nullif(accepted, 1)"
    sql = f"INSERT INTO arrivals (memory, remote) VALUES (?1, ?2) ON CONFLICT DO {again}"
    db.each(sql, [(memory_id, remote) for memory_id in ids])


def from_remote(db: Connection, remote: int) -> list[str]:
    return db.column("SELECT memory FROM arrivals WHERE remote = ?", [remote])


def remote_of(db: Connection, memory_id: str) -> int | None:
    key: int | None = db.value("SELECT remote FROM arrivals WHERE memory = ?", [memory_id])
    return key


def set_by_trusted(db: Connection, verdicts: Mapping[str, bool]) -> None:
    """Whether all that others wrote of each memory is by trusted authors."""
    db.each("UPDATE arrivals SET by_trusted = ?2 WHERE memory = ?1", verdicts.items())


def keep_as_vetted_once(db: Connection, ids: Collection[str]) -> None:
    db.each("UPDATE arrivals SET was_vetted = 1 WHERE memory = ?", [(each,) for each in ids])


def never_vetted_among(db: Connection, ids: Collection[str]) -> set[str]:
    sql = """SELECT memory FROM unvetted JOIN arrivals USING (memory)
             WHERE NOT was_vetted AND memory IN (SELECT value FROM json_each(?))"""
    return set(db.column(sql, [as_json(ids)]))


def trace(db: Connection, ids: Collection[str], remote: int) -> None:
    """Those that came through a dump turn out to be this remote's."""
    among = "memory IN (SELECT value FROM json_each(?))"
    db.rows(
        f"UPDATE arrivals SET remote = ? WHERE {among} AND remote IS NULL", [remote, as_json(ids)]
    )


def judge(db: Connection, memory_id: str, *, accepted: bool, change: str | None = None) -> None:
    """`change` is the write that implies it, such as a confirmation."""
    sql = """UPDATE arrivals SET accepted = ?1, change = ?2
             WHERE memory = ?3 AND (accepted IS NOT ?1 OR ?2 IS NULL) RETURNING 1"""
    if db.rows(sql, [accepted, change, memory_id]):
        log.note_local_change(db)


def take_back(db: Connection, change: str) -> None:
    db.rows("UPDATE arrivals SET accepted = NULL WHERE accepted AND change = ?", [change])


def pass_on(db: Connection, old_id: str, new_id: str) -> None:
    """What an agent makes of an unvetted memory is unvetted too."""
    sql = """INSERT OR IGNORE INTO arrivals (memory, remote, accepted)
             SELECT ?, remote, accepted FROM unvetted WHERE memory = ?"""
    db.rows(sql, [new_id, old_id])
