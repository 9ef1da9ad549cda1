"""Carry out a decision. It is one write, so `undo` takes it back."""

from functools import partial

from somna import clock
from somna.api.base import DOCUMENTS
from somna.api.results import DecideResult
from somna.api.writes import Anchoring, Confirm, Correct, Decide, Forget, NewMemory, Unlink
from somna.briefing import rules
from somna.code.checkout import Checkout
from somna.errors import SomnaError, bad_field
from somna.reading import lookup
from somna.reading.presenting import present, present_one
from somna.reading.versions import latest_version, require_current
from somna.reading.view import Located, View
from somna.review.queue import CHOICES, Open, find, proposed_against
from somna.store import arrivals, events, vaults
from somna.store.edges import CONFLICTS_WITH, SAME_AS
from somna.store.records import Record
from somna.text.places import Place
from somna.truth.verifying import verify_all
from somna.workspace import Workspace
from somna.writing import anchoring, attributes, binding, clashes, ownership, succession
from somna.writing.admission import Draft, admitting
from somna.writing.amending import amend
from somna.writing.attributes import forget
from somna.writing.confirm import confirm
from somna.writing.correct import correct
from somna.writing.links import unlink
from somna.writing.remember import remember

# These decisions hold on this machine alone, and so are not in the log.
_LOCAL = (("incoming", "accept"), ("incoming", "reject"), ("deleted", "reject"))


def decide(ws: Workspace, request: Decide) -> DecideResult:
    if (request.decision == "edit") != (request.text is not None):
        raise bad_field("invalid_params", "text", "goes with the decision `edit`, which needs it.")
    question = find(ws.view, request.id)
    if request.decision not in CHOICES[question.kind]:
        raise SomnaError("refused", "That question is about one memory: accept, reject or edit.")
    memories = _kept_last(ws.view.checkout, question, request)
    ids = [memory.record.id for memory in memories]
    replaced = filter(None, (proposed_against(ws.view, memory.record) for memory in memories))
    for memory in (*replaced, *(memories if question.kind not in ("stale", "doubted") else ())):
        ownership.require_right(ws, memory.record)
    is_local = request.text is None and (question.kind, request.decision) in _LOCAL
    if question.kind == "incoming" and ws.is_agent:
        raise SomnaError("refused", "Only a person vets what came through a sync.")
    if is_local:
        _note(question, accepted=request.decision == "accept")
        rules.refresh_untracked(ws)
    elif request.text is not None:
        ids.append(_edit(ws, question.kind, memories, request.text))
    elif request.decision == "accept":
        if question.kind == "conflict" and request.keep is None:
            _require_no_loss(*(memory.record for memory in memories))
        _accept(ws, question.kind, memories)
    elif request.decision == "keep_both" or question.kind == "merge":
        unlink(ws, Unlink(ids[0], ids[1], SAME_AS if question.kind == "merge" else CONFLICTS_WITH))
    elif question.kind == "fading":
        amend(ws, ids[0], lambda w, r: w.emit(events.MemoryFaded(wakings=r.wakings), r.id))
    else:
        forget(ws, Forget(ids[-1], "Rejected in review."))
    now = lookup.with_ids(ws.view, ids)
    shown = present(ws.view, [now[i] for i in dict.fromkeys(ids)])
    return DecideResult(kind=question.kind, memories=shown, local=is_local)


def _note(question: Open, *, accepted: bool) -> None:
    [(store, record)] = question.memories
    with store.locked():
        if question.kind == "incoming":
            arrivals.judge(store.db, record.id, accepted=accepted)
        else:
            vaults.reprieve(store.db, [record.id])


def _kept_last(checkout: Checkout, question: Open, request: Decide) -> list[Located]:
    """To accept or reject one of two by its own id means that one, whichever is newer."""
    memories = question.memories
    if request.keep is not None and (request.decision != "accept" or len(memories) == 1):
        raise bad_field("invalid_params", "keep", "goes with accepting one of two memories.")
    named = (request.keep or request.id).strip().lower()
    meant = [memory for memory in memories if memory.record.id.startswith(named)]
    if request.keep is not None and len(meant) != 1:
        choices = " or ".join(memory.record.id for memory in memories)
        raise bad_field("invalid_params", "keep", f"must be {choices}.")
    return sorted(memories, key=lambda memory: memory in meant)


