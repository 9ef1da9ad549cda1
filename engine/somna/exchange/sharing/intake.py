"""Take in another copy's events, a few at a time, so that other writers get their turns."""

import time
from collections.abc import Iterator, Sequence

from somna.api.results import Quarantined
from somna.briefing import rules
from somna.store import registry
from somna.store.database import Store
from somna.store.events import Event, MemoryPurged, MemoryRecorded
from somna.store.remotes import Refusal
from somna.workspace import Workspace
from somna.writing.encoding import CATCH_UP_PER_WRITE, catch_up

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


def finish(ws: Workspace, store: Store, added: Sequence[Event]) -> None:
    """Bring what is local up to date with new events."""
    if memories := sum(event.type == MemoryRecorded.type for event in added):
        catch_up(ws, store, memories + CATCH_UP_PER_WRITE)
    if store.scope == "project":
        registry.note(ws.home, ws.project)
        rules.refresh_untracked(ws)


def present(refusals: Sequence[Refusal]) -> list[Quarantined]:
    return [Quarantined(event=each.event, by=each.author, cause=each.cause) for each in refusals]
