"""What an untrusted remote does to end a memory that this copy relies on waits for the review."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import inf

from somna.branches.arrival import has_reached
from somna.reading.view import View
from somna.store import arrivals, catalog, events, held, log
from somna.store.connection import Connection
from somna.store.events import Event
from somna.store.records import Record, fold_record

_ENDING = (
    events.MemoryForgotten,
    events.MemorySuperseded,
    events.MemoryArchived,
    events.MemoryBound,
    events.ChangeUndone,
)


def may_end(event: Event) -> bool:
    payload = events.read_payload(event)
    if isinstance(payload, events.MemoryUpdated):
        return isinstance(payload.expires_at, int) or payload.private is True
    if isinstance(payload, events.MemoryImported):
        return payload.follows
    return isinstance(payload, _ENDING)


def relied_on(view: View, db: Connection, records: Collection[Record]) -> set[str]:
    """Those that were written or vetted here, and that some checkout may still be served."""
    unvetted = arrivals.never_vetted_among(db, [record.id for record in records])
    return {r.id for r in records if r.id not in unvetted and _is_in_use(view, db, r)}


def hold(db: Connection, remote: int, untrusted: Iterable[Event]) -> None:
    """Of events that were just merged into memories that are relied on."""
    by_memory = defaultdict(list)
    for event in filter(may_end, untrusted):
        by_memory[event.subject].append(event)
    for suspects in by_memory.values():
        if what_they_do(db, suspects):
            held.hold(db, suspects, remote)


def release_needless(view: View, db: Connection) -> list[Event]:
    """Those that were taken back since, or whose memory has ended here too."""
    waiting = held.waiting(db)
    in_use = {r.id for r in catalog.by_ids(db, waiting).values() if _is_in_use(view, db, r)}
    needless = [
        event
        for memory_id, each in waiting.items()
        if memory_id not in in_use or not what_they_do(db, each)
        for event in each
    ]
    held.release(db, needless)
    return needless


def what_they_do(db: Connection, suspects: Sequence[Event]) -> str | None:
    """A word for how some events of one memory end it, if they do."""
    if not suspects:
        return None
    rest = [event for event in log.history(db, suspects[0].subject) if event not in suspects]
    old = fold_record(rest)
    new = fold_record(sorted([*rest, *suspects], key=lambda event: (event.counter, event.id)))
    if old is None or new is None:
        return None
    ways = {
        "forgot it": new.forgotten and not old.forgotten,
        "replaced it": new.successors.keys() - old.successors.keys(),
        "archived it": new.archived and not old.archived,
        "took back its approval": new.pending and not old.pending,
        "made it private": new.private and not old.private,
        "made it expire sooner": (new.expires_at or inf) < (old.expires_at or inf),
        "bound it to other code": new.work and new.work.binds and new.work != old.work,
        "tied it to a rule file": new.is_copy
        and (not old.is_copy or old.rule_lines.keys() - new.rule_lines.keys()),
    }
    return next((way for way, is_so in ways.items() if is_so), None)


def _is_in_use(view: View, db: Connection, record: Record) -> bool:
    """One that only this branch has corrected is still served on the default branch."""
    if record.standing != "live" or record.has_expired(view.now):
        return False
    if view.state(record) != "superseded":
        return True
    works = [later.work for later in catalog.by_ids(db, record.successors).values()]
    checkout = view.checkout
    return bool(works) and all(
        work and work.binds and not has_reached(checkout, work, checkout.default_branch)
        for work in works
    )
