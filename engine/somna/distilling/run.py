"""`distil`: propose by rule or with a model, or hand the next stretch to an agent.

A hook imports this module, so what only a model needs is imported where it is used.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from somna.api.limits import COMMITS_READ
from somna.api.past import Distil
from somna.api.results import DistilResult, Memory, Stretch, SuggestedDecision, Suggestion
from somna.distilling import failure
from somna.errors import SomnaError, bad_field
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
    wants_model = request.model or request.url or request.review or request.synonyms
    if request.next and wants_model:
        raise bad_field("invalid_params", "next", "calls no model, so it goes alone.")
    if request.review or request.synonyms:
        return _suggest(ws, request)
    with history_file.opened(ws.project) as index:
        if request.next:
            return _hand_over(ws, index)
        if wants_model or ws.settings.distil_model:
            return _by_model(ws, index, request)
        return DistilResult(proposed=_presented(ws, by_rule(ws, index)))


def by_rule(ws: Workspace, index: Index, source: int | None = None) -> list[str]:
    """Propose what needs no model, of all that is new or of one session."""
    last = index.last_id()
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


def _shown(ws: Workspace, index: Index, found: Found) -> Stretch:
    return Stretch(reason=found.reason, passage=of_entry(ws, index, found.said, STRETCH_TOKENS))


def _hand_over(ws: Workspace, index: Index) -> DistilResult:
    waiting = unread(index)
    if (found := next(waiting, None)) is None:
        return DistilResult(proposed=[])
    stretch = _shown(ws, index, found)
    mark_read(index, found)
    return DistilResult(proposed=[], stretch=stretch, left=sum(1 for _ in waiting))


def _by_model(ws: Workspace, index: Index, request: Distil) -> DistilResult:
    from somna.distilling.extracting import extract
    from somna.distilling.model import chosen

    model, ids = chosen(ws, request), []
    with _alone(ws), model.until_stopped():
        ids += by_rule(ws, index)
        total = min(request.calls, sum(1 for _ in unread(index)))
        # Looked up anew each time: a call is slow, and history may change meanwhile.
        while found := next(unread(index), None):
            ws.progress(f"Asking {model.name}")(min(model.use().calls, total), total)
            stretch = _shown(ws, index, found)
            ids += extract(ws, model, stretch)
            mark_read(index, found)
    if not model.use().failure:
        failure.clear(ws.project)
    left = sum(1 for _ in unread(index))
    return DistilResult(proposed=_presented(ws, ids), left=left, use=model.use())


def _suggest(ws: Workspace, request: Distil) -> DistilResult:
    from somna.distilling import suggesting
    from somna.distilling.model import chosen
    from somna.truth.catching_up import catch_up

    model = chosen(ws, request)
    decisions: list[SuggestedDecision] = []
    synonyms: list[Suggestion] = []
    with model.until_stopped():
        if request.synonyms:
            synonyms.extend(suggesting.synonyms(ws, model))
        if request.review:
            catch_up(ws, COMMITS_READ)
            decisions.extend(suggesting.decisions(ws, model))  # A stop keeps those before it.
    return DistilResult(
        proposed=[], decisions=tuple(decisions), synonyms=tuple(synonyms), use=model.use()
    )


@contextmanager
def _alone(ws: Workspace) -> Iterator[None]:
    """A second run does not wait: it would spend its calls on top of the first one's."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(ws.project.folder / "distil.lock", 0, mode=0o600):
            yield
    except Timeout:
        raise SomnaError("store_busy", "A model is reading this history already.") from None


def _presented(ws: Workspace, ids: list[str]) -> list[Memory]:
    return present(ws.view, list(lookup.with_ids(ws.view, ids).values()))
