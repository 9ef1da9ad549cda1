"""What lies around one memory: its stored edges, and what it has in common with others."""

from collections.abc import Iterator

from somna.api.results import Anchor, Hub, Memory, Neighbour, NeighboursResult
from somna.api.writes import OneMemory
from somna.graph import themes
from somna.graph.wikilinks import Wiki
from somna.places.finding import memories_at
from somna.reading import lookup
from somna.reading.presenting import drifts_of, present, present_link, present_one
from somna.reading.view import Located, View
from somna.store import catalog, edges, word_index
from somna.store.word_index import MOST_SHARING
from somna.text.places import Place

MOST_NEIGHBOURS = 50
SESSION_REACH = 2


def neighbours(view: View, request: OneMemory) -> NeighboursResult:
    memory = lookup.resolve(view, request.id)
    shown = present_one(view, memory)
    return NeighboursResult(
        memory=shown,
        neighbours=linked(view, memory, MOST_NEIGHBOURS),
        hubs=[hub for hub in _hubs(view, memory, shown) if hub.memories or hub.anchor],
    )


def linked(view: View, memory: Located, limit: int | None = None) -> list[Neighbour]:
    """The heaviest first."""
    memory_id = memory.record.id
    found = [(s, edge) for s in view.stores() for edge in edges.touching(s.db, [memory_id])]
    found += [(memory.store, e) for e in Wiki(view).edges_touching([memory])]
    links = [(edge.far_end(memory_id), present_link(view, store, edge)) for store, edge in found]
    links = sorted(links, key=lambda each: -each[1].weight)[:limit]
    ends = lookup.with_ids(view, {end for end, _ in links})
    shown = {end.id: end for end in present(view, list(ends.values()))}
    return [Neighbour(link=link, memory=shown[end]) for end, link in links if end in shown]


def _hubs(view: View, memory: Located, shown: Memory) -> Iterator[Hub]:
    store, record = memory

    def hub(via: str, name: str, found: list[Located], anchor: Anchor | None = None) -> Hub:
        others = [each for each in found if each.record.id != record.id]
        return Hub(via=via, name=name, anchor=anchor, memories=present(view, others[:MOST_SHARING]))

    for anchor in shown.anchors:
        place, here = Place(anchor.path, anchor.symbol), memories_at(view, [anchor.path])
        here = [m for m in here if any(d.place == place for d in drifts_of(view, m.record))]
        yield hub("code", str(place), here, anchor)
    in_code = {name.lower() for place in record.places for name in (place.name, place.symbol or "")}
    for _, entity, name in word_index.entities_of(store.db, catalog.by_ids(store.db, [record.id])):
        naming = word_index.naming(store.db, entity, MOST_SHARING + 1)
        if len(naming) <= MOST_SHARING and name.lower() not in in_code:
            yield hub("entity", name, view.shown_among(store, naming))
    if record.session is not None:
        beside = catalog.session_neighbours(store.db, record, SESSION_REACH)
        yield hub("session", record.session, view.shown_among(store, [key for key, _ in beside]))
    for theme in themes.of_memory(view, memory):
        yield hub("theme", theme.name, lookup.in_order(view, theme.members[: MOST_SHARING + 1]))
