"""The edges that `[[links]]` make. They are worked out on reading, so they go with their text."""

from collections.abc import Iterator, Sequence

from somna.reading.versions import latest_version
from somna.reading.view import Located, View
from somna.store import catalog, edges
from somna.store.database import Store
from somna.store.edges import MENTIONS, SUPERSEDES, Edge
from somna.store.records import Record
from somna.text.labels import slug
from somna.text.wikilinks import names_in


class Wiki:
    def __init__(self, view: View, stores: Sequence[Store] | None = None) -> None:
        self._view, self._stores = view, stores or view.stores()
        self._resolved: dict[str, Located | None] = {}

    def resolve(self, name: str) -> Located | None:
        """Present names go first, then people's memories, then titles, then the oldest."""
        key = slug(name)
        if key not in self._resolved:
            ranked = sorted(self._candidates(key), key=lambda candidate: candidate[0])
            self._resolved[key] = ranked[0][1] if ranked else None
        return self._resolved[key]

    def dangling(self, record: Record) -> list[str]:
        return [name for name in names_in(record.text) if self.resolve(name) is None]

    def edges_touching(self, memories: Sequence[Located]) -> list[Edge]:
        """Only current memories' links lead in."""
        stores = [store for store in self._stores if catalog.has_mentions(store.db)]
        if not stores:
            return []
        near = {memory.record.id: memory.record for memory in memories}
        names = set(self._names(memories))
        mentioning = [r for store in stores for r in catalog.mentioning(store.db, names)]
        sources = near | {r.id: r for r in mentioning if self._view.shows(r)}
        pairs = (
            (source.id, target.record.id)
            for source in sources.values()
            for target in filter(None, map(self.resolve, names_in(source.text)))
        )
        return [
            Edge(source, target, MENTIONS, made=True)
            for source, target in dict.fromkeys(pairs)
            if source != target and (source in near or target in near)
        ]

    def _candidates(self, key: str) -> Iterator[tuple[tuple[int, ...], Located]]:
        for order, store in enumerate(self._stores):
            keys = catalog.titled(store.db, key, exactly=True)
            found = catalog.by_keys(store.db, keys) | catalog.by_ids(store.db, [key])
            for record in found.values():
                latest = latest_version(self._view, store, record)
                if self._view.shows(latest) or self._view.state(latest) == "archived":
                    names = [slug(name) for name in (latest.title or "", *latest.aliases)]
                    is_former = key not in names and key != record.id
                    is_agents, is_alias = record.actor != "person", key != names[0]
                    rank = (latest.archived, is_former, is_agents, is_alias, order, record.counter)
                    yield rank, Located(store, latest)

    def _names(self, memories: Sequence[Located]) -> Iterator[str]:
        """All that may lead to these memories, or to their earlier versions."""
        for store in self._stores:
            records = [memory.record for memory in memories if memory.store is store]
            seen: set[str] = set()
            while records:
                ids = {record.id for record in records}
                seen |= ids
                yield from (slug(name) for r in records for name in (r.id, *r.all_names))
                earlier = {edge.target for edge in edges.leaving(store.db, ids, SUPERSEDES)} - seen
                records = list(catalog.by_ids(store.db, earlier).values()) if earlier else []
