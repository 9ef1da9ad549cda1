"""The graph's stored edges, as a fold over the events of the memory that owns them."""

from collections.abc import Collection, Sequence

import msgspec

from somna.store import events, log
from somna.store.connection import Connection, as_json
from somna.store.events import Event

RELATES_TO = "relates_to"
SUPERSEDES = "supersedes"
CONFLICTS_WITH = "conflicts_with"
SAME_AS = "same_as"
DEPENDS_ON = "depends_on"
CONTEXT_FOR = "context_for"
MENTIONS = "mentions"  # What a `[[link]]` makes. It is not stored.
SYMMETRIC = (RELATES_TO, CONFLICTS_WITH, SAME_AS)
BUILT_IN = (*SYMMETRIC, SUPERSEDES, DEPENDS_ON, CONTEXT_FOR)


class Edge(msgspec.Struct):
    source: str
    target: str
    relation: str
    made: bool = False  # Someone linked the two on purpose. Otherwise Somna found it, or it grew.
    uses: int = 0  # Times that the two were confirmed together.
    used_at: int = 0

    def far_end(self, near: str) -> str:
        return self.target if self.source == near else self.source


def ends(source: str, target: str, relation: str) -> tuple[str, str]:
    """Order the ends of an undirected edge by id, so that one memory owns its whole history."""
    return (target, source) if relation in SYMMETRIC and target < source else (source, target)


def fold_edges(history: Sequence[Event]) -> list[Edge]:
    """Replay one subject's events, given in log order."""
    edges: dict[tuple[str, str, str], Edge] = {}
    undone = events.undone_changes(history)
    dismissed = set()
    for event in history:
        if event.other is None or event.change in undone:
            continue
        pair = (event.subject, event.other)
        succession = (event.other, event.subject, SUPERSEDES)
        match events.read_payload(event):
            case events.EdgeLinked(relation=relation):
                edges.setdefault((*pair, relation), Edge(*pair, relation)).made = True
            case events.EdgeUnlinked(relation=relation):
                edges.pop((*pair, relation), None)
                dismissed.add((*pair, relation))
            case events.EdgeFound(relation=relation) if (*pair, relation) not in dismissed:
                edges.setdefault((*pair, relation), Edge(*pair, relation, used_at=event.time))
            case events.EdgePruned(uses=uses):
                faded = edges.get((*pair, RELATES_TO))
                if faded and not faded.made and faded.uses == uses:
                    del edges[*pair, RELATES_TO]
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
    among = "IN (SELECT value FROM json_each(?1))"
    return _select(db, f"source {among} OR target {among}", as_json(ids))


def leaving(db: Connection, ids: Collection[str], relation: str) -> list[Edge]:
    among = "source IN (SELECT value FROM json_each(?))"
    return _select(db, f"{among} AND +relation = ?", as_json(ids), relation)


def bearing_on(db: Connection, ids: Collection[str]) -> list[Edge]:
    """The conflicts of these memories, and what they replaced."""
    among = "IN (SELECT value FROM json_each(?1))"
    condition = f"""relation IN ('{CONFLICTS_WITH}', '{SUPERSEDES}') AND source {among}
                    OR relation = '{CONFLICTS_WITH}' AND target {among}"""
    return _select(db, condition, as_json(ids))


def dependencies(db: Connection, of: Collection[str] | None = None) -> list[tuple[str, str]]:
    rest = f"FROM edges WHERE relation = '{DEPENDS_ON}'"
    if of is None:
        return db.packed(list[tuple[str, str]], "source, target", rest)
    among = "source IN (SELECT value FROM json_each(?))"
    return db.rows(f"SELECT source, target {rest} AND {among}", [as_json(of)])


def successions(db: Connection) -> list[tuple[str, str]]:
    """Each old version with one that replaced it."""
    return db.rows(f"SELECT target, source FROM edges WHERE relation = '{SUPERSEDES}'")


def with_relation(db: Connection, relation: str) -> list[Edge]:
    return _select(db, "relation = ?", relation)


def unused_since(db: Connection, time: int) -> list[Edge]:
    """Those that can fade."""
    return _select(db, "relation = ? AND NOT made AND used_at < ?", RELATES_TO, time)


def is_weighed(db: Connection, first: str, second: str) -> bool:
    """Whether it was ever asked or said that the two conflict, or say the same."""
    subject, other = ends(first, second, CONFLICTS_WITH)
    history = log.history(db, subject)
    undone = events.undone_changes(history)
    return any(
        getattr(events.read_payload(event), "relation", None) in (CONFLICTS_WITH, SAME_AS)
        for event in history
        if event.other == other and (event.change not in undone or event.actor == events.DREAM)
    )


def is_kept_apart(db: Connection, first: str, second: str) -> bool:
    """Whether someone decided to keep both, or they conflict."""
    linked = (edge for edge in touching(db, [first]) if edge.far_end(first) == second)
    return is_weighed(db, first, second) and not any(e.relation == SAME_AS for e in linked)


def _select(db: Connection, condition: str, *parameters: object) -> list[Edge]:
    rows = db.rows(
        f"""SELECT source, target, relation, made, uses, used_at FROM edges WHERE {condition}
            ORDER BY relation, source, target""",
        parameters,
    )
    return [
        Edge(source, target, name, bool(made), *use) for source, target, name, made, *use in rows
    ]
