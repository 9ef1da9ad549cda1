"""Change what is said about a memory. Its text never changes: a correction is a new memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from somna import clock
from somna.api.results import MemoryResult
from somna.api.writes import Forget, OneMemory, Tag, Update
from somna.errors import SomnaError, bad_field
from somna.memory import lookup
from somna.memory.lookup import Located
from somna.memory.views import present_one
from somna.store import arrivals, catalog, edges, events, log, remotes
from somna.store.database import Writer
from somna.store.records import Record, fold_record
from somna.text.labels import distinct, one_line, tag_names
from somna.workspace import Workspace
from somna.writing import ownership
from somna.writing.encoding import CATCH_UP_PER_WRITE, catch_up


def update(ws: Workspace, request: Update) -> MemoryResult:
    plain = ("kind", "private", "confidence", "importance")
    changes = {name: value for name in plain if (value := getattr(request, name)) is not None}
    if request.title is not None:
        changes["title"] = one_line(request.title) or None
    if request.aliases is not None:
        changes["aliases"] = distinct(request.aliases)
    if request.valid_from is not None:
        changes["valid_from"] = clock.parse(request.valid_from, "start", "valid_from", ws.now)
    if request.expires_at is not None:
        expiry = None if request.expires_at.lower() in ("", "never") else request.expires_at
        changes["expires_at"] = clock.parse(expiry, "end", "expires_at", ws.now)
    if not changes and request.tags is None:
        raise SomnaError("invalid_params", "Nothing to update. Give a field, such as the kind.")
    replaced: dict[str, str] = {}

    def apply(writer: Writer, record: Record) -> None:
        if changes:
            ownership.require_right(ws, Located(writer.store, record))
        start = changes.get("valid_from", record.valid_from)
        ends = [changes.get("expires_at", record.expires_at), *record.successors.values()]
        if any(end is not None and end < start for end in ends):
            raise SomnaError("refused", "That would have the memory end before it began.")
        replaced["aliases"] = _all_lost(record.aliases, changes.get("aliases", ()))
        replaced["tags"] = _all_lost(record.tags, tag_names(request.tags or ()))
        change(writer, record, changes)
        if request.tags is not None:
            _set_tags(writer, record, tag_names(request.tags))
        if start != record.valid_from:
            _move_handover(writer, record, start)

    memory = _amend(ws, request.id, apply)
    for name in filter(replaced.get, replaced):
        ws.notice(f"That replaced all its {name} ({replaced[name]}). `somna undo` puts them back.")
    if request.private and (holders := remotes.holding(memory.store.db, memory.record.id)):
        ws.notice(f"It was sent to {holders[0].name} already, and stays there unless you purge it.")
    if "title" in changes:
        catch_up(ws, memory.store, CATCH_UP_PER_WRITE)
    return _result(ws, memory)


def pin(ws: Workspace, request: OneMemory) -> MemoryResult:
    def apply(writer: Writer, record: Record) -> None:
        lookup.require_current(ws, Located(writer.store, record))
        change(writer, record, {"pinned": True})
        if not ws.is_agent:
            arrivals.judge(writer.store.db, record.id, accepted=True, change=writer.change)

    return _result(ws, _amend(ws, request.id, apply))


def unpin(ws: Workspace, request: OneMemory) -> MemoryResult:
    return _result(ws, _amend(ws, request.id, lambda w, old: change(w, old, {"pinned": False})))


def tag(ws: Workspace, request: Tag) -> MemoryResult:
    tags = _named_tags(request)
    return _result(ws, _amend(ws, request.id, lambda writer, old: add_tags(writer, old, tags)))


def untag(ws: Workspace, request: Tag) -> MemoryResult:
    unwanted = {name.casefold() for name in _named_tags(request)}

    def apply(writer: Writer, record: Record) -> None:
        if removed := tuple(name for name in record.tags if name.casefold() in unwanted):
            writer.emit(events.MemoryTagged(removed=removed), record.id)

    return _result(ws, _amend(ws, request.id, apply))


def forget(ws: Workspace, request: Forget) -> MemoryResult:
    def apply(writer: Writer, record: Record) -> None:
        ownership.require_right(ws, Located(writer.store, record))
        if not record.forgotten:
            writer.emit(events.MemoryForgotten(reason=request.reason), record.id)

    return _result(ws, _amend(ws, request.id, apply))


def restore(ws: Workspace, request: OneMemory) -> MemoryResult:
    if not lookup.with_prefix(ws, request.id) and (saved := _rescue(ws, request.id)):
        return _result(ws, saved)

    def apply(writer: Writer, record: Record) -> None:
        memory = Located(writer.store, record)
        if record.forgotten or record.state(ws.now) == "dormant":
            writer.emit(events.MemoryRestored(), record.id)
        elif record.standing == "archived":
            writer.emit(events.MemoryArchived(archived=False), record.id)
        elif record.successors and not lookup.later_versions(ws, record):
            for purged in record.successors:
                writer.emit(events.MemoryReinstated(), record.id, purged)
        else:
            lookup.require_current(ws, memory)

    return _result(ws, _amend(ws, request.id, apply))


def change(writer: Writer, record: Record, wanted: Mapping[str, Any]) -> None:
    """Log only the fields that really differ, so that a merge overwrites no more than it must."""
    if changes := {name: value for name, value in wanted.items() if getattr(record, name) != value}:
        writer.emit(events.MemoryUpdated(**changes), record.id)


def annotate(
    writer: Writer, record: Record, fields: Mapping[str, Any], removed: Iterable[str] = ()
) -> None:
    new = {
        name: value for name, value in fields.items() if (name, value) not in record.fields.items()
    }
    gone = tuple(name for name in removed if name in record.fields)
    if new or gone:
        writer.emit(events.MemoryAnnotated(fields=new, removed=gone), record.id)


def add_tags(writer: Writer, record: Record, tags: Iterable[str]) -> None:
    if added := distinct([*record.tags, *tags])[len(record.tags) :]:
        writer.emit(events.MemoryTagged(added=added), record.id)


def _rescue(ws: Workspace, given: str) -> Located | None:
    """Answer a purge from elsewhere by keeping the words, as a new memory that is never sent."""
    purged = lookup.purged_with_prefix(ws, given)
    for store in ws.stores() if len(purged) == 1 and not ws.is_agent else ():
        with ws.writing(store) as writers:
            history = log.history(store.db, purged[0])
            if old := fold_record([e for e in history if e.type != events.MemoryPurged.type]):
                kept = old.restated(private=True, pending=old.pending, replaces=old.replaces)
                writers[store].emit(kept, new_id := events.new_id())
                log.erase(store.db, old.id)
                return Located.read(store, new_id)
    return None


def _all_lost(old: Sequence[str], new: Sequence[str]) -> str:
    """A new list that keeps nothing of the old one was often meant to add to it."""
    keeps_some = len(distinct([*old, *new])) < len(old) + len(new)
    return "" if keeps_some or not new else ", ".join(old)


def _set_tags(writer: Writer, record: Record, tags: tuple[str, ...]) -> None:
    added = tuple(name for name in tags if name not in record.tags)
    removed = tuple(name for name in record.tags if name not in tags)
    if added or removed:
        writer.emit(events.MemoryTagged(added=added, removed=removed), record.id)


def _move_handover(writer: Writer, record: Record, start: int) -> None:
    """What a memory replaced ends when it begins."""
    for edge in edges.touching(writer.store.db, [record.id]):
        if (edge.relation, edge.source) == (edges.SUPERSEDES, record.id):
            for old in catalog.by_ids(writer.store.db, [edge.target]).values():
                if start < old.valid_from:
                    message = f"That is before {old.id}, which it replaced, began."
                    raise SomnaError("refused", message)
                writer.emit(events.MemorySuperseded(valid_to=start), old.id, record.id)


def _named_tags(request: Tag) -> tuple[str, ...]:
    if tags := tag_names(request.tags):
        return tags
    raise bad_field("invalid_params", "tags", "is empty. Give at least one.")


def _amend(ws: Workspace, given: str, apply: Callable[[Writer, Record], None]) -> Located:
    memory = lookup.resolve(ws, given)
    with ws.writing(memory.store) as writers:
        apply(writers[memory.store], memory.reread().record)
        return memory.reread()


def _result(ws: Workspace, memory: Located) -> MemoryResult:
    return MemoryResult(memory=present_one(ws, memory))
