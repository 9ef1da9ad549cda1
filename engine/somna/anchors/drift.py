"""What has become of an anchor. It is derived from the checkout each time, and never stored."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from somna.anchors import following, quotes
from somna.code.checkout import Checkout
from somna.code.git import has_conflict_markers
from somna.code.source import Source
from somna.code.words import mark, share_held
from somna.store.events import Sighting
from somna.text.places import Place, leaf

if TYPE_CHECKING:
    from somna.anchors.evidence import Evidence

STATES = ("fresh", "moved", "unknown", "changed", "missing")  # From best to worst.
REWRITTEN = 0.3  # A file that keeps less than this share of its landmarks is another file.


class Drift(NamedTuple):
    state: str
    place: Place  # Where it is now or, if it is missing, where it was.
    sighting: Sighting  # What it was compared with.
    obstacle: str = ""  # Why the state is unknown.
    stale: bool = False  # The rest are set by `verdicts.judge`.
    evidence: Evidence | None = None
    line: int | None = None


def drift(checkout: Checkout, sightings: Sequence[Sighting]) -> Drift:
    """The best that can be said by any sighting, and among equals by the latest."""
    latest_first = sightings[::-1]
    try:
        in_place = [_in_place(checkout, sighting) for sighting in latest_first]
        if not any(found and found.state == "fresh" for found in in_place):
            pairs = zip(in_place, latest_first, strict=True)
            in_place = [found or _vanished(checkout, sighting) for found, sighting in pairs]
    except OSError as error:
        return unreadable(latest_first[0], error)
    return min(filter(None, in_place), key=lambda found: STATES.index(found.state))


def unreadable(sighting: Sighting, error: OSError) -> Drift:
    return Drift("unknown", sighting.place, sighting, f"cannot be read ({error.strerror})")


def _in_place(checkout: Checkout, sighting: Sighting) -> Drift | None:
    place = sighting.place
    if absence := checkout.absence(place.path):
        return Drift("unknown", place, sighting, absence)
    if sighting.kind == "folder":
        is_there = checkout.entries(place.path) is not None
        return Drift("fresh", place, sighting) if is_there else None
    source = checkout.source(place.path)
    if source is None:
        return None
    if source.digest == sighting.digest:
        return Drift("fresh", place, sighting)
    if has_conflict_markers(source.text) and checkout.is_edited(place.path):
        return Drift("unknown", place, sighting, "has conflict markers")
    if obstacle := _limit_in_the_way(sighting, source):
        return Drift("unknown", place, sighting, obstacle)
    if place.symbol is None:
        return Drift("fresh" if _file_holds(sighting, source) else "changed", place, sighting)
    if not source.defines(place.symbol):
        doubt = _mid_edit(sighting, source, gone=True)
        # A committed file is not in mid-edit. Its syntax may be newer than the grammar.
        may_be_there = leaf(place.symbol) in source.text or not source.is_text
        return doubt if doubt and (may_be_there or checkout.is_edited(place.path)) else None
    is_untouched = source.outline and source.outline.digest(place.symbol) == sighting.own_digest
    if is_untouched or following.is_same(sighting, source, place.symbol):
        return Drift("fresh", place, sighting)
    return _mid_edit(sighting, source, gone=False) or Drift("changed", place, sighting)


def _limit_in_the_way(sighting: Sighting, source: Source) -> str | None:
    """A whole file that is not parsed can still be judged by its text, if that is read."""
    if sighting.symbol or (source.is_huge and sighting.landmarks):
        return source.obstacle
    needs_code = sighting.quotes or sighting.passages
    return source.obstacle if needs_code and source.is_out_of_time else None


def _mid_edit(sighting: Sighting, source: Source, *, gone: bool) -> Drift | None:
    """Judge a symbol that seems changed or gone, in case a new syntax error is to blame."""
    assert sighting.symbol
    outline, place = source.outline, sighting.place
    if outline is None:
        return Drift("unknown", place, sighting, "is no longer source code")
    if outline.errors <= sighting.errors or not (gone or outline.is_broken(sighting.symbol)):
        return None
    return Drift("unknown", place, sighting, "does not parse")


def _vanished(checkout: Checkout, sighting: Sighting) -> Drift:
    lead = following.follow(checkout, sighting)
    if lead is None:
        return Drift("missing", sighting.place, sighting)
    source = checkout.source(lead.place.path)
    holds = lead.same or (sighting.kind == "file" and source and _file_holds(sighting, source))
    return Drift("moved" if holds else "changed", lead.place, sighting)


def _file_holds(sighting: Sighting, source: Source) -> bool:
    """A memory of a whole file rests on what it quotes or, failing that, on the file's gist."""
    if sighting.quotes:
        return has_same_code(sighting, source) or not quotes.lost(
            sighting.quotes, source.code(None)
        )
    return not is_rewritten(sighting, source)


def has_same_code(sighting: Sighting, source: Source) -> bool:
    """Whether a whole file differs, if at all, only in comments and empty lines."""
    may_tell = sighting.kind == "file" and sighting.own_digest
    return bool(may_tell) and mark(source.code(None)) == sighting.own_digest


def is_rewritten(sighting: Sighting, source: Source) -> bool:
    return share_held(sighting.landmarks, source.marks) < REWRITTEN
