"""Add to the end of a memory, or move it to the user's store."""

from somna.api.results import MemoryResult
from somna.api.work import Append
from somna.api.writes import Correct, OneMemory
from somna.documents import newline_of
from somna.errors import SomnaError
from somna.reading import lookup
from somna.reading.presenting import present_one
from somna.reading.versions import latest_version, lineage, require_current
from somna.reading.view import Located
from somna.store import arrivals, events
from somna.text.labels import distinct
from somna.workspace import Workspace
from somna.writing import ownership, succession
from somna.writing.admission import Draft, admitting
from somna.writing.correct import correct
from somna.writing.links import write_edge


def append(ws: Workspace, request: Append) -> MemoryResult:
    """It makes a new version. If another writer is first, the addition follows theirs."""
    memory = lookup.resolve(ws.view, request.id)
    while True:
        old = latest_version(ws.view, memory.store, memory.reread().record)
        gap = newline_of(old.text) * (1 if old.text.endswith("\n") else 2)
        try:
            return correct(ws, Correct(old.id, old.text + gap + request.text))
        except SomnaError:
            if latest_version(ws.view, memory.store, memory.reread().record).id == old.id:
                raise


def promote(ws: Workspace, request: OneMemory) -> MemoryResult:
    """The user's store gets it under a new id, with its links and without its anchors."""
    old = lookup.resolve(ws.view, request.id)
    if old.store.scope == "user":
        raise SomnaError("refused", f"Memory {old.record.id} is in your own store already.")
    require_current(ws.view, old.record)
    ownership.require_right(ws, old.record)
    if ws.is_agent and arrivals.unvetted_among(old.store.db, [old.record.id]):
        raise SomnaError("refused", "It came through a sync, and no person here has accepted it.")
    if old.record.status:
        raise SomnaError("refused", "A task stays in its project, with its dependencies and time.")
    own = ws.store_for_writing("user")
    draft = Draft(old.record.text, old.record.title, "user")
    with admitting(ws, [draft], old.store, own) as admission:
        require_current(ws.view, (old := old.reread()).record)
        record, writer = old.record, admission.writers[own]
        former = (name for each in lineage(ws.view, old.record) for name in each.record.all_names)
        names = distinct([record.title or "", *record.aliases, *former])
        aliases = names[1:] if record.title else names  # So that links to them still resolve.
        event = record.restated(aliases=aliases, project=None)
        new, created = admission.admit(own, draft, event, reuse=lambda same: True)
        if not created:
            succession.reinforce(writer, new, {"tags": record.tags}, None)
        elif record.confirmations:
            writer.emit(events.MemoryConfirmed(known_since=record.known_since), new.id)
        for edge in lookup.edges_touching(ws.view, [record.id]):
            if moved := succession.moved_edge(edge, record.id, new.id):
                write_edge(writer, moved)
        reason = "Promoted to a user's own store."
        admission.writers[old.store].emit(events.MemoryForgotten(reason=reason), record.id)
        promoted = Located.read(own, new.id)
    if record.sightings:
        ws.notice("Its anchors stay behind: your own memories belong to no project's code.")
    return MemoryResult(memory=present_one(ws.view, promoted))
