"""Find the nearest texts: exactly while that is cheap, and otherwise within cells.

Cells are k-means clusters, about twice as many as the square root of the rows, and each row lies
in its three nearest. So the work grows with the power 1.5, and memory in step with the rows.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from somna.encoder.comparing import chunks_of
from somna.encoder.profiles import Profile

Matrix = NDArray[np.float32]
Rows = NDArray[np.intp]
Texts = NDArray[np.int32]
Pairs = tuple[Texts, Texts, Matrix]  # Of texts, with their cosines.

MOST_EXACT_PAIRS = 10_000_000
BLOCK_PAIRS = 2_000_000
CELLS_PER_ROW = 3
LARGEST_CELL = 3000
SAMPLE_PER_CELL = 16
ROUNDS = 3
_SLICE = 2000


def nearest(
    profile: Profile, encoded: Iterable[bytes], wanted: Sequence[int], count: int, floor: float
) -> Iterator[tuple[int, list[tuple[int, float]]]]:
    """Each wanted text, with up to `count` others of a likeness of `floor` or more, best first."""
    texts, others, cosines = _close_pairs(profile, encoded, wanted, count, profile.cosine(floor))
    likenesses = profile.likeness(cosines.astype(float)).round(2)
    order = np.lexsort((others, -likenesses, texts))
    texts, others, likenesses = texts[order], others[order], likenesses[order]
    starts, ends = texts.searchsorted(wanted, "left"), texts.searchsorted(wanted, "right")
    shared: dict[float, float] = {}  # There are few values, and the caller keeps them.
    for text, span in zip(wanted, map(slice, starts, ends), strict=True):
        near: dict[int, float] = {}
        for other, alike in zip(others[span].tolist(), likenesses[span].tolist(), strict=True):
            near.setdefault(other, shared.setdefault(alike, alike))
        yield text, list(near.items())[:count]


def _close_pairs(
    profile: Profile, encoded: Iterable[bytes], wanted: Sequence[int], count: int, least: float
) -> Pairs:
    """A pair may come more than once. The vectors are let go before the pairs are sorted."""
    data, sizes = bytearray(), []
    for each in encoded:
        data += (chunks := chunks_of(profile, each)).tobytes()
        sizes.append(len(chunks))
    matrix = chunks_of(profile, data)
    owners = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    is_wanted = np.isin(owners, wanted)
    is_small = is_wanted.sum() * len(matrix) <= MOST_EXACT_PAIRS
    cells = [np.arange(len(matrix))] if is_small else _cells(matrix)
    parts = [p for c in cells for p in _within(matrix, owners, c, c[is_wanted[c]], count, least)]
    none = owners[:0], owners[:0], np.empty(0, np.float32)
    texts, others, cosines = map(np.concatenate, zip(none, *parts, strict=True))
    return texts, others, cosines


def _within(
    matrix: Matrix, owners: Texts, cell: Rows, wanted: Rows, count: int, least: float
) -> Iterator[Pairs]:
    members = matrix if len(cell) == len(matrix) else matrix[cell]
    step = max(BLOCK_PAIRS // max(len(cell), 1), 1)
    for start in range(0, len(wanted), step):
        rows = wanted[start : start + step]
        cosines = matrix[rows] @ members.T
        cosines[owners[rows, None] == owners[cell]] = -1
        close = cosines >= least
        crowded = np.flatnonzero(close.sum(axis=1) > count)
        if len(crowded):
            best = np.argpartition(cosines[crowded], -count, axis=1)[:, -count:]
            close[crowded] = False
            close[crowded[:, None], best] = True
        at, columns = np.nonzero(close)
        yield owners[rows[at]], owners[cell[columns]], cosines[at, columns]


def _cells(matrix: Matrix) -> Iterator[Rows]:
    """Group the rows into cells, with no randomness."""
    count = 2 * int(len(matrix) ** 0.5)
    sample = matrix[:: max(len(matrix) // (count * SAMPLE_PER_CELL), 1)]
    centres = sample[:: len(sample) // count][:count].copy()
    for _ in range(ROUNDS):
        owners = (sample @ centres.T).argmax(axis=1)
        centres += (owners == np.arange(count)[:, None]).astype(np.float32) @ sample
        centres /= np.linalg.norm(centres, axis=1, keepdims=True).clip(1e-9)
    homes = np.empty((len(matrix), CELLS_PER_ROW), np.intp)
    for start in range(0, len(matrix), _SLICE):
        cosines = matrix[start : start + _SLICE] @ centres.T
        for choice in range(CELLS_PER_ROW):
            best = homes[start : start + _SLICE, choice] = cosines.argmax(axis=1)
            cosines[np.arange(len(cosines)), best] = -2
    order = np.argsort(homes.ravel(), kind="stable")
    bounds = np.flatnonzero(np.diff(homes.ravel()[order])) + 1
    for cell in np.split(order // CELLS_PER_ROW, bounds):
        yield from np.array_split(cell, len(cell) // LARGEST_CELL + 1)
