"""Vectors for history. Encoding is slow, so each turn gets two: its prompt and its last answer."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from somna.history.index import Index
from somna.history.wording import prose
from somna.text.chunks import chunks

if TYPE_CHECKING:
    from somna.encoder.model import Encoder

AT_ONCE = 64
SHORTEST_PROMPT = 40
SHORTEST_ANSWER = 150

# The end of a turn that is under way may get several vectors in turn, which does no harm.
_WAITING = f"""
    SELECT id FROM (
        SELECT min(id) AS id FROM entries
        WHERE kind = 'commit' OR kind = 'typed' AND length(text) >= {SHORTEST_PROMPT}
        GROUP BY source, turn
        UNION ALL
        SELECT max(id) FROM entries WHERE kind = 'answer' AND length(text) >= {SHORTEST_ANSWER}
        GROUP BY source, turn
    ) WHERE id NOT IN (SELECT entry FROM vectors WHERE model = ?) ORDER BY id DESC
"""


def waiting(index: Index, model: str) -> list[int]:
    """The entries that should have a vector and lack one, the last read first."""
    last = index.last_id()
    return [] if index.note("encoded") == [model, last] else index.db.column(_WAITING, [model])


def encode(
    index: Index,
    encoder: Encoder,
    has_time: Callable[[], bool],
    advance: Callable[[int, int], None] = lambda done, total: None,
    at_once: int = AT_ONCE,
) -> int:
    """Store vectors a few at a time, and say how many are left."""
    from somna.encoder import packing

    model, last = encoder.files.vector_key, index.last_id()
    ids = waiting(index, model)
    for start in range(0, len(ids), at_once):
        if not has_time():
            return len(ids) - start
        entries = index.with_ids(ids[start : start + at_once])
        texts = [chunks(prose(said.text) or said.text)[0] for said in entries]
        encoded = encoder.encode_passages(texts, lambda done, total: None)
        with index.db.transaction(write=True):
            for said, data in zip(entries, encoded, strict=True):
                block = packing.pack([(said.id, data)], encoder.files.profile.dimensions).as_block()
                sql = "REPLACE INTO vectors SELECT id, ?, ?, ?, ? FROM entries WHERE id = ?"
                index.db.rows(sql, [model, *block, said.id])
        advance(start + len(entries), len(ids))
    if index.note("encoded") != [model, last]:
        index.set_note("encoded", [model, last])
    return 0


def likenesses(index: Index, encoder: Encoder, question: str) -> dict[int, float]:
    """Between a question and each entry that has a vector."""
    from somna.encoder import packing

    profile, sql = encoder.files.profile, "SELECT keys, scales, rows FROM vectors WHERE model = ?"
    packed = packing.from_blocks(index.db.rows(sql, [encoder.files.vector_key]), profile.dimensions)
    if not len(packed.keys):
        return {}
    vector, size = encoder.encode_question(question), int(packed.keys.max()) + 1
    found = packing.likenesses(profile, [packed], vector, size)[packed.keys]
    return dict(zip(packed.keys.tolist(), found.tolist(), strict=True))
