"""The stores in reach, seen as one collection.

A `doc` is a memory's number in that collection: its store's offset plus its key.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from somna.reading import current
from somna.reading.selection import Selection
from somna.reading.view import Located, View
from somna.store import catalog, log, projection, word_index
from somna.store.database import Store

_STRIDE = 1 << 40


class CountCache:
    """What is known of a store until its next write, an expiry, or a change of what is served."""

    revision: object = None

    def refresh(self, view: View, store: Store) -> "CountCache":
        revision = projection.generation(store.db), log.last_position(store.db), view.served
        if revision != self.revision or view.now not in self.times:
            self.ended, _ = Selection(view).hidden(store.db)
            self.times: range = range(view.now, current.next_expiry(view, store))
            self.size = catalog.size(store.db)
            self.holders: dict[str, int] = {}  # How many memories hold each term.
            self.revision = revision
        return self


class Corpus:
    def __init__(self, stores: Sequence[Store], selection: Selection) -> None:
        self.view = selection.view
        self.parts = [(store, index * _STRIDE) for index, store in enumerate(stores)]
        self._kept = [store.cache(CountCache).refresh(self.view, store) for store in stores]
        self.sizes = {
            offset: kept.size for (_, offset), kept in zip(self.parts, self._kept, strict=True)
        }
        self.size = sum(self.sizes.values())
        self.hidden: set[int] = set()
        self.hidden_keys: dict[int, set[int]] = {}
        self._loaded: dict[int, Located] = {}
        is_plain = selection == Selection(self.view)
        for (store, offset), kept in zip(self.parts, self._kept, strict=True):
            hidden, earlier = (kept.ended, {}) if is_plain else selection.hidden(store.db)
            self.hidden_keys[offset] = hidden
            if hidden:
                self.hidden = self.hidden.union(offset + k for k in hidden) if offset else hidden
            self._loaded |= {offset + key: Located(store, old) for key, old in earlier.items()}

    def __getitem__(self, doc: int) -> Located:
        if doc not in self._loaded:
            self.load([doc])
        return self._loaded[doc]

    def load(self, docs: Collection[int]) -> None:
        """Fetch many memories at once, ahead of asking for them one by one."""
        for store, offset, keys in self.by_store([d for d in docs if d not in self._loaded]):
            records = catalog.by_keys(store.db, keys)
            self._loaded |= {offset + key: Located(store, found) for key, found in records.items()}

    def by_store(self, docs: Collection[int]) -> Iterator[tuple[Store, int, list[int]]]:
        """Group docs as keys of their stores."""
        for store, offset in self.parts if docs else ():
            if keys := [doc - offset for doc in docs if offset <= doc < offset + _STRIDE]:
                yield store, offset, keys

    def offset(self, doc: int) -> int:
        return doc - doc % _STRIDE

    def docs_of(self, ids: Collection[str]) -> dict[str, int]:
        """The docs of those ids that are selected."""
        return {
            record.id: offset + key
            for store, offset in (self.parts if ids else ())
            for key, record in catalog.by_ids(store.db, ids).items()
            if offset + key not in self.hidden
        }

    def count_holders(self, terms: Collection[str]) -> dict[str, int]:
        counts = dict.fromkeys(terms, 0)
        for (store, _), kept in zip(self.parts, self._kept, strict=True):
            if unknown := [term for term in terms if term not in kept.holders]:
                kept.holders.update(word_index.count_holders(store.db, unknown))
            for term in terms:
                counts[term] += kept.holders[term]
        return counts

    def best_holders(self, worths: Mapping[str, float], count: int) -> dict[int, float]:
        """The best `count` selected docs of each store, with the worth of the terms they hold."""
        found: dict[int, float] = {}
        for store, offset in self.parts if worths else ():
            hidden = self.hidden_keys[offset]
            for limit in (count + min(len(hidden), count), count + len(hidden)):
                rows = word_index.best_holders(store.db, worths, limit)
                shown = {offset + key: worth for key, worth in rows if key not in hidden}
                if len(shown) >= count or len(rows) < limit:
                    break
            found |= shown
        return found

    def holding_all(self, terms: Sequence[str], limit: int) -> list[int]:
        """The latest that hold one term, or both of two."""
        return [
            offset + key
            for store, offset in self.parts
            for key in word_index.latest_holders(store.db, terms[0], limit, terms[-1])
        ]
