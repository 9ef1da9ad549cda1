"""Follow edges in both directions from a topic, the nearest first."""

from collections.abc import Sequence
from typing import NamedTuple

from somna.memory import lookup
from somna.memory.lookup import Located
from somna.memory.wikilinks import Wiki
from somna.store.edges import (
    CONFLICTS_WITH,
    CONTEXT_FOR,
    DEPENDS_ON,
    MENTIONS,
    SUPERSEDES,
    SYMMETRIC,
    Edge,
)
from somna.workspace import Workspace

MOST_HOPS = 3
MOST_MEMBERS = 100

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


class Walk(NamedTuple):
    members: list[Member]
    broken: list[tuple[str, str, str]]  # A member, a relation, and what is at its other end.


def walk(ws: Workspace, wiki: Wiki, seeds: Sequence[Located], how: str) -> Walk:
    members = {seed.record.id: Member(seed, 0, how) for seed in seeds}
    frontier = list(seeds)
    broken: list[tuple[str, str, str]] = []
    for hops in range(1, MOST_HOPS + 1):
        order = {memory.record.id: place for place, memory in enumerate(frontier)}
        found = [*lookup.edges_touching(ws, order), *wiki.edges_touching(frontier)]
        steps = sorted(
            (_rank(edge, far), order[near], far, near, place)
            for place, edge in enumerate(found)
            for near, far in ((edge.source, edge.target), (edge.target, edge.source))
            if near in order and far not in members and edge.relation != SUPERSEDES
        )
        room = MOST_MEMBERS - len(members)
        ends = list(dict.fromkeys(far for _, _, far, _, _ in steps))
        loaded, frontier = lookup.with_ids(ws, ends[: 2 * room]), []
        ages = {memory_id: memory.record.counter for memory_id, memory in loaded.items()}
        for _, _, far, near, place in sorted(steps, key=lambda s: (s[:2], ages.get(s[2], 0))):
            memory, edge = loaded.get(far), found[place]
            if len(members) == MOST_MEMBERS:
                return Walk(list(members.values()), broken)
            if memory and far not in members and _belongs(ws, memory, edge):
                members[far] = Member(memory, hops, _why(edge, far, near))
                frontier.append(memory)
            elif edge.made and hops == 1 and _is_gone(ws, memory) and far in ends[: 2 * room]:
                broken.append(
                    (near, edge.relation, memory.record.state(ws.now) if memory else "gone")
                )
    return Walk(list(members.values()), broken)


def _rank(edge: Edge, far: str) -> int:
    way = (edge.relation, edge.source == far)
    return _ORDER.index(way) if way in _ORDER else len(_ORDER) + (not edge.made)


def _belongs(ws: Workspace, memory: Located, edge: Edge) -> bool:
    """What is archived comes only if someone linked it on purpose."""
    is_archived = memory.record.standing == "archived"
    return memory.record.is_current(ws.now) or (is_archived and edge.made)


def _is_gone(ws: Workspace, memory: Located | None) -> bool:
    return memory is None or memory.record.state(ws.now) in ("forgotten", "expired")


def _why(edge: Edge, far: str, near: str) -> str:
    is_source, name = edge.source == far, edge.relation.replace("_", " ")
    plain = name if is_source or edge.relation in SYMMETRIC else f'"{name}" from'
    return f"{_PHRASES.get((edge.relation, is_source), plain)} {near}"
