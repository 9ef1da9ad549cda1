"""Events that are in the log, and do not count in this copy until a person here accepts them.

They are passed on like any other. `exchange/sharing/holding.py` decides which they are.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from somna.store import log, projection
from somna.store.connection import Connection, as_json
from somna.store.events import Event


def waiting(db: Connection, remote: int | None = None) -> dict[str, list[Event]]:
    """Those that nobody has refused, for each memory. By default, of every remote."""
    clauses = """WHERE id IN (SELECT event FROM held WHERE NOT refused AND
                 (?1 IS NULL OR remote = ?1)) ORDER BY +counter, id"""
    found = defaultdict(list)
    for event in log.select(db, clauses, remote):
        found[event.subject].append(event)
    return dict(found)


def listed(db: Connection) -> dict[str, bool]:
    """Each one's id, with whether it was refused."""
    return {event: bool(refused) for event, refused in db.rows("SELECT event, refused FROM held")}


def remote_of(db: Connection, event: Event) -> int | None:
    key: int | None = db.value("SELECT remote FROM held WHERE event = ?", [event.id])
    return key


def hold(db: Connection, events: Sequence[Event], remote: int | None) -> None:
    db.each("INSERT OR IGNORE INTO held VALUES (?, ?, 0)", [(e.id, remote) for e in events])
    _project(db, events)


def release(db: Connection, events: Sequence[Event]) -> None:
    db.each("DELETE FROM held WHERE event = ?", [(event.id,) for event in events])
    _project(db, events)


def refuse(db: Connection, event_ids: Collection[str]) -> None:
    sql = "UPDATE held SET refused = 1 WHERE event IN (SELECT value FROM json_each(?))"
    db.rows(sql, [as_json(event_ids)])
    log.note_local_change(db)


def _project(db: Connection, events: Sequence[Event]) -> None:
    for subject in {event.subject for event in events}:
        projection.project(db, subject)
        log.note_local_change(db)
