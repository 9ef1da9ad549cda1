"""Show one memory, or list many."""

import heapq
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from somna import dates
from somna.api.reads import ListMemories, Titles
from somna.api.results import ListResult, MemoryResult, Title, TitlesResult
from somna.api.writes import OneMemory
from somna.graph.wikilinks import Wiki
from somna.projects import everywhere
from somna.reading import lookup
from somna.reading.presenting import present, present_one
from somna.reading.selection import Selection
from somna.reading.strength import Calendar
from somna.reading.view import Located, View
from somna.store import catalog
from somna.store.database import Store
from somna.text.inert import excerpt
from somna.text.labels import slug
from somna.workspace import Workspace

WORKING_SET = 20


def show(view: View, request: OneMemory) -> MemoryResult:
    return MemoryResult(memory=present_one(view, lookup.resolve(view, request.id)))


def list_memories(ws: Workspace, request: ListMemories) -> ListResult:
    if not request.all_projects:
        return _list(ws.view, request)
    end = None if request.limit is None else request.offset + request.limit
    from_the_top = replace(request, offset=0, limit=end)
    visits, skipped = everywhere(ws, lambda there: _list(there.view, from_the_top), True)
    pages = (map(visit.label, visit.result.memories) for visit in visits)
    merged = heapq.merge(*pages, key=lambda memory: memory.recorded_at, reverse=True)
    return ListResult(
        memories=list(islice(merged, request.offset, end)),
        total=sum(visit.result.total for visit in visits),
        skipped=tuple(skipped),
    )


def _list(view: View, request: ListMemories) -> ListResult:
    selection = replace(
        Selection.of(view, request),
        history=request.all or request.branch is not None,
        branch=request.branch,
        states=tuple(
            request.states or (() if request.all or request.at or request.branch else ["live"])
        ),
        at=dates.parse(request.at, "end", "at", view.now),
        disputed=request.disputed,
    )
    stores = view.stores(request.scope)
    if not request.all:
        stores = stores[:1]  # The project's; outside any project, the user's.
    end = None if request.limit is None else request.offset + request.limit
    if request.working:
        chosen = working_set(view, stores, selection)
        return ListResult(memories=present(view, chosen[request.offset : end]), total=len(chosen))
    pages = [[Located(s, record) for record in selection.newest(s.db, end)] for s in stores]
    merged = heapq.merge(*pages, key=lambda memory: -memory.record.recorded_at)
    return ListResult(
        memories=present(view, list(islice(merged, request.offset, end))),
        total=sum(selection.count(store.db) for store in stores),
    )


def working_set(view: View, stores: Sequence[Store], selection: Selection) -> list[Located]:
    """The live memories that deserve most attention, the strongest first."""
    ranked = []
    for store in stores:
        calendar = Calendar(store.db, view.now)
        live = replace(selection, states=("live",)).newest(store.db)
        ranked += [(calendar.strength(record), Located(store, record)) for record in live]
    return [memory for _, memory in heapq.nlargest(WORKING_SET, ranked, key=lambda each: each[0])]


def titles(view: View, request: Titles) -> TitlesResult:
    wanted = slug(request.title)
    named = (
        Title(title=name, id=record.id, excerpt=excerpt(record.text))
        for store in view.stores()
        for key in dict.fromkeys(catalog.titled(store.db, wanted, exactly=request.exact))
        for _, record in view.shown_among(store, [key])
        for name in dict.fromkeys(record.names)
        if (wanted == slug(name) if request.exact else wanted in slug(name))
    )
    found = list(islice(named, request.limit))
    if request.exact and (linked := Wiki(view).resolve(wanted)):
        record = linked.record  # Where a `[[link]]` leads, if only by a former name or an id.
        title = next((t.title for t in found if t.id == record.id), record.title or request.title)
        found = [
            Title(title=title, id=record.id, excerpt=excerpt(record.text)),
            *(each for each in found if each.id != record.id),
        ]
    return TitlesResult(titles=found[: request.limit])
