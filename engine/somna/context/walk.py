"""Follow edges in both directions from a topic, the nearest first."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from somna.graph.wikilinks import Wiki
from somna.reading import lookup
from somna.reading.view import Located, View
from somna.store.edges import (
    CONFLICTS_WITH,
    CONTEXT_FOR,
    DEPENDS_ON,
    MENTIONS,
    SUPERSEDES,
    SYMMETRIC,
    Edge,
)

MOST_HOPS = 3
MOST_MEMBERS = 100
MOST_SEEDS = 40  # So that a folder leaves room for what its memories are linked to.

# Within one hop, by relation and by whether the far end is the edge's source. Others follow
# these, and edges that nobody made come last.
_ORDER = [
    (CONFLICTS_WITH, True),
    (CONFLICTS_WITH, False),
    (CONTEXT_FOR, True),
    (DEPENDS_ON, False),
    (MENTIONS, False),
    (CONTEXT_FOR, False),
]
_PHRASES = {
    (CONTEXT_FOR, True): "context for",
    (CONTEXT_FOR, False): "briefed by",
    (DEPENDS_ON, True): "depends on",
    (DEPENDS_ON, False): "needed by",
    (MENTIONS, True): "mentions",
    (MENTIONS, False): "mentioned by",
}


class Member(NamedTuple):
    memory: Located
    hops: int
    why: str


class _Step(NamedTuple):
    near: str
    edge: Edge
    far: str
    memory: Located | None  # The far one, if it is in reach.


class Walk(NamedTuple):
    members: list[Member]
    beyond: list[Member]  # Reached when there was no room left, and so not walked on from.
    broken: list[tuple[str, str, str]]  # A member, a relation, and what is at its other end.


def walk(view: View, wiki: Wiki, seeds: Sequence[Located], how: str) -> Walk:
    members = {seed.record.id: Member(seed, 0, how) for seed in seeds[:MOST_SEEDS]}
    beyond = {seed.record.id: Member(seed, 0, how) for seed in seeds[MOST_SEEDS:]}
    frontier = list(seeds[:MOST_SEEDS])
    broken: list[tuple[str, str, str]] = []
    for hops in range(1, MOST_HOPS + 1):
        steps, frontier = _steps(view, wiki, frontier, members.keys()), []
        for near, edge, far, memory in steps:
            if memory and far not in members and _belongs(view, memory, edge):
                member = Member(memory, hops, _why(edge, far, near))
                if len(members) < MOST_MEMBERS:
                    members[far] = member
                    frontier.append(memory)
                else:
                    beyond.setdefault(far, member)
            elif edge.made and hops == 1 and _is_gone(view, memory):
                state = view.state(memory.record) if memory else "gone"
                broken.append((near, edge.relation, state))
        if len(members) == MOST_MEMBERS and beyond:  # It is plain by now that there is more.
            break
    left = [member for memory_id, member in beyond.items() if memory_id not in members]
    return Walk(list(members.values()), left, broken)


def _steps(view: View, wiki: Wiki, frontier: Sequence[Located], known: Set[str]) -> list[_Step]:
    """By the kind of edge, then in the order of the frontier, then the oldest first."""
    order = {memory.record.id: place for place, memory in enumerate(frontier)}
    ways = [
        (near, edge, far)
        for edge in (*lookup.edges_touching(view, order), *wiki.edges_touching(frontier))
        for near, far in ((edge.source, edge.target), (edge.target, edge.source))
        if near in order and far not in known and edge.relation != SUPERSEDES
    ]
    loaded = lookup.with_ids(view, {far for _, _, far in ways})

    def precedence(step: _Step) -> tuple[int, int, int, str]:
        age = step.memory.record.counter if step.memory else 0
        return _rank(step.edge, step.far), order[step.near], age, step.far

    steps = (_Step(near, edge, far, loaded.get(far)) for near, edge, far in ways)
    return sorted(steps, key=precedence)


def _rank(edge: Edge, far: str) -> int:
    way = (edge.relation, edge.source == far)
    return _ORDER.index(way) if way in _ORDER else len(_ORDER) + (not edge.made)


def _belongs(view: View, memory: Located, edge: Edge) -> bool:
    """What is archived comes only if someone linked it on purpose."""
    is_archived = view.state(memory.record) == "archived"
    return view.shows(memory.record) or (is_archived and edge.made)


def _is_gone(view: View, memory: Located | None) -> bool:
    return memory is None or view.state(memory.record) in ("forgotten", "expired")


def _why(edge: Edge, far: str, near: str) -> str:
    is_source, name = edge.source == far, edge.relation.replace("_", " ")
    plain = name if is_source or edge.relation in SYMMETRIC else f'"{name}" from'
    return f"{_PHRASES.get((edge.relation, is_source), plain)} {near}"
