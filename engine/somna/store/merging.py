"""Add another copy's events. They may come in any order, and more than once."""

from collections.abc import Iterable

from somna.store import log, projection
from somna.store.connection import Connection
from somna.store.events import Event, MemoryPurged


def merge(db: Connection, incoming: Iterable[Event]) -> list[Event]:
    """Return those that were new. Call it under the write lock.

    A tombstone hides its memory, and keeps out whatever else arrives of its words. What was
    here before stays in the log until someone here confirms the purge.
    """
    new = list({e.id: e for e in incoming if not log.contains(db, e.id)}.values())
    tombstones = [event for event in new if event.type == MemoryPurged.type]
    log.append(db, map(log.emptied, tombstones))
    log.append(db, log.as_erased(db, [e for e in new if e.type != MemoryPurged.type]))
    projection.mark_days(db, new)
    subjects = dict.fromkeys(event.subject for event in new)
    unconfirmed = log.unconfirmed_purges(db) if tombstones else {}
    for memory_id in {event.subject for event in tombstones}:
        subjects |= dict.fromkeys(event.subject for event in log.mentioning(db, memory_id))
        if memory_id not in unconfirmed:
            log.erase(db, memory_id)
    for subject in subjects:
        projection.project(db, subject)
    return new
