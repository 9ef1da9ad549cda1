"""What recall is measured against. Each gives the places of the best texts."""

import re
import sqlite3
import weakref
from collections.abc import Callable, Sequence

import bm25s
import numpy as np
import Stemmer

from somna.encoder import files
from somna.encoder.choice import full_name
from somna.encoder.comparing import chunks_of
from somna.encoder.model import Encoder, load

DEPTH = 10

Peer = Callable[[str], list[int]]


def encoder_of(model: str) -> Encoder:
    found = files.find(full_name(model) or model)
    if found is None:
        raise SystemExit("The encoder is not downloaded.")
    return load(found)


def index(
    texts: Sequence[str], model: str, encoded: Sequence[bytes] | None = None
) -> dict[str, Peer]:
    encoder = encoder_of(model)
    encoded = encoded or encoder.encode_passages(texts, lambda done, total: None)
    return {"encoder": _by_cosine(encoder, encoded), "FTS5": _fts5(texts), "bm25s": _bm25s(texts)}


def _by_cosine(encoder: Encoder, encoded: Sequence[bytes]) -> Peer:
    """As in Somna, a long text is as close as its closest chunk."""
    matrix = chunks_of(encoder.files.profile, b"".join(encoded))
    starts = np.cumsum([0, *map(len, encoded[:-1])]) // matrix[0].nbytes

    def ask(question: str) -> list[int]:
        cosines = np.maximum.reduceat(matrix @ encoder.encode_question(question), starts)
        best = np.argpartition(-cosines, min(DEPTH, len(cosines) - 1))[:DEPTH]
        return sorted(best.tolist(), key=lambda place: -cosines[place])

    return ask


def _fts5(texts: Sequence[str]) -> Peer:
    """Porter stemming, BM25, and the question's words joined by OR."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize='porter unicode61')")
    db.executemany("INSERT INTO t (rowid, text) VALUES (?, ?)", enumerate(texts))

    def ask(question: str) -> list[int]:
        any_word = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question)) or '""'
        found = db.execute("SELECT rowid FROM t(?) ORDER BY rank LIMIT ?", [any_word, DEPTH])
        return [place for (place,) in found]

    weakref.finalize(ask, db.close)
    return ask


def _bm25s(texts: Sequence[str]) -> Peer:
    """With its English stop words, and Snowball stemming."""
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    retriever = bm25s.BM25()
    retriever.index(bm25s.tokenize(list(texts), **options), show_progress=False)

    def ask(question: str) -> list[int]:
        words = bm25s.tokenize([question], return_ids=False, **options)
        places, scores = retriever.retrieve(words, k=min(DEPTH, len(texts)), show_progress=False)
        return [int(place) for place, score in zip(places[0], scores[0], strict=True) if score > 0]

    return ask
