"""What briefings, rule files and sessions return."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated

from somna.api.base import Result, doc


class Briefing(Result, frozen=True, kw_only=True):
    markdown: Annotated[str, doc("Empty if there is nothing to say.")]
    ids: Annotated[list[str], doc("The memories in it.")]
    omitted: Annotated[int, doc("How many memories did not fit.")]


class RuleFile(Result, frozen=True, kw_only=True):
    path: Annotated[str, doc("From the project's root.")]
    action: Annotated[str, doc("`created`, `updated`, `removed`, `unchanged` or `skipped`.")]
    reason: Annotated[str | None, doc("Why it was skipped.")] = None


class ExportResult(Result, frozen=True, kw_only=True):
    files: list[RuleFile]


class Session(Result, frozen=True, kw_only=True):
    """An agent's session that has ended."""

    id: str
    ended_at: datetime
    summary: str


class SessionsResult(Result, frozen=True, kw_only=True):
    sessions: Annotated[list[Session], doc("The last twenty, newest first.")]


class EndSessionResult(Result, frozen=True, kw_only=True):
    summary: Annotated[str | None, doc("Null if nothing happened.")]
    proposed: Annotated[list[str], doc("The ids of the instructions that now wait for approval.")]
    dreamed: bool