def _accept(ws: Workspace, kind: str, memories: list[Located]) -> None:
    memory_id = memories[-1].record.id
    if len(memories) == 2:
        _replace(ws, kind, *memories)
    elif kind == "pending":
        _require_no_fork(ws.view, memories[0].record)
        _approve(ws, memories[0])
    elif kind == "deleted":
        forget(ws, Forget(memory_id, "Its file was deleted from the vault."))
    elif kind in ("stale", "doubted"):
        anchors = present_one(ws.view, memories[0]).anchors
        gone = [str(Place(each.path, each.symbol)) for each in anchors if each.state == "missing"]
        if gone:
            anchoring.unanchor(ws, Anchoring(memory_id, gone))
        verify_all(ws, [memories[0].reread()])
    else:
        confirm(ws, Confirm([memory_id]))


def _edit(ws: Workspace, kind: str, memories: list[Located], text: str) -> str:
    *others, (store, record) = memories
    if text == record.text and kind != "deleted":
        _accept(ws, kind, memories)
        return record.id
    if kind == "pending":
        return _approve_instead(ws, memories[0], text)
    for other in others:
        _require_one_store(other, memories[-1])
    new_id = correct(ws, Correct(record.id, text)).memory.id
    for other in others:
        if other.record.id != new_id:
            kept = succession.stricter_terms(other.record, record)
            amend(ws, new_id, partial(attributes.change, wanted=kept))
            _replace(ws, kind, other, Located.read(store, new_id))
    return new_id


def _approve(ws: Workspace, proposal: Located) -> None:
    """It is admitted again, since what a hook proposed has neither anchors nor a vector yet."""
    store, record = proposal
    with admitting(
        ws, [draft := Draft(record.text, record.title, store.scope)], store
    ) as admission:
        succession.approve(ws.view, admission.writers[store], proposal.reread().record)
        admission.attach(store, draft, record.id)


def _approve_instead(ws: Workspace, proposal: Located, text: str) -> str:
    """The proposal was never true, so it is forgotten and not superseded."""
    store, record = proposal
    old = proposed_against(ws.view, record)
    if old and record.kind in DOCUMENTS:
        old = Located(old.store, latest_version(ws.view, *old))
    if old and ws.view.shows(old.record):
        new_id = correct(ws, Correct(old.record.id, text)).memory.id
    else:
        kept = ("kind", "tags", "pinned", "title", "aliases", "private", "confidence", "importance")
        fields = {name: getattr(record, name) for name in kept}
        anchors = [key for key, tie in record.ties.items() if not tie.inferred]
        fields["cites"] = [key for key, tie in record.ties.items() if tie.cited]
        expiry = None if record.has_expired(ws.now) else clock.to_datetime(record.expires_at)
        fields |= {"anchors": anchors, "expires_at": expiry and expiry.isoformat()}
        new_id = remember(ws, NewMemory(text, scope=store.scope, **fields)).memory.id
    if new_id != record.id:
        forget(ws, Forget(record.id, "Edited in review."))
    return new_id


def _replace(ws: Workspace, kind: str, old: Located, new: Located) -> None:
    _require_one_store(old, new)
    is_unanchored = kind == "conflict" and old.record.sightings and not new.record.sightings
    held = (
        anchoring.take(ws.view.checkout, new.record.text, earlier=old.record)
        if is_unanchored
        else []
    )
    work = binding.work_as_successor(ws.view, new.record, old.record)
    with ws.writing(old.store) as writers:
        old, new = old.reread(), new.reread()
        for memory in (old, new):
            require_current(ws.view, memory.record)
            if kind == "merge" and memory.record.disputes:
                message = f"{memory.record.id} was reported wrong. Settle that first."
                raise SomnaError("refused", message)
        action = succession.merge if kind == "merge" else succession.supersede
        action(writers[old.store], old.record, new.record)
        anchoring.hold(writers[old.store], new.record.id, held)
        if kind == "conflict":
            binding.rebind(writers[old.store], new.record, work)


def _require_no_loss(old: Record, new: Record) -> None:
    judge = clashes.Judge()
    own_lines = set(old.text.splitlines()).difference(new.text.splitlines())
    if (old.kind in DOCUMENTS and own_lines) or len(judge.claims(old)) > max(
        len(judge.claims(new)), 1
    ):
        raise SomnaError(
            "refused",
            f"{old.id} says more than what {new.id} contradicts, and all of it would end. "
            f"Use `edit` to keep the rest, or accept with `--keep {new.id}`.",
            "keep",
        )


def _require_no_fork(view: View, proposal: Record) -> None:
    old = proposed_against(view, proposal)
    if old and old.record.successors and old.record.kind in DOCUMENTS:
        raise SomnaError(
            "refused",
            "The document has changed since this was proposed, and is now "
            f"{latest_version(view, *old).id}. Use `edit` to have both changes, or reject it.",
        )


def _require_one_store(first: Located, second: Located) -> None:
    if first.store is not second.store:
        raise SomnaError("refused", "The two are in different stores. Reject one, or keep both.")
