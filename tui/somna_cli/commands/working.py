"""Commands about tasks, bundles of context, and other projects."""

from collections.abc import Iterator
from typing import Any

from somna import SomnaError, operations
from somna.api.results import (
    ContextResult,
    MemoryResult,
    ProjectsResult,
    PrunedResult,
    ReadyResult,
    TasksResult,
    WorkResult,
)
from somna_cli.command import Call, Command
from somna_cli.display import done, heading, line, page
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import counted, duration

PAGE = 20  # Ready tasks, on a terminal.


def _task(call: Call) -> Any:
    if call.params["id"] in ("add", "new", "list"):  # No id starts with a letter.
        advice = "`somna remember TEXT --status todo` makes a task, and `somna tasks` lists them."
        raise SomnaError("invalid_params", f"`somna task` takes an id. {advice}")
    return call.operate()


def _set(result: MemoryResult, call: Call) -> Iterator[Row]:
    yield line(result.memory)
    if result.memory.blocked_by and call.params.get("status") == "doing":
        call.tell("Mind that it is still blocked.")


def _ready(result: ReadyResult, call: Call) -> Iterator[Row]:
    yield from map(line, result.memories)
    if result.omitted:
        call.tell(f"{result.omitted:,} more are ready; raise --limit.")
    elif not result.memories:
        call.tell("No task is ready. `somna tasks` shows what is under way or blocked.")


def _tasks(result: TasksResult, call: Call) -> Iterator[Row]:
    shown = 0
    for stage, count in result.counts.items():
        if tasks := [task for task in result.tasks if task.stage == stage]:
            yield from [row()] if shown else []
            yield heading(f"{stage.capitalize()} ({count:,})")
            yield from (line(task.memory) for task in tasks)
            shown += len(tasks)
    if more := sum(result.counts.values()) - shown:
        call.tell(f"{more:,} more; raise --limit.")
    elif not shown:
        call.tell('No task is open. Add one: somna remember "..." --status todo')


def _work(result: WorkResult, call: Call) -> Iterator[Row]:
    if not result.tasks:
        call.tell("No time was spent. `somna task ID doing` starts a clock.")
        return
    yield heading(f"{'task':<10}  {'people':>8}  {'agents':>8}")
    for task in result.tasks:
        times = [dim(f"{duration(time):>8}") for time in (task.person_seconds, task.agent_seconds)]
        cut = [Span("cut", "yellow")] if task.abandoned else []
        yield line(task.memory, *times, *cut)
    yield row()
    yield heading("worker")
    for worker in result.workers:
        yield row(worker.name, dim(f" ({worker.actor})"), lead=[f"{duration(worker.seconds):>8}  "])
    if any(task.abandoned for task in result.tasks):
        call.tell("`cut` marks a clock that was left running, and counts only up to a limit.")


def _context(result: ContextResult, call: Call) -> Iterator[Row]:
    yield from page(result.markdown, wrap=False)
    if not result.markdown:
        call.tell("The budget is too small for anything.")


def _appended(result: MemoryResult, call: Call) -> Iterator[Row]:
    yield done("Proposed" if result.memory.state == "pending" else "Extended", result.memory)


def _projects(result: ProjectsResult, call: Call) -> Iterator[Row]:
    for project in result.projects:
        counts = f"{counted(project.memories)}, {counted(project.open_tasks, 'open task')}"
        about = Span(project.problem, "yellow") if project.problem else dim(counts)
        yield row(project.root, "  ", about, lead=["* " if project.current else "  "])
    if not result.projects:
        call.tell("You have written to no project yet.")
    elif any(project.problem for project in result.projects):
        call.tell("`somna projects prune` takes those that are gone off this list.")


def _pruned(result: PrunedResult, call: Call) -> Iterator[Row]:
    yield from (row(Span("Unlisted ", "green"), root) for root in result.removed)
    if not result.removed:
        call.tell("No project is gone.")


APPEND = Command(
    "append",
    operations.APPEND,
    _appended,
    arguments=["id", "text?"],
    run=Call.operate_on_text,
    examples=['somna append 4kq "Update: the rollout is done."'],
)
PROJECTS = (
    Command("projects", operations.PROJECTS, _projects),
    Command("projects prune", operations.PRUNE_PROJECTS, _pruned),
)
COMMANDS = (
    Command("ready", operations.READY, _ready, run=lambda call: call.operate_on_page(PAGE)),
    Command(
        "task",
        operations.TASK,
        _set,
        arguments=["id", "status?"],
        run=_task,
        examples=["somna task 4kq doing", 'somna task 4kq --due "in 3 days" --assignee codex'],
    ),
    Command("tasks", operations.TASKS, _tasks),
    Command(
        "context",
        operations.CONTEXT,
        _context,
        arguments=["topic..."],
        examples=["somna context 4kq --budget 2000", "somna context src/billing"],
    ),
    Command("work", operations.WORK, _work, examples=['somna work --since "1 week ago"']),
)
