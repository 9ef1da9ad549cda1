"""Tie memories to code, untie them, and say that they still hold."""

from collections.abc import Sequence

from somna.anchors import mentions, targets
from somna.anchors.drift import Drift, drift
from somna.anchors.reasons import describe
from somna.anchors.sighting import sight
from somna.api.results import MemoriesResult, MemoryResult
from somna.api.writes import Anchoring, Verify
from somna.errors import SomnaError, bad_field
from somna.memory import lookup
from somna.memory.lookup import Located
from somna.memory.views import present, present_one
from somna.store import events
from somna.store.database import Writer
from somna.store.records import Record
from somna.text.places import Place, ends_with
from somna.workspace import Workspace

Held = list[events.AnchorHeld]


def anchor(ws: Workspace, request: Anchoring) -> MemoryResult:
    memory = lookup.resolve(ws, request.id)
    places = resolve_all(ws, _given(request), memory.store.scope, "targets")
    drifts = _drifts(ws, memory.record)
    held = [
        _held(
            ws,
            next((k for k, d in drifts.items() if d.place == place), None),
            place,
            memory.record.text,
        )
        for place in places
    ]
    with ws.writing(memory.store) as writers:
        lookup.require_current(ws, memory := memory.reread())
        hold(writers[memory.store], memory.record.id, held)
        memory = memory.reread()
    return MemoryResult(memory=present_one(ws, memory))


def unanchor(ws: Workspace, request: Anchoring) -> MemoryResult:
    memory = lookup.resolve(ws, request.id)
    drifts = _drifts(ws, memory.record)
    keys = [key for given in _given(request) for key in _meant(ws, memory.record, drifts, given)]
    with ws.writing(memory.store) as writers:
        for key in dict.fromkeys(keys):
            writers[memory.store].emit(events.AnchorRemoved(anchor=key), memory.reread().record.id)
        memory = memory.reread()
    return MemoryResult(memory=present_one(ws, memory))


def verify(ws: Workspace, request: Verify) -> MemoriesResult:
    memories = lookup.resolve_all(ws, request.ids)
    held = [_verified(ws, memory) for memory in memories]
    doubts = [(m.id, a.reason) for m in present(ws, memories) for a in m.anchors if a.contradicted]
    with ws.writing(*(memory.store for memory in memories)) as writers:
        for memory, anchors in zip(memories, held, strict=True):
            lookup.require_current(ws, memory := memory.reread())
            hold(writers[memory.store], memory.record.id, anchors)
            writers[memory.store].emit(events.MemoryConfirmed(), memory.record.id)
        memories = [memory.reread() for memory in memories]
    for memory_id, reason in doubts:
        ws.notice(f"Mind {memory_id}: {reason} `somna undo` takes the verifying back.")
    return MemoriesResult(memories=present(ws, memories))


def resolve_all(ws: Workspace, given: Sequence[str], scope: str, field: str) -> list[Place]:
    if given and scope == "user":
        complaint = "cannot be given for your own store, whose memories belong to no project."
        raise bad_field("refused", field, complaint)
    try:
        return list(dict.fromkeys(targets.resolve(ws, target, field) for target in given))
    except SomnaError as error:
        raise SomnaError(error.code, error.message, field) from error


def take(ws: Workspace, text: str, explicit: Sequence[Place]) -> Held:
    """The anchors of a new text: those asked for, and those that it names."""
    named = mentions.innermost([*explicit, *mentions.places_in(ws, text)])
    inferred = [place for place in named if place not in explicit]
    return [
        *(_held(ws, None, place, text) for place in explicit),
        *(_held(ws, None, place, text, inferred=True) for place in inferred),
    ]


def retake(ws: Workspace, old: Record, text: str, explicit: Sequence[Place]) -> Held:
    """The anchors of a correction. Inferred ones carry over only if it names no code itself."""
    if explicit:
        return take(ws, text, explicit)
    found = {key: d for key, d in _drifts(ws, old).items() if d.state not in ("missing", "unknown")}
    kept = [d.place for key, d in found.items() if not old.anchors[key].inferred]
    held = take(ws, text, list(dict.fromkeys(kept)))
    if not any(each.inferred for each in held):
        inferred = dict.fromkeys(d.place for d in found.values() if d.place not in kept)
        held += [_held(ws, None, place, text, inferred=True) for place in inferred]
    return held


def hold(writer: Writer, memory_id: str, anchors: Held) -> None:
    """Log what is new. Saying a text again verifies nothing, and undoes no `unanchor`."""
    ties = Located.read(writer.store, memory_id).record.anchors if anchors else {}
    for held in anchors:
        known = ties.get(held.anchor)
        if not (ties if held.inferred else known and held.sighting in known.sightings):
            writer.emit(held, memory_id)


def _verified(ws: Workspace, memory: Located) -> Held:
    record = memory.record
    lookup.require_current(ws, memory)
    drifts = _drifts(ws, record)
    if not drifts:
        message = f"Memory {record.id} has no anchor. `somna confirm` says that it is right."
        raise SomnaError("refused", message)
    for found in drifts.values():
        if found.state in ("missing", "unknown"):
            advice = "Use `somna correct`, `somna forget` or `somna unanchor`."
            reason = describe(ws.checkout, found).reason
            advice = advice if found.state == "missing" else ""
            raise SomnaError("refused", f"Cannot verify {record.id}: {reason} {advice}".strip())
    return [
        _held(ws, key, found.place, record.text)
        for key, found in drifts.items()
        if found.state != "fresh"
    ]


def _held(
    ws: Workspace, key: str | None, place: Place, text: str, *, inferred: bool = False
) -> events.AnchorHeld:
    sighting = sight(ws.checkout, place, text)
    return events.AnchorHeld(anchor=key or str(place), sighting=sighting, inferred=inferred)


def _drifts(ws: Workspace, record: Record) -> dict[str, Drift]:
    return {key: drift(ws.checkout, sightings) for key, sightings in record.sightings.items()}


def _meant(ws: Workspace, record: Record, drifts: dict[str, Drift], given: str) -> list[str]:
    """The anchors at a place, as they are now or as they were; failing that, those inside it."""
    wanted = targets.read(ws, given, "targets")
    places = {
        key: {found.place, *(sighting.place for sighting in record.sightings[key])}
        for key, found in drifts.items()
    }
    name = wanted.symbol or targets.dotted(given)
    for matches in (
        lambda place: place == wanted,
        lambda place: wanted.holds(place),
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
