"""Take back a write, an action of a dream, or a whole dream. Nothing is erased by it."""

from collections import defaultdict
from collections.abc import Sequence

from somna import clock
from somna.api.results import Undoing, UndoResult
from somna.api.writes import Undo
from somna.errors import SomnaError, bad_field
from somna.graph.dependencies import require_none_through
from somna.reading.view import View
from somna.store import arrivals, catalog, dreams, events, log
from somna.store.database import Store, Writer
from somna.store.events import Event
from somna.text.inert import excerpt
from somna.workspace import Workspace

Change = dict[Store, list[Event]]

# Any later change to the memory depends on one of these.
_FOUNDING = (
    events.MemoryRecorded.type,
    events.MemoryRestored.type,
    events.MemoryApproved.type,
    events.MemoryReinstated.type,
)
_ENDING = (events.MemorySuperseded.type, events.MemoryForgotten.type, events.MemoryReinstated.type)
_ADDING_UP = (
    events.MemoryVerified.type,
    events.MemoryConfirmed.type,
    events.MemoryDisputed.type,
    events.EdgeStrengthened.type,
)
_UNTYING = (events.EdgeUnlinked.type, events.MemorySuperseded.type)
# What a write is called, by the first of these sets of events that it holds.
_VERBS = {
    "memory.imported": "import",
    "memory.approved": "approve",
    "memory.recorded memory.superseded": "correct",
    "memory.recorded memory.forgotten": "promote",
    "memory.recorded": "remember",
    "memory.superseded": "supersede",
    "memory.archived": "archive",
    "task.changed": "task",
    "memory.forgotten": "forget",
    "memory.restored": "restore",
    "memory.verified": "verify",
    "anchor.held memory.confirmed": "verify",
    "memory.confirmed": "confirm",
    "memory.disputed": "confirm",
    "memory.updated": "update",
    "memory.bound": "update",
    "memory.unfollowed": "rollback",
    "memory.annotated": "update",
    "memory.tagged": "tag",
    "memory.faded": "fade",
    "memory.reinstated": "unlink",
    "edge.linked": "link",
    "edge.unlinked": "unlink",
    "anchor.held": "anchor",
    "anchor.removed": "unanchor",
}
_NOTES_ONLY = {
    "expire": "It only noted the expiry. `somna update ID --expires never` lifts that.",
    "stale": "It only noted that the code has changed. `somna verify` clears that.",
}


def undo(ws: Workspace, request: Undo) -> UndoResult:
    changes, is_whole_dream = _named(ws, request.id)
    undone, kept = [], []
    with ws.writing(*(store for change in changes for store in change)) as writers:
        already = {key for store in writers for key in log.undone(store.db)}
        for change in changes:
            lead = next(iter(change.values()))[0]
            is_idle = lead.change in already or _action(lead) in _NOTES_ONLY
            if is_idle and not is_whole_dream:
                note = _NOTES_ONLY.get(_action(lead) or "", "That was undone already.")
                raise SomnaError("refused", note)
            if is_idle:
                continue
            obstacles = (obstacle_to(store, each, already) for store, each in change.items())
            if obstacle := next(filter(None, obstacles), None):
                if not is_whole_dream:
                    what = _describe(change, None)
                    raise SomnaError("refused", f"Cannot undo {what.action}: {obstacle}")
                kept.append(_describe(change, obstacle))
                continue
            for store, logged in change.items():
                _retract(writers[store], logged)
            back = [e.subject for each in change.values() for e in each if e.type in _UNTYING]
            require_none_through(ws.stores(), back)
            already.add(lead.change)
            undone.append(_describe(change, None))
    return UndoResult(undone=undone, kept=kept)


def _last_write(ws: Workspace) -> Change:
    """The latest that this author made here, in the session if there is one, and has not undone."""
    author = ws.author()
    who = author.name, author.actor, author.session
    found = {s: event for s in ws.stores() if (event := log.last_by(s.db, *who))}
    # A write to both stores is not the last if either has a later one, whatever the clock said.
    latest = [
        event
        for event in found.values()
        if not any(
            e.change != event.change and log.of_change(s.db, event.change) for s, e in found.items()
        )
    ]
    if not latest:
        raise SomnaError("not_found", f"There is no write by {author.name} to undo.")
    return _write(ws.view, max(latest, key=lambda event: clock.recency(event.time, ws.now)).change)


def _write(view: View, key: str) -> Change:
    return {store: found for store in view.stores() if (found := log.of_change(store.db, key))}


