"""What the operations on tasks, context and projects return."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Result, Skipped, doc
from somna.api.results.memories import Memory


class Task(Result, frozen=True, kw_only=True):
    """A task, with its place among the others and the time that it has taken."""

    memory: Memory
    stage: Annotated[
        str, doc("`doing`, `ready` or `blocked` while it is open; then `archived`, or its status.")
    ]
    needs: Annotated[list[str], doc("The tasks that it depends on, finished or not.")]
    unblocks: Annotated[int, doc("How many open tasks wait for it, directly or not.")]
    person_seconds: int
    agent_seconds: int
    abandoned: Annotated[bool, doc("A clock was left running, so its time was capped.")]


class ReadyResult(Result, frozen=True, kw_only=True):
    memories: Annotated[list[Memory], doc("Best first.")]
    omitted: Annotated[int, doc("How many more are ready.")] = 0
    skipped: Skipped = ()


class TasksResult(Result, frozen=True, kw_only=True):
    tasks: Annotated[list[Task], doc("Doing, ready, blocked, then their dependencies.")]
    counts: Annotated[dict[str, int], doc("How many are `doing`, `ready` and `blocked`.")]
    skipped: Skipped = ()


class Worker(Result, frozen=True, kw_only=True):
    """A person or an agent that has had a clock running."""

    name: str
    actor: str
    seconds: int


class WorkResult(Result, frozen=True, kw_only=True):
    tasks: Annotated[list[Task], doc("Tasks with recorded time, longest first.")]
    workers: list[Worker]
    skipped: Skipped = ()


class Gap(Result, frozen=True, kw_only=True):
    """A reason to doubt that a bundle is complete, or true."""

    kind: Annotated[str, doc("`dangling`, `stale`, `symbol` or `match`.")]
    ids: Annotated[list[str], doc("The memories at fault, or missing from the bundle.")]
    detail: str


class ContextResult(Result, frozen=True, kw_only=True):
    markdown: str
    omitted: Annotated[list[str], doc("The ids of what did not fit whole, nearest first.")]
    ids: Annotated[list[str], doc("The memories in it, in order.")]
    tokens: Annotated[int, doc("A token is 3.5 ASCII characters, or one other character.")]
    gaps: Sequence[Gap]
    skipped: Skipped = ()


class Project(Result, frozen=True, kw_only=True):
    """A project that you have written to."""

    root: str
    current: bool
    memories: Annotated[int, doc("How many are live, apart from tasks.")]
    open_tasks: int
    problem: Annotated[str | None, doc("Why it cannot be read.")] = None


class ProjectsResult(Result, frozen=True, kw_only=True):
    projects: list[Project]


class PrunedResult(Result, frozen=True, kw_only=True):
    removed: Annotated[list[str], doc("The folders that are no longer listed.")]
