"""Store new memories, or reinforce the ones that already say the same."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from somna import dates
from somna.api.lines import are_notes, fact_line
from somna.api.results import IdsResult, RememberResult
from somna.api.writes import NewMemory, RememberMany
from somna.errors import SomnaError, bad_field
from somna.reading import lookup
from somna.reading.presenting import present
from somna.reading.versions import require_current
from somna.reading.view import Located, View
from somna.store import arrivals, events
from somna.store.database import Store, Writer
from somna.store.edges import CONFLICTS_WITH
from somna.store.records import Record
from somna.text.labels import distinct, one_line, tag_names
from somna.text.markdown import FACT_LINE
from somna.text.procedures import steps_note
from somna.workspace import Workspace
from somna.writing import anchoring, ownership, succession, tasks
from somna.writing.admission import Admission, Draft, admitting
from somna.writing.proposing import is_known
from somna.writing.similar import similar_to


class _Prepared(NamedTuple):
    draft: Draft
    given: dict[str, Any]  # The attributes that the caller gave, as they are stored.
    task: dict[str, Any]
    session: str | None
    compatible: list[Located]


def remember(ws: Workspace, request: NewMemory) -> RememberResult:
    [(memory, created)], _ = _store_all(ws, [request], [""])
    shown, *similar = present(ws.view, [memory, *similar_to(ws, memory)])
    return RememberResult(memory=shown, created=created, similar=similar)


def remember_many(ws: Workspace, request: RememberMany) -> IdsResult:
    paths = [f"memories[{n}]." for n in range(len(request.memories))]
    stored, conflicting = _store_all(ws, request.memories, paths) if paths else ([], [])
    known = sum(not created for _, created in stored)
    ids = [memory.record.id for memory, _ in stored]
    pending = sum(memory.record.pending for memory, _ in stored)
    return IdsResult(ids=ids, reinforced=known, conflicting=len(conflicting), pending=pending)


def _prepare(view: View, new: NewMemory, path: str) -> _Prepared:
    now, new = view.now, _without_markup(view, new)
    valid_from = dates.parse(new.valid_from, "start", f"{path}valid_from", now)
    expires_at = dates.parse(new.expires_at, "end", f"{path}expires_at", now)
    if expires_at is not None and expires_at <= (now if valid_from is None else valid_from):
        complaint = "is not after `valid_from`. For a past fact, give that too."
        raise bad_field("invalid_params", f"{path}expires_at", complaint)
    given = {
        "kind": new.kind,
        "title": (title := one_line(new.title or "") or None),
        "aliases": distinct(new.aliases) or None,
        "tags": tag_names(new.tags) or None,
        "pinned": new.pinned or None,
        "private": new.private or None,
        "confidence": new.confidence,
        "importance": new.importance,
        "valid_from": valid_from,
        "expires_at": expires_at,
    }
    task = tasks.given_fields(new.status, new.due, new.assignee, now, path)
    places = anchoring.resolve_all(view.checkout, new.anchors, new.scope, f"{path}anchors")
    cited = anchoring.resolve_all(view.checkout, new.cites, new.scope, f"{path}cites")
    given = {name: value for name, value in given.items() if value is not None}
    old = _rival(view, new.replaces, new.scope, f"{path}replaces") if new.replaces else None
    compatible = [_rival(view, each, new.scope, f"{path}both_hold") for each in new.both_hold]
    if old and old.record.private:
        given["private"] = True
    draft = Draft(new.text, title, new.scope, places, cited, old.record if old else None)
    draft.everywhere = new.everywhere or bool(task)
    return _Prepared(draft, given, task, new.session, compatible)


def _distilled(ws: Workspace, new: NewMemory, path: str) -> dict[str, Any]:
    """It cites its passage. What an agent distils waits for approval."""
    if new.passage is None and new.quotation is None:
        return {}
    from somna.history.evidence import checked_ref

    if ws.is_agent and is_known(ws, new.text):
        raise bad_field("refused", f"{path}text", "is known already, or was rejected.")
    try:
        ref = checked_ref(ws, new.passage or "", new.quotation or "", new.kind)
    except SomnaError as error:
        raise SomnaError(error.code, error.message, path + (error.field or "passage")) from error
    return {"fields": {"passage": ref}} | ({"pending": True} if ws.is_agent else {})


def _without_markup(view: View, new: NewMemory) -> NewMemory:
    """An agent may save a line of its brief again, with the id and the notes around the text."""
    line = re.sub(r"^(?:[-*+] +)?\\?\[(\w+)\\?\] ", r"- [\1] ", new.text.strip())
    if not (quoted := re.match(FACT_LINE, line)) or "\n" in line:
        return new
    for store, record in lookup.with_ids(view, [quoted[1]]).values():
        notes = line.removeprefix(fact_line(record.id, record.title, record.text).rstrip("."))
        if are_notes(notes.lstrip("."), record.places) or line.endswith(steps_note(record.id)):
            if view.successors(record):
                require_current(view, record)
            return replace(new, text=record.text, scope=store.scope)
    return replace(new, text=line[quoted.end() :])


def _rival(view: View, given: str, scope: str, field: str) -> Located:
    try:
        memory = lookup.resolve(view, given)
        require_current(view, memory.record)
    except SomnaError as error:
        raise SomnaError(error.code, error.message, field) from error
    if memory.store.scope != scope:
        raise bad_field(
            "refused", field, f"is in the {memory.store.scope}'s store, and this is not."
        )
    return memory


def _store_all(
    ws: Workspace, memories: Sequence[NewMemory], paths: Sequence[str]
) -> tuple[list[tuple[Located, bool]], list[str]]:
    """Returns each memory with whether it is new, and the ids of those that contradict another."""
    prepared = [_prepare(ws.view, new, path) for new, path in zip(memories, paths, strict=True)]
    for new, each, path in zip(memories, prepared, paths, strict=True):
        each.given.update(_distilled(ws, new, path))
    scopes = sorted(
        {each.draft.scope for each in prepared}, reverse=True
    )  # The user's may be refused.
    stores = {scope: ws.store_for_writing(scope) for scope in scopes}
    stored, advance = [], ws.progress("Storing")
    with admitting(ws, [each.draft for each in prepared], *stores.values()) as admission:
        for each in prepared:
            stored.append(_store(ws, admission, stores[each.draft.scope], each))
            advance(len(stored), len(memories))
    return stored, admission.conflicting


def _store(
    ws: Workspace, admission: Admission, store: Store, prepared: _Prepared
) -> tuple[Located, bool]:
    draft, given, task, session, compatible = prepared
    writer, old = admission.writers[store], draft.earlier
    needs_approval = ws.needs_approval or bool(old and ownership.is_guarded(ws, old))
    needs_approval |= "pending" in given
    fields: dict[str, Any] = {"kind": "fact", "valid_from": ws.now, "pending": needs_approval}
    fields |= {"replaces": old.id} if old and needs_approval else {}
    event = events.MemoryRecorded(text=draft.text, **fields | given)

    def may_reuse(known: Record) -> bool:
        return not needs_approval or (
            not known.forgotten and event.replaces in (None, known.replaces)
        )

    record, created = admission.admit(store, draft, event, may_reuse, session)
    may_only_confirm = False
    if not created:
        is_guarded = ownership.is_guarded(ws, record)
        may_only_confirm = (needs_approval or is_guarded) and not record.pending
        succession.reinforce(writer, record, {} if may_only_confirm else given, session)
        if record.pending and not needs_approval and not (ws.is_agent and record.replaces):
            succession.approve(ws.view, writer, record)
    if task:
        record = Located.read(store, record.id).record
        if record.status == "doing" and task.get("status") == "todo":
            del task["status"]  # Writing a task down again does not take it from its holder.
        if record.status or not may_only_confirm:
            tasks.change(ws, writer, record, task)
    if old and old.id != record.id and not needs_approval:
        _replace(ws, writer, old.id, record.id)
    for other in (each.record for each in compatible if each.record.id != record.id):
        ws.require_authority()
        writer.emit_edge(events.EdgeUnlinked(relation=CONFLICTS_WITH), record.id, other.id)
    return Located.read(store, record.id), created


def _replace(ws: Workspace, writer: Writer, old_id: str, new_id: str) -> None:
    old, new = (Located.read(writer.store, each).record for each in (old_id, new_id))
    require_current(ws.view, old)
    succession.supersede(writer, old, new)
    if ws.is_agent:
        arrivals.pass_on(writer.store.db, old_id, new_id)
