"""What the log says of past dreams."""

from collections.abc import Collection

from somna.store import events, log
from somna.store.connection import Connection, as_json
from somna.store.events import DreamActed, DreamBegan, DreamEnded, Event

_ACTIONS = f"type = '{DreamActed.type}'"
_NEWEST_FIRST = "ORDER BY counter DESC, id DESC"


def last_end(db: Connection) -> DreamEnded:
    """How far the last dream here had got; before the first, any copy's; before that, nowhere.

    Another copy has other private memories, and perhaps no encoder.
    """
    clauses = f"WHERE type = '{DreamEnded.type}' AND replica GLOB ? {_NEWEST_FIRST} LIMIT 1"
    for replica in (log.replica(db), "*"):
        for event in log.select(db, clauses, replica):
            if isinstance(payload := events.read_payload(event), DreamEnded):
                return payload
    return DreamEnded(seen={}, used_days=0, model=None)


def beginnings(db: Connection, limit: int, prefix: str = "", *, eventful: bool) -> list[Event]:
    """Newest first."""
    acted = f"EXISTS (SELECT 1 FROM events AS a WHERE a.{_ACTIONS} AND a.session = events.subject)"
    clauses = f"""WHERE type = '{DreamBegan.type}' AND substr(subject, 1, length(?1)) = ?1
                  AND {acted if eventful else 1} {_NEWEST_FIRST} LIMIT ?2"""
    return log.select(db, clauses, prefix, limit)


def actions_of(db: Connection, dream: str) -> list[Event]:
    return log.select(db, f"WHERE {_ACTIONS} AND session = ? ORDER BY counter", dream)


def actions_starting(db: Connection, prefix: str, limit: int) -> list[Event]:
    """One event for each key that starts this way."""
    clauses = f"WHERE {_ACTIONS} AND change >= ?1 AND change < ?1 || '~' GROUP BY change LIMIT ?2"
    return log.select(db, clauses, prefix, limit)


def taken(db: Connection, keys: Collection[str]) -> set[str]:
    """Those of the keys whose action some dream has taken, even if it was undone."""
    sql = (
        f"SELECT change FROM events WHERE {_ACTIONS} AND change IN (SELECT value FROM json_each(?))"
    )
    return set(db.column(sql, [as_json(keys)]))


def writes_after(db: Connection, replica: str, counter: int) -> int:
    """How many writes were made here since, each memory of a batch counting as one."""
    sql = """SELECT max(count(DISTINCT change), total(type = ?)) FROM events
             WHERE counter > ? AND replica = ? AND actor != ?"""
    return int(db.value(sql, [events.MemoryRecorded.type, counter, replica, events.DREAM]))
