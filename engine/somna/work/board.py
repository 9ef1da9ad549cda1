"""The open tasks, in the order in which they are best taken up."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, repeat

from msgspec.structs import replace

from somna.api.results import Memory, ReadyResult, Task, TasksResult
from somna.api.work import Ready, Tasks
from somna.projects import everywhere
from somna.reading import current, lookup
from somna.reading.current import OpenTask
from somna.reading.presenting import present
from somna.reading.view import Located, View
from somna.store import edges
from somna.store.edges import DEPENDS_ON
from somna.work.network import network_of
from somna.work.timesheet import time_of
from somna.workspace import Workspace

STAGES = ("doing", "ready", "blocked")
_NEVER = 1 << 62

Rank = tuple[int, int, int, int, int, int, str]
_LAST: Rank = (len(STAGES), 0, 0, 0, 0, 0, "")


class Board:
    def __init__(self, ws: Workspace) -> None:
        self._now = ws.now
        stores = ws.stores()
        self.open = {t.id: t for store in stores for t in current.open_tasks(ws.view, store)}
        self._network = network_of(stores, self.open.keys())
        self._unblocked = self._network.unblocked(self.open.keys())

    def unblocks(self, task_id: str) -> int:
        return self._network.waiting.get(task_id, 0).bit_count()

    def stage(self, task: OpenTask) -> str:
        if task.status == "doing":
            return "doing"
        return "ready" if task.id in self._unblocked else "blocked"

    def ready(self) -> list[OpenTask]:
        unblocked = (self.open[task_id] for task_id in self._unblocked)
        return [task for task in unblocked if self.stage(task) == "ready"]

    def rank(self, task: OpenTask) -> Rank:
        """The longest overdue, then what unblocks most, then the soonest due, then the oldest."""
        due = _NEVER if task.due is None else task.due
        overdue = due if due < self._now else _NEVER
        stage = STAGES.index(self.stage(task))
        return stage, overdue, -self.unblocks(task.id), due, task.recorded_at, task.counter, task.id


def ready(ws: Workspace, request: Ready) -> ReadyResult:
    def read(there: Workspace) -> tuple[list[tuple[Rank, Memory]], int]:
        board = Board(there)
        wanted = None if request.assignee is None else request.assignee.strip().casefold()
        ranks = sorted(
            board.rank(task)
            for task in board.ready()
            if wanted is None or (task.assignee or wanted).casefold() == wanted
        )
        shown = present(there.view, _located(there.view, ranks[: request.limit]))
        return list(zip(ranks, shown, strict=False)), len(ranks)

    visits, skipped = everywhere(ws, read, request.all_projects)
    ranked = sorted(
        ((rank, v.label(m)) for v in visits for rank, m in v.result[0]), key=lambda each: each[0]
    )
    memories = [memory for _, memory in ranked[: request.limit]]
    omitted = sum(visit.result[1] for visit in visits) - len(memories)
    return ReadyResult(memories=memories, omitted=omitted, skipped=tuple(skipped))


def tasks(ws: Workspace, request: Tasks) -> TasksResult:
    def read(there: Workspace) -> tuple[list[tuple[Rank, Task]], Counter[str]]:
        board = Board(there)
        ranks = sorted(map(board.rank, board.open.values()))[: request.limit]
        shown = describe(there.view, board, _located(there.view, ranks))
        others = {i for task in shown for i in task.needs} - {task.memory.id for task in shown}
        shown += describe(there.view, board, list(lookup.with_ids(there.view, others).values()))
        ranked = list(zip(chain(ranks, repeat(_LAST)), shown, strict=False))
        return ranked, Counter(map(board.stage, board.open.values()))

    visits, skipped = everywhere(ws, read, request.all_projects)
    ranked = [
        (rank, replace(task, memory=visit.label(task.memory)))
        for visit in visits
        for rank, task in visit.result[0]
    ]
    return TasksResult(
        tasks=[task for _, task in sorted(ranked, key=lambda each: each[0])],
        counts={stage: sum(visit.result[1][stage] for visit in visits) for stage in STAGES},
        skipped=tuple(skipped),
    )


def describe(
    view: View, board: Board, memories: Sequence[Located], since: int | None = None
) -> list[Task]:
    ids = [memory.record.id for memory in memories]
    found = [edge for store in view.stores() for edge in edges.leaving(store.db, ids, DEPENDS_ON)]
    ends = lookup.with_ids(view, {edge.target for edge in found})
    needs: dict[str, list[str]] = {memory_id: [] for memory_id in ids}
    for edge in found:
        end = ends.get(edge.target)
        if (
            end
            and end.record.status
            and not end.record.successors
            and end.record.standing in ("live", "archived")
        ):
            needs[edge.source].append(edge.target)
    described = []
    for memory, shown in zip(memories, present(view, memories), strict=True):
        spent = time_of(view, memory.record, since)
        ended = "archived" if shown.state == "archived" else shown.status or ""
        described.append(
            Task(
                memory=shown,
                stage=board.stage(board.open[shown.id]) if shown.id in board.open else ended,
                needs=needs[shown.id],
                unblocks=board.unblocks(shown.id),
                person_seconds=sum(each.seconds for each in spent if each.actor == "person"),
                agent_seconds=sum(each.seconds for each in spent if each.actor != "person"),
                abandoned=any(each.was_cut for each in spent),
            )
        )
    return described


def _located(view: View, ranks: Sequence[Rank]) -> list[Located]:
    return lookup.in_order(view, [rank[-1] for rank in ranks])
