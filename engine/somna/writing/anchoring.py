"""Tie memories to code, untie them, and say that they still hold."""

from collections.abc import Sequence

from somna.anchors import mentions, targets
from somna.anchors.drift import Drift, drift
from somna.anchors.reasons import describe
from somna.anchors.sighting import sight
from somna.api.results import MemoriesResult, MemoryResult
from somna.api.writes import Anchoring, Verify
from somna.code.checkout import Checkout
from somna.errors import SomnaError, bad_field
from somna.reading import lookup
from somna.reading.presenting import present, present_one
from somna.reading.versions import require_current
from somna.reading.view import Located, View
from somna.store import events
from somna.store.database import Writer
from somna.store.records import Record
from somna.text.places import Place, ends_with
from somna.workspace import Workspace

Held = list[events.AnchorHeld]


def anchor(ws: Workspace, request: Anchoring) -> MemoryResult:
    memory = lookup.resolve(ws.view, request.id)
    checkout, record = ws.view.checkout, memory.record
    places = resolve_all(checkout, _given(request), memory.store.scope, "targets")
    keys = {found.place: key for key, found in reversed(_drifts(checkout, record).items())}
    held = [_anchor_event(checkout, keys.get(place), place, record.text) for place in places]
    with ws.writing(memory.store) as writers:
        require_current(ws.view, memory.reread().record)
        hold(writers[memory.store], memory.record.id, held)
        memory = memory.reread()
    return MemoryResult(memory=present_one(ws.view, memory))


def unanchor(ws: Workspace, request: Anchoring) -> MemoryResult:
    memory = lookup.resolve(ws.view, request.id)
    keys = [k for each in _given(request) for k in _keys_meant(ws.view, memory.record, each)]
    with ws.writing(memory.store) as writers:
        for key in dict.fromkeys(keys):
            writers[memory.store].emit(events.AnchorRemoved(anchor=key), memory.reread().record.id)
        memory = memory.reread()
    return MemoryResult(memory=present_one(ws.view, memory))


def verify(ws: Workspace, request: Verify) -> MemoriesResult:
    memories = lookup.resolve_all(ws.view, request.ids)
    held = [_verified(ws.view, memory.record) for memory in memories]
    before = present(ws.view, memories)
    doubts = [(m.id, a.reason) for m in before for a in m.anchors if a.contradicted]
    with ws.writing(*(memory.store for memory in memories)) as writers:
        for memory, anchors in zip(memories, held, strict=True):
            require_current(ws.view, memory.reread().record)
            hold(writers[memory.store], memory.record.id, anchors)
            writers[memory.store].emit(events.MemoryConfirmed(), memory.record.id)
        memories = [memory.reread() for memory in memories]
    for memory_id, reason in doubts:
        ws.notice(f"Mind {memory_id}: {reason} `somna undo` reverts the `verify`.")
    return MemoriesResult(memories=present(ws.view, memories))


def resolve_all(checkout: Checkout, given: Sequence[str], scope: str, field: str) -> list[Place]:
    if given and scope == "user":
        complaint = "cannot be given for your own store, whose memories belong to no project."
        raise bad_field("refused", field, complaint)
    try:
        return list(dict.fromkeys(targets.resolve(checkout, target, field) for target in given))
    except SomnaError as error:
        raise SomnaError(error.code, error.message, field) from error


def take(
    checkout: Checkout, text: str, given: Sequence[Place] = (), earlier: Record | None = None
) -> Held:
    """The anchors of a new text: those given, and those that it names.

    If none are given, it inherits those of its `earlier` version. It inherits the inferred ones
    only if it names no code itself.
    """
    inherited: list[Place] = []
    if earlier and not given:
        drifts = _drifts(checkout, earlier).items()
        found = {key: d.place for key, d in drifts if d.state not in ("missing", "unknown")}
        given = list(dict.fromkeys(p for k, p in found.items() if not earlier.anchors[k].inferred))
        inherited = [place for place in dict.fromkeys(found.values()) if place not in given]
    named = mentions.innermost([*given, *mentions.places_in(checkout, text)])
    inferred = [place for place in named if place not in given] or inherited
    return [_anchor_event(checkout, None, p, text, p in inferred) for p in (*given, *inferred)]


def hold(writer: Writer, memory_id: str, anchors: Held) -> None:
    """Log the anchors that are new. Inferred ones are added only to a memory that never had any."""
    ties = Located.read(writer.store, memory_id).record.anchors if anchors else {}
    for held in anchors:
        known = ties.get(held.anchor)
        if not (ties if held.inferred else known and held.sighting in known.sightings):
            writer.emit(held, memory_id)


def _verified(view: View, record: Record) -> Held:
    require_current(view, record)
    drifts = _drifts(view.checkout, record)
    if not drifts:
        message = f"Memory {record.id} has no anchor. `somna confirm` says that it is right."
        raise SomnaError("refused", message)
    for found in drifts.values():
        if found.state in ("missing", "unknown"):
            advice = "Use `somna correct`, `somna forget` or `somna unanchor`."
            reason = describe(view.checkout, found).reason
            advice = advice if found.state == "missing" else ""
            raise SomnaError("refused", f"Cannot verify {record.id}: {reason} {advice}".strip())
    return [
        _anchor_event(view.checkout, key, found.place, record.text)
        for key, found in drifts.items()
        if found.state != "fresh"
    ]


def _anchor_event(
    checkout: Checkout, key: str | None, place: Place, text: str, inferred: bool = False
) -> events.AnchorHeld:
    sighting = sight(checkout, place, text)
    return events.AnchorHeld(anchor=key or str(place), sighting=sighting, inferred=inferred)


def _drifts(checkout: Checkout, record: Record) -> dict[str, Drift]:
    return {key: drift(checkout, sightings) for key, sightings in record.sightings.items()}


def _keys_meant(view: View, record: Record, given: str) -> list[str]:
    """The anchors at a place, as they are now or as they were; failing that, those inside it."""
    wanted, drifts = targets.read(view.checkout, given, "targets"), _drifts(view.checkout, record)
    places = {
        key: {found.place, *(sighting.place for sighting in record.sightings[key])}
        for key, found in drifts.items()
    }
    name = wanted.symbol or targets.dotted(given)
    for matches in (
        lambda place: place == wanted,
        wanted.holds,
        lambda place: ends_with(place.symbol or "", name) and wanted.path in (place.path, given),
    ):
        if keys := [key for key, known in places.items() if any(map(matches, known))]:
            return keys
    listed = ", ".join(str(found.place) for found in drifts.values()) or "none"
    raise SomnaError("not_found", f"Memory {record.id} has no such anchor. It has: {listed}.")


def _given(request: Anchoring) -> Sequence[str]:
    if not request.targets:
        raise bad_field("invalid_params", "targets", "is empty. Give at least one.")
    return request.targets
