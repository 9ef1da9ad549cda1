"""Lay out how the memory is doing, and how it has grown."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from textual.content import Content

from somna import clock
from somna.api.results import GrowthResult, ReviewResult, StatusResult, Tally
from somna_tui.drawing import plots
from somna_tui.drawing.lines import ACCENT, GOOD, MUTED, WARNING, section, spread, text, wrapped
from somna_tui.drawing.memories import LIVE
from somna_tui.phrases import counted, growth_of, history_note, listed, usage_note

LABEL_CELLS = 11
WIDEST_COLUMN = 4
_SERIES = {
    "learned": LIVE,
    "confirmed": GOOD,
    "corrected": ACCENT,
    "let go": MUTED,
}


class Health(NamedTuple):
    status: StatusResult
    review: ReviewResult
    growth: GrowthResult


def overview(health: Health, width: int) -> Iterator[Content]:
    for name, is_well, words in _findings(health):
        lead = text("✓ " if is_well else "! ", GOOD if is_well else f"bold {WARNING}")
        lead += text(f"{name:<{LABEL_CELLS - 2}}", MUTED)
        yield from wrapped(text(words, "" if is_well else WARNING), width, lead)
    yield from section("Growth", width, f"by {health.growth.unit}")
    yield from _growth(health.growth, width)


def verbatim(brief: str, width: int) -> Iterator[Content]:
    """Every character as agents get it. Only colour and line breaks are added."""
    for line in brief.splitlines():
        lead = "- " if line.startswith("- ") else ""
        body = text(line.removeprefix(lead), "" if lead else MUTED)
        yield from wrapped(body.highlight_regex(r"^\[\w+\]", style=LIVE), width, text(lead))
    if not brief:
        yield text("Nothing yet.", MUTED)


def _findings(health: Health) -> Iterator[tuple[str, bool, str]]:
    status, review = health.status, health.review
    if status.store is None:
        yield "project", False, "No store yet. The Recall screen (1) offers to make one."
    for store in status.stores:
        size = f"{counted(store.events, 'event')}, {store.bytes / 1e6:.1f} MB"
        access = ", read-only" if store.read_only else ""
        state = f"{listed(store.memories) or 'empty'} ({size}){access}"
        yield "project" if store.scope == "project" else "yours", not store.read_only, state
    counts = dict(review.counts)
    stale = counts.pop("stale", 0)
    yield "code", not stale, f"{counted(stale)} stale." if stale else "Nothing is stale."
    yield "review", not counts, f"{listed(counts)}." if counts else "Nothing waits."
    unencoded = sum(store.unencoded for store in status.stores)
    if status.model is None:
        yield "encoder", False, f"None, so recall goes by words alone. {status.model_note}"
    elif unencoded:
        yield "encoder", False, f"{counted(unencoded)} without a vector. M encodes them."
    else:
        yield "encoder", True, status.model
    if status.history is None:
        yield "history", True, "None is read. The History screen (7) offers a scan."
    else:
        yield "history", True, history_note(status.history)
    if status.usage:
        yield "given", True, usage_note(status.usage)
    else:
        yield "given", True, "The hooks gave agents nothing in 30 days."


def _growth(growth: GrowthResult, width: int) -> Iterator[Content]:
    if not growth.periods:
        yield text("Nothing has happened in the last year.", MUTED)
        return
    room = max(width - LABEL_CELLS - 8, 1)
    tallies = {date.fromisoformat(period.start): period.tally for period in growth.periods}
    starts = list(_starts(min(tallies), growth.unit))[-room:]
    cells = min(room // len(starts), WIDEST_COLUMN)
    for name, style in _SERIES.items():
        counts = [growth_of(tallies.get(start, Tally()))[name] for start in starts]
        shares = [0.75 * count / (max(counts) or 1) for count in counts]
        spaced = [s if cells == 1 or at < cells - 1 else 0 for s in shares for at in range(cells)]
        top, bottom = plots.columns(spaced, 2)
        yield text(" " * LABEL_CELLS + top, style)
        total = text(f" {growth_of(growth.total)[name]:>7,}")
        yield text(f"{name:<{LABEL_CELLS}}", MUTED) + text(bottom, style) + total
    first = text(" " * LABEL_CELLS + starts[0].isoformat(), MUTED)
    span = LABEL_CELLS + cells * len(starts)
    yield spread(first, text("now", MUTED), span) if span > first.cell_length + 4 else first


def _starts(first: date, unit: str) -> Iterator[date]:
    """Every period from the first until today, also those in which nothing happened."""
    today = max(clock.to_datetime(clock.now()).astimezone().date(), first)
    while first <= today:
        yield first
        first += timedelta({"day": 1, "week": 7}.get(unit, 31))
        first = first.replace(day=1) if unit == "month" else first
