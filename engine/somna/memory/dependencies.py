"""What depends on what. Being blocked is never stored: it follows from the edges."""

from collections.abc import Mapping, Sequence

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


def require_no_cycle(stores: Sequence[Store], source: str, target: str) -> None:
    if path := path_between(stores, target, source):
        found = {r.id: r for store in stores for r in catalog.by_ids(store.db, path).values()}
        ring = [source, *path]
        lines = (f"  {i}  {excerpt(found[i].title or found[i].text)}" for i in ring[:-1][:12])
        message = f"That would make a cycle: {' -> '.join(ring)}."
        raise SomnaError("refused", "\n".join([message, *lines]))


def count_waiting(needs: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """For each task, how many wait for it, directly or not. A merge may have left cycles."""
    dependants = dict.fromkeys(needs, 0)
    for prerequisites in needs.values():
        for each in prerequisites:
            dependants[each] += 1
    waiting = dict.fromkeys(needs, 0)  # Sets of tasks, as bits.
    counts: dict[str, int] = {}
    free = [task for task, count in dependants.items() if not count]
    for place, task in enumerate(free):
        bits = waiting.pop(task)
        counts[task] = bits.bit_count()
        bits |= 1 << place
        for each in needs[task]:
            waiting[each] |= bits
            dependants[each] -= 1
            if not dependants[each]:
                free.append(each)
    return counts | {task: bits.bit_count() + dependants[task] for task, bits in waiting.items()}
