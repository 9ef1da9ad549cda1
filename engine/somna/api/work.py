"""Requests about tasks, documents and bundles of context."""

from __future__ import annotations

from typing import Annotated

from somna.api.base import AllProjects, Count, Id, Request, Status, doc
from somna.api.writes import NotSecret


class SetTask(Request, frozen=True):
    id: Id
    status: Annotated[Status | None, doc("`doing` claims it, and starts its clock.")] = None
    due: Annotated[str | None, doc("When it is due, or `never`.")] = None
    assignee: Annotated[str | None, doc("Who should do it; empty to unassign.")] = None
    clear: Annotated[bool, doc("Make it a plain memory again.")] = False


class Ready(Request, frozen=True):
    limit: Annotated[Count | None, doc("The most tasks to return.")] = None
    assignee: Annotated[str | None, doc("Only this assignee's tasks, and unassigned tasks.")] = None
    all_projects: AllProjects = False


class Tasks(Request, frozen=True):
    limit: Annotated[Count, doc("The most open tasks to return, of each project.")] = 200
    all_projects: AllProjects = False


class Work(Request, frozen=True):
    since: Annotated[str | None, doc("Count only work done since this time.")] = None
    all_projects: AllProjects = False


class Append(Request, frozen=True):
    id: Annotated[str, doc("The id of any version of a memory.")]
    text: Annotated[str, doc("What to add, as a new paragraph.")]
    not_secret: NotSecret = False


class Context(Request, frozen=True):
    topic: Annotated[str, doc("An id, a title, a path or a question.")]
    budget: Annotated[Count, doc("The most tokens that it may take.")] = 4000
    all_projects: AllProjects = False
