"""Read and append to the event log. Its order is by counter, then id, never by the clock."""

import zlib
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import astuple, replace

from somna.api.base import Scope
from somna.store.connection import Connection, as_json, damaged
from somna.store.events import (
    DREAM,
    ChangeUndone,
    Event,
    MemoryConfirmed,
    MemoryImported,
    MemoryPurged,
    MemoryRecorded,
    MemoryVerified,
    SessionBegan,
    undone_changes,
)

_NAMES = (*Event.__struct_fields__, "checksum")
_COLUMNS = ", ".join(_NAMES)
_INSERT = f"INSERT INTO events ({_COLUMNS}) VALUES ({', '.join('?' * len(_NAMES))})"
_NOT_HELD = "id NOT IN (SELECT event FROM held)"  # See held.py.
_TOMBSTONES = f"SELECT subject FROM events WHERE type = '{MemoryPurged.type}'"


def append(db: Connection, events: Iterable[Event]) -> None:
    db.each(_INSERT, ((*astuple(event), checksum(event)) for event in events))


def checksum(e: Event) -> int:
    """SQLite notices damage to a file's structure, but not to the values in it."""
    envelope = (
        f"{e.id} {e.replica} {e.counter} {e.time} {e.format} {e.author} {e.actor} "
        f"{e.session or ''} {e.surface} {e.change} {e.type} {e.subject} {e.other or ''} "
    )
    return zlib.crc32(e.payload, zlib.crc32(envelope.encode()))


def last(db: Connection) -> Event | None:
    """The one that was added last, wherever it stands in the log's order."""
    return next(iter(select(db, "ORDER BY position DESC LIMIT 1")), None)


def time_before(db: Connection, change: str) -> int | None:
    """Of the last event before a change, if this copy wrote it, and so by the same clock."""
    sql = "SELECT time, replica FROM events WHERE change != ? ORDER BY position DESC LIMIT 1"
    return next((time for time, by in db.rows(sql, [change]) if by == replica(db)), None)


def last_counter(db: Connection) -> int:
    return int(db.value("SELECT coalesce(max(counter), 0) FROM events"))


def replica(db: Connection) -> str:
    return str(db.value("SELECT value FROM meta WHERE name = 'replica'"))


def scope(db: Connection) -> Scope:
    is_own = db.value("SELECT value FROM meta WHERE name = 'scope'") == "user"
    return "user" if is_own else "project"


def last_position(db: Connection) -> int:
    return int(db.value("SELECT coalesce(max(position), 0) FROM events"))


def types_after(db: Connection, position: int) -> list[str]:
    return db.column("SELECT DISTINCT type FROM events WHERE position > ?", [position])


def bases_after(db: Connection, position: int) -> list[tuple[str | None, int, int]]:
    """The commits that memories were written at, each with its first time and last position."""
    return _bases(db, MemoryRecorded.type, position)


def verified_bases(db: Connection) -> list[str]:
    return [commit for commit, *_ in _bases(db, MemoryVerified.type, 0) if commit]


def _bases(db: Connection, kind: str, position: int) -> list[tuple[str | None, int, int]]:
    sql = """SELECT CAST(json_extract(CAST(payload AS TEXT), '$.basis.commit') AS TEXT), min(time),
                 max(position) FROM events
             WHERE position > ? AND type = ? AND json_valid(CAST(payload AS TEXT)) GROUP BY 1"""
    return db.rows(sql, [position, kind])


def frontier(db: Connection) -> dict[str, int]:
    """Each replica's highest counter."""
    return dict(db.rows("SELECT replica, max(counter) FROM events GROUP BY 1 ORDER BY 1"))


def size(db: Connection) -> int:
    return int(db.value("SELECT count(*) FROM events"))


