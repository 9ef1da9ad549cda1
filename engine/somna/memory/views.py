"""Present stored things as callers see them, adding whatever depends on the present."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from somna.api.base import OPEN, STALE
from somna.api.results import Link, Memory
from somna.clock import to_datetime
from somna.memory import lookup
from somna.memory.lookup import Located
from somna.memory.strength import Calendar
from somna.store import arrivals, catalog
from somna.store.database import Store
from somna.store.edges import (
    CONFLICTS_WITH,
    SUPERSEDES,
    SYMMETRIC,
    Edge,
    bearing_on,
    dependencies,
)
from somna.store.records import Record
from somna.workspace import Workspace


def present(ws: Workspace, memories: Sequence[Located], now: int | None = None) -> list[Memory]:
    """Show memories as they stand at `now`, which is by default the present."""
    shown = present_unchecked(ws, memories, now)
    return [with_anchors(ws, each, m.record) for each, m in zip(shown, memories, strict=True)]


def with_anchors(ws: Workspace, memory: Memory, record: Record) -> Memory:
    """Add how a memory's anchors stand in this checkout, the worst first."""
    if not record.anchors:
        return memory
    from somna.anchors.drift import STATES, drift
    from somna.anchors.reasons import describe

    anchors = [describe(ws.checkout, drift(ws.checkout, s)) for s in record.sightings.values()]
    anchors.sort(key=lambda anchor: (not anchor.contradicted, -STATES.index(anchor.state)))
    stale = any(anchor.state in STALE for anchor in anchors)
    if stale and (earlier := _version_that_fits(ws, memory)):
        hint = f"The version before, {earlier}, fits this code; if a merge is due, change neither."
        anchors[0] = replace(anchors[0], reason=f"{anchors[0].reason} {hint}")
    return replace(memory, anchors=anchors, stale=stale)


def _version_that_fits(ws: Workspace, memory: Memory) -> str | None:
    """A correction that was made for one branch reaches every checkout at once."""
    from somna.anchors.drift import drift

    for _, record in lookup.with_ids(ws, memory.supersedes).values():
        if {drift(ws.checkout, each).state for each in record.sightings.values()} == {"fresh"}:
            return record.id
    return None


def present_unchecked(ws: Workspace, memories: Sequence[Located], now: int | None) -> list[Memory]:
    """Without their anchors, and so without reading any code."""
    now = ws.now if now is None else now
    ids = [memory.record.id for memory in memories]
    edges = [edge for store in ws.stores() for edge in bearing_on(store.db, ids)]
    conflicts = _conflicts(ws, [edge for edge in edges if edge.relation == CONFLICTS_WITH])
    blockers = _blockers(ws, memories)
    replaced = defaultdict(list)
    for edge in edges:
        if edge.relation == SUPERSEDES:
            replaced[edge.source].append(edge.target)
    not_purged = lookup.with_ids(ws, {r.replaces for _, r in memories if r.pending and r.replaces})
    calendars = {store: Calendar(store.db, now) for store in {m.store for m in memories}}
    came = {i: each for store in calendars for i, each in arrivals.of(store.db, ids).items()}
    return [
        Memory(
            id=record.id,
            text=record.text,
            title=record.title,
            kind=record.kind,
            scope=store.scope,
            tags=list(record.tags),
            pinned=record.pinned,
            state=record.state(now),
            valid_from=to_datetime(record.valid_from),
            valid_to=to_datetime(record.valid_to),
            recorded_at=to_datetime(record.recorded_at),
            by=record.by,
            strength=round(calendars[store].strength(record), 4),
            stale=False,
            conflicts=conflicts.get(record.id, []),
            anchors=[],
            aliases=list(record.aliases),
            private=record.private,
            confidence=record.trust,
            importance=record.importance,
            expires_at=to_datetime(record.expires_at),
            actor=record.actor,
            session=record.session,
            confirmations=record.confirmations,
            disputed=record.disputes > 0,
            supersedes=replaced[record.id],
            superseded_by=list(record.successors),
            would_replace=record.replaces
            if record.pending and record.replaces in not_purged
            else None,
            status=record.status,
            due=to_datetime(record.due),
            assignee=record.assignee,
            claimed_by=record.holder.worker if record.holder else None,
            blocked_by=tuple(blockers.get(record.id, ())),
            source_project=record.project,
            fields=record.fields or None,
            remote=came[record.id].remote if record.id in came else None,
            unvetted=record.id in came and came[record.id].unvetted,
        )
        for store, record in memories
    ]


def present_one(ws: Workspace, memory: Located) -> Memory:
    return present(ws, [memory])[0]


def present_link(ws: Workspace, home: Store, edge: Edge) -> Link:
    return Link(
        source=edge.source,
        target=edge.target,
        relation=edge.relation,
        weight=round(Calendar(home.db, ws.now).weight(edge), 4),
        inferred=not edge.made,
        directed=edge.relation not in SYMMETRIC,
    )


def _conflicts(ws: Workspace, edges: list[Edge]) -> dict[str, list[str]]:
    """A conflict lasts while both sides are current. One that is pending alone knows of it."""
    sides = lookup.with_ids(ws, {end for edge in edges for end in (edge.source, edge.target)})
    current = {memory_id for memory_id, side in sides.items() if side.record.is_current(ws.now)}
    pending = {memory_id for memory_id, side in sides.items() if side.record.standing == "pending"}
    conflicts = defaultdict(list)
    for edge in edges:
        for near, far in ((edge.source, edge.target), (edge.target, edge.source)):
            if far in current and (near in current or near in pending):
                conflicts[near].append(far)
    return conflicts


def _blockers(ws: Workspace, memories: Sequence[Located]) -> dict[str, list[str]]:
    tasks = [record.id for _, record in memories if record.status in OPEN]
    stores = ws.stores() if tasks else ()
    needs = [pair for store in stores for pair in dependencies(store.db, tasks)]
    ends = {target for _, target in needs}
    still_open = {i for store in stores for i in catalog.open_among(store.db, ws.now, ends)}
    blockers = defaultdict(list)
    for source, target in needs:
        if target in still_open:
            blockers[source].append(target)
    return blockers
