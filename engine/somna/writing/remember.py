"""Store new memories, or reinforce the ones that already say the same."""

from collections.abc import Sequence
from typing import Any

from somna import clock
from somna.api.results import IdsResult, RememberResult
from somna.api.writes import NewMemory, RememberMany
from somna.errors import bad_field
from somna.memory.lookup import Located
from somna.memory.views import present_one
from somna.store import catalog, events
from somna.store.database import Writer
from somna.store.records import Record
from somna.text.labels import distinct, one_line, tag_names
from somna.workspace import Workspace
from somna.writing import anchoring, clashes, ownership, succession, tasks
from somna.writing.encoding import CATCH_UP_PER_WRITE, Encoded, catch_up


def remember(ws: Workspace, request: NewMemory) -> RememberResult:
    [(memory, created)], _ = _store_all(ws, [request], [""])
    return RememberResult(memory=present_one(ws, memory), created=created)


def remember_many(ws: Workspace, request: RememberMany) -> IdsResult:
    paths = [f"memories[{n}]." for n in range(len(request.memories))]
    stored, conflicting = _store_all(ws, request.memories, paths) if paths else ([], [])
    known = sum(not created for _, created in stored)
    ids = [memory.record.id for memory, _ in stored]
    pending = sum(memory.record.pending for memory, _ in stored)
    return IdsResult(ids=ids, reinforced=known, conflicting=len(conflicting), pending=pending)


def twin_of(writer: Writer, text: str, start: int, end: int | None = None) -> Record | None:
    """The memory that already says this of the same period, even if it was forgotten."""
    over = end is not None and end <= writer.now
    twins = [
        record
        for record in catalog.by_text(writer.store.db, text)
        if not (record.successors or record.archived)
        and (record.expires_at == end if over else not record.has_expired(max(start, writer.now)))
        and (end is None or record.valid_from < end)
    ]
    return min(twins, key=lambda record: (record.forgotten, record.pending), default=None)


def _stated(new: NewMemory, path: str, now: int) -> dict[str, Any]:
    """The attributes that the caller gave, as they are stored."""
    valid_from = clock.parse(new.valid_from, "start", f"{path}valid_from", now)
    expires_at = clock.parse(new.expires_at, "end", f"{path}expires_at", now)
    if expires_at is not None and expires_at <= (now if valid_from is None else valid_from):
        complaint = "is not after `valid_from`. For a past fact, give that too."
        raise bad_field("invalid_params", f"{path}expires_at", complaint)
    given = {
        "kind": new.kind,
        "title": one_line(new.title or "") or None,
        "aliases": distinct(new.aliases) or None,
        "tags": tag_names(new.tags) or None,
        "pinned": new.pinned or None,
        "private": new.private or None,
        "confidence": new.confidence,
        "importance": new.importance,
        "valid_from": valid_from,
        "expires_at": expires_at,
    }
    return {name: value for name, value in given.items() if value is not None}


def _store_all(
    ws: Workspace, memories: Sequence[NewMemory], paths: Sequence[str]
) -> tuple[list[tuple[Located, bool]], list[str]]:
    """All that is slow, or may be refused, comes before the write lock.

    Returns each memory and whether it is new, and the ids of those that contradict another.
    """
    located = list(zip(memories, paths, strict=True))
    stated = [_stated(new, path, ws.now) for new, path in located]
    plans = [tasks.stated(m.status, m.due, m.assignee, ws.now, path) for m, path in located]
    places = [
        anchoring.resolve_all(ws, m.anchors, m.scope, f"{path}anchors") for m, path in located
    ]
    scopes = sorted({new.scope for new in memories}, reverse=True)  # The user's may be refused.
    stores = {scope: ws.store_for_writing(scope) for scope in scopes}
    for store in stores.values():
        catch_up(ws, store, CATCH_UP_PER_WRITE)
    anchors, advance = [], ws.progress("Anchoring")
    for new, explicit in zip(memories, places, strict=True):
        anchors.append(anchoring.take(ws, new.text, explicit) if new.scope == "project" else [])
        advance(len(anchors), len(memories))
    encoded = Encoded(ws, [(g.get("title"), m.text) for m, g in zip(memories, stated, strict=True)])
    stored, advance = [], ws.progress("Storing")
    with ws.writing(*stores.values()) as writers:
        for new, given, plan, held in zip(memories, stated, plans, anchors, strict=True):
            memory, created = _store(ws, writers[stores[new.scope]], new, given, plan, held)
            encoded.store(memory)
            stored.append((memory, created))
            advance(len(stored), len(memories))
        conflicting = [
            memory_id
            for store, writer in writers.items()
            for memory_id in clashes.flag(
                writer,
                [memory.record for memory, _ in stored if memory.store is store],
                encoded.model,
            )
        ]
    return stored, conflicting


def _store(
    ws: Workspace,
    writer: Writer,
    new: NewMemory,
    given: dict[str, Any],
    plan: dict[str, Any],
    held: anchoring.Held,
) -> tuple[Located, bool]:
    twin = twin_of(writer, new.text, given.get("valid_from", writer.now), given.get("expires_at"))
    if twin and twin.forgotten and ws.needs_approval:
        twin = None
    memory_id = twin.id if twin else events.new_id()
    is_held = False
    if twin:
        is_guarded = ownership.is_guarded(ws, Located(writer.store, twin))
        is_held = (ws.needs_approval or is_guarded) and not twin.pending  # It may only confirm.
        succession.reinforce(writer, twin, {} if is_held else given, new.session)
        if twin.pending and not ws.needs_approval and not (ws.is_agent and twin.replaces):
            succession.approve(writer, twin)
    else:
        fields: dict[str, Any] = {"kind": "fact", "valid_from": writer.now, **given}
        fields["pending"] = ws.needs_approval
        writer.emit(events.MemoryRecorded(text=new.text, **fields), memory_id, session=new.session)
    anchoring.hold(writer, memory_id, held)
    if plan:
        record = Located.read(writer.store, memory_id).record
        if record.status == "doing" and new.status == "todo":
            del plan["status"]  # Writing a task down again takes it from nobody.
        if record.status or not is_held:
            tasks.change(ws, writer, record, plan)
    return Located.read(writer.store, memory_id), twin is None
