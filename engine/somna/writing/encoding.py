"""Give memories their vectors. The encoder runs before the write lock is taken, never under it."""

from collections.abc import Iterable

from somna.memory.lookup import Located
from somna.store import vectors
from somna.store.database import Store
from somna.workspace import Workspace

CATCH_UP_PER_WRITE = 50  # Of the memories that were stored without the encoder.
_SLICE = 200  # Stored as it goes, so that an interrupted catch-up keeps its work.


class Encoded:
    """The vectors of passages that are about to be written; none, without an encoder."""

    def __init__(self, ws: Workspace, passages: Iterable[tuple[str | None, str]]) -> None:
        self._vectors: dict[tuple[str | None, str], bytes] = {}
        self.model = ""
        if encoder := ws.encoder():
            distinct = list(dict.fromkeys(passages))
            texts = [vectors.passage(*passage) for passage in distinct]
            encoded = encoder.encode_passages(texts, ws.progress("Encoding"))
            self._vectors = dict(zip(distinct, encoded, strict=True))
            self.model = encoder.files.fingerprint

    def store(self, memory: Located) -> None:
        store, record = memory
        if data := self._vectors.get((record.title, record.text)):
            vectors.put(store.db, self.model, [(record.id, data)])


def seal(ws: Workspace, store: Store) -> None:
    """Pack the vectors that have piled up, if the encoder is at hand."""
    found = ws.model_files() if store.writable else None
    if found is None or not (due := vectors.unsealed(store.db, found.fingerprint)):
        return
    if encoder := ws.encoder():
        from somna.encoder.packing import pack

        with store.locked():
            for number in due:
                packed = pack(
                    vectors.in_block(store.db, found.fingerprint, number), encoder.dimensions
                )
                vectors.seal(store.db, found.fingerprint, number, packed.as_block())


def catch_up(ws: Workspace, store: Store, limit: int | None = None) -> int:
    """Encode the memories that lack a vector, and count them."""
    encoder = ws.encoder()
    if encoder is None or not store.writable:
        return 0
    model = encoder.files.fingerprint
    missing = list(vectors.missing(store.db, model, -1 if limit is None else limit).values())
    advance = ws.progress("Encoding")
    for start in range(0, len(missing), _SLICE):
        records = missing[start : start + _SLICE]
        passages = [vectors.passage(record.title, record.text) for record in records]
        encoded = encoder.encode_passages(passages, lambda done, total: None)
        with store.locked():
            vectors.put(store.db, model, zip((r.id for r in records), encoded, strict=True))
        advance(start + len(records), len(missing))
    if missing:
        seal(ws, store)
    return len(missing)
