"""Store new memories, or reinforce the ones that already say the same."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from somna import dates
from somna.api.results import IdsResult, RememberResult
from somna.api.writes import NewMemory, RememberMany
from somna.errors import bad_field
from somna.reading.presenting import present_one
from somna.reading.view import Located, View
from somna.store import events
from somna.store.database import Store
from somna.text.labels import distinct, one_line, tag_names
from somna.workspace import Workspace
from somna.writing import anchoring, ownership, succession, tasks
from somna.writing.admission import Admission, Draft, admitting


class _Prepared(NamedTuple):
    draft: Draft
    given: dict[str, Any]  # The attributes that the caller gave, as they are stored.
    task: dict[str, Any]
    session: str | None


def remember(ws: Workspace, request: NewMemory) -> RememberResult:
    [(memory, created)], _ = _store_all(ws, [request], [""])
    return RememberResult(memory=present_one(ws.view, memory), created=created)


def remember_many(ws: Workspace, request: RememberMany) -> IdsResult:
    paths = [f"memories[{n}]." for n in range(len(request.memories))]
    stored, conflicting = _store_all(ws, request.memories, paths) if paths else ([], [])
    known = sum(not created for _, created in stored)
    ids = [memory.record.id for memory, _ in stored]
    pending = sum(memory.record.pending for memory, _ in stored)
    return IdsResult(ids=ids, reinforced=known, conflicting=len(conflicting), pending=pending)


def _prepare(view: View, new: NewMemory, path: str) -> _Prepared:
    now = view.now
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
    return _Prepared(Draft(new.text, title, new.scope, places, cited), given, task, new.session)


def _store_all(
    ws: Workspace, memories: Sequence[NewMemory], paths: Sequence[str]
) -> tuple[list[tuple[Located, bool]], list[str]]:
    """Returns each memory with whether it is new, and the ids of those that contradict another."""
    prepared = [_prepare(ws.view, new, path) for new, path in zip(memories, paths, strict=True)]
    scopes = sorted({new.scope for new in memories}, reverse=True)  # The user's may be refused.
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
    draft, given, task, session = prepared
    writer, needs_approval = admission.writers[store], ws.needs_approval
    fields: dict[str, Any] = {"kind": "fact", "valid_from": ws.now, "pending": needs_approval}
    event = events.MemoryRecorded(text=draft.text, **fields | given)
    record, created = admission.admit(
        store, draft, event, lambda old: not (old.forgotten and needs_approval), session
    )
    may_only_confirm = False
    if not created:
        is_guarded = ownership.is_guarded(ws, record)
        may_only_confirm = (needs_approval or is_guarded) and not record.pending
        succession.reinforce(writer, record, {} if may_only_confirm else given, session)
        if record.pending and not needs_approval and not (ws.is_agent and record.replaces):
            succession.approve(writer, record)
    if task:
        record = Located.read(store, record.id).record
        if record.status == "doing" and task.get("status") == "todo":
            del task["status"]  # Writing a task down again does not take it from its holder.
        if record.status or not may_only_confirm:
            tasks.change(ws, writer, record, task)
    return Located.read(store, record.id), created
