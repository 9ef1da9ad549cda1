"""What recall returns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Result, Skipped, doc
from somna.api.results.memories import Memory, Theme
from somna.api.results.passages import Passage


class Match(Result, frozen=True, kw_only=True):
    """A word of the question that a memory holds."""

    asked: str
    found: Annotated[str, doc("The memory's word that matched it.")]
    how: Annotated[str, doc("`exact`, `typo`, `prefix`, `variant`, `category`, `yours` or `code`.")]


class Hop(Result, frozen=True, kw_only=True):
    """One step from a memory to a related one."""

    source: str
    target: str
    via: Annotated[str, doc("A link's relation, `session`, `entity` or `code`.")]
    entity: Annotated[str | None, doc("The name or the code that both memories hold.")] = None


class Explanation(Result, frozen=True, kw_only=True):
    """Why a hit ranked where it did."""

    signals: Annotated[dict[str, float], doc("Each signal's part of the score. They add up to it.")]
    matches: list[Match]
    path: Annotated[list[Hop], doc("From a direct match to this memory.")]


class Hit(Result, frozen=True, kw_only=True):
    """A recalled memory."""

    memory: Memory
    score: Annotated[float, doc("Higher is better; a perfect match scores about 1.7.")]
    weak: Annotated[bool, doc("A lead that is unlikely to be the answer.")] = False
    explanation: Explanation | None = None
    passage: Annotated[str | None, doc("Of a long memory, the sentences that match best.")] = None


class RecallResult(Result, frozen=True, kw_only=True):
    hits: Annotated[list[Hit], doc("Best first.")]
    confident: Annotated[bool, doc("False when no hit is likely to answer.")]
    omitted: Annotated[int, doc("How many hits did not fit the budget.")] = 0
    themes: Annotated[Sequence[Theme], doc("Themes that several hits belong to.")] = ()
    skipped: Skipped = ()
    history: Annotated[Sequence[Passage], doc("If no memory is likely to answer, what does.")] = ()
