"""Show one memory, or list many."""

import heapq
from itertools import islice

from msgspec.structs import replace

from somna import clock
from somna.api.reads import Filters, ListMemories
from somna.api.results import ListResult, MemoryResult
from somna.api.writes import OneMemory
from somna.memory import lookup
from somna.memory.lookup import Located
from somna.memory.views import present, present_one
from somna.store.selection import Selection
from somna.text.labels import tag_names
from somna.workspace import Workspace


def show(ws: Workspace, request: OneMemory) -> MemoryResult:
    return MemoryResult(memory=present_one(ws, lookup.resolve(ws, request.id)))


def list_memories(ws: Workspace, request: ListMemories) -> ListResult:
    selection = replace(
        selection_for(ws, request),
        history=request.all,
        states=tuple(request.states),
        pinned=request.pinned,
        disputed=request.disputed,
    )
    stores = ws.stores(request.scope)
    if not request.all:
        stores = stores[:1]  # The project's; outside any project, the user's.
    end = None if request.limit is None else request.offset + request.limit
    pages = [[Located(s, record) for record in selection.newest(s.db, end)] for s in stores]
    merged = heapq.merge(*pages, key=lambda memory: -memory.record.recorded_at)
    return ListResult(
        memories=present(ws, list(islice(merged, request.offset, end))),
        total=sum(selection.count(store.db) for store in stores),
    )


def selection_for(ws: Workspace, filters: Filters) -> Selection:
    return Selection(
        now=ws.now,
        kinds=tuple(filters.kinds),
        tags=tag_names(filters.tags),
        since=clock.parse(filters.since, "start", "since", ws.now),
        until=clock.parse(filters.until, "end", "until", ws.now),
    )
