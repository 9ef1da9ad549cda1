"""The dependencies among open tasks, kept from one operation to the next."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import chain
from typing import NamedTuple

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

    def unblocked(self, tasks: Set[str]) -> set[str]:
        is_free = tasks.isdisjoint
        return {task for task, needed in self.needs.items() if is_free(needed) and task in tasks}


class NetworkCache:
    """The last network, which holds until an edge changes or a task is opened."""

    def __init__(self) -> None:
        self._generations: list[str | None] = []
        self._positions: list[int] = []
        self._network = Network({}, {})

    def get(self, stores: Sequence[Store], tasks: Set[str]) -> Network:
        generations = [projection.generation(store.db) for store in stores]
        if (
            generations != self._generations
            or self._is_rewired(stores)
            or not self._network.holds_for(tasks)
        ):
            needs: dict[str, list[str]] = {task: [] for task in tasks}
            for source, target in chain.from_iterable(edges.dependencies(s.db) for s in stores):
                if source in needs and target in needs:
                    needs[source].append(target)
            self._network, self._generations = Network(needs, waiting_for(needs)), generations
        self._positions = [log.last_position(store.db) for store in stores]
        return self._network

    def _is_rewired(self, stores: Sequence[Store]) -> bool:
        return any(
            _REWIRING.intersection(log.types_after(store.db, position))
            for store, position in zip(stores, self._positions, strict=True)
        )


def network_of(stores: Sequence[Store], tasks: Set[str]) -> Network:
    return stores[0].cache(NetworkCache).get(stores, tasks) if tasks else Network({}, {})


def waiting_for(needs: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """For each task, those that wait for it, directly or not, as one bit each.

    If a merge has left a cycle, the tasks in it are not counted.
    """
    dependants = dict(Counter(chain.from_iterable(needs.values())))  # A Counter is slow to change.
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
