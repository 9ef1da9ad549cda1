"""Tie memories to code, and untie them."""

from collections.abc import Sequence

from somna.anchors import commands, literals, mentions, targets
from somna.anchors.drift import Drift
from somna.anchors.sighting import sight
from somna.anchors.verdicts import judge
from somna.api.results import MemoryResult
from somna.api.writes import Anchoring
from somna.code.checkout import Checkout
from somna.errors import SomnaError, bad_field
from somna.reading import lookup
from somna.reading.presenting import present_one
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
    keys = {found.place: key for key, found in reversed(drifts_by_key(checkout, record).items())}
    held = [
        events.AnchorHeld(anchor=keys.get(p, str(p)), sighting=sight(checkout, p, record.text))
        for p in places
    ]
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


def resolve_all(checkout: Checkout, given: Sequence[str], scope: str, field: str) -> list[Place]:
    if given and scope == "user":
        complaint = "cannot be given for your own store, whose memories belong to no project."
        raise bad_field("refused", field, complaint)
    try:
        return list(dict.fromkeys(targets.resolve(checkout, target, field) for target in given))
    except SomnaError as error:
        raise SomnaError(error.code, error.message, field) from error


def take(
    checkout: Checkout,
    text: str,
    given: Sequence[Place] = (),
    cited: Sequence[Place] = (),
    earlier: Record | None = None,
    named: Sequence[Place] | None = None,
) -> Held:
    """The anchors of a new text: those given, those cited, and those that it names.

    If none are given or cited, it inherits those of its `earlier` version. It inherits the inferred
    ones only if it names no code itself.
    """
    inherited: list[Place] = []
    if earlier and not given and not cited:
        drifts = drifts_by_key(checkout, earlier).items()
        found = [
            (earlier.anchors[k], d.place)
            for k, d in drifts
            if d.state not in ("missing", "unknown")
        ]
        given = [place for tie, place in found if not tie.inferred]
        cited = [place for tie, place in found if tie.cited]
        inherited = [place for tie, place in found if not tie.is_given]
    chosen = [*given, *cited]
    named = places_in(checkout, text, chosen) if named is None else named
    inferred = [p for p in mentions.innermost([*chosen, *named]) if p not in chosen] or inherited
    return [
        events.AnchorHeld(
            anchor=str(place),
            sighting=sight(checkout, place, text),
            inferred=place not in given,
            cited=place in cited and place not in given,
        )
        for place in dict.fromkeys([*chosen, *inferred])
    ]


def places_in(checkout: Checkout, text: str, known: Sequence[Place] = ()) -> list[Place]:
    """The symbols and paths that a text names, the targets that it runs, and its literals."""
    named = [*mentions.places_in(checkout, text), *commands.places_in(checkout, text)]
    named += literals.places_in(checkout, text, [*known, *named])
    return mentions.innermost(named)[: mentions.MOST_PLACES]


def hold(writer: Writer, memory_id: str, anchors: Held) -> None:
    """Log the anchors that are new. One from the text goes only to a memory that never had any."""
    ties = Located.read(writer.store, memory_id).record.anchors if anchors else {}
    for held in anchors:
        known = ties.get(held.anchor)
        if known and known.sightings and known.inferred and not held.inferred:
            writer.emit(events.AnchorRemoved(anchor=held.anchor), memory_id)  # It becomes strict.
        elif (ties and held.inferred and not held.cited) or (
            known and held.sighting in known.sightings
        ):
            continue
        writer.emit(held, memory_id)


def drifts_by_key(checkout: Checkout, record: Record) -> dict[str, Drift]:
    return {key: judge(checkout, record.text, tie) for key, tie in record.ties.items()}


def _keys_meant(view: View, record: Record, given: str) -> list[str]:
    """The anchors at a place, as they are now or as they were; failing that, those inside it."""
    wanted, drifts = (
        targets.read(view.checkout, given, "targets"),
        drifts_by_key(view.checkout, record),
    )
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
