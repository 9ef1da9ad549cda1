"""The dependencies among open tasks, kept from one operation to the next."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import chain
from typing import NamedTuple, cast

from somna.store import edges, events, log, projection
from somna.store.database import Store

_REWIRING = {events.EdgeLinked.type, events.EdgeUnlinked.type, events.ChangeUndone.type}


class Network(NamedTuple):
    needs: Mapping[str, Sequence[str]]  # It may also hold tasks that have been closed since.
    waiting: Mapping[str, int]

    def holds_for(self, tasks: Set[str]) -> bool:
        """Closing a task that nothing blocks, as is usual, changes no other task's count."""
        closed = self.needs.keys() - tasks
        return tasks <= self.needs.keys() and all(tasks.isdisjoint(self.needs[t]) for t in closed)


class _Kept(NamedTuple):
    generations: list[str | None]
    positions: list[int]
    network: Network


def network_of(stores: Sequence[Store], tasks: Set[str]) -> Network:
    if not tasks:
        return Network({}, {})
    generations = [projection.generation(store.db) for store in stores]
    kept = cast("_Kept | None", stores[0].caches.get(__name__))
    if (
        kept
        and kept.generations == generations
        and _is_wired_alike(stores, kept)
        and kept.network.holds_for(tasks)
    ):
        network = kept.network
    else:
        needs: dict[str, list[str]] = {task: [] for task in tasks}
        for source, target in chain.from_iterable(edges.dependencies(s.db) for s in stores):
            if source in needs and target in needs:
                needs[source].append(target)
        network = Network(needs, waiting_for(needs))
    positions = [log.last_position(store.db) for store in stores]
    stores[0].caches[__name__] = _Kept(generations, positions, network)
    return network


def waiting_for(needs: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """For each task, those that wait for it, directly or not, as one bit each.

    If a merge has left a cycle, the tasks in it are not counted.
    """
    dependants = Counter(chain.from_iterable(needs.values()))
    waiting = dict.fromkeys(needs, 0)
    free = [task for task in needs if task not in dependants]
    for place, task in enumerate(free):
        if prerequisites := needs[task]:
            bits = waiting[task] | 1 << place
            for each in prerequisites:
                waiting[each] |= bits
                dependants[each] -= 1
                if not dependants[each]:
                    free.append(each)
    return waiting


def _is_wired_alike(stores: Sequence[Store], kept: _Kept) -> bool:
    return all(
        _REWIRING.isdisjoint(log.types_after(store.db, position))
        for store, position in zip(stores, kept.positions, strict=True)
    )
