"""Replace a fact with its successor, closing the old one and keeping it as history."""

from somna import clock
from somna.api.base import DOCUMENTS
from somna.api.reads import Recall
from somna.api.results import MemoryResult
from somna.api.writes import Correct
from somna.errors import SomnaError, bad_field
from somna.memory import lookup
from somna.memory.lookup import Located
from somna.memory.views import present_one
from somna.store import arrivals, edges, events
from somna.store.database import Writer
from somna.store.records import Record
from somna.text.inert import excerpt
from somna.text.labels import one_line
from somna.workspace import Workspace
from somna.writing import anchoring, clashes, ownership, succession, tasks
from somna.writing.encoding import Encoded
from somna.writing.remember import twin_of

SUGGESTIONS = 5
SHORTEST_NUMERIC_ID = 4


def correct(ws: Workspace, request: Correct) -> MemoryResult:
    changed_at = clock.parse(request.valid_from, "start", "valid_from", ws.now)
    latest = clock.parse(request.valid_from, "end", "valid_from", ws.now)
    if changed_at is not None and changed_at > ws.now:
        complaint = "is in the future. Let the old fact expire then, and remember the new one."
        raise bad_field("refused", "valid_from", complaint)
    old = _identify(ws, request.id)
    title = old.record.title if request.title is None else one_line(request.title) or None
    places = anchoring.resolve_all(ws, request.anchors, old.store.scope, "anchors")
    in_project = old.store.scope == "project"
    anchors = anchoring.retake(ws, old.record, request.text, places) if in_project else []
    is_addition = ownership.only_adds(old.record.text, request.text) and request == Correct(
        request.id, request.text
    )
    is_proposal = ws.needs_approval or (ownership.is_guarded(ws, old) and not is_addition)
    encoded = Encoded(ws, [(title, request.text)])
    linked = [store for store in ws.stores() if edges.touching(store.db, [old.record.id])]
    with ws.writing(old.store, *linked) as writers:
        old = old.reread()
        lookup.require_current(ws, old, allow_expired=True)
        record, writer = old.record, writers[old.store]
        if request.text == record.text:
            message = f"Memory {record.id} already says that. `somna confirm` reinforces it."
            raise SomnaError("refused", message)
        if latest is not None and latest < record.valid_from:
            began = clock.to_datetime(record.valid_from).astimezone().date()
            complaint = f"is before the old fact began ({began}). Move that with `somna update`."
            raise bad_field("refused", "valid_from", complaint)
        # Never before the old fact began, even if the clock has been set back.
        changed_at = max(ws.now if changed_at is None else changed_at, record.valid_from)
        new_id = _write_successor(writer, record, request.text, title, changed_at, is_proposal)
        if not is_proposal:
            tasks.hand_on(writer, record, Located.read(old.store, new_id).record)
            writer.emit(events.MemorySuperseded(valid_to=changed_at), record.id, new_id)
            succession.carry_links(writers.values(), record.id, new_id)
        if ws.is_agent:
            arrivals.pass_on(old.store.db, record.id, new_id)
        anchoring.hold(writer, new_id, anchors)
        new = Located.read(old.store, new_id)
        encoded.store(new)
        clashes.flag(writer, [new.record], encoded.model)
    return MemoryResult(memory=present_one(ws, new))


def fork(ws: Workspace, base: Located, head: Record, text: str) -> str:
    """A correction of a version that is outdated stands beside the latest, until a decision."""
    store, is_contested = base.store, head.is_current(ws.now)
    recorded = head.restated(
        text=text, valid_from=ws.now, expires_at=None, pending=not is_contested
    )
    encoded = Encoded(ws, [(head.title, text)])
    with ws.writing(store) as writers:
        emit = writers[store].emit
        emit(recorded, new_id := events.new_id())
        if is_contested:
            ended = max(ws.now, base.record.valid_from)
            emit(events.MemorySuperseded(valid_to=ended), base.record.id, new_id)
            ends = edges.ends(head.id, new_id, edges.CONFLICTS_WITH)
            emit(events.EdgeFound(relation=edges.CONFLICTS_WITH), *ends)
        encoded.store(Located.read(store, new_id))
    return new_id


def _identify(ws: Workspace, given: str) -> Located:
    """Take an id, or a hint. Only words decide: likeness of meaning is too loose to act on."""
    by_id = lookup.with_prefix(ws, given)
    if any(memory.record.id == given.strip().lower() for memory in by_id):
        return by_id[0]
    by_words = [m for m in lookup.holding(ws, given) if m.record.is_current(ws.now)]
    quoted = [memory for memory in by_words if memory.record.text.strip() == given.strip()]
    found = list({memory.record.id: memory for memory in quoted or by_id + by_words}.values())
    hint = repr(excerpt(given, 40))
    if found and not by_words and given.strip().isdigit() and len(given) < SHORTEST_NUMERIC_ID:
        raise lookup.choose_from("ambiguous", f"{hint} may be a number; give more of an id:", found)
    if len(found) == 1:
        return found[0]
    if found:
        raise lookup.choose_from("ambiguous", f"Several memories match {hint}; give an id:", found)
    lookup.refuse_teammates(ws, given)
    from somna.recall.search import recall

    ids = [hit.memory.id for hit in recall(ws, Recall(given, SUGGESTIONS)).hits]
    near = lookup.with_ids(ws, ids)
    advice = "If you meant one of these, give its id:" if ids else "Find its id with `somna list`."
    message = f"No current memory matches {hint}. {advice}"
    raise lookup.choose_from("not_found", message, [near[memory_id] for memory_id in ids])


def _write_successor(
    writer: Writer, old: Record, text: str, title: str | None, at: int, is_proposal: bool
) -> str:
    twin = twin_of(writer, text, at)
    if is_proposal:
        if twin and twin.standing == "pending" and twin.replaces == old.id:
            return twin.id
    elif twin and twin.id != old.id and twin.standing == "live" and _are_plain(old, twin):
        gained = {"valid_from": at, "private": old.private or twin.private}
        succession.reinforce(writer, twin, succession.inheritance(old, twin) | gained, None)
        return twin.id
    recorded = old.restated(
        text=text,
        title=title,
        valid_from=at,
        expires_at=None if old.has_expired(max(at, writer.now)) else old.expires_at,
        pending=is_proposal,
        replaces=old.id if is_proposal else None,
    )
    writer.emit(recorded, new_id := events.new_id())
    return new_id


def _are_plain(*records: Record) -> bool:
    """A document or a task is more than its text, so it never becomes another that has the same."""
    return not any(record.status or record.kind in DOCUMENTS for record in records)
