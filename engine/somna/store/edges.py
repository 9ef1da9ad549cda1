"""The graph's stored edges, as a fold over the events of the memory that owns them."""

from collections.abc import Collection, Sequence

import msgspec

from somna.store import events
from somna.store.connection import Connection, as_json
from somna.store.events import Event

RELATES_TO = "relates_to"
SUPERSEDES = "supersedes"
CONFLICTS_WITH = "conflicts_with"
SYMMETRIC = (RELATES_TO, CONFLICTS_WITH)
BUILT_IN = (*SYMMETRIC, SUPERSEDES, "depends_on", "context_for")

HABIT_STEP = 0.4  # Each joint confirmation closes this share of the way to a made link's weight.


class Edge(msgspec.Struct):
    source: str
    target: str
    relation: str
    made: bool = False  # Someone linked the two on purpose.
    uses: int = 0  # Times that the two were confirmed together.
    used_at: int = 0

    @property
    def weight(self) -> float:
        return 1.0 if self.made else 1 - (1 - HABIT_STEP) ** self.uses

    def far_end(self, near: str) -> str:
        return self.target if self.source == near else self.source


def ends(source: str, target: str, relation: str) -> tuple[str, str]:
    """Order the ends of an undirected edge by id, so that one memory owns its whole history."""
    return (target, source) if relation in SYMMETRIC and target < source else (source, target)


def fold_edges(history: Sequence[Event]) -> list[Edge]:
    """Replay one subject's events, given in log order."""
    edges: dict[tuple[str, str, str], Edge] = {}
    for event in history:
        if event.other is None:
            continue
        pair = (event.subject, event.other)
        succession = (event.other, event.subject, SUPERSEDES)
        match events.read_payload(event):
            case events.EdgeLinked(relation=relation):
                edges.setdefault((*pair, relation), Edge(*pair, relation)).made = True
            case events.EdgeUnlinked(relation=relation):
                edges.pop((*pair, relation), None)
            case events.EdgeStrengthened(times=times):
                edge = edges.setdefault((*pair, RELATES_TO), Edge(*pair, RELATES_TO))
                edge.uses += times
                edge.used_at = max(edge.used_at, event.time)
            # These go by the envelope, so that a lineage holds across a purged version.
            case _ if event.type == events.MemorySuperseded.type:
                edges[succession] = Edge(*succession, made=True)
            case _ if event.type == events.MemoryReinstated.type:
                edges.pop(succession, None)
    return list(edges.values())


def touching(db: Connection, ids: Collection[str]) -> list[Edge]:
    """Every edge with an end among the ids. The other end may be in another store, or gone."""
    rows = db.rows(
        """SELECT source, target, relation, made, uses, used_at FROM edges
           WHERE source IN (SELECT value FROM json_each(:ids))
              OR target IN (SELECT value FROM json_each(:ids))
           ORDER BY relation, source, target""",
        {"ids": as_json(ids)},
    )
    return [
        Edge(source, target, name, bool(made), *use) for source, target, name, made, *use in rows
    ]
