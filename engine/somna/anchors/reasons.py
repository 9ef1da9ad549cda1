"""Say concretely what has become of an anchor."""

from somna.anchors.drift import Drift
from somna.api.base import STALE
from somna.api.results import Anchor
from somna.code.checkout import Checkout
from somna.store.events import Sighting


def describe(checkout: Checkout, found: Drift) -> Anchor:
    state, place, sighting = found.state, found.place, found.sighting
    diff = contradicted = changed_line = None
    if state == "changed" and (source := checkout.source(place.path)):
        from somna.anchors.differences import change_of

        reason, diff, contradicted, changed_line = change_of(found, source)
        is_told = found.evidence and found.evidence.kind == "name"
        reason = f"{reason} {'' if is_told else _move(found)}".strip()
    elif state == "missing" and sighting.dead:
        reason = sighting.dead
    elif state == "missing":
        from somna.anchors.differences import absence_of

        reason, changed_line = absence_of(checkout, sighting), sighting.line
    elif state == "unknown":
        reason = f"{place.path} {found.obstacle}, so this cannot be checked for now."
    else:
        reason = _move(found)
    if found.stale and _is_of_other_branch(checkout, sighting):
        reason += f" It was true on the branch {sighting.branch}, and this checkout differs."
    return Anchor(
        path=place.path,
        symbol=place.symbol,
        state=state,
        reason=reason or None,
        line=found.line,
        diff=diff,
        contradicted=contradicted,
        drift=state in STALE and not found.stale,
        changed_line=changed_line,
    )


def _is_of_other_branch(checkout: Checkout, sighting: Sighting) -> bool:
    """A branch explains nothing once it is gone, or has the same file."""
    if sighting.branch in (None, checkout.branch) or checkout.is_edited(sighting.path):
        return False
    refs = (f"refs/{where}/{sighting.branch}" for where in ("heads", "remotes/origin"))
    differing = next((d for d in map(checkout.differing_from, refs) if d is not None), ())
    if sighting.kind == "folder":
        return any(path.startswith(f"{sighting.path}/") for path in differing)
    return sighting.path in differing


def _move(found: Drift) -> str:
    was, now = found.sighting.place, found.place
    if was.symbol == now.symbol:
        return f"Moved from {was.path}." if was != now else ""
    return f"Renamed from `{was.symbol}`{'' if was.path == now.path else f' in {was.path}'}."
