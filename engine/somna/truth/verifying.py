"""`verify`: say that memories still hold. It ends their alarms and doubts, and is no praise."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from somna.anchors import targets
from somna.anchors.drift import Drift
from somna.anchors.edits import Lines
from somna.anchors.reasons import describe
from somna.anchors.sighting import sight
from somna.api.results import MemoriesResult
from somna.api.writes import Verify
from somna.code.changes import Changes
from somna.code.checkout import Checkout
from somna.errors import SomnaError, bad_field
from somna.places.finding import anchored
from somna.reading import lookup
from somna.reading.presenting import doubts_of, present
from somna.reading.versions import require_current
from somna.reading.view import Located, View
from somna.store import events
from somna.truth.catching_up import catch_up
from somna.truth.check import doubted, is_touched
from somna.workspace import Workspace
from somna.writing import anchoring

_IF_GONE = (
    "Use `somna correct`, which drops what is gone, `somna forget` or `somna unanchor`. "
    "Nothing was verified."
)


class _Checked(NamedTuple):
    memory: Located
    drifts: dict[str, Drift]  # The anchors that were checked, by key.
    event: events.MemoryVerified


def verify(ws: Workspace, request: Verify) -> MemoriesResult:
    if sum(map(bool, (request.ids, request.commit, request.place))) != 1:
        raise bad_field("invalid_params", "ids", "is needed, or else either `commit` or `place`.")
    catch_up(ws)
    if not request.ids:
        return _store(ws, list(_raised_by(ws, request)))
    memories = lookup.resolve_all(ws.view, request.ids)
    for store, record in memories:
        head = ws.view.checkout.head if store.scope == "project" else None
        if not record.ties and head in (None, record.basis and record.basis.commit):
            lack = f"Memory {record.id} has no anchor, and no commit has followed it."
            raise SomnaError("refused", f"{lack} `somna confirm` says that it is right.")
    return verify_all(ws, memories)


def verify_all(ws: Workspace, memories: list[Located]) -> MemoriesResult:
    return _store(ws, [_whole(ws.view, memory) for memory in memories])


def _store(ws: Workspace, found: list[_Checked]) -> MemoriesResult:
    view = ws.view
    held = [list(_sightings(view.checkout, each)) for each in found]
    anchors = [(m.record.id, describe(view.checkout, d)) for m, ds, _ in found for d in ds.values()]
    with ws.writing(*(each.memory.store for each in found)) as writers:
        for (memory, _, verified), sightings in zip(found, held, strict=True):
            require_current(view, memory.reread().record)
            for event in (*sightings, verified):
                writers[memory.store].emit(event, memory.record.id)
        memories = [each.memory.reread() for each in found]
    for memory_id, anchor in anchors:
        if anchor.contradicted and anchor.is_stale:
            ws.notice(f"Mind {memory_id}: {anchor.reason} `somna undo` reverts the `verify`.")
    return MemoriesResult(memories=present(view, memories))


def _sightings(checkout: Checkout, checked: _Checked) -> Iterator[events.AnchorHeld]:
    record = checked.memory.record
    for key, found in checked.drifts.items():
        if found.state in ("changed", "moved"):
            overruled = found.evidence.kind if found.evidence else None
            seen = replace(sight(checkout, found.place, record.text), overruled=overruled)
            tie = record.anchors[key]
            yield events.AnchorHeld(
                anchor=key, sighting=seen, inferred=tie.inferred, cited=tie.cited
            )


def _whole(view: View, memory: Located) -> _Checked:
    record, is_project = memory.record, memory.store.scope == "project"
    require_current(view, record)
    drifts = anchoring.drifts_by_key(view.checkout, record)
    basis = view.checkout.basis if is_project else None
    for found in drifts.values():
        if found.state == "unknown" or (found.state == "missing" and found.stale):
            reason, advice = describe(view.checkout, found).reason, _IF_GONE if found.stale else ""
            raise SomnaError("refused", f"Cannot verify {record.id}: {reason} {advice}".strip())
    settled = tuple(each.mark for each in doubts_of(view, record)) if is_project else ()
    return _Checked(memory, drifts, events.MemoryVerified(basis=basis, settled=settled))


def _raised_by(ws: Workspace, request: Verify) -> Iterator[_Checked]:
    """What else is against these memories stays."""
    view = ws.view
    is_meant, commits = _cause(view, request)
    stale = [memory for memory, drifts in anchored(view) if any(map(is_meant, drifts))]
    for memory in {each.record.id: each for each in (*stale, *doubted(view))}.values():
        every = anchoring.drifts_by_key(view.checkout, memory.record)
        drifts = {key: found for key, found in every.items() if is_meant(found)}
        settled = tuple(d.mark for d in doubts_of(view, memory.record) if d.commit in commits)
        if gone := [found for found in drifts.values() if found.state == "missing"]:
            reason = describe(view.checkout, gone[0]).reason
            ws.notice(f"Left {memory.record.id}: {reason} {_IF_GONE}")
        elif drifts and request.place and len(drifts) == len(every):  # All its code was looked at.
            yield _whole(view, memory)
        elif drifts or settled:
            yield _Checked(memory, drifts, events.MemoryVerified(settled=settled))


def _cause(view: View, request: Verify) -> tuple[Callable[[Drift], bool], set[str]]:
    """A test for the stale anchors that are meant, and the commits whose doubts are."""
    if not request.commit:
        place = targets.resolve(view.checkout, request.place or "", "place")
        return lambda found: found.stale and place.holds(found.place), set()
    changes = Changes.of_commit(view.checkout, request.commit)

    def is_meant(found: Drift) -> bool:
        """Another commit may have changed the line that the alarm is about."""
        if not (found.stale and is_touched(found, changes)):
            return False
        edit = found.evidence.edit if found.evidence else None
        if edit is None:
            return True
        before, after = (Lines(text) for text in changes.versions(found.place.path))
        return any(line and before.has(line) != after.has(line) for line in (edit.old, edit.new))

    return is_meant, changes.commits()
