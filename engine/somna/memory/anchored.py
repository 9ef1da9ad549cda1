"""Find memories by their code: those of a place, the stale ones, and those that a diff touches."""

from collections.abc import Iterator

from somna.anchors import targets
from somna.anchors.drift import Drift, drift
from somna.api.base import STALE
from somna.api.reads import About, Affected
from somna.api.results import CheckResult, MemoriesResult
from somna.api.writes import Nothing
from somna.code.changes import Changes
from somna.errors import SomnaError
from somna.memory.lookup import Located
from somna.memory.views import present
from somna.store.selection import Selection
from somna.text.places import Place, ends_with
from somna.workspace import Workspace


def about(ws: Workspace, request: About) -> MemoriesResult:
    wanted = targets.read(ws, request.target, "target")
    found = _lying_in(ws, wanted)
    if not found and not ws.checkout.exists(wanted.path) and ws.stores("project"):
        name = targets.dotted(request.target)
        found = [
            memory
            for memory, _ in anchored(ws)
            if any(ends_with(place.symbol or "", name) for place in memory.record.places)
        ]
        try:
            found = _lying_in(ws, targets.resolve(ws, request.target, "target"))
        except SomnaError as error:
            if error.code != "not_found" or not found:  # A name that is gone still has memories.
                raise
    elif not found and wanted.symbol and ws.stores("project"):
        targets.resolve(ws, request.target, "target")  # A slip deserves its near matches.
    return MemoriesResult(memories=present(ws, found))


def check(ws: Workspace, request: Nothing) -> CheckResult:
    states = [(memory, {found.state for found in drifts}) for memory, drifts in anchored(ws)]
    stale = present(ws, [memory for memory, found in states if found.intersection(STALE)])
    stale.sort(key=lambda memory: not any(anchor.contradicted for anchor in memory.anchors))
    unknown = [memory for memory, found in states if "unknown" in found and found.isdisjoint(STALE)]
    return CheckResult(memories=stale, checked=len(states), unchecked=present(ws, unknown))


def affected(ws: Workspace, request: Affected) -> MemoriesResult:
    changes = Changes(ws.checkout, request.revision)
    touched = [
        memory
        for memory, drifts in anchored(ws)
        if any(map(changes.touch, {*memory.record.places, *(found.place for found in drifts)}))
    ]
    return MemoriesResult(memories=present(ws, touched))


def anchored(ws: Workspace) -> Iterator[tuple[Located, list[Drift]]]:
    """Each current memory that has anchors, with their states, file by file."""
    for store in ws.stores("project"):
        records = Selection(now=ws.now, anchored=True).newest(store.db)
        for record in sorted(records, key=lambda record: record.places[0].path):
            drifts = [drift(ws.checkout, sightings) for sightings in record.sightings.values()]
            yield Located(store, record), drifts


def _lying_in(ws: Workspace, wanted: Place) -> list[Located]:
    def matches(place: Place) -> bool:
        by_last_name = wanted.symbol and ends_with(place.symbol or "", wanted.symbol)
        return wanted.holds(place) or bool(by_last_name and place.path == wanted.path)

    return [memory for memory, drifts in anchored(ws) if any(matches(d.place) for d in drifts)]
