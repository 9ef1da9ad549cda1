"""Encode the stored memories that lack a vector. The encoder never runs under the write lock."""

from somna.encoder.passages import passage
from somna.store import vectors
from somna.store.database import Store
from somna.workspace import Workspace

CATCH_UP_PER_WRITE = 25  # Of the memories that were stored without the encoder.
_SLICE = 200  # Stored as it goes, so that an interrupted catch-up keeps its work.


def catch_up(ws: Workspace, store: Store, limit: int | None = None) -> int:
    """Encode the memories that lack a vector, pack each full block, and count those encoded."""
    found = ws.model.files() if store.writable else None
    if found is None:
        return 0
    db, model = store.db, found.vector_key
    missing = list(vectors.missing(db, model, -1 if limit is None else limit).values())
    encoder = ws.model.encoder() if missing or vectors.unsealed(db, model) else None
    if encoder is None:
        return 0
    from somna.encoder.packing import pack

    advance = ws.progress("Encoding")
    for start in range(0, len(missing), _SLICE):
        records = missing[start : start + _SLICE]
        passages = [passage(record.title, record.text) for record in records]
        encoded = encoder.encode_passages(passages, lambda done, total: None)
        with store.locked():
            vectors.put(db, model, zip((r.id for r in records), encoded, strict=True))
        advance(start + len(records), len(missing))
    with store.locked():
        for number in vectors.unsealed(db, model):
            packed = pack(vectors.in_block(db, model, number), encoder.files.profile.dimensions)
            vectors.seal(db, model, number, packed.as_block())
    return len(missing)