def contains(db: Connection, event_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM events WHERE id = ?", [event_id]))


def has_author(db: Connection, name: str) -> bool:
    return bool(db.value("SELECT 1 FROM events WHERE author = ? LIMIT 1", [name]))


def everything(db: Connection) -> list[Event]:
    return select(db, "ORDER BY counter, id")


def history(db: Connection, subject: str) -> list[Event]:
    """The events that one memory's state is folded from."""
    return select(db, f"WHERE subject = ? AND {_NOT_HELD} ORDER BY counter, id", subject)


def not_undone(db: Connection, subject: str) -> list[Event]:
    undone = undone_changes(logged := history(db, subject))
    return [event for event in logged if event.change not in undone]


def mentioning(db: Connection, memory_id: str) -> list[Event]:
    return select(db, "WHERE subject = ?1 OR other = ?1 ORDER BY counter, id", memory_id)


def newest(
    db: Connection, limit: int, since: int | None, author: str | None, *, dreams: bool
) -> list[Event]:
    clauses = """WHERE (?2 IS NULL OR time >= ?2) AND (?3 IS NULL OR author = ?3) AND actor != ?4
                 ORDER BY counter DESC, id DESC LIMIT ?1"""
    return select(db, clauses, limit, since, author, "" if dreams else DREAM)


def last_by(db: Connection, author: str, actor: str, session: str | None) -> Event | None:
    """Of what an author wrote in this copy, the last that is no undo, undone or purged."""
    clauses = f"""WHERE replica = ? AND author = ? AND actor = ? AND (?4 IS NULL OR session = ?4)
        AND change NOT IN (SELECT value FROM json_each(?5)) AND type != '{SessionBegan.type}'
        AND change NOT IN (SELECT change FROM events WHERE type = '{ChangeUndone.type}')
        AND subject NOT IN ({_TOMBSTONES}) AND coalesce(other, '') NOT IN ({_TOMBSTONES})
        ORDER BY counter DESC LIMIT 1"""
    found = select(db, clauses, replica(db), author, actor, session, as_json(undone(db)))
    return found[0] if found else None


def after(db: Connection, replica: str, counter: int) -> list[Event]:
    return select(db, "WHERE counter > ? AND replica = ? ORDER BY counter", counter, replica)


def subjects_after(db: Connection, seen: Mapping[str, int], types: Sequence[str]) -> list[str]:
    """Of the events of these types that are past their replica's counter, other than dreams'."""
    sql = """SELECT subject FROM events WHERE counter > ? AND replica = ? AND actor != ?
             AND type IN (SELECT value FROM json_each(?))"""
    wanted = as_json(types)
    return [each for by, at in seen.items() for each in db.column(sql, [at, by, DREAM, wanted])]


def of_change(db: Connection, change: str) -> list[Event]:
    return select(db, "WHERE change = ? ORDER BY +counter, id", change)


def imports(db: Connection) -> list[Event]:
    return select(db, f"WHERE type = '{MemoryImported.type}' ORDER BY counter, id")


def questions(db: Connection, limit: int) -> list[Event]:
    """The latest confirmations that say what was asked."""
    clauses = """WHERE type = ? AND instr(payload, CAST('"question"' AS BLOB))
                 ORDER BY counter DESC, id DESC LIMIT ?"""
    return select(db, clauses, MemoryConfirmed.type, limit)


def undone(db: Connection) -> set[str]:
    return undone_changes(_undoings(db))


def retractions(db: Connection) -> set[tuple[str, str]]:
    """Each subject and change that was undone. A rollback may spare some of a change's subjects."""
    return {(e.subject, change) for e in _undoings(db) for change in undone_changes([e])}


def subjects(db: Connection) -> list[str]:
    """Every subject, in the order of its first event."""
    return db.column("SELECT subject FROM events GROUP BY subject ORDER BY min(counter), subject")


def purged(db: Connection) -> list[str]:
    return db.column(_TOMBSTONES)


def unconfirmed_purges(db: Connection) -> dict[str, str]:
    """The memories that were purged elsewhere and whose words are still here, and by whom."""
    held = "SELECT 1 FROM events WHERE subject = t.subject AND type = ? AND payload != x''"
    sql = f"""SELECT subject, author FROM events AS t
              WHERE type = '{MemoryPurged.type}' AND EXISTS ({held})"""
    return dict(db.rows(sql, [MemoryRecorded.type]))


def erase(db: Connection, memory_id: str) -> None:
    """This is the log's one rewrite."""
    logged = mentioning(db, memory_id)
    rows = [(checksum(emptied(e)), e.id) for e in logged if goes_with(e, {memory_id})]
    db.each("UPDATE events SET payload = x'', checksum = ? WHERE id = ?", rows)


def as_erased(db: Connection, events: Sequence[Event]) -> list[Event]:
    """Events as they will be once every purge is confirmed."""
    ends = {end for event in events for end in (event.subject, event.other)}
    sql = f"{_TOMBSTONES} AND subject IN (SELECT value FROM json_each(?))"
    gone = set(db.column(sql, [as_json(ends)]))
    return [emptied(e) if goes_with(e, gone) else e for e in events] if gone else list(events)


def emptied(event: Event) -> Event:
    return replace(event, payload=b"")


def note_local_change(db: Connection) -> None:
    """For what readers can see, and the log does not hold."""
    db.rows("INSERT INTO meta VALUES ('local', 1) ON CONFLICT DO UPDATE SET value = value + 1")


def local_changes(db: Connection) -> int:
    return int(db.value("SELECT value FROM meta WHERE name = 'local'") or 0)


def select(db: Connection, clauses: str, *parameters: object) -> list[Event]:
    found = []
    for *fields, expected in db.rows(f"SELECT {_COLUMNS} FROM events {clauses}", parameters):
        found.append(event := Event(*fields))
        if not isinstance(event.payload, bytes) or checksum(event) != expected:
            raise damaged(db.path, "an event is not as it was written")
    return found


def _undoings(db: Connection) -> list[Event]:
    return select(db, f"WHERE type = '{ChangeUndone.type}' AND {_NOT_HELD}")


def goes_with(event: Event, purged: set[str]) -> bool:
    """A memory's own events, and the edges to it.

    Another's record of having been superseded by it stays: that holds no text, and without it
    the outdated fact would come back.
    """
    return event.subject in purged or (event.other in purged and event.is_link)
