"""`distil`: propose by rule, or hand the next stretch to an agent."""

from collections.abc import Iterator

from somna.api.past import Distil
from somna.api.results import DistilResult, Passage, Stretch
from somna.history import index as history_file
from somna.history.index import Index
from somna.history.reports import of_entry
from somna.history.stretches import Stretch as Found
from somna.history.stretches import stretches
from somna.reading import lookup
from somna.reading.presenting import present
from somna.workspace import Workspace
from somna.writing.proposing import Offer, propose

STRETCH_TOKENS = 900


def distil(ws: Workspace, request: Distil) -> DistilResult:
    with history_file.opened(ws.project) as index:
        if request.next:
            return _hand_over(ws, index)
        ids = by_rule(ws, index)
    return DistilResult(proposed=present(ws.view, list(lookup.with_ids(ws.view, ids).values())))


def by_rule(ws: Workspace, index: Index, source: int | None = None) -> list[str]:
    """Propose what needs no model, of all that is new or of one session."""
    last = index.db.value("SELECT max(id) FROM entries")
    offers = [
        Offer(each.text, each.kind, passage=found.said.ref, reason=found.reason)
        for found in stretches(index, index.note("proposed", 0), source)
        for each in found.proposals
    ]
    ids = propose(ws, ws.store_for_writing("project"), offers)
    if source is None and last:
        index.set_note("proposed", last)
    return ids


def unread(index: Index) -> Iterator[Found]:
    """The stretches that no agent or model has been given."""
    return stretches(index, index.note("read", 0))


def mark_read(index: Index, found: Found) -> None:
    index.set_note("read", found.said.id)


def passage_of(ws: Workspace, index: Index, found: Found) -> Passage:
    return of_entry(ws, index, found.said, STRETCH_TOKENS)


def _hand_over(ws: Workspace, index: Index) -> DistilResult:
    waiting = unread(index)
    if (found := next(waiting, None)) is None:
        return DistilResult(proposed=[])
    stretch = Stretch(reason=found.reason, passage=passage_of(ws, index, found))
    mark_read(index, found)
    return DistilResult(proposed=[], stretch=stretch, left=sum(1 for _ in waiting))
