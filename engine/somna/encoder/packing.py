"""Vectors at one byte to a dimension: a quarter of the size, and a cosine off by about 0.001."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

from somna.encoder.comparing import Vectors
from somna.encoder.profiles import Profile

Keys = NDArray[np.int64]
Block = tuple[bytes, bytes, bytes]


class Packed(NamedTuple):
    """A row for each chunk of each memory."""

    keys: Keys
    scales: Vectors
    rows: NDArray[np.int8]

    def joined(self, other: "Packed") -> "Packed":
        return Packed(
            np.concatenate([self.keys, other.keys]),
            np.concatenate([self.scales, other.scales]),
            np.concatenate([self.rows, other.rows]),
        )

    def as_block(self) -> Block:
        return (
            self.keys.astype("<i8").tobytes(),
            self.scales.astype("<f4").tobytes(),
            self.rows.tobytes(),
        )


def pack(encoded: Iterable[tuple[int, bytes]], dimensions: int) -> Packed:
    whole = {key: data for key, data in encoded if len(data) % (4 * dimensions) == 0}
    chunks = np.array([len(data) // (4 * dimensions) for data in whole.values()], np.int64)
    rows = np.frombuffer(b"".join(whole.values()), "<f4").reshape(-1, dimensions)
    return Packed(np.repeat(np.array(list(whole), np.int64), chunks), *_quantised(rows))


def from_blocks(blocks: Sequence[Block], dimensions: int) -> Packed:
    whole = [
        b for b in blocks if len(b[0]) * dimensions == len(b[1]) * 2 * dimensions == len(b[2]) * 8
    ]
    keys, scales, rows = (b"".join(block[part] for block in whole) for part in range(3))
    return Packed(
        np.frombuffer(keys, "<i8"),
        np.frombuffer(scales, "<f4").copy(),
        np.frombuffer(rows, np.int8).reshape(-1, dimensions),
    )


def likenesses(profile: Profile, parts: Sequence[Packed], question: Vectors, size: int) -> Vectors:
    """By key, the likeness of each memory's closest chunk; zero if it has none, or is unlike."""
    best, (scale, row) = np.zeros(size, np.float32), _quantised(question[None])
    for part in (part for part in parts if len(part.keys)):
        # numpy has no quick product of bytes.
        products = np.asarray(simsimd.cdist(row, part.rows, "dot"), np.float32)[0]
        np.maximum.at(best, part.keys, profile.likeness(products * part.scales * scale[0]))
    return best


def of_chunks(
    profile: Profile, parts: Sequence[Packed], question: Vectors, key: int
) -> list[float]:
    """The likeness of each chunk of one memory, in their order."""
    found: list[float] = []
    for part in parts:
        own = (part.keys == key) & (part.scales > 0)
        found += profile.likeness(part.rows[own] @ question * part.scales[own]).tolist()
    return found


def _quantised(rows: Vectors) -> tuple[Vectors, NDArray[np.int8]]:
    scales = np.maximum(np.abs(rows).max(axis=1, initial=0), 1e-9).astype(np.float32) / 127
    return scales, np.rint(rows / scales[:, None]).astype(np.int8)
