"""Which events may leave. Nothing of a private memory does, not even its id.

Nor does what was copied from a changed rule file. It may be an uncommitted draft, and each clone
follows its own files.
"""

from collections.abc import Sequence

from somna.store import events, log, remotes
from somna.store.database import Store
from somna.store.events import Event
from somna.store.remotes import Remote


def choose(
    store: Store, remote: Remote | None, in_reach: Sequence[Store]
) -> tuple[list[Event], int]:
    """The events to send, and how many private memories are held back."""
    db = store.db
    waiting = remotes.unsent(db, remote) if remote else log.everything(db)
    named = [
        (event, _ids_in(event))
        for event in log.as_erased(db, waiting)
        if event.actor != events.FILE
    ]
    ids = {memory_id for _, each in named for memory_id in each}
    private = {i for each in in_reach for i in remotes.private_among(each.db, ids)}

    def is_owed(event: Event) -> bool:
        """The purge of a memory that was shared before it became private."""
        if remote is None or event.type != events.MemoryPurged.type:
            return False
        return any(holder.key == remote.key for holder in remotes.holding(db, event.subject))

    chosen = [event for event, each in named if private.isdisjoint(each) or is_owed(event)]
    held = {e.subject for e, _ in named if e.type == events.MemoryRecorded.type and e.payload}
    return chosen, len(held & private)


def _ids_in(event: Event) -> set[str]:
    payload = events.read_payload(event) if event.actor == events.DREAM else None
    listed = getattr(payload, "ids", None) or getattr(payload, "members", ())
    return {event.subject, event.other or event.subject, *listed}
