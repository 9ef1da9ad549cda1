"""Lay out the tasks: by what can be done about them, and as trees of dependencies."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from textual.content import Content

from somna import Memory, clock
from somna.api.base import OPEN
from somna.api.results import Task, TasksResult, WorkResult
from somna_tui.drawing.lines import (
    BAD,
    FAINT,
    GOOD,
    MUTED,
    SECONDARY,
    WARNING,
    Drawing,
    joined,
    one_line,
    section,
    spread,
    text,
)
from somna_tui.drawing.memories import LIVE, gist, project_of
from somna_tui.drawing.rows import Row, caption, remark
from somna_tui.phrases import counted, day, duration

MOST_BLOCKERS = 3
MOST_LEVELS = 12
SIGNS = {
    "doing": ("◐", GOOD),
    "ready": ("○", LIVE),
    "blocked": ("⊘", WARNING),
    "done": ("✓", FAINT),
    "dropped": ("✗", FAINT),
    "archived": ("▫", FAINT),
}


def by_stage(board: TasksResult) -> Iterator[Row[str]]:
    tasks = {task.memory.id: task for task in board.tasks}
    filled = {stage: count for stage, count in board.counts.items() if count}
    for place, (stage, count) in enumerate(filled.items()):
        listed = [task for task in board.tasks if task.stage == stage]
        yield caption(partial(section, stage.capitalize(), note=f"{count:,}", is_first=not place))
        for task in listed:
            yield _row(task.memory.id, task, Content())
            for other in (tasks[i] for i in task.memory.blocked_by[:MOST_BLOCKERS] if i in tasks):
                line = text("  on ", FAINT) + gist(other.memory).stylize_before(MUTED)
                yield caption(partial(_ends, line, Content()))
        if count > len(listed):
            yield remark(f"and {count - len(listed):,} more")


def as_trees(board: TasksResult) -> Iterator[Row[str]]:
    """Each task stands above those that it needs."""
    tasks = {task.memory.id: task for task in board.tasks}
    needed = {other for task in board.tasks for other in task.needs}
    seen: set[str] = set()
    yield caption(partial(section, "Dependencies", note="each above what it needs", is_first=True))
    for task in sorted(board.tasks, key=lambda task: task.memory.id in needed):
        if task.needs and task.memory.status in OPEN and task.memory.id not in seen:
            yield from _tree(task, tasks, seen, "", "", "")
    if alone := len(tasks.keys() - seen - needed):
        yield remark(f"{counted(alone, 'open task')} with no links")


def time_spent(work: WorkResult) -> Iterator[Row[str]]:
    totals = {
        name: sum(worker.seconds for worker in work.workers if worker.actor == actor)
        for name, actor in (("people", "person"), ("agents", "agent"))
    }
    note = ", ".join(f"{name} {duration(seconds)}" for name, seconds in totals.items())
    if work.workers:
        yield caption(partial(section, "Time", note=note))
    for worker in work.workers:
        who = joined(one_line(worker.name), text(worker.actor, MUTED), by=" · ")
        yield caption(partial(_ends, who, text(duration(worker.seconds))))


def _ends(left: Content, right: Content, width: int) -> Sequence[Content]:
    return [spread(left, right, width)]


def _tree(
    task: Task, tasks: Mapping[str, Task], seen: set[str], path: str, lead: str, margin: str
) -> Iterator[Row[str]]:
    """Draw a task and its dependencies, expanding each task only once."""
    path, is_new = f"{path}/{task.memory.id}", task.memory.id not in seen
    yield _row(path, task, text(lead, FAINT), is_repeat=not is_new and bool(task.needs))
    if is_new and path.count("/") < MOST_LEVELS:
        seen.add(task.memory.id)
        below = [tasks[other] for other in task.needs if other in tasks]
        for place, other in enumerate(below, 1):
            joint, trunk = ("╰ ", "  ") if place == len(below) else ("├ ", "│ ")
            yield from _tree(other, tasks, seen, path, margin + joint, margin + trunk)


def _row(key: str, task: Task, lead: Content, *, is_repeat: bool = False) -> Row[str]:
    memory, stage = task.memory, task.stage
    sign, colour = SIGNS.get(stage, ("·", MUTED))
    words = gist(memory).stylize(FAINT) if colour == FAINT else gist(memory)
    left = lead + joined(text(sign, colour), project_of(memory), words, by=" ")
    seconds = task.person_seconds + task.agent_seconds
    facts = (
        text("see above" if is_repeat else "", FAINT),
        _due(memory),
        one_line(memory.claimed_by or memory.assignee or "", SECONDARY).truncate(14),
        text(duration(seconds) if seconds else "", WARNING if task.abandoned else MUTED),
        text(f"frees {task.unblocks:,}" if stage == "ready" and task.unblocks else "", MUTED),
    )
    return Row(key, memory.id, Drawing(partial(_ends, left, joined(*facts, by=" · ")), 1))


def _due(memory: Memory) -> Content:
    if memory.due is None or memory.status not in OPEN:
        return Content()
    is_late = memory.due < clock.to_datetime(clock.now())
    return text("overdue", f"bold {BAD}") if is_late else text(f"due {day(memory.due)[5:]}", MUTED)
