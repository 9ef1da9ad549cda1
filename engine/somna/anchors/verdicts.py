"""Decide whether what has become of an anchor makes its memory stale, or is only drift."""

from contextlib import suppress

from somna.anchors.drift import Drift, drift
from somna.api.base import STALE
from somna.code.checkout import Checkout
from somna.store.events import Sighting
from somna.store.records import Tie
from somna.text.places import Place

PATIENCE = 2  # A weak kind of evidence that was overruled so often raises no more alarms.


def judge(checkout: Checkout, text: str, tie: Tie) -> Drift:
    """An anchor that the caller gave is stale on any change. An inferred one needs evidence."""
    if tie.sightings[-1].dead:
        return _as_dead(checkout, tie.sightings[-1])
    found = drift(checkout, tie.sightings)
    if not tie.inferred or found.state == "unknown":
        return _with_evidence(checkout, text, found)._replace(stale=found.state in STALE)
    if found.state == "missing":
        from somna.anchors.evidence import lives_elsewhere

        return found._replace(
            stale=tie.cited or not lives_elsewhere(checkout, text, found.sighting)
        )
    found = _with_evidence(checkout, text, found, files_too=True)
    if found.evidence is None:
        return found
    from somna.anchors.evidence import HARD

    overruled = sum(sighting.overruled == found.evidence.kind for sighting in tie.sightings)
    if overruled >= PATIENCE and found.evidence.kind not in HARD:
        return found._replace(evidence=None)
    for sighting in tie.sightings:  # The checkout may be nearer to another time that it held.
        if sighting is not found.sighting:
            other = _with_evidence(checkout, text, drift(checkout, [sighting]), files_too=True)
            if other.place == found.place and other.state != "missing" and not other.evidence:
                return other
    return found._replace(state="changed", stale=True)


def _as_dead(checkout: Checkout, sighting: Sighting) -> Drift:
    """It lives again once its path is there, and has the name more often than it had then."""
    place = sighting.place
    if absence := checkout.absence(place.path):
        return Drift("unknown", place, sighting, absence)
    is_back = checkout.exists(place.path) and (
        not place.symbol or times_named(checkout, place) > sighting.weight
    )
    return Drift("fresh" if is_back else "missing", place, sighting, stale=not is_back)


def times_named(checkout: Checkout, place: Place) -> int:
    with suppress(OSError):
        if place.symbol and (source := checkout.source(place.path)):
            return source.text.lower().replace(" ", "-").count(place.symbol.lower())
    return 0


def _with_evidence(
    checkout: Checkout, text: str, found: Drift, *, files_too: bool = False
) -> Drift:
    """A whole file may keep all that a memory quotes, and yet lose the lines that it describes."""
    is_file = files_too and found.sighting.kind == "file" and found.state != "unknown"
    if found.state != "changed" and not is_file:
        return found
    source = checkout.source(found.place.path)
    if source is None or source.digest == found.sighting.digest:
        return found
    from somna.anchors.evidence import evidence_in

    evidence = evidence_in(checkout, text, found, source)
    is_only_moved = found.state == "moved" and evidence and evidence.kind == "name"
    return found if is_only_moved else found._replace(evidence=evidence)
