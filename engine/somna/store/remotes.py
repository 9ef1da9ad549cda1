"""What this copy of a store knows of its remotes. None of it is in the log, and none is sent."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from somna.store import log
from somna.store.connection import Connection, as_json
from somna.store.events import DREAM, FILE, Event

MIRROR = "sync.git"  # The bare repository beside a store, which a sync fetches into.


class Remote(NamedTuple):
    key: int
    address: str  # What tells it from others: a URL without credentials, or a path.
    name: str  # What it was called on the command line.
    trusted: bool
    commit: str | None  # All events up to this one have been read.
    reader: str | None  # The version of Somna that read them.
    sends: bool  # An automatic sync may send to it.
    synced_at: int | None
    failure: str | None  # Why the last sync failed, if it did.


class Refusal(NamedTuple):
    """An event that was kept out. Its words stay on the remote alone."""

    event: str
    author: str
    cause: str


def known(db: Connection) -> list[Remote]:
    """The oldest first."""
    columns = "key, address, name, trusted, tip, reader, sends, synced_at, failure"
    found = (Remote(*row) for row in db.rows(f"SELECT {columns} FROM remotes ORDER BY key"))
    return [each._replace(trusted=bool(each.trusted), sends=bool(each.sends)) for each in found]


def at(db: Connection, address: str) -> Remote | None:
    return next((remote for remote in known(db) if remote.address == address), None)


def ref_of(scope: str) -> str:
    return f"refs/somna/{scope}/log"


def register(db: Connection, address: str, name: str) -> Remote:
    sql = "INSERT INTO remotes (address, name) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET name = ?2"
    db.rows(sql, [address, name])
    return next(remote for remote in known(db) if remote.address == address)


def set_trust(db: Connection, remote: Remote, trusted: bool) -> None:
    db.rows("UPDATE remotes SET trusted = ? WHERE key = ?", [trusted, remote.key])
    log.note_local_change(db)


def trusted_authors(db: Connection, remote: int) -> set[str]:
    return set(db.column("SELECT name FROM trusted_authors WHERE remote = ?", [remote]))


def set_author_trust(db: Connection, remote: int, name: str, trusted: bool) -> None:
    add = "INSERT OR IGNORE INTO trusted_authors VALUES (?, ?)"
    remove = "DELETE FROM trusted_authors WHERE remote = ? AND name = ?"
    db.rows(add if trusted else remove, [remote, name])
    log.note_local_change(db)


def note_success(db: Connection, remote: Remote, now: int, *, sends: bool) -> None:
    sql = "UPDATE remotes SET synced_at = ?, failure = NULL, sends = ? WHERE key = ?"
    db.rows(sql, [now, sends, remote.key])


def note_failure(db: Connection, address: str, failure: str) -> None:
    db.rows("UPDATE remotes SET failure = ? WHERE address = ?", [failure, address])


def reach(db: Connection, remote: Remote, commit: str | None, reader: str) -> None:
    db.rows("UPDATE remotes SET tip = ?, reader = ? WHERE key = ?", [commit, reader, remote.key])


def start_over(db: Connection, remote: Remote) -> None:
    """Assume that the remote has nothing, until it shows otherwise."""
    db.rows("UPDATE remotes SET tip = NULL, queued = 0 WHERE key = ?", [remote.key])
    db.rows("DELETE FROM quarantine WHERE remote = ?", [remote.key])


def enqueue(db: Connection, remote: Remote) -> None:
    """Count whatever has been logged since the last time as unsent."""
    db.rows(
        """INSERT OR IGNORE INTO unsent SELECT ?1, position FROM events
           WHERE position > (SELECT queued FROM remotes WHERE key = ?1)""",
        [remote.key],
    )
    db.rows("UPDATE remotes SET queued = ? WHERE key = ?", [log.last_position(db), remote.key])


def settle(db: Connection, remote: Remote, event_ids: Collection[str]) -> None:
    """The remote has these."""
    enqueue(db, remote)
    db.rows(
        """DELETE FROM unsent WHERE remote = ? AND position IN (
               SELECT position FROM events WHERE id IN (SELECT value FROM json_each(?))
           )""",
        [remote.key, as_json(event_ids)],
    )


def unsent(db: Connection, remote: Remote) -> list[Event]:
    clauses = """WHERE position IN (SELECT position FROM unsent WHERE remote = ?1)
                 OR position > (SELECT queued FROM remotes WHERE key = ?1)"""
    return log.select(db, f"{clauses} ORDER BY +counter, id", remote.key)


def count_unsent(db: Connection, remote: Remote | None) -> int:
    """The memories that someone wrote or changed, and that the remote has yet to get."""
    later = """position > (SELECT queued FROM remotes WHERE key = ?1)
               OR position IN (SELECT position FROM unsent WHERE remote = ?1)"""
    sql = f"""SELECT count(*) FROM memories WHERE NOT private AND (?1 IS NULL OR id IN (
                  SELECT subject FROM events WHERE ({later}) AND actor NOT IN (?2, ?3)
                  AND NOT EXISTS (SELECT 1 FROM memories WHERE id = other AND private)
                  AND coalesce(other, '') NOT IN (SELECT memory FROM secluded)))"""
    return int(db.value(sql, [remote and remote.key, DREAM, FILE]))


def holding(db: Connection, memory_id: str) -> list[Remote]:
    """The remotes that were sent something of a memory, or sent it."""
    keys = db.column(
        """SELECT DISTINCT key FROM remotes, events WHERE subject = ? AND position <= queued
           AND NOT EXISTS (SELECT 1 FROM unsent AS u WHERE remote = key
                           AND u.position = events.position)""",
        [memory_id],
    )
    return [remote for remote in known(db) if remote.key in keys]


def keep_secluded(db: Connection, memory_id: str) -> None:
    """A private memory is being purged, and with it the record that it was private."""
    db.rows("INSERT OR IGNORE INTO secluded VALUES (?)", [memory_id])


def private_among(db: Connection, ids: Collection[str]) -> set[str]:
    among = "IN (SELECT value FROM json_each(?1))"
    sql = f"""SELECT id FROM memories WHERE id {among} AND private
              UNION SELECT memory FROM secluded WHERE memory {among}"""
    return set(db.column(sql, [as_json(ids)]))


def quarantine(db: Connection, remote: Remote, refusals: Iterable[Refusal]) -> None:
    db.each("REPLACE INTO quarantine VALUES (?, ?, ?, ?)", [(remote.key, *r) for r in refusals])


def quarantined(db: Connection, remote: Remote) -> list[Refusal]:
    sql = "SELECT event, author, cause FROM quarantine WHERE remote = ?"
    return [Refusal(*row) for row in db.rows(sql, [remote.key])]
