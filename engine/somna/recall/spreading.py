"""Spread activation from the best matches over the graph.

An edge lifts its far end by a share of the gap between the two. So a memory never passes the
one that led to it, and a hub gains nothing from having many neighbours.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator
from math import sqrt
from typing import NamedTuple

from somna.graph.wikilinks import Wiki
from somna.reading.strength import Calendar
from somna.recall.corpus import Corpus
from somna.recall.relevance import Relevance
from somna.store import catalog, edges, word_index
from somna.store.word_index import MOST_SHARING
from somna.text.places import Place

MOST_HOPS = 3
SEEDS = 12
LINK_SHARE = 0.5
ENTITY_SHARE = 0.3
# By distance within a session. What follows a match tends to answer it.
NEIGHBOUR_SHARES = {1: 0.35, 2: 0.3, -1: 0.25, -2: 0.1}
SESSION_SHARE = 0.25
SYMBOL_SHARE = 0.45
CLASS_SHARE = 0.35
FILE_SHARE = 0.25
SMALLEST_LIFT = 0.01


class Step(NamedTuple):
    source: int
    target: int
    share: float
    via: str
    entity: str | None = None


class Activation:
    def __init__(self, corpus: Corpus, relevance: Relevance, candidates: dict[int, float]) -> None:
        self._corpus = corpus
        self._relevance = relevance
        self._wiki = Wiki(corpus.view, [store for store, _ in corpus.parts])
        self.levels = dict(candidates)
        self.paths: dict[int, tuple[Step, ...]] = {}
        seeds = list(candidates)[:SEEDS]
        corpus.load(seeds)
        # Inferred edges are weak evidence, so they carry one hop only; stored ones carry on.
        inferred = [*self._entities(seeds), *self._sessions(seeds), *self._code(seeds)]
        lifted = self._spread([*self._links(seeds), *inferred])
        for _ in range(MOST_HOPS - 1):
            lifted = self._spread(list(self._links(lifted)))
        self._lift_sessions(seeds)

    def _spread(self, steps: list[Step]) -> list[int]:
        """Take one hop, and return the most active of the memories that it lifted."""
        levels: dict[int, float] = {}
        paths = {}
        self._relevance.load({step.target for step in steps})
        for step in steps:
            if step.target not in self._corpus.hidden:
                own = self._relevance.of(step.target)
                level = own + step.share * (self.levels[step.source] - own)
                reached = levels.get(step.target, self.levels.get(step.target, own))
                if level > reached + SMALLEST_LIFT:
                    levels[step.target] = level
                    paths[step.target] = (*self.paths.get(step.source, ()), step)
        self.levels |= levels
        self.paths |= paths
        return heapq.nlargest(SEEDS, levels, key=levels.__getitem__)

    def _lift_sessions(self, seeds: list[int]) -> None:
        """Raise every candidate a little towards the best match of its session."""
        best = {self._corpus[doc].record.session: doc for doc in reversed(seeds)}
        best.pop(None, None)
        if not best:
            return
        self._corpus.load(self.levels)
        for doc, level in self.levels.items():
            leader = best.get(self._corpus[doc].record.session)
            if leader is not None and self._relevance.of(leader) > level:
                self.levels[doc] += SESSION_SHARE * (self._relevance.of(leader) - level)
                self.paths.setdefault(doc, (Step(leader, doc, SESSION_SHARE, "session"),))

    def _links(self, docs: Collection[int]) -> Iterator[Step]:
        self._corpus.load(docs)
        near = {self._corpus[doc].record.id: doc for doc in docs}
        found = []
        for store, _ in self._corpus.parts if near else ():
            if touching := edges.touching(store.db, near):
                calendar = Calendar(store.db, self._corpus.view.now)
                found += [(edge, calendar.weight(edge)) for edge in touching]
        found += [
            (edge, 1.0) for edge in self._wiki.edges_touching([self._corpus[d] for d in docs])
        ]
        far = self._corpus.docs_of({end for edge, _ in found for end in (edge.source, edge.target)})
        for edge, weight in found:
            for start, end in ((edge.source, edge.target), (edge.target, edge.source)):
                if start in near and end in far:
                    yield Step(near[start], far[end], LINK_SHARE * weight, edge.relation)

    def _entities(self, docs: Collection[int]) -> Iterator[Step]:
        for store, offset, keys in self._corpus.by_store(docs):
            for key, entity, name in word_index.entities_of(store.db, keys):
                if entity in self._relevance.whole.words.keys:
                    continue  # The word signal has already credited everything that names it.
                naming = word_index.naming(store.db, entity, MOST_SHARING + 1)
                if 1 < len(naming) <= MOST_SHARING:
                    share = ENTITY_SHARE / sqrt(len(naming) - 1)
                    for other in naming:
                        yield Step(offset + key, offset + other, share, "entity", name)

    def _sessions(self, docs: Collection[int]) -> Iterator[Step]:
        for doc in docs:
            store, record = self._corpus[doc]
            if record.session is not None:
                offset = self._corpus.offset(doc)
                for key, distance in catalog.session_neighbours(
                    store.db, record, max(NEIGHBOUR_SHARES)
                ):
                    yield Step(doc, offset + key, NEIGHBOUR_SHARES[distance], "session")

    def _code(self, docs: Collection[int]) -> Iterator[Step]:
        for doc in docs:
            store, record = self._corpus[doc]
            for place in record.places:
                rings = defaultdict(list)
                for symbol, key in catalog.anchored_in(store.db, place.path):
                    if (other := self._corpus.offset(doc) + key) != doc:
                        rings[_common_ground(place, symbol)].append(other)
                for (share, name), others in rings.items():
                    share /= sqrt(max(len(others) / MOST_SHARING, 1))
                    yield from (Step(doc, other, share, "code", name) for other in others)


def _common_ground(place: Place, other: str) -> tuple[float, str]:
    """The share that passes between two symbols of a file, and the name of what holds both."""
    own = place.symbol or ""
    if own and own == other:
        return SYMBOL_SHARE, own
    outermost = own.partition(".")[0]
    if own and outermost == other.partition(".")[0]:
        return CLASS_SHARE, outermost
    return FILE_SHARE, place.path
