"""What the operations on history return."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated, Any

from somna.api.base import Result, doc
from somna.api.results.memories import Anchor, Memory, Neighbour


class LogEntry(Result, frozen=True, kw_only=True):
    """One event of a store's log."""

    id: str
    type: Annotated[str, doc("Such as `memory.recorded`.")]
    time: datetime
    by: str
    actor: str
    session: str | None
    surface: Annotated[str, doc("What it was written through, such as `cli` or `library`.")]
    scope: str
    memory: Annotated[str, doc("The id of the memory that it is about.")]
    other: Annotated[str | None, doc("The id of a second memory.")]
    excerpt: Annotated[str | None, doc("The start of the memory's text; null once purged.")]
    details: Annotated[dict[str, Any], doc("The event's own fields.")]


class Retention(Result, frozen=True, kw_only=True):
    """A forgetting curve, `exp(-days / stability)`. Its days are those on which work was done."""

    idle_days: Annotated[int, doc("Days since it was last confirmed.")]
    stability: float
    days_left: Annotated[int, doc("Days until it goes dormant, unless confirmed.")]


class Excerpt(Result, frozen=True, kw_only=True):
    """The code at an anchor, as it is now."""

    anchor: Anchor
    line: Annotated[int, doc("The number of its first line.")]
    code: Annotated[str, doc("Up to 40 lines.")]
    omitted: Annotated[int, doc("How many more lines there are.")]


class WhyResult(Result, frozen=True, kw_only=True):
    memory: Memory
    origin: Annotated[LogEntry, doc("The event that recorded it.")]
    lineage: Annotated[list[Memory], doc("Every version of the fact, oldest first.")]
    neighbours: list[Neighbour]
    events: Annotated[list[LogEntry], doc("Oldest first.")]
    retention: Annotated[Retention | None, doc("Null if it does not fade, or is not current.")]
    code: list[Excerpt]


class EntityResult(Result, frozen=True, kw_only=True):
    current: list[Memory]
    past: Annotated[list[Memory], doc("Superseded or expired, oldest first.")]


class AsOfResult(Result, frozen=True, kw_only=True):
    at: datetime
    since: datetime | None
    memories: Annotated[list[Memory], doc("True at `at`; with `since`, only those new since.")]
    ended: Annotated[list[Memory], doc("Memories that ended between `since` and `at`.")]


class LogResult(Result, frozen=True, kw_only=True):
    events: Annotated[list[LogEntry], doc("Newest first.")]


class Tally(Result, frozen=True, kw_only=True):
    """Counts of memories, by what happened to them."""

    learned: int = 0
    confirmed: int = 0
    corrected: int = 0
    faded: int = 0
    expired: int = 0
    merged: int = 0
    forgotten: int = 0


class Period(Result, frozen=True, kw_only=True):
    """A day, week or month in which something happened."""

    start: Annotated[str, doc("Its first day, in local time.")]
    tally: Tally


class GrowthResult(Result, frozen=True, kw_only=True):
    unit: Annotated[str, doc("`day`, `week` or `month`.")]
    periods: Annotated[list[Period], doc("Oldest first.")]
    total: Tally
    states: Annotated[dict[str, int], doc("How many memories are in each state now.")]
