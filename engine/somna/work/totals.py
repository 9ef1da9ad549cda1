"""Total the time, by task and by worker."""

from collections import Counter

from msgspec.structs import replace

from somna import dates
from somna.api.results import Task, Worker, WorkResult
from somna.api.work import Work
from somna.projects import everywhere
from somna.reading.versions import latest_version
from somna.reading.view import Located
from somna.store import catalog
from somna.work.board import Board, describe
from somna.work.timesheet import time_of
from somna.workspace import Workspace


def work(ws: Workspace, request: Work) -> WorkResult:
    since = dates.parse(request.since, "start", "since", ws.now)

    def read(there: Workspace) -> tuple[list[Task], Counter[tuple[str, str]]]:
        timed = {
            latest.id: Located(store, latest)
            for store in there.stores()
            for record in catalog.timed_tasks(store.db)
            if any(
                stint.end is None or stint.end >= (since or stint.end) for stint in record.stints
            )
            for latest in [latest_version(there.view, store, record)]
        }
        workers: Counter[tuple[str, str]] = Counter()
        for memory in timed.values():
            for spent in time_of(there.view, memory.record, since):
                workers[spent.worker, spent.actor] += spent.seconds
        return describe(there.view, Board(there), list(timed.values()), since), workers

    visits, skipped = everywhere(ws, read, request.all_projects)
    tasks = [replace(t, memory=v.label(t.memory)) for v in visits for t in v.result[0]]
    workers: Counter[tuple[str, str]] = Counter()
    for visit in visits:
        workers.update(visit.result[1])
    return WorkResult(
        tasks=sorted(tasks, key=lambda task: -task.person_seconds - task.agent_seconds),
        workers=[Worker(name=n, actor=a, seconds=time) for (n, a), time in workers.most_common()],
        skipped=tuple(skipped),
    )