def _own_write(ws: Workspace, key: str) -> Change | None:
    author, change = ws.author(), _write(ws.view, key)
    is_own = all(
        (event.author, event.actor) == (author.name, author.actor)
        and event.type not in (events.ChangeUndone.type, events.MemoryPurged.type)
        for logged in change.values()
        for event in logged
    )
    return change if is_own else None


def _named(ws: Workspace, given: str | None) -> tuple[list[Change], bool]:
    """The changes that an id names, the latest first, and whether it is a dream's."""
    if given is None:
        return [_last_write(ws)], False
    prefix = given.strip().lower()
    if not prefix:
        raise bad_field("invalid_params", "id", "is empty.")
    stores = ws.stores()
    begun = {e.subject for s in stores for e in dreams.beginnings(s.db, 2, prefix, eventful=False)}
    acted = [(s, e) for s in stores for e in dreams.actions_starting(s.db, prefix, 2)]
    if len(begun) + len(acted) > 1:
        raise SomnaError("ambiguous", f"Several ids start with {prefix!r}; give more of one.")
    if not begun and not acted:
        if own := _own_write(ws, prefix):
            return [own], False
        message = f"No dream or action has the id {excerpt(given, 40)!r}. `somna journal` has them."
        raise SomnaError("not_found", message)
    if acted:
        return [{store: log.of_change(store.db, event.change)} for store, event in acted], False
    changes: list[Change] = []
    for store in stores:
        by_key = defaultdict(list)
        for event in log.select(store.db, "WHERE session = ? ORDER BY +counter", min(begun)):
            by_key[event.change].append(event)
        changes += [
            {store: each} for each in by_key.values() if each[0].type == events.DreamActed.type
        ]
    return changes[::-1], True


def obstacle_to(store: Store, logged: Sequence[Event], undone: set[str]) -> str | None:
    for memory_id in _mentioned(logged):
        for later in log.mentioning(store.db, memory_id):
            if later.type == events.MemoryPurged.type:
                return f"{memory_id} was purged."
            is_in_force = later.change not in undone and later.type != events.ChangeUndone.type
            is_later = later.counter > logged[0].counter and later.change != logged[0].change
            if is_in_force and is_later and any(_builds_on(later, each) for each in logged):
                verb = later.type.rpartition(".")[2]
                return f"a later change by {later.author} depends on it ({later.subject} {verb})."
    return None


def _builds_on(later: Event, earlier: Event) -> bool:
    if later.actor == events.DREAM:  # What it found goes with the memory; what it merged does not.
        return later.type == events.MemorySuperseded.type and later.other == earlier.subject
    if earlier.type in _FOUNDING:
        return earlier.subject in (later.subject, later.other)
    if earlier.type in _ENDING or earlier.type == events.MemoryFaded.type:
        is_about = later.subject in (earlier.subject, earlier.other)
        return is_about and (later.subject == earlier.subject or later.type in _ENDING)
    if earlier.type == events.EdgeFound.type:
        return {later.subject, later.other} == {earlier.subject, earlier.other}
    if earlier.type in _ADDING_UP or later.type in _ADDING_UP:
        return False
    kinds = [
        e.type if e.type.startswith("memory.") else e.type.partition(".")[0]
        for e in (later, earlier)
    ]
    return kinds[0] == kinds[1] and (later.subject, later.other) == (earlier.subject, earlier.other)


def _retract(writer: Writer, logged: Sequence[Event]) -> None:
    for subject in dict.fromkeys(event.subject for event in logged):
        writer.emit(events.ChangeUndone(change=logged[0].change), subject)
    arrivals.take_back(writer.store.db, logged[0].change)
    if _action(logged[0]) == "fade":  # It starts its grace anew.
        writer.emit(events.MemoryRestored(), logged[0].subject)


def _describe(change: Change, obstacle: str | None) -> Undoing:
    logged = [event for each in change.values() for event in each]
    types = {event.type for event in logged}
    mentioned = _mentioned(logged)
    known = {r.id for store in change for r in catalog.by_ids(store.db, mentioned).values()}
    action = _action(logged[0]) or next(
        (verb for kinds, verb in _VERBS.items() if types.issuperset(kinds.split())), "write"
    )
    ids = [memory_id for memory_id in mentioned if memory_id in known]
    return Undoing(
        key=logged[0].change,
        action=action,
        ids=ids,
        time=clock.to_datetime(logged[0].time),
        obstacle=obstacle,
    )


def _mentioned(logged: Sequence[Event]) -> list[str]:
    ends = (end for event in logged for end in (event.subject, event.other))
    return list(dict.fromkeys(filter(None, ends)))


def _action(event: Event) -> str | None:
    payload = events.read_payload(event)
    return payload.action if isinstance(payload, events.DreamActed) else None
