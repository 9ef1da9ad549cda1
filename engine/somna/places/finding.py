"""Find the memories of a place in the code. They follow their code when it moves."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from somna.clock import OutOfTimeError
from somna.reading.presenting import drifts_of
from somna.reading.selection import Selection
from somna.reading.view import Located, View
from somna.store import catalog
from somna.store.database import Store
from somna.store.records import Record
from somna.text.places import Place, ends_with

if TYPE_CHECKING:
    from somna.anchors.drift import Drift


MANY_GONE = 50  # With fewer files gone, trying each is quicker than asking git.


def anchored(view: View) -> Iterator[tuple[Located, list[Drift]]]:
    """Each current memory that has anchors, with their states, file by file."""
    memories = Selection(view, anchored=True).memories("project")
    for memory in sorted(memories, key=lambda memory: memory.record.places[0].path):
        yield memory, drifts_of(view, memory.record)


def memories_in(view: View, wanted: Place) -> list[Located]:
    """The memories whose code now lies in a folder, file or symbol. It checks every anchor."""

    def matches(place: Place) -> bool:
        by_last_name = wanted.symbol and ends_with(place.symbol or "", wanted.symbol)
        return wanted.holds(place) or bool(by_last_name and place.path == wanted.path)

    return [memory for memory, drifts in anchored(view) if any(matches(d.place) for d in drifts)]


def memories_at(view: View, paths: Sequence[str]) -> list[Located]:
    """The memories that were anchored at these paths, or have moved there: best first, by path.

    It is quick enough for hooks and editors, because it checks only the anchors whose path is gone
    or whose name stands in the file. So it misses a symbol that was renamed as it left a file that
    still exists, which `memories_in` finds.
    """
    found: dict[str, Located] = {}
    for store in view.stores("project"):
        others = set(catalog.anchored_paths(store.db)).difference(paths)
        gone = view.checkout.missing(others) if others else []
        if len(gone) > MANY_GONE:
            gone = _not_elsewhere(view, gone, paths)
        strays = view.shown_among(store, catalog.anchored_at(store.db, gone))
        for path in paths:
            here = view.shown_among(store, catalog.anchored_at(store.db, [path]))
            with suppress(OSError):
                suspects = [*strays, *_named_in(view, store, path)] if others else []
                here += [memory for memory in suspects if _has_moved_to(view, memory.record, path)]
            for memory in sorted(here, key=lambda memory: memory.record.rank, reverse=True):
                found.setdefault(memory.record.id, memory)
    return list(found.values())


def lies_outside(view: View, record: Record, path: str, lines: Sequence[int]) -> bool:
    """Whether, in this file, a memory is only about symbols that are not among some lines."""
    places = (found.place for found in drifts_of(view, record))
    here = [place for place in places if Place(place.path).holds(Place(path))]
    with suppress(OSError):
        source = view.checkout.source(path) if here and all(p.symbol for p in here) else None
        if source and source.outline and all(source.defines(p.symbol or "") for p in here):
            spans = (span for p in here for span in source.outline.lines(p.symbol or ""))
            return all(last < min(lines) or first > max(lines) for first, last in spans)
    return False


def _not_elsewhere(view: View, gone: list[str], paths: Sequence[str]) -> list[str]:
    """Without the files that went to other places than these."""
    with suppress(OutOfTimeError):
        return [path for path in gone if view.checkout.renamed(path) in (None, *paths)]
    return gone


def _named_in(view: View, store: Store, path: str) -> list[Located]:
    source = view.checkout.source(path)
    named = catalog.anchored_to_names(store.db, source.words) if source else []
    return view.shown_among(store, {key for place, key in named if place.path != path})


def _has_moved_to(view: View, record: Record, path: str) -> bool:
    from somna.anchors.following import may_have_moved_to
    from somna.anchors.verdicts import NO_TIME

    sightings = (each for seen in record.sightings.values() for each in seen if not each.dead)
    if not any(may_have_moved_to(view.checkout, each, path) for each in sightings):
        return False
    return any(d.place.path == path or d.obstacle == NO_TIME for d in drifts_of(view, record))
