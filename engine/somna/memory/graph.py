"""What lies around one memory: its stored edges, and what it has in common with others."""

from collections.abc import Collection, Iterator

from somna.api.results import Anchor, Hub, Memory, Neighbour, NeighboursResult
from somna.api.writes import OneMemory
from somna.memory import lookup, themes
from somna.memory.lookup import Located
from somna.memory.views import present, present_link, present_one
from somna.memory.wikilinks import Wiki
from somna.store import catalog, edges, word_index
from somna.store.word_index import MOST_SHARING
from somna.text.places import Place
from somna.workspace import Workspace

MOST_NEIGHBOURS = 50
SESSION_REACH = 2


def neighbours(ws: Workspace, request: OneMemory) -> NeighboursResult:
    memory = lookup.resolve(ws, request.id)
    shown = present_one(ws, memory)
    return NeighboursResult(
        memory=shown,
        neighbours=linked(ws, memory, MOST_NEIGHBOURS),
        hubs=[hub for hub in _hubs(ws, memory, shown) if hub.memories or hub.anchor],
    )


def linked(ws: Workspace, memory: Located, limit: int | None = None) -> list[Neighbour]:
    """The heaviest first."""
    memory_id = memory.record.id
    found = [(s, edge) for s in ws.stores() for edge in edges.touching(s.db, [memory_id])]
    found += [(memory.store, e) for e in Wiki(ws.stores(), ws.now).edges_touching([memory])]
    links = [(edge.far_end(memory_id), present_link(ws, store, edge)) for store, edge in found]
    links = sorted(links, key=lambda each: -each[1].weight)[:limit]
    ends = lookup.with_ids(ws, {end for end, _ in links})
    shown = {end.id: end for end in present(ws, list(ends.values()))}
    return [Neighbour(link=link, memory=shown[end]) for end, link in links if end in shown]


def _hubs(ws: Workspace, memory: Located, shown: Memory) -> Iterator[Hub]:
    store, record = memory

    def hub(via: str, name: str, keys: Collection[int], anchor: Anchor | None = None) -> Hub:
        found = catalog.by_keys(store.db, keys).values()
        others = [Located(store, r) for r in found if r.id != record.id and r.is_current(ws.now)]
        return Hub(via=via, name=name, anchor=anchor, memories=present(ws, others[:MOST_SHARING]))

    for anchor in shown.anchors:
        there = catalog.anchored_in(store.db, anchor.path)
        keys = [key for symbol, key in there if symbol == (anchor.symbol or "")]
        yield hub("code", str(Place(anchor.path, anchor.symbol)), keys, anchor)
    in_code = {name.lower() for place in record.places for name in (place.name, place.symbol or "")}
    for _, entity, name in word_index.entities_of(store.db, catalog.by_ids(store.db, [record.id])):
        naming = word_index.naming(store.db, entity, MOST_SHARING + 1)
        if len(naming) <= MOST_SHARING and name.lower() not in in_code:
            yield hub("entity", name, naming)
    if record.session is not None:
        beside = catalog.session_neighbours(store.db, record, SESSION_REACH)
        yield hub("session", record.session, [key for key, _ in beside])
    for theme in themes.of_memory(ws, memory):
        yield hub("theme", theme.name, catalog.by_ids(store.db, theme.members[: MOST_SHARING + 1]))
