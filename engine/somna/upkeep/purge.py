"""Erase a memory for good."""

from somna.api.results import PurgeResult
from somna.api.writes import OneMemory
from somna.briefing import rules
from somna.memory import lookup
from somna.store import erasure, log
from somna.workspace import Workspace
from somna.writing import ownership


def purge(ws: Workspace, request: OneMemory) -> PurgeResult:
    """Safe to repeat, so that a purge that was cut short can be finished."""
    already = (
        [] if lookup.with_prefix(ws, request.id) else lookup.purged_with_prefix(ws, request.id)
    )
    if len(already) == 1:
        memory_id, versions = already[0], []
    else:
        memory = lookup.resolve(ws, request.id)
        ownership.require_right(ws, memory)
        memory_id = memory.record.id
        versions = [m.record.id for m in lookup.lineage(ws, memory) if m.record.id != memory_id]
    stores = [store for store in ws.stores() if log.mentioning(store.db, memory_id)]
    with ws.writing(*stores) as writers:
        for writer in writers.values():
            erasure.erase(writer, memory_id, ws.progress("Purging"))
    rules.withdraw_everywhere(ws)
    for store in stores:
        for backup in erasure.scrub(store, memory_id):
            ws.notice(f"Deleted {backup}: it was too damaged to purge the memory from.")
    return PurgeResult(id=memory_id, lineage=versions)
