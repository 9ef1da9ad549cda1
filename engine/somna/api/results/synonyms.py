"""What the operations on synonyms return."""

from __future__ import annotations

from typing import Annotated

from somna.api.base import Result, doc


class SynonymFile(Result, frozen=True, kw_only=True):
    """A file of the user's synonyms. It need not exist yet."""

    scope: str
    path: str
    lines: list[str]


class SynonymsResult(Result, frozen=True, kw_only=True):
    files: list[SynonymFile]


class Suggestion(Result, frozen=True, kw_only=True):
    """Two words that may mean the same here."""

    words: list[str]
    reason: str


class SuggestionsResult(Result, frozen=True, kw_only=True):
    suggestions: Annotated[list[Suggestion], doc("The likeliest first.")]


class RankChange(Result, frozen=True, kw_only=True):
    """Where a confirmed memory ranks for its question. Null is outside the first 50."""

    question: str
    id: str
    before: int | None
    after: int | None


class SynonymCheckResult(Result, frozen=True, kw_only=True):
    questions: list[RankChange]
    before: Annotated[float, doc("Mean reciprocal rank without the synonyms.")]
    after: Annotated[float, doc("Mean reciprocal rank with them.")]
