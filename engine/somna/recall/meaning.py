"""The meaning signal: the cosine between a question and each memory's closest chunk."""

from collections.abc import Iterable
from typing import cast

import numpy as np

from somna.encoder.model import Encoder, Vectors
from somna.recall.corpus import Corpus
from somna.store import projection, vectors
from somna.store.database import Store

# Memories written without the encoder are encoded in passing, up to this many, and not stored.
MOST_ENCODED_IN_PASSING = 100


class VectorTable:
    """One store's vectors in memory, topped up as others write."""

    def __init__(self, encoder: Encoder, generation: str | None) -> None:
        self.identity = (encoder.files.fingerprint, generation)
        self.unencoded = 0
        self._encoder = encoder
        self._position = 0
        self._keys = np.empty(0, np.int64)
        self._rows: Vectors = np.empty((0, encoder.dimensions), np.float32)
        self._stored: set[int] = set()
        self._in_passing: set[int] = set()

    def refresh(self, store: Store, size: int) -> None:
        model = self._encoder.files.fingerprint
        if added := vectors.added_after(store.db, model, self._position):
            self._position = added[-1][0]
            self._put([(key, data) for _, key, data in added])
            self._stored.update(key for _, key, _ in added)
        self.unencoded = 0
        if len(self._stored) < size:
            missing = vectors.missing(store.db, model, MOST_ENCODED_IN_PASSING)
            self.unencoded = size - len(self._stored) - len(missing)
            self._put(
                (key, self._encoder.encode_passage(vectors.passage(record.title, record.text)))
                for key, record in missing.items()
                if key not in self._in_passing
            )
            self._in_passing.update(missing)

    def cosines(self, question: Vectors) -> Vectors:
        """Indexed by key; zero where there is no vector, or no likeness."""
        best = np.zeros(self._keys.max(initial=0) + 1, np.float32)
        np.maximum.at(best, self._keys, self._rows @ question)
        return best

    def _put(self, encoded: Iterable[tuple[int, bytes]]) -> None:
        dimensions = self._encoder.dimensions
        whole = {key: data for key, data in encoded if len(data) % (4 * dimensions) == 0}
        if not whole:
            return
        keys = np.repeat(list(whole), [len(data) // (4 * dimensions) for data in whole.values()])
        rows = np.frombuffer(b"".join(whole.values()), "<f4").reshape(-1, dimensions)
        if len(self._keys):
            kept = ~np.isin(self._keys, keys)
            keys = np.concatenate([self._keys[kept], keys])
            rows = np.concatenate([self._rows[kept], rows])
        self._keys, self._rows = keys, rows


class MeaningSignal:
    def __init__(self, corpus: Corpus, encoder: Encoder, question: str) -> None:
        self._corpus = corpus
        self._cosines: dict[int, Vectors] = {}
        self.unencoded = 0
        vector = encoder.encode_question(question)
        for store, offset in corpus.parts:
            table = _table(store, encoder)
            table.refresh(store, corpus.sizes[offset])
            self.unencoded += table.unencoded
            self._cosines[offset] = table.cosines(vector)
        for _, offset, keys in corpus.by_store(corpus.hidden):
            cosines = self._cosines[offset]
            cosines[[key for key in keys if key < len(cosines)]] = 0

    def cosine(self, doc: int) -> float:
        offset = self._corpus.offset(doc)
        cosines = self._cosines[offset]
        return float(cosines[doc - offset]) if doc - offset < len(cosines) else 0.0

    def closest(self, count: int) -> list[int]:
        """Up to `count` docs from each store, in no order."""
        docs = []
        for offset, cosines in self._cosines.items():
            keys = np.argpartition(-cosines, min(count, len(cosines) - 1))[:count]
            docs += (offset + keys[cosines[keys] > 0]).tolist()
        return docs


def _table(store: Store, encoder: Encoder) -> VectorTable:
    generation = projection.generation(store.db)
    table = cast("VectorTable | None", store.caches.get(__name__))
    if table is None or table.identity != (encoder.files.fingerprint, generation):
        table = store.caches[__name__] = VectorTable(encoder, generation)
    return table
