"""The meaning signal: the cosine between a question and each memory's closest chunk."""

from collections.abc import Iterable
from typing import cast

import numpy as np

from somna.encoder import packing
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
        self._sealed = self._recent = packing.pack([], encoder.dimensions)
        self._stored = np.zeros(1, bool)  # By key.
        self._in_passing: set[int] = set()

    def refresh(self, store: Store, size: int) -> None:
        db, model = store.db, self._encoder.files.fingerprint
        if (latest := vectors.last_position(db)) > self._position:
            blocks = [] if self._position else vectors.blocks(db, model)
            if blocks:
                self._sealed = packing.from_blocks(
                    [b[1:] for b in blocks], self._encoder.dimensions
                )
                self._note(self._sealed.keys)
            loose = vectors.loose(db, model, self._position, [number for number, *_ in blocks])
            self._note(self._put(loose))
            self._position = latest
        self.unencoded = 0
        if (stored := int(np.count_nonzero(self._stored))) < size:
            missing = vectors.missing(db, model, MOST_ENCODED_IN_PASSING)
            self.unencoded = size - stored - len(missing)
            self._put(
                (key, self._encoder.encode_passage(vectors.passage(record.title, record.text)))
                for key, record in missing.items()
                if key not in self._in_passing
            )
            self._in_passing.update(missing)

    def cosines(self, question: Vectors) -> Vectors:
        """Indexed by key; zero where there is no vector, or no likeness."""
        best = np.zeros(max(len(self._stored), self._recent.keys.max(initial=0) + 1), np.float32)
        for part in (self._sealed, self._recent):
            np.maximum.at(best, part.keys, packing.cosines(part, question))
        return best

    def _note(self, keys: packing.Keys) -> None:
        if (end := keys.max(initial=0) + 1) > len(self._stored):
            self._stored = np.concatenate([self._stored, np.zeros(end - len(self._stored), bool)])
        self._stored[keys] = True

    def _put(self, encoded: Iterable[tuple[int, bytes]]) -> packing.Keys:
        new = packing.pack(encoded, self._encoder.dimensions)
        if len(new.keys):
            known = new.keys[new.keys < len(self._stored)]
            for part in (
                (self._sealed, self._recent) if self._stored[known].any() else (self._recent,)
            ):
                part.scales[np.isin(part.keys, new.keys)] = 0
            self._recent = self._recent.joined(new)
        return new.keys


class MeaningSignal:
    def __init__(self, corpus: Corpus, encoder: Encoder, vector: Vectors) -> None:
        self._corpus = corpus
        self._cosines: dict[int, Vectors] = {}
        self.unencoded = 0
        for store, offset in corpus.parts:
            table = _table(store, encoder)
            table.refresh(store, corpus.sizes[offset])
            self.unencoded += table.unencoded
            cosines = self._cosines[offset] = table.cosines(vector)
            hidden = np.fromiter(corpus.hidden_keys[offset], np.int64)
            cosines[hidden[hidden < len(cosines)]] = 0

    def cosine(self, doc: int) -> float:
        offset = self._corpus.offset(doc)
        cosines = self._cosines[offset]
        return cosines.item(doc - offset) if doc - offset < len(cosines) else 0.0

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
