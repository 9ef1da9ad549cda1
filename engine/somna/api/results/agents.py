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


class EndTurnResult(Result, frozen=True, kw_only=True):
    cited: Annotated[list[str], doc("The memories that it was given, and named or quoted.")]


class Usage(Result, frozen=True, kw_only=True):
    """What the hooks gave to agents on this machine in the last 30 days."""

    sessions: int
    tokens: Annotated[int, doc("What it all cost, as an estimate.")]
    memories: Annotated[int, doc("Each counts once for each session.")]
    passages: Annotated[int, doc("Quotations from history.")]
    cited: Annotated[int, doc("Memories that the agent then named or quoted.")]
    corrected: Annotated[int, doc("Those of them after which the user corrected the agent.")]
