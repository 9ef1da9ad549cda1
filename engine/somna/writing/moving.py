"""Add to the end of a memory, or move it to the user's store."""

from somna.api.results import MemoryResult
from somna.api.work import Append
from somna.api.writes import Correct, OneMemory
from somna.documents import newline_of
from somna.errors import SomnaError
from somna.memory import lookup
from somna.memory.lookup import Located, latest_version
from somna.memory.views import present_one
from somna.store import arrivals, events
from somna.text.labels import distinct
from somna.workspace import Workspace
from somna.writing import gate, ownership, succession
from somna.writing.correct import correct
from somna.writing.encoding import Encoded
from somna.writing.links import write_edge
from somna.writing.remember import twin_of


def append(ws: Workspace, request: Append) -> MemoryResult:
    """It makes a new version. If another writer is first, the addition follows theirs."""
    memory = lookup.resolve(ws, request.id)
    while True:
        old = latest_version(memory.store, memory.reread().record)
        gap = newline_of(old.text) * (1 if old.text.endswith("\n") else 2)
        longer = Correct(old.id, old.text + gap + request.text)
        gate.admit(longer, stored=True)
        try:
            return correct(ws, longer)
        except SomnaError:
            if latest_version(memory.store, memory.reread().record).id == old.id:
                raise


def promote(ws: Workspace, request: OneMemory) -> MemoryResult:
    """The user's store gets it under a new id, with its links and without its anchors."""
    old = lookup.resolve(ws, request.id)
    if old.store.scope == "user":
        raise SomnaError("refused", f"Memory {old.record.id} is in your own store already.")
    lookup.require_current(ws, old)
    ownership.require_right(ws, old)
    if ws.is_agent and arrivals.unvetted_among(old.store.db, [old.record.id]):
        raise SomnaError("refused", "It came through a sync, and no person here has accepted it.")
    if old.record.status:
        raise SomnaError("refused", "A task stays in its project, with its dependencies and time.")
    own = ws.store_for_writing("user")
    encoded = Encoded(ws, [(old.record.title, old.record.text)])
    with ws.writing(old.store, own) as writers:
        lookup.require_current(ws, old := old.reread())
        record, writer = old.record, writers[own]
        former = (name for each in lookup.lineage(ws, old) for name in each.record.all_names)
        names = distinct([record.title or "", *record.aliases, *former])
        aliases = names[bool(record.title) :]  # So that links to them still resolve.
        twin = twin_of(writer, record.text, record.valid_from, record.expires_at)
        new_id = twin.id if twin else events.new_id()
        if twin:
            succession.reinforce(writer, twin, {"tags": record.tags}, None)
        else:
            writer.emit(record.restated(aliases=aliases, project=None), new_id)
            if record.confirmations:
                writer.emit(events.MemoryConfirmed(known_since=record.known_since), new_id)
        for edge in lookup.edges_touching(ws, [record.id]):
            if moved := succession.moved_edge(edge, record.id, new_id):
                write_edge(writer, moved)
        reason = "Promoted to a user's own store."
        writers[old.store].emit(events.MemoryForgotten(reason=reason), record.id)
        encoded.store(new := Located.read(own, new_id))
    if record.sightings:
        ws.notice("Its anchors stay behind: your own memories belong to no project's code.")
    return MemoryResult(memory=present_one(ws, new))
