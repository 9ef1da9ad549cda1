"""Replace a fact with its successor, closing the old one and keeping it as history."""

from somna import clock, dates
from somna.api.base import DOCUMENTS
from somna.api.reads import Recall
from somna.api.results import MemoryResult
from somna.api.writes import Correct
from somna.errors import SomnaError, bad_field
from somna.reading import lookup
from somna.reading.presenting import present_one
from somna.reading.versions import require_current
from somna.reading.view import Located
from somna.store import arrivals, edges, events
from somna.store.edges import CONFLICTS_WITH
from somna.store.records import Record
from somna.text.inert import excerpt
from somna.text.labels import one_line
from somna.workspace import Workspace
from somna.writing import anchoring, binding, ownership, succession, tasks
from somna.writing.admission import Admission, Draft, admitting

SUGGESTIONS = 5
SHORTEST_NUMERIC_ID = 4


def correct(ws: Workspace, request: Correct) -> MemoryResult:
    changed_at = dates.parse(request.valid_from, "start", "valid_from", ws.now)
    latest = dates.parse(request.valid_from, "end", "valid_from", ws.now)
    if changed_at is not None and changed_at > ws.now:
        complaint = "is in the future. Let the old fact expire then, and remember the new one."
        raise bad_field("refused", "valid_from", complaint)
    old = _identify(ws, request.id)
    title = old.record.title if request.title is None else one_line(request.title) or None
    places = anchoring.resolve_all(ws.view.checkout, request.anchors, old.store.scope, "anchors")
    cited = anchoring.resolve_all(ws.view.checkout, request.cites, old.store.scope, "cites")
    draft = Draft(request.text, title, old.store.scope, places, cited, old.record)
    draft.everywhere = request.everywhere or not _are_plain(old.record)
    gives_only_text = request == Correct(request.id, request.text)
    is_addition = gives_only_text and ownership.only_adds(old.record.text, request.text)
    is_proposal = ws.needs_approval or (ownership.is_guarded(ws, old.record) and not is_addition)
    linked = [store for store in ws.stores() if edges.touching(store.db, [old.record.id])]
    with admitting(ws, [draft], old.store, *linked) as admission:
        old = old.reread()
        require_current(ws.view, old.record, allow_ended=True)
        record, writer = old.record, admission.writers[old.store]
        if request.text == record.text:
            message = f"Memory {record.id} already says that. `somna confirm` reinforces it."
            raise SomnaError("refused", message)
        if latest is not None and latest < record.valid_from:
            began = clock.to_datetime(record.valid_from).astimezone().date()
            complaint = f"is before the old fact began ({began}). Move that with `somna update`."
            raise bad_field("refused", "valid_from", complaint)
        # Never before the old fact began, even if the clock has been set back.
        changed_at = max(ws.now if changed_at is None else changed_at, record.valid_from)
        new_id = _write_successor(admission, old, draft, changed_at, is_proposal)
        if not is_proposal:
            binding.place_among_versions(ws.view, writer, record, new_id, request.everywhere)
            tasks.hand_on(writer, record, Located.read(old.store, new_id).record)
            writer.emit(events.MemorySuperseded(valid_to=changed_at), record.id, new_id)
            succession.carry_links(admission.writers.values(), record.id, new_id)
        if ws.is_agent:
            arrivals.pass_on(old.store.db, record.id, new_id)
        new = Located.read(old.store, new_id)
    return MemoryResult(memory=present_one(ws.view, new))


def fork(ws: Workspace, base: Located, head: Record, text: str) -> str:
    """Correct `base`, which `head` has replaced meanwhile. The review then decides between them."""
    store, is_contested = base.store, ws.view.shows(head)
    draft = Draft(text, head.title, store.scope, earlier=head)
    event = head.restated(text=text, valid_from=ws.now, expires_at=None, pending=not is_contested)
    with admitting(ws, [draft], store) as admission:
        new, _ = admission.admit(store, draft, event)
        if is_contested:
            writer, ended = admission.writers[store], max(ws.now, base.record.valid_from)
            writer.emit(events.MemorySuperseded(valid_to=ended), base.record.id, new.id)
            writer.emit_edge(events.EdgeFound(relation=CONFLICTS_WITH), head.id, new.id)
    return new.id


def _identify(ws: Workspace, given: str) -> Located:
    """Find a memory by id, or by words that it holds. A match in meaning is only suggested."""
    by_id = lookup.with_prefix(ws.view, given)
    if any(memory.record.id == given.strip().lower() for memory in by_id):
        return by_id[0]
    by_words = [m for m in lookup.holding(ws.view, given) if ws.view.shows(m.record)]
    quoted = [memory for memory in by_words if memory.record.text.strip() == given.strip()]
    found = list({memory.record.id: memory for memory in quoted or by_id + by_words}.values())
    hint = repr(excerpt(given, 40))
    if found and not by_words and given.strip().isdigit() and len(given) < SHORTEST_NUMERIC_ID:
        raise lookup.choose_from("ambiguous", f"{hint} may be a number; give more of an id:", found)
    if len(found) == 1:
        return found[0]
    if found:
        raise lookup.choose_from("ambiguous", f"Several memories match {hint}; give an id:", found)
    lookup.refuse_teammates(ws.view.checkout, given)
    from somna.recall.search import recall

    ids = [hit.memory.id for hit in recall(ws, Recall(given, SUGGESTIONS)).hits]
    near = lookup.with_ids(ws.view, ids)
    advice = "If you meant one of these, give its id:" if ids else "Find its id with `somna list`."
    message = f"No current memory matches {hint}. {advice}"
    raise lookup.choose_from("not_found", message, [near[memory_id] for memory_id in ids])


def _write_successor(
    admission: Admission, memory: Located, draft: Draft, at: int, is_proposal: bool
) -> str:
    (store, old), writer = memory, admission.writers[memory.store]

    def can_stand_in(same: Record) -> bool:
        if is_proposal:
            return same.standing == "pending" and same.replaces == old.id
        return same.id != old.id and same.standing == "live" and _are_plain(old, same)

    event = old.restated(
        text=draft.text,
        title=draft.title,
        valid_from=at,
        expires_at=None if old.has_expired(max(at, writer.now)) else old.expires_at,
        pending=is_proposal,
        replaces=old.id if is_proposal else None,
    )
    new, created = admission.admit(store, draft, event, reuse=can_stand_in)
    if not (created or is_proposal):
        gained = {"valid_from": at, "private": old.private or new.private}
        succession.reinforce(writer, new, succession.inheritance(old, new) | gained, None)
    return new.id


def _are_plain(*records: Record) -> bool:
    """Whether none is a document or a task, which are never merged because their texts match."""
    return not any(record.status or record.kind in DOCUMENTS for record in records)
