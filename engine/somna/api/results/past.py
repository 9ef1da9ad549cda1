"""What scanning, searching and distilling history return."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Result, doc
from somna.api.results.dreams import Question
from somna.api.results.memories import Memory
from somna.api.results.passages import Passage
from somna.api.results.synonyms import Suggestion


class HistoryHit(Result, frozen=True, kw_only=True):
    passage: Passage
    score: float


class HistoryResult(Result, frozen=True, kw_only=True):
    hits: Annotated[list[HistoryHit], doc("Best first; on one matter, the latest first.")]
    confident: Annotated[bool, doc("False if no hit is likely to answer.")]
    passages: Annotated[list[Passage], doc("Those of the hits, for short.")]


class ScanResult(Result, frozen=True, kw_only=True):
    sessions: Annotated[dict[str, int], doc("How many the history holds, by host.")]
    commits: int
    added: Annotated[int, doc("How many passages were new.")]
    unencoded: Annotated[int, doc("How many still wait to be encoded for meaning.")] = 0
    is_whole: Annotated[bool, doc("False if the time ran out before all was read.")] = True
    excluded: Sequence[str] = ()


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
