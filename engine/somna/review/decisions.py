"""Carry out a decision. It is one write, so `undo` takes it back."""

from contextlib import suppress
from functools import partial
from itertools import product

from somna import clock
from somna.api.base import DOCUMENTS
from somna.api.results import DecideResult
from somna.api.writes import Anchoring, Confirm, Correct, Decide, Forget, NewMemory, Unlink
from somna.briefing import rules
from somna.errors import SomnaError, bad_field
from somna.history.evidence import checked_ref
from somna.reading import lookup
from somna.reading.presenting import present, present_one
from somna.reading.versions import latest_version, require_current
from somna.reading.view import Located, View
from somna.review import vetting
from somna.review.questions import CHOICES, Open
from somna.review.queue import find, open_questions, proposed_against
from somna.store import events, vaults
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
_LOCAL = {("deleted", "reject"), *product(vetting.KINDS, ("accept", "reject"))}


def decide(ws: Workspace, request: Decide) -> DecideResult:
    """Of several questions, one that is refused is left open and the others go on."""
    questions = _named(ws.view, request)
    states = {m.record.id: ws.view.state(m.record) for each in questions for m in each.memories}
    authors = vetting.authors(questions if request.trust else ())
    settled: list[Open] = []
    ids: list[str] = []
    refusals: list[SomnaError] = []
    for question in questions:
        if all(ws.view.state(m.reread().record) == states[m.record.id] for m in question.memories):
            try:
                ids += _settle(ws, question, request)
                settled.append(question)
            except SomnaError as error:
                if error.code != "refused":
                    raise
                refusals.append(error)
    if not settled:
        raise refusals[0] if refusals else SomnaError("refused", "That was just decided.")
    if refusals:
        ws.notice(f"{len(refusals):,} stay open. The first: {refusals[0].message}")
    trusted = vetting.trust_all(authors)
    are_local = [(each.kind, request.decision) in _LOCAL for each in settled]
    if any(are_local):
        rules.refresh_untracked(ws)
    now = lookup.with_ids(ws.view, ids)
    return DecideResult(
        kind=settled[0].kind,
        memories=present(ws.view, [now[i] for i in dict.fromkeys(ids)]),
        local=all(are_local),
        decided=len(settled),
        trusted=trusted,
    )


def _named(view: View, request: Decide) -> list[Open]:
    if (request.decision == "edit") != (request.text is not None):
        raise bad_field("invalid_params", "text", "goes with the decision `edit`, which needs it.")
    waiting = open_questions(view)
    by_id = {question.id: [question] for question in waiting}
    named = (by_id.get(given) or find(waiting, given) for given in (request.id, *request.others))
    questions = list({each.id: each for found in named for each in found}.values())
    for field in ("text", "keep"):
        if len(questions) > 1 and getattr(request, field) is not None:
            raise bad_field("invalid_params", field, "goes with one question, not several.")
    is_vetting = request.decision == "accept" and all(q.kind in vetting.KINDS for q in questions)
    if request.trust and not is_vetting:
        raise bad_field("invalid_params", "trust", "goes with accepting what came through a sync.")
    return questions


def _settle(ws: Workspace, question: Open, request: Decide) -> list[str]:
    """Returns the ids of its memories, and of any new one."""
    kind = question.kind
    if request.decision not in CHOICES[kind]:
        raise SomnaError("refused", "That question takes one of: accept, reject or edit.")
    if kind in vetting.KINDS and ws.is_agent:
        raise SomnaError("refused", "Only a person vets what came through a sync.")
    memories = _kept_last(question, request)
    ids = [memory.record.id for memory in memories]
    replaced = filter(None, (proposed_against(ws.view, memory.record) for memory in memories))
    for memory in (*replaced, *(memories if kind not in ("stale", "doubted") else ())):
        ownership.require_right(ws, memory.record)
    if request.text is not None:
        ids.append(_edit(ws, question, memories, request.text))
    elif kind in vetting.KINDS:
        vetting.judge(question, accepted=request.decision == "accept")
    elif request.decision == "accept":
        if kind == "conflict" and request.keep is None:
            _require_no_loss(*(memory.record for memory in memories))
        _accept(ws, kind, memories)
    elif request.decision == "keep_both" or kind == "merge":
        unlink(ws, Unlink(ids[0], ids[1], SAME_AS if kind == "merge" else CONFLICTS_WITH))
    else:
        _reject(ws, kind, memories[-1])
    return ids


def _kept_last(question: Open, request: Decide) -> list[Located]:
    """To accept or reject one of two by its own id means that one, whichever is newer."""
    memories = question.memories
    is_even = len(memories) == 2 and question.kind != "contested"
    if request.keep is not None and (request.decision != "accept" or not is_even):
        raise bad_field("invalid_params", "keep", "goes with accepting one of two memories.")
    if not is_even:
        return memories
    named = (request.keep or request.id).strip().lower()
    prefixes = (named, *(given.strip().lower() for given in request.others))
    meant = [memory for memory in memories if memory.record.id.startswith(prefixes)]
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
    elif kind == "abandoned":
        amend(ws, memory_id, lambda writer, record: binding.rebind(writer, record, None))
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


def _reject(ws: Workspace, kind: str, memory: Located) -> None:
    store, record = memory
    if kind == "deleted":
        with store.locked():
            vaults.reprieve(store.db, [record.id])
    elif kind == "fading":
        amend(ws, record.id, lambda w, r: w.emit(events.MemoryFaded(wakings=r.wakings), r.id))
    elif kind == "abandoned":
        amend(ws, record.id, binding.keep_to_branch)
    else:
        forget(ws, Forget(record.id, "Rejected in review."))


def _edit(ws: Workspace, question: Open, memories: list[Located], text: str) -> str:
    kind = question.kind
    if kind == "contested":
        return _edit_contested(ws, question, text)
    *others, (store, record) = memories
    if text == record.text and kind != "deleted":
        _accept(ws, kind, memories)
        return record.id
    if kind == "pending":
        return _approve_instead(ws, memories[0], text)
    for other in others:
        _require_one_store(other, memories[-1])
    new_id = correct(ws, Correct(record.id, text, everywhere=kind == "abandoned")).memory.id
    for other in others:
        if other.record.id != new_id:
            kept = succession.stricter_terms(other.record, record)
            amend(ws, new_id, partial(attributes.change, wanted=kept))
            _replace(ws, kind, other, Located.read(store, new_id))
    return new_id


def _edit_contested(ws: Workspace, question: Open, text: str) -> str:
    """The new text follows theirs, so that every copy ends with the same one."""
    record = question.memories[-1].record
    new_id = record.id if text == record.text else correct(ws, Correct(record.id, text)).memory.id
    vetting.judge(question, accepted=len(question.memories) == 2 or new_id != record.id)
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
        fields["passage"] = _cited_ref(ws, record)
        new_id = remember(ws, NewMemory(text, scope=store.scope, **fields)).memory.id
    if new_id != record.id:
        forget(ws, Forget(record.id, "Edited in review."))
    return new_id


def _cited_ref(ws: Workspace, record: Record) -> str | None:
    """The passage that a proposal came from, if this machine's history still has it."""
    with suppress(SomnaError):
        return checked_ref(ws, str(record.fields.get("passage", "")), "", None)
    return None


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
