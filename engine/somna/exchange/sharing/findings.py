"""Faults that only a merge of two copies can cause, such as cycles and double claims."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations

from somna.api.results import Finding
from somna.exchange.sharing import holding
from somna.graph.dependencies import cycles_among
from somna.reading.lookup import purged_elsewhere
from somna.reading.versions import latest_version
from somna.reading.view import View
from somna.store import catalog, edges, events, held, log
from somna.store.connection import Connection
from somna.store.database import Author, Store, Writer
from somna.store.edges import CONFLICTS_WITH, DEPENDS_ON
from somna.store.events import Event
from somna.store.records import Record
from somna.text.inert import excerpt
from somna.text.spelling import plain_spelling
from somna.workspace import Workspace

MOST_CYCLES = 10
_SUCCESSION = events.MemorySuperseded.type


def find(
    ws: Workspace, store: Store, theirs: Sequence[Event], is_ours: Callable[[Event], bool]
) -> list[Finding]:
    """`is_ours` says whether the other side lacks an event."""
    db = store.db

    def subjects(*types: str) -> set[str]:
        return {event.subject for event in theirs if event.type in types}

    author = Author(name="merge", actor=events.DREAM, session=None, surface=ws.surface)
    with store.writing(author, ws.now, ws.change) as writer:
        superseded = subjects(_SUCCESSION)
        found = [*_stalemates(writer, superseded), *_forks(ws.view, writer, superseded, is_ours)]
    with store.reading():
        relations = (getattr(events.read_payload(e), "relation", None) for e in theirs if e.other)
        found += cycles(db) if DEPENDS_ON in relations else ()
        found += double_claims(ws.view, db, subjects(events.TaskChanged.type))
        return found + purges(db)


def cycles(db: Connection) -> list[Finding]:
    pairs = edges.dependencies(db)
    standing = set(catalog.not_superseded(db, {end for pair in pairs for end in pair}))
    rings = cycles_among(pair for pair in pairs if standing.issuperset(pair))[:MOST_CYCLES]
    return [
        Finding(
            kind="cycle",
            ids=ring,
            detail=f"These wait for each other: {' -> '.join([*ring, ring[0]])}. "
            f"`somna unlink {ring[-1]} {ring[0]}` ends that.",
        )
        for ring in rings
    ]


def double_claims(view: View, db: Connection, ids: Collection[str]) -> list[Finding]:
    found = []
    for task in catalog.by_ids(db, ids).values():
        if task.holder and view.shows(task) and (rivals := _outbid(db, task)):
            detail = (
                f"{task.id} was claimed by {task.holder.worker}, who holds it, and also by "
                f"{', '.join(rivals)}. `somna task {task.id} todo` frees it."
            )
            found.append(Finding(kind="claim", ids=[task.id], detail=detail))
    return found


def purges(db: Connection) -> list[Finding]:
    return [
        Finding(kind="purge", ids=[memory_id], detail=purged_elsewhere(memory_id, by))
        for memory_id, by in log.unconfirmed_purges(db).items()
    ]


def endings(db: Connection, ids: Collection[str]) -> list[Finding]:
    """Of these memories, the ones whose end waits for the review."""
    waiting = held.waiting(db)
    return [
        Finding(
            kind="ended",
            ids=[record.id],
            detail=f'"{excerpt(record.text)}" stays until you decide, with `somna review '
            f"{record.id}`: {waiting[record.id][-1].author} {way}.",
        )
        for record in catalog.by_ids(db, waiting.keys() & ids).values()
        if (way := holding.what_they_do(db, waiting[record.id]))
    ]


def _stalemates(writer: Writer, ids: Collection[str]) -> Iterator[Finding]:
    """Two copies settled one conflict in opposite ways, which leaves no version standing."""
    db = writer.store.db
    pairs, frontier, seen = [], set(ids), set(ids)
    while frontier:
        records = catalog.by_ids(db, frontier).values()
        found = [(record.id, later) for record in records for later in record.successors]
        pairs += found
        seen |= (frontier := {later for _, later in found} - seen)
    for ring in cycles_among(sorted(pairs)):
        for old, new in zip(ring, [*ring[1:], ring[0]], strict=True):
            writer.emit(events.MemoryReinstated(), old, new)
        writer.emit_edge(events.EdgeLinked(relation=CONFLICTS_WITH), ring[0], ring[-1])
        detail = f"{' and '.join(ring)} each superseded the other. `somna review` has both again."
        yield Finding(kind="conflict", ids=ring, detail=detail)


def _forks(
    view: View, writer: Writer, ids: Collection[str], is_ours: Callable[[Event], bool]
) -> Iterator[Finding]:
    """As in git, the copy that joins two branches marks them. The others only report that."""
    db = writer.store.db
    for old in catalog.by_ids(db, ids).values():
        branches = catalog.by_ids(db, old.successors).values() if len(old.successors) > 1 else ()
        heads = {
            head.id: head for b in branches for head in [latest_version(None, writer.store, b)]
        }
        current = [
            heads[i]
            for i in sorted(heads)
            if view.shows(heads[i]) or view.state(heads[i]) == "elsewhere"
        ]
        for first, second in combinations(current, 2):
            if plain_spelling(first.text) == plain_spelling(second.text):
                continue
            is_joined_here = any(map(is_ours, _successions(db, old.id)))
            if is_joined_here and not edges.is_weighed(db, first.id, second.id):
                writer.emit(events.EdgeFound(relation=CONFLICTS_WITH), first.id, second.id)
            is_marked = any(
                e.target == second.id for e in edges.leaving(db, [first.id], CONFLICTS_WITH)
            )
            if is_marked and view.shows(first) and view.shows(second):
                detail = (
                    f"{old.id} was corrected twice: to {first.id} by {first.by}, and to "
                    f"{second.id} by {second.by}. `somna review` has both."
                )
                yield Finding(kind="conflict", ids=[first.id, second.id], detail=detail)


def _successions(db: Connection, memory_id: str) -> Iterator[Event]:
    versions = [memory_id]
    for version in versions:
        for event in log.history(db, version):
            if event.type == _SUCCESSION and event.other:
                yield event
                if event.other not in versions:
                    versions.append(event.other)


def _outbid(db: Connection, task: Record) -> list[str]:
    """The others who claimed it, on other copies, with no release before the holder's claim."""
    claims: list[Event] = []
    for event in log.not_undone(db, task.id):
        payload = events.read_payload(event)
        if isinstance(payload, events.TaskChanged):
            if payload.status == "doing":
                claims += [] if payload.worker else [event]
            elif payload.status is None or isinstance(payload.status, str):
                claims = []

    def claimant(event: Event) -> object:
        return event.author, event.replica if event.actor == "agent" else None

    rivals = (claim.author for claim in claims if claimant(claim) != claimant(claims[-1]))
    return list(dict.fromkeys(rivals))
