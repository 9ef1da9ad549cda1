"""What dreams, the review and undo return."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from somna.api.base import Result, doc
from somna.api.results.history import Excerpt, Tally
from somna.api.results.memories import Memory


class Action(Result, frozen=True, kw_only=True):
    """One thing that a dream did, or would do."""

    action: Annotated[str, doc("One of [the actions](dreaming.md#what-a-dream-does).")]
    ids: Annotated[list[str], doc("The memories that it is about.")]
    reason: str
    key: Annotated[str, doc("The id for `undo`, the same in every copy of the store.")]
    phase: Annotated[str, doc("`deep` or `rem`.")]
    figures: Annotated[dict[str, float], doc("The measurements behind it.")]
    excerpts: Annotated[list[str], doc("The start of each memory's text.")]
    scope: str
    undone: bool = False
    project: Annotated[str | None, doc("With `all_projects`, the project's folder.")] = None


class DreamResult(Result, frozen=True, kw_only=True):
    actions: list[Action]
    id: Annotated[str | None, doc("Null in a dry run, or if there was nothing to do.")]
    stock: Annotated[Tally, doc("Changes since the last dream.")]
    failures: Annotated[Sequence[str], doc("With `all_projects`, why a project failed.")] = ()


class PastDream(Result, frozen=True, kw_only=True):
    """A dream, as the log has it."""

    id: str
    time: datetime
    stock: Tally
    actions: list[Action]
    markdown: Annotated[str, doc("Its journal.")]


class JournalResult(Result, frozen=True, kw_only=True):
    dreams: Annotated[list[PastDream], doc("Newest first.")]


class Undoing(Result, frozen=True, kw_only=True):
    """A write, or an action of a dream."""

    key: str
    action: Annotated[str, doc("Such as `remember`, `correct` or `fade`.")]
    ids: list[str]
    time: Annotated[datetime, doc("When it was done.")]
    obstacle: Annotated[str | None, doc("Why it could not be undone.")] = None


class UndoResult(Result, frozen=True, kw_only=True):
    undone: list[Undoing]
    kept: Annotated[list[Undoing], doc("Actions not undone, since later events depend on them.")]


class Question(Result, frozen=True, kw_only=True):
    """Something that waits for a decision."""

    id: str
    kind: Annotated[str, doc("One of [the kinds](dreaming.md#the-review).")]
    reason: str
    memories: Annotated[list[Memory], doc("If there are two, `accept` keeps the second.")]
    choices: Annotated[dict[str, str], doc("What each decision would do.")]
    group: Annotated[str, doc("Its group's id.")] = ""
    code: Annotated[Sequence[Excerpt], doc("The lines that bear on two rival texts.")] = ()


class QuestionGroup(Result, frozen=True, kw_only=True):
    """The questions that have one kind, cause, author and source."""

    id: Annotated[str, doc("`review` and `decide` take it for all of them.")]
    kind: str
    cause: Annotated[str | None, doc("The commit, file or branch that raised them.")]
    by: str | None
    source: Annotated[str | None, doc("The remote, and any rule file, that they came from.")]
    count: int


class ReviewResult(Result, frozen=True, kw_only=True):
    questions: Annotated[list[Question], doc("The most urgent first.")]
    total: int
    counts: Annotated[dict[str, int], doc("How many there are of each kind.")]
    groups: Annotated[Sequence[QuestionGroup], doc("Of all questions, in their order.")] = ()


class DecideResult(Result, frozen=True, kw_only=True):
    kind: str
    memories: Annotated[list[Memory], doc("The question's memories, and any new one.")]
    local: Annotated[bool, doc("The decision is not logged, so it cannot be undone.")] = False
    decided: Annotated[int, doc("How many questions were settled.")] = 1
    trusted: Annotated[Sequence[str], doc("The authors who are trusted from now on.")] = ()
