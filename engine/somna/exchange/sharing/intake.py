"""Take in another copy's events, a few at a time, so that other writers get their turns."""

import time
from collections.abc import Iterator, Sequence

from somna.api.results import Quarantined
from somna.store.events import Event, MemoryPurged
from somna.store.remotes import Refusal
from somna.workspace import Workspace

EVENTS_PER_TURN = 2000
PAUSE_SECONDS = 0.11  # A writer that has waited long asks for the lock ten times a second.


def turns(ws: Workspace, incoming: Sequence[Event]) -> Iterator[Sequence[Event]]:
    """Tombstones go first, so that what they cover is never stored."""
    ordered = sorted(incoming, key=lambda event: event.type != MemoryPurged.type)
    advance = ws.progress("Merging")
    for start in range(0, len(ordered), EVENTS_PER_TURN):
        time.sleep(PAUSE_SECONDS if start else 0)
        advance(start, len(ordered))
        yield ordered[start : start + EVENTS_PER_TURN]


def present(refusals: Sequence[Refusal]) -> list[Quarantined]:
    return [Quarantined(event=each.event, by=each.author, cause=each.cause) for each in refusals]
