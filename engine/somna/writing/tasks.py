"""Give a memory a status, claim it, and put it away."""

from typing import Any

from somna import clock
from somna.api.results import MemoryResult
from somna.api.work import SetTask
from somna.api.writes import OneMemory
from somna.errors import SomnaError, bad_field
from somna.memory import lookup
from somna.memory.views import present_one
from somna.store import events
from somna.store.database import Writer
from somna.store.records import Record
from somna.text.labels import one_line
from somna.workspace import Workspace
from somna.writing import ownership


def task(ws: Workspace, request: SetTask) -> MemoryResult:
    wanted = stated(request.status, request.due, request.assignee, ws.now)
    if request.clear:
        if wanted:
            raise bad_field("invalid_params", "clear", "goes with no status, due date or assignee.")
        wanted = dict.fromkeys(("status", "due", "assignee"))
    if not wanted:
        raise SomnaError("invalid_params", "Give a status: todo, doing, done or dropped.")
    memory = lookup.resolve(ws, request.id)
    with ws.writing(memory.store) as writers:
        lookup.require_current(ws, memory := memory.reread())
        if memory.record.status is None or request.clear:  # A task is in no brief or rule file.
            ws.require_authority()
            ownership.require_right(ws, memory)
        change(ws, writers[memory.store], memory.record, wanted)
        memory = memory.reread()
    return MemoryResult(memory=present_one(ws, memory))


def archive(ws: Workspace, request: OneMemory) -> MemoryResult:
    memory = lookup.resolve(ws, request.id)
    ownership.require_right(ws, memory)
    with ws.writing(memory.store) as writers:
        if (memory := memory.reread()).record.standing != "archived":
            lookup.require_current(ws, memory, allow_expired=True)
            writers[memory.store].emit(events.MemoryArchived(archived=True), memory.record.id)
        memory = memory.reread()
    return MemoryResult(memory=present_one(ws, memory))


def stated(
    status: str | None, due: str | None, assignee: str | None, now: int, path: str = ""
) -> dict[str, Any]:
    wanted: dict[str, Any] = {"status": status} if status else {}
    if due is not None:
        wanted["due"] = clock.parse(
            None if due.lower() in ("", "never") else due, "end", f"{path}due", now
        )
    if assignee is not None:
        wanted["assignee"] = one_line(assignee) or None
    return wanted


def change(ws: Workspace, writer: Writer, record: Record, wanted: dict[str, Any]) -> None:
    """Call it under the write lock, which is what makes a claim exclusive.

    Its holder may say `doing` again, which shows that the clock has not been abandoned.
    """
    wanted = {"status": "todo", **wanted} if record.status is None else wanted
    is_claim = wanted.get("status") == "doing"
    if is_claim and (holder := record.holder):
        author = ws.author()
        is_same_session = (
            author.actor == "person"
            or None in (holder.session, author.session)
            or holder.session == author.session
        )
        if (holder.worker, holder.actor) != (author.name, author.actor) or not is_same_session:
            where = " in another session" * (holder.worker == author.name)
            raise SomnaError(
                "refused",
                f"{holder.worker} has claimed {record.id}{where}. "
                "Take another, or if they have stopped, set it to `todo` first.",
            )
    changes = {name: value for name, value in wanted.items() if getattr(record, name) != value}
    if changes or is_claim:
        writer.emit(events.TaskChanged(**(wanted if is_claim else changes)), record.id)


def hand_on(writer: Writer, old: Record, new: Record) -> None:
    """A task's successor is the same task, and its clock goes on for the same worker."""
    if old.status and not new.status:
        holder = old.holder
        writer.emit(
            events.TaskChanged(
                status=old.status,
                due=old.due,
                assignee=old.assignee,
                worker=(holder.worker, holder.actor, holder.session) if holder else None,
                idle=bool(holder and holder.end is not None),
            ),
            new.id,
        )
