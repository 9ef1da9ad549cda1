"""The meaning signal: the likeness between a question and each memory's closest chunk."""

from collections.abc import Iterable

import numpy as np

from somna.encoder import packing
from somna.encoder.comparing import Vectors
from somna.encoder.model import Encoder
from somna.encoder.passages import passage
from somna.recall.corpus import Corpus
from somna.store import projection, vectors
from somna.store.database import Store

# Memories written without the encoder are encoded in passing, up to this many, and not stored.
MOST_ENCODED_IN_PASSING = 30


class VectorCache:
    """One store's vectors in memory, topped up as others write."""

    _identity: tuple[str, str | None] | None = None

    def refresh(self, encoder: Encoder, store: Store, size: int) -> None:
        db, model, profile = store.db, encoder.files.vector_key, encoder.files.profile
        if self._identity != (identity := (model, projection.generation(db))):
            self._identity, self._profile, self._position = identity, profile, 0
            self._sealed = self._recent = packing.pack([], profile.dimensions)
            self._stored = np.zeros(1, bool)  # By key.
            self._in_passing: set[int] = set()
        if (latest := vectors.last_position(db)) > self._position:
            blocks = [] if self._position else vectors.blocks(db, model)
            if blocks:
                self._sealed = packing.from_blocks([b[1:] for b in blocks], profile.dimensions)
                self._note(self._sealed.keys)
            loose = vectors.loose(db, model, self._position, [number for number, *_ in blocks])
            self._note(self._put(loose))
            self._position = latest
        self.unencoded = 0
        if (stored := int(np.count_nonzero(self._stored))) < size:
            missing = vectors.missing(db, model, MOST_ENCODED_IN_PASSING)
            self.unencoded = size - stored - len(missing)
            self._put(
                (key, encoder.encode_passage(passage(record.title, record.text)))
                for key, record in missing.items()
                if key not in self._in_passing
            )
            self._in_passing.update(missing)

    def likenesses(self, question: Vectors) -> Vectors:
        size = max(len(self._stored), self._recent.keys.max(initial=0) + 1)
        return packing.likenesses(self._profile, (self._sealed, self._recent), question, size)

    def chunk_likenesses(self, key: int, question: Vectors) -> list[float]:
        return packing.of_chunks(self._profile, (self._sealed, self._recent), question, key)

    def _note(self, keys: packing.Keys) -> None:
        if (end := keys.max(initial=0) + 1) > len(self._stored):
            self._stored = np.concatenate([self._stored, np.zeros(end - len(self._stored), bool)])
        self._stored[keys] = True

    def _put(self, encoded: Iterable[tuple[int, bytes]]) -> packing.Keys:
        new = packing.pack(encoded, self._profile.dimensions)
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
        self._corpus, self._vector = corpus, vector
        self._likenesses: dict[int, Vectors] = {}
        self.unencoded = 0
        for store, offset in corpus.parts:
            table = store.cache(VectorCache)
            table.refresh(encoder, store, corpus.sizes[offset])
            self.unencoded += table.unencoded
            likenesses = self._likenesses[offset] = table.likenesses(vector)
            hidden = np.fromiter(corpus.hidden_keys[offset], np.int64)
            likenesses[hidden[hidden < len(likenesses)]] = 0

    def likeness(self, doc: int) -> float:
        offset = self._corpus.offset(doc)
        likenesses = self._likenesses[offset]
        return likenesses.item(doc - offset) if doc - offset < len(likenesses) else 0.0

    def chunk_likenesses(self, doc: int, vector: Vectors | None = None) -> list[float]:
        """Of each chunk of a memory, to the question or to another vector."""
        [(store, _, [key])] = self._corpus.by_store([doc])
        asked = self._vector if vector is None else vector
        return store.cache(VectorCache).chunk_likenesses(key, asked)

    def closest(self, count: int) -> list[int]:
        """Up to `count` docs from each store, in no order."""
        docs = []
        for offset, likenesses in self._likenesses.items():
            keys = np.argpartition(-likenesses, min(count, len(likenesses) - 1))[:count]
            docs += (offset + keys[likenesses[keys] > 0]).tolist()
        return docs
