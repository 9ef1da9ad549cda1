"""What is found in past sessions and commits."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from somna.api.base import Result, doc
from somna.api.results.dreams import Question
from somna.api.results.memories import MemoriesResult, Memory
from somna.api.results.synonyms import Suggestion


class Quote(Result, frozen=True, kw_only=True):
    who: Annotated[str, doc("`user`, `agent`, `summary`, `command` or `commit`.")]
    text: Annotated[str, doc("Whole sentences. `…` stands for what is left out.")]


class Passage(Result, frozen=True, kw_only=True):
    """A hit in history. It is evidence of what was said then, and may no longer be true."""

    ref: Annotated[str, doc("Such as `claude:1f0c9a2e/7` (a session and turn) or `git:fa7fe6be`.")]
    source: Annotated[str, doc("A host's key, or `git`.")]
    at: Annotated[datetime, doc("When its thread ended.")]
    text: Annotated[str, doc("The sentences that match best.")]
    outcome: Annotated[list[Quote], doc("What was asked, ruled and concluded, in that order.")]
    files: Annotated[Sequence[str], doc("The files that the thread or commit changed.")] = ()
    changed: Annotated[Sequence[str], doc("Those of them that later commits changed.")] = ()
    undone: Annotated[str | None, doc("Of a commit that was reverted, or is not here.")] = None
    score: float = 0.0
    weak: Annotated[bool, doc("A lead that is unlikely to be the answer.")] = False


class HistoryResult(Result, frozen=True, kw_only=True):
    passages: Annotated[list[Passage], doc("Best first; on one matter, the latest first.")]


class ScanResult(Result, frozen=True, kw_only=True):
    sessions: Annotated[dict[str, int], doc("How many the history holds, by host.")]
    commits: int
    added: Annotated[int, doc("How many passages were new.")]
    unencoded: Annotated[int, doc("How many still wait to be encoded for meaning.")] = 0
    is_whole: Annotated[bool, doc("False if the time ran out before all was read.")] = True
    excluded: Sequence[str] = ()


class AboutResult(MemoriesResult, frozen=True, kw_only=True):
    history: Annotated[Sequence[Passage], doc("If it was asked for. The latest is first.")] = ()


class Stretch(Result, frozen=True, kw_only=True):
    """A part of history that may hold something worth remembering."""

    reason: Annotated[str, doc("Why it was picked, such as `a revert`.")]
    passage: Passage


class DistilResult(Result, frozen=True, kw_only=True):
    proposed: Annotated[list[Memory], doc("They wait for approval in `review`.")]
    stretch: Annotated[Stretch | None, doc("With `next`, unless all have been read.")] = None
    left: Annotated[int, doc("How many stretches no agent or model has read.")] = 0
    use: Annotated[ModelUse | None, doc("If a model was named.")] = None
    decisions: Annotated[Sequence[SuggestedDecision], doc("With `review`.")] = ()
    synonyms: Annotated[Sequence[Suggestion], doc("With `synonyms`. None is added.")] = ()


class ModelUse(Result, frozen=True, kw_only=True):
    """What a model was asked, and why it was asked no more."""

    model: str
    calls: int
    tokens: Annotated[int, doc("Of prompts and answers.")]
    dropped: Annotated[int, doc("Answers that were malformed, unfounded, secret or known.")]
    estimated: Annotated[bool, doc("Somna counted the tokens, without a host's own.")] = False
    limited: Annotated[bool, doc("It stopped at `calls` or `tokens`.")] = False
    failure: Annotated[str | None, doc("Why a call failed. What came before it is kept.")] = None


class SuggestedDecision(Result, frozen=True, kw_only=True):
    """A model's answer to a question of the review. It is not applied."""

    question: Question
    decision: str
    text: Annotated[str | None, doc("For `edit`, the new text.")] = None
    reason: str
    command: Annotated[str, doc("The line that applies it, quoted for a POSIX shell.")]
