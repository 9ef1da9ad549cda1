"""Bind a new memory to the work of its branch, and place a correction among other branches'."""

from collections.abc import Sequence

from msgspec.structs import replace

from somna.api.base import DOCUMENTS
from somna.reading.versions import latest_version
from somna.reading.view import Located, View
from somna.store import catalog, events
from somna.store.database import Writer
from somna.store.edges import CONFLICTS_WITH
from somna.store.records import Record


def work_for(
    view: View, text: str, anchors: Sequence[events.AnchorHeld], earlier: Record | None
) -> events.Work | None:
    """A new wording of a bound memory is bound to the same work."""
    if not (view.checkout.head and (anchors or earlier)):
        return None
    from somna.branches.differing import work_of

    work = work_of(view.checkout, text, anchors, earlier)
    is_own = work and work.binds and not work.is_guess
    if earlier and earlier.work and earlier.work.binds and not view.is_elsewhere(earlier):
        return work if is_own else earlier.work
    return work


def place_among_versions(
    view: View, writer: Writer, old: Record, new_id: str, everywhere: bool
) -> None:
    """Other branches may have corrected the same memory.

    If this correction is about the same code as the old text, theirs follow it. Otherwise the two
    conflict in any checkout that has the code of both.
    """
    new = Located.read(writer.store, new_id).record
    is_rewording = not everywhere and (new.work == old.work or not (new.work and new.work.binds))
    for theirs in catalog.by_ids(writer.store.db, old.successors.keys() - {new_id}).values():
        if is_rewording and not view.is_elsewhere(old):
            writer.emit(events.MemorySuperseded(valid_to=writer.now), new_id, theirs.id)
        elif (head := latest_version(None, writer.store, theirs)).id != new_id:
            writer.emit_edge(events.EdgeFound(relation=CONFLICTS_WITH), head.id, new_id)


def is_own(view: View, record: Record) -> bool:
    """Whether a memory was written on the checkout's branch."""
    return record.basis is not None and record.basis.branch == view.checkout.branch


def work_as_successor(view: View, new: Record, old: Record) -> events.Work | None:
    """For a stored memory that is about to replace another."""
    if not is_own(view, new) or new.status or new.kind in DOCUMENTS:
        return new.work
    held = [
        events.AnchorHeld(anchor=key, sighting=tie.sightings[-1], inferred=tie.inferred)
        for key, tie in new.ties.items()
    ]
    return work_for(view, new.text, held, old) or new.work


def rebind(writer: Writer, record: Record, work: events.Work | None) -> None:
    if work != record.work:
        writer.emit(events.MemoryBound(work=work), record.id)


def keep_to_branch(writer: Writer, record: Record) -> None:
    """A correction turns out to hold only with its branch's work."""
    if record.work:
        rebind(writer, record, replace(record.work, binds=True, is_guess=False, corrects=True))
