"""Find the memories that a new one may repeat or contradict, for its writer to judge."""

from somna.reading.view import Located
from somna.recall.alike import READ_CHARACTERS, WordNeighbours
from somna.store import catalog, vectors
from somna.text.terms import terms
from somna.workspace import Workspace

MOST_SIMILAR = 3
CANDIDATES = 24  # Some of them are no longer current.
LIKENESS = 0.5
SHARED_WORDS = 0.5  # Of the shorter text, without an encoder.


def similar_to(ws: Workspace, memory: Located) -> list[Located]:
    """The closest first, from the memory's own store."""
    store, record = memory
    by_meaning = _by_meaning(ws, memory)
    keys = (
        WordNeighbours(store.db).of(record.text, CANDIDATES) if by_meaning is None else by_meaning
    )
    found = catalog.by_keys(store.db, keys)
    others = (found[key] for key in keys if key in found and ws.view.shows(found[key]))
    close = [
        Located(store, other)
        for other in others
        if other.id not in (record.id, record.replaces)
        if by_meaning is not None or _shared(record.text, other.text) >= SHARED_WORDS
    ]
    return close[:MOST_SIMILAR]


def _by_meaning(ws: Workspace, memory: Located) -> list[int] | None:
    store, record = memory
    encoder = ws.model.encoder()
    stored = encoder and vectors.of_memories(store.db, encoder.files.vector_key, [record.id])
    if not encoder or not stored:
        return None
    from somna.encoder.comparing import chunks_of
    from somna.recall.meaning import VectorCache

    table = store.cache(VectorCache)
    table.refresh(encoder, store, catalog.size(store.db))
    likenesses = table.likenesses(chunks_of(encoder.files.profile, stored[record.id])[0])
    close = (likenesses >= LIKENESS).nonzero()[0]
    keys: list[int] = close[(-likenesses[close]).argsort(kind="stable")][:CANDIDATES].tolist()
    return keys


def _shared(first: str, second: str) -> float:
    one, other = ({t.key for t in terms(text[:READ_CHARACTERS])} for text in (first, second))
    return len(one & other) / max(min(len(one), len(other)), 1)
