"""Decide whether what has become of an anchor makes its memory stale, or is only drift."""

from contextlib import suppress

from somna.anchors import memo
from somna.anchors.drift import Drift, drift, has_same_code, unreadable
from somna.api.base import STALE
from somna.clock import OutOfTimeError
from somna.code.checkout import Checkout
from somna.store.events import Sighting
from somna.store.records import Tie
from somna.text.places import Place

NO_TIME = "has changed, and the time ran out"
PATIENCE = 2  # A weak kind of evidence that was overruled so often raises no more alarms.


def judge(checkout: Checkout, text: str, tie: Tie) -> Drift:
    """An anchor that the caller gave is stale on any change. An inferred one needs evidence."""
    latest = tie.sightings[-1]
    if latest.dead:
        return _as_dead(checkout, latest)
    try:
        contents = [memo.content_at(checkout, each.path, each.kind) for each in tie.sightings]
        if contents[-1] == latest.digest:
            return Drift("fresh", latest.place, latest, line=latest.line)
        if checkout.is_past or any(checkout.absence(each.path) for each in tie.sightings):
            return _anew(checkout, text, tie)[0]
        key = memo.key_of(text, tie, contents)
        return _recalled(checkout, text, tie, key) or _kept(checkout, text, tie, key)
    except OSError as error:
        return unreadable(latest, error)
    except OutOfTimeError:
        return Drift("unknown", latest.place, latest, NO_TIME)


def _recalled(checkout: Checkout, text: str, tie: Tie, key: bytes) -> Drift | None:
    found, has_evidence = memo.recall(checkout, key, tie) or (None, False)
    if found and has_evidence and (source := checkout.source(found.place.path)):
        from somna.anchors.evidence import evidence_in

        checkout.require_time()
        return found._replace(evidence=evidence_in(checkout, text, found, source))
    return found


def _kept(checkout: Checkout, text: str, tie: Tie, key: bytes) -> Drift:
    found, searched = _anew(checkout, text, tie)
    if found.state != "unknown":
        memo.keep(checkout, key, tie, found, searched=searched)
    return found


def _anew(checkout: Checkout, text: str, tie: Tie) -> tuple[Drift, bool]:
    """With whether other files bear on it. Code that was found unchanged needs no more search."""
    checkout.require_time()
    searches = checkout.searches
    found = drift(checkout, tie.sightings)
    searches = checkout.searches if found.state == "moved" else searches
    found = _with_line(checkout, _weighed(checkout, text, tie, found))
    is_open = found.state == "missing" or bool(found.sighting.targets)
    return found, is_open or checkout.searches > searches


def _with_line(checkout: Checkout, found: Drift) -> Drift:
    is_there = found.place.symbol and found.state in ("fresh", "moved", "changed")
    source = checkout.source(found.place.path) if is_there else None
    then = found.sighting
    if source and (source.digest, found.place.symbol) == (then.digest, then.symbol):
        return found._replace(line=then.line)
    if source and source.outline and source.defines(symbol := found.place.symbol or ""):
        return found._replace(line=source.outline.lines(symbol)[0][0])
    return found


def _weighed(checkout: Checkout, text: str, tie: Tie, found: Drift) -> Drift:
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
    if found.state != "changed" and has_same_code(found.sighting, source):
        return found
    from somna.anchors.evidence import evidence_in

    evidence = evidence_in(checkout, text, found, source)
    is_only_moved = found.state == "moved" and evidence and evidence.kind == "name"
    return found if is_only_moved else found._replace(evidence=evidence)
