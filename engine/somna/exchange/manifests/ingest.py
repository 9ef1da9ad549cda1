"""Propose starter facts from a project's manifests, and keep them up to date."""

from collections.abc import Iterator

from msgspec.structs import replace

from somna.anchors import targets
from somna.api.base import STALE
from somna.api.results import IngestResult, Proposal
from somna.api.writes import Correct, Ingest, NewMemory, Verify
from somna.code.checkout import Checkout
from somna.errors import SomnaError
from somna.exchange.manifests.readers import READERS, Fact
from somna.reading.presenting import drifts_of
from somna.reading.selection import Selection
from somna.reading.view import View
from somna.store.records import Record
from somna.text.secrets import find_secret
from somna.truth.verifying import verify
from somna.workspace import Workspace
from somna.writing.correct import correct
from somna.writing.remember import remember

TAG = "manifest"


def ingest(ws: Workspace, request: Ingest) -> IngestResult:
    earlier = [m.record for m in Selection(ws.view, history=True, tags=(TAG,)).memories("project")]
    proposals = []
    for fact in {fact.text: fact for fact in _facts(ws)}.values():
        proposal = _propose(ws.view, fact, earlier)
        if request.apply and proposal.action != "known":
            proposal = replace(proposal, id=_store(ws, fact, proposal))
        proposals.append(proposal)
    return IngestResult(proposals=proposals, applied=request.apply)


def _facts(ws: Workspace) -> Iterator[Fact]:
    for name, read in READERS.items():
        if source := ws.view.checkout.source(name):
            try:
                facts = list(read(source.text, ws.view.checkout))
            except (ValueError, RecursionError) as error:
                ws.notice(f"Skipped {name}, which does not parse: {error}.")
                continue
            yield from (
                _anchorable(ws.view.checkout, fact) for fact in facts if not find_secret(fact.text)
            )


def _anchorable(checkout: Checkout, fact: Fact) -> Fact:
    """The grammar may not know the syntax that a key is written in; its file then stands in."""
    try:
        targets.resolve(checkout, fact.anchor, "anchor")
    except SomnaError:
        return fact._replace(anchor=fact.anchor.partition("::")[0])
    return fact


def _propose(view: View, fact: Fact, earlier: list[Record]) -> Proposal:
    """An earlier fact gives way only once it is stale, so what a person changed is left alone."""
    latest = next((record for record in earlier if fact.topic in record.aliases), None)
    action = "known" if latest else "new"
    if latest and view.shows(latest):
        states = {found.state for found in drifts_of(view, latest)}
        if latest.text != fact.text and states.intersection(STALE):
            action = "corrects"
        elif "changed" in states and states.isdisjoint(("missing", "unknown")):
            action = "verifies"
    memory_id = latest.id if latest else None
    return Proposal(text=fact.text, kind=fact.kind, anchor=fact.anchor, action=action, id=memory_id)


def _store(ws: Workspace, fact: Fact, proposal: Proposal) -> str:
    if proposal.id and proposal.action == "verifies":
        return verify(ws, Verify([proposal.id])).memories[0].id
    if proposal.id:
        return correct(ws, Correct(proposal.id, fact.text, anchors=[fact.anchor])).memory.id
    new = NewMemory(fact.text, fact.kind, [TAG], aliases=[fact.topic], anchors=[fact.anchor])
    return remember(ws, new).memory.id
