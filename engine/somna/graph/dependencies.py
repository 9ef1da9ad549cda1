"""What depends on what. Being blocked is never stored: it follows from the edges."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from somna.errors import SomnaError
from somna.store import catalog, edges
from somna.store.database import Store
from somna.store.edges import DEPENDS_ON
from somna.text.inert import excerpt


def path_between(stores: Sequence[Store], start: str, goal: str) -> list[str] | None:
    """The shortest chain of dependencies. A superseded memory has handed its own on."""
    came_from, frontier = {start: start}, [start]
    while frontier and goal not in came_from:
        found = [edge for store in stores for edge in edges.leaving(store.db, frontier, DEPENDS_ON)]
        reached = {edge.target: edge.source for edge in found if edge.target not in came_from}
        standing = {i for store in stores for i in catalog.not_superseded(store.db, reached)}
        frontier = [memory_id for memory_id in reached if memory_id in standing]
        came_from |= {memory_id: reached[memory_id] for memory_id in frontier}
    if goal not in came_from:
        return None
    path = [goal]
    while path[-1] != start:
        path.append(came_from[path[-1]])
    return path[::-1]


def cycles_among(pairs: Iterable[tuple[str, str]]) -> list[list[str]]:
    """Without the edge from the last of each of these to its first, no cycle is left."""
    targets = defaultdict(list)
    for source, target in pairs:
        targets[source].append(target)
    rings = []
    seen: set[str] = set()
    for start in list(targets):
        path = {} if start in seen else {start: iter(targets[start])}
        seen.add(start)
        while path:
            step = next(path[next(reversed(path))], None)
            if step is None:
                path.popitem()
            elif step in path:
                rings.append(list(path)[list(path).index(step) :])
            elif step not in seen:
                seen.add(step)
                path[step] = iter(targets[step])
    return rings


def require_no_cycle(stores: Sequence[Store], source: str, target: str) -> None:
    if path := path_between(stores, target, source):
        found = {r.id: r for store in stores for r in catalog.by_ids(store.db, path).values()}
        ring = [source, *path]
        lines = (f"  {i}  {excerpt(found[i].title or found[i].text)}" for i in ring[:-1][:12])
        message = f"That would make a cycle: {' -> '.join(ring)}."
        raise SomnaError("refused", "\n".join([message, *lines]))


def require_none_through(stores: Sequence[Store], ids: Sequence[str]) -> None:
    """For memories that have just come back, or got an edge back."""
    for store in stores if ids else ():
        for source, target in edges.dependencies(store.db, ids):
            require_no_cycle(stores, source, target)
