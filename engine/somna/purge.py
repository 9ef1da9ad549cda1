"""Erase a memory for good."""

from collections.abc import Iterator

from somna import snapshots
from somna.api.results import PurgeResult
from somna.api.writes import OneMemory
from somna.briefing import rules
from somna.errors import SomnaError
from somna.exchange.vault.writing import withdraw
from somna.history import index as history_file
from somna.history import scanning
from somna.reading import lookup
from somna.reading.versions import lineage
from somna.reading.view import View
from somna.store import edges, erasure, events, log, remotes
from somna.store.database import Store, Writer
from somna.workspace import Workspace
from somna.writing import ownership


def purge(ws: Workspace, request: OneMemory) -> PurgeResult:
    """Safe to repeat, so that a purge that was cut short can be finished."""
    already = (
        []
        if lookup.with_prefix(ws.view, request.id)
        else lookup.purged_with_prefix(ws.view, request.id)
    )
    if len(already) == 1:
        memory_id, versions = already[0], []
    else:
        memory = lookup.resolve(ws.view, request.id)
        ownership.require_right(ws, memory.record)
        memory_id = memory.record.id
        versions = [
            m.record.id for m in lineage(ws.view, memory.record) if m.record.id != memory_id
        ]
    stores = [store for store in ws.stores() if log.mentioning(store.db, memory_id)]
    cautions = [note for store in stores for note in _cautions(store, memory_id)]
    spots = (spot for store in stores for spot in ws.view.stated(store).spots.get(memory_id, ()))
    cautions += (
        f"{spot} still says it. Delete it there, or it will be imported again." for spot in spots
    )
    for text in (m.record.text for m in lookup.with_ids(ws.view, [memory_id]).values()):
        _purge_history(ws, text)  # First, since its words are needed to find it.
    with ws.writing(*stores) as writers:
        for writer in writers.values():
            _spare_earlier(ws.view, writer, memory_id)
            erasure.erase(writer, memory_id, ws.progress("Purging"))
    rules.withdraw_everywhere(ws)
    for store in stores:
        withdraw(ws, store, memory_id)
        for backup in erasure.scrub(store, memory_id, snapshots.folders_to_purge(ws, store)):
            ws.notice(
                f"Deleted {backup}: it is damaged, so the memory could not be taken out of it."
            )
    for note in cautions:
        ws.notice(note)
    return PurgeResult(id=memory_id, lineage=versions)


def _purge_history(ws: Workspace, text: str) -> None:
    try:
        if refs := scanning.purge(ws, text):
            where = ", ".join(refs[:5]) + (" and more" if refs[5:] else "")
            ws.notice(
                f"Took {where} out of Somna's history. The transcript or commit still has it."
            )
    except SomnaError as error:
        if error.code != "store_damaged":
            raise
        history_file.erase(ws.project)
        ws.notice("Deleted the history: it is damaged, so the memory could not be taken out of it.")


def _spare_earlier(view: View, writer: Writer, memory_id: str) -> None:
    """A correction that holds only elsewhere must not take with it the version that holds here."""
    if memory_id in view.served.elsewhere:
        for old, new in edges.successions(writer.store.db):
            if new == memory_id:
                writer.emit(events.MemoryReinstated(), old, new)


def _cautions(store: Store, memory_id: str) -> Iterator[str]:
    """Where its words live on."""
    if names := [remote.name for remote in remotes.holding(store.db, memory_id)]:
        yield (
            f"Its text is still in the git history of the memory on {', '.join(names)}, in the "
            "copy of that beside this store, and with each teammate until they confirm the purge. "
            "`somna sync` sends the purge, and `somna sync --rewrite` also replaces that history. "
            "If it was a secret, change it."
        )
    for payload in map(events.read_payload, log.history(store.db, memory_id)):
        if isinstance(payload, events.MemoryImported):
            yield f"It came from {payload.file}. Delete it there, or an import brings it back."
