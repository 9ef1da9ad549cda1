"""Change what is said about a memory. Its text never changes: a correction is a new memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from somna import dates
from somna.api.results import MemoryResult
from somna.api.writes import Forget, OneMemory, Tag, Update
from somna.errors import SomnaError, bad_field
from somna.reading import lookup
from somna.reading.presenting import present_one
from somna.reading.versions import later_versions, require_current
from somna.reading.view import Located
from somna.store import arrivals, catalog, edges, events, log, remotes
from somna.store.database import Store, Writer
from somna.store.records import Record, fold_record
from somna.text.labels import distinct, one_line, tag_names
from somna.workspace import Workspace
from somna.writing import binding, ownership
from somna.writing.admission import Draft, admitting
from somna.writing.amending import amend


def update(ws: Workspace, request: Update) -> MemoryResult:
    plain = ("kind", "private", "confidence", "importance")
    changes = {name: value for name in plain if (value := getattr(request, name)) is not None}
    if request.title is not None:
        changes["title"] = one_line(request.title) or None
    if request.aliases is not None:
        changes["aliases"] = distinct(request.aliases)
    if request.valid_from is not None:
        changes["valid_from"] = dates.parse(request.valid_from, "start", "valid_from", ws.now)
    if request.expires_at is not None:
        expiry = None if request.expires_at.lower() in ("", "never") else request.expires_at
        changes["expires_at"] = dates.parse(expiry, "end", "expires_at", ws.now)
    if not changes and request.tags is None and not request.everywhere:
        raise SomnaError("invalid_params", "Nothing to update. Give a field, such as the kind.")
    notices: list[str] = []

    def apply(writer: Writer, record: Record) -> None:
        if changes or request.everywhere:
            ownership.require_right(ws, record)
        start = changes.get("valid_from", record.valid_from)
        ends = [changes.get("expires_at", record.expires_at), *record.successors.values()]
        if any(end is not None and end < start for end in ends):
            raise SomnaError("refused", "That would have the memory end before it began.")
        notices.extend(_all_lost("aliases", record.aliases, changes.get("aliases", ())))
        notices.extend(_all_lost("tags", record.tags, tag_names(request.tags or ())))
        change(writer, record, changes)
        if request.everywhere:
            binding.rebind(writer, record, None)
        if request.tags is not None:
            _set_tags(writer, record, tag_names(request.tags))
        if start != record.valid_from:
            _move_handover(writer, record, start)
        if request.private and (holders := remotes.holding(writer.store.db, record.id)):
            notices.append(
                f"It was sent to {holders[0].name} already, and stays there unless you purge it."
            )

    result = amend(ws, request.id, apply)
    for notice in notices:
        ws.notice(notice)
    return result


def pin(ws: Workspace, request: OneMemory) -> MemoryResult:
    def apply(writer: Writer, record: Record) -> None:
        require_current(ws.view, record)
        change(writer, record, {"pinned": True})
        if not ws.is_agent:
            arrivals.judge(writer.store.db, record.id, accepted=True, change=writer.change)

    return amend(ws, request.id, apply)


def unpin(ws: Workspace, request: OneMemory) -> MemoryResult:
    return amend(ws, request.id, lambda w, old: change(w, old, {"pinned": False}))


def tag(ws: Workspace, request: Tag) -> MemoryResult:
    tags = _named_tags(request)
    return amend(ws, request.id, lambda writer, old: add_tags(writer, old, tags))


def untag(ws: Workspace, request: Tag) -> MemoryResult:
    unwanted = {name.casefold() for name in _named_tags(request)}

    def apply(writer: Writer, record: Record) -> None:
        if removed := tuple(name for name in record.tags if name.casefold() in unwanted):
            writer.emit(events.MemoryTagged(removed=removed), record.id)

    return amend(ws, request.id, apply)


def forget(ws: Workspace, request: Forget) -> MemoryResult:
    def apply(writer: Writer, record: Record) -> None:
        ownership.require_right(ws, record)
        if not record.forgotten:
            writer.emit(events.MemoryForgotten(reason=request.reason), record.id)

    return amend(ws, request.id, apply)


def restore(ws: Workspace, request: OneMemory) -> MemoryResult:
    if not lookup.with_prefix(ws.view, request.id) and (saved := _rescue(ws, request.id)):
        return MemoryResult(memory=present_one(ws.view, saved))

    def apply(writer: Writer, record: Record) -> None:
        if record.forgotten or ws.view.state(record) == "dormant":
            writer.emit(events.MemoryRestored(), record.id)
        elif ws.view.state(record) == "archived":
            writer.emit(events.MemoryArchived(archived=False), record.id)
        elif ws.view.successors(record) and not later_versions(ws.view, record):
            for purged in ws.view.successors(record):
                writer.emit(events.MemoryReinstated(), record.id, purged)
        else:
            require_current(ws.view, record)

    return amend(ws, request.id, apply)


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
    """Keep the text of a memory that a teammate purged, as a new and private memory."""
    purged = lookup.purged_with_prefix(ws.view, given)
    for store in ws.stores() if len(purged) == 1 and not ws.is_agent else ():
        if old := _before_purge(store, purged[0]):
            draft = Draft(old.text, old.title, store.scope, earlier=old)
            with admitting(ws, [draft], store) as admission:
                if _before_purge(store, old.id):  # Another process may have erased it meanwhile.
                    event = old.restated(private=True, pending=old.pending, replaces=old.replaces)
                    new, _ = admission.admit(store, draft, event)
                    log.erase(store.db, old.id)
                    return Located(store, new)
    return None


def _before_purge(store: Store, memory_id: str) -> Record | None:
    return fold_record(
        [e for e in log.history(store.db, memory_id) if e.type != events.MemoryPurged.type]
    )


def _all_lost(name: str, old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """A new list that keeps nothing of the old one was often meant to add to it."""
    if old and new and len(distinct([*old, *new])) == len(old) + len(new):
        yield f"That replaced all its {name} ({', '.join(old)}). `somna undo` puts them back."


def _set_tags(writer: Writer, record: Record, tags: tuple[str, ...]) -> None:
    added = tuple(name for name in tags if name not in record.tags)
    removed = tuple(name for name in record.tags if name not in tags)
    if added or removed:
        writer.emit(events.MemoryTagged(added=added, removed=removed), record.id)


def _move_handover(writer: Writer, record: Record, start: int) -> None:
    """Move the end of each version that this memory replaced to its new start."""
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
