"""The stores in reach, seen as one collection.

A `doc` is a memory's number in that collection: its store's offset plus its key.
"""

from collections.abc import Collection, Iterator, Sequence

from somna.memory.lookup import Located
from somna.store import catalog
from somna.store.database import Store
from somna.store.selection import Selection

_STRIDE = 1 << 40


class Corpus:
    def __init__(self, stores: Sequence[Store], selection: Selection) -> None:
        self.now = selection.now
        self.parts = [(store, index * _STRIDE) for index, store in enumerate(stores)]
        self.sizes = {offset: catalog.size(store.db) for store, offset in self.parts}
        self.size = sum(self.sizes.values())
        self.hidden: set[int] = set()
        self._loaded: dict[int, Located] = {}
        for store, offset in self.parts:
            hidden, earlier = selection.hidden(store.db)
            self.hidden.update(offset + key for key in hidden)
            self._loaded |= {offset + key: Located(store, old) for key, old in earlier.items()}

    def __getitem__(self, doc: int) -> Located:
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
