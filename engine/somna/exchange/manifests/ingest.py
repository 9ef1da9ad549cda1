"""Propose starter facts from a project's manifests, runners and CI, and keep them up to date."""

from msgspec.structs import replace

from somna.api.results import IngestResult, Proposal
from somna.api.writes import Anchoring, Correct, Ingest, NewMemory, Verify
from somna.code.checkout import Checkout
from somna.exchange.manifests.checks import check_facts
from somna.exchange.manifests.commands import command_facts
from somna.exchange.manifests.earlier import is_as_first_stored, matches
from somna.exchange.manifests.facts import Fact
from somna.exchange.manifests.files import Files
from somna.exchange.manifests.stacks import stack_facts, stacks_of
from somna.exchange.manifests.workspaces import workspace_facts
from somna.reading.presenting import drifts_of
from somna.reading.selection import Selection
from somna.reading.view import View
from somna.store.records import Record
from somna.text.secrets import find_new_secret
from somna.truth.verifying import verify
from somna.workspace import Workspace
from somna.writing.anchoring import unanchor
from somna.writing.correct import correct
from somna.writing.remember import remember

TAG = "manifest"
READERS = (stack_facts, workspace_facts, command_facts, check_facts)


def ingest(ws: Workspace, request: Ingest) -> IngestResult:
    earlier = [m.record for m in Selection(ws.view, history=True, tags=(TAG,)).memories("project")]
    facts, proposals = _facts(ws), []
    for fact, latest in zip(facts, matches(ws.view, facts, earlier), strict=True):
        proposal = Proposal(
            text=fact.text,
            kind=fact.kind,
            anchor=(*fact.cites, *fact.anchors)[0],
            action=_action(ws.view, fact, latest, earlier) if latest else "new",
            id=latest.id if latest else None,
        )
        if request.apply and proposal.action != "known":
            proposal = replace(proposal, id=_store(ws, fact, latest))
        proposals.append(proposal)
    return IngestResult(proposals=proposals, applied=request.apply)


def _facts(ws: Workspace) -> list[Fact]:
    checkout = ws.view.checkout
    files = Files(checkout, ws.notice)
    stacks = stacks_of(files)
    facts = {fact.text: fact for read in READERS for fact in read(files, stacks)}
    return [
        fact._replace(anchors=_places(checkout, fact.anchors), cites=_places(checkout, fact.cites))
        for fact in facts.values()
        if not find_new_secret(fact.text)
        and files.skipped.isdisjoint(p.partition("::")[0] for p in (*fact.anchors, *fact.cites))
    ]


def _places(checkout: Checkout, anchors: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_anchorable(checkout, anchor) for anchor in anchors))


def _anchorable(checkout: Checkout, anchor: str) -> str:
    """A key may be written only through its first child, or by a YAML alias in its parent."""
    path, _, key = anchor.partition("::")
    source = checkout.source(path) if key else None
    keys = source.outline.definitions if source and source.outline else ()
    while key:
        if found := next((each for each in keys if f"{each}.".startswith(f"{key}.")), None):
            return f"{path}::{key if key in keys else found}"
        key = key.rpartition(".")[0]
    return path


def _action(view: View, fact: Fact, latest: Record, earlier: list[Record]) -> str:
    """What a person may have changed gives way only once it is stale."""
    if not view.shows(latest):
        return "known"
    drifts = drifts_of(view, latest)
    is_stale = any(found.stale for found in drifts)
    if latest.text != fact.text:
        return "corrects" if is_stale or is_as_first_stored(latest, earlier) else "known"
    return "verifies" if is_stale and all(each.state != "unknown" for each in drifts) else "known"


def _store(ws: Workspace, fact: Fact, latest: Record | None) -> str:
    if latest is None:
        return _remember(ws, fact)
    if latest.text != fact.text:
        request = Correct(latest.id, fact.text, anchors=fact.anchors, cites=fact.cites)
        return correct(ws, request).memory.id
    if gone := [str(each.place) for each in drifts_of(ws.view, latest) if each.state == "missing"]:
        unanchor(ws, Anchoring(latest.id, gone))
        _remember(ws, fact)  # The same text again only adds its anchors.
    return verify(ws, Verify([latest.id])).memories[0].id


def _remember(ws: Workspace, fact: Fact) -> str:
    new = NewMemory(
        fact.text, fact.kind, [TAG], aliases=[fact.topic], anchors=fact.anchors, cites=fact.cites
    )
    return remember(ws, new).memory.id
