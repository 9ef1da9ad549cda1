"""Present stored things as callers see them, adding whatever depends on the present."""

from collections import defaultdict
from collections.abc import Sequence

from somna.api.results import Link, Memory
from somna.clock import to_datetime
from somna.memory import lookup
from somna.memory.lookup import Located
from somna.memory.strength import strength
from somna.store import projection
from somna.store.edges import CONFLICTS_WITH, SUPERSEDES, Edge
from somna.workspace import Workspace


def present(ws: Workspace, memories: Sequence[Located], now: int | None = None) -> list[Memory]:
    """Show memories as they stand at `now`, which is by default the present."""
    now = ws.now if now is None else now
    edges = lookup.edges_touching(ws, [memory.record.id for memory in memories])
    conflicts = _conflicts(ws, [edge for edge in edges if edge.relation == CONFLICTS_WITH])
    replaced = defaultdict(list)
    for edge in edges:
        if edge.relation == SUPERSEDES:
            replaced[edge.source].append(edge.target)
    used_days = {store: projection.used_days(store.db) for store in {m.store for m in memories}}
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
            strength=round(strength(record, used_days[store], now), 4),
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
        )
        for store, record in memories
    ]


def present_one(ws: Workspace, memory: Located) -> Memory:
    return present(ws, [memory])[0]


def present_link(edge: Edge) -> Link:
    return Link(
        source=edge.source,
        target=edge.target,
        relation=edge.relation,
        weight=round(edge.weight, 4),
        inferred=not edge.made,
    )


def _conflicts(ws: Workspace, edges: list[Edge]) -> dict[str, list[str]]:
    """A conflict lasts only while both of its sides are current."""
    sides = lookup.with_ids(ws, {end for edge in edges for end in (edge.source, edge.target)})
    current = {memory_id for memory_id, side in sides.items() if side.record.is_current(ws.now)}
    conflicts = defaultdict(list)
    for edge in edges:
        if {edge.source, edge.target} <= current:
            conflicts[edge.source].append(edge.target)
            conflicts[edge.target].append(edge.source)
    return conflicts
