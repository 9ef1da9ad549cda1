"""Give a memory a status, claim it, and put it away."""

from typing import Any

from somna import dates
from somna.api.results import MemoryResult
from somna.api.work import SetTask
from somna.api.writes import OneMemory
from somna.errors import SomnaError, bad_field
from somna.reading.versions import require_current
from somna.store import events
from somna.store.database import Writer
from somna.store.records import Record
from somna.text.labels import one_line
from somna.workspace import Workspace
from somna.writing import ownership
from somna.writing.amending import amend


def task(ws: Workspace, request: SetTask) -> MemoryResult:
    wanted = given_fields(request.status, request.due, request.assignee, ws.now)
    if request.clear:
        if wanted:
            raise bad_field("invalid_params", "clear", "goes with no status, due date or assignee.")
        wanted = dict.fromkeys(("status", "due", "assignee"))
    if not wanted:
        raise SomnaError("invalid_params", "Give a status: todo, doing, done or dropped.")

    def apply(writer: Writer, record: Record) -> None:
        require_current(ws.view, record)
        if record.status is None or request.clear:  # A task is in no brief or rule file.
            ws.require_authority()
            ownership.require_right(ws, record)
        change(ws, writer, record, wanted)

    return amend(ws, request.id, apply)


def archive(ws: Workspace, request: OneMemory) -> MemoryResult:
    def apply(writer: Writer, record: Record) -> None:
        ownership.require_right(ws, record)
        if ws.view.state(record) != "archived":
            require_current(ws.view, record, allow_ended=True)
            writer.emit(events.MemoryArchived(archived=True), record.id)

    return amend(ws, request.id, apply)


def given_fields(
    status: str | None, due: str | None, assignee: str | None, now: int, path: str = ""
) -> dict[str, Any]:
    wanted: dict[str, Any] = {"status": status} if status else {}
    if due is not None:
        wanted["due"] = dates.parse(
            None if due.lower() in ("", "never") else due, "end", f"{path}due", now
        )
    if assignee is not None:
        wanted["assignee"] = one_line(assignee) or None
    return wanted


def change(ws: Workspace, writer: Writer, record: Record, wanted: dict[str, Any]) -> None:
    """Change a task. Call it under the write lock, so that only one worker can claim it.

    The holder may set `doing` again, to show that they are still at work.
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
            where = " in another session" if holder.worker == author.name else ""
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
