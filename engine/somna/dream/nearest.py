"""Find the nearest vectors: exactly while that is cheap, and otherwise within cells.

Cells are k-means clusters, about twice as many as the square root of the rows, and each row lies
in its three nearest. So the work grows with the power 1.5, and memory in step with the rows.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from somna.store import vectors
from somna.store.connection import Connection

Matrix = NDArray[np.float32]
Rows = NDArray[np.intp]

MOST_EXACT_PAIRS = 10_000_000
BLOCK_PAIRS = 2_000_000
CELLS_PER_ROW = 3
LARGEST_CELL = 3000
SAMPLE_PER_CELL = 16
ROUNDS = 3
_SLICE = 2000


def load(db: Connection, model: str, ids: Sequence[str]) -> Matrix:
    """A row for each memory. Of a long one, the start stands for the whole."""
    size = vectors.smallest(db, model)
    matrix = np.zeros((len(ids), size // 4), np.float32)
    for start in range(0, len(ids), _SLICE):
        wanted = ids[start : start + _SLICE]
        found = vectors.of_memories(db, model, wanted)
        data = b"".join(found.get(each, b"")[:size].ljust(size, b"\0") for each in wanted)
        matrix[start : start + _SLICE] = np.frombuffer(data, "<f4").reshape(len(wanted), -1)
    matrix /= np.sqrt(np.einsum("ij,ij->i", matrix, matrix)).clip(1e-9)[:, None]
    return matrix


def nearest(
    matrix: Matrix, wanted: Sequence[int], count: int, floor: float
) -> dict[int, list[tuple[int, float]]]:
    """For each wanted row, up to `count` others with a cosine of `floor` or more, best first."""
    is_wanted = np.zeros(len(matrix), bool)
    is_wanted[list(wanted)] = True
    is_small = len(wanted) * len(matrix) <= MOST_EXACT_PAIRS
    cells = [np.arange(len(matrix))] if is_small else _cells(matrix)
    parts = [p for c in cells for p in _within(matrix, c, c[is_wanted[c]], count, floor)]
    found: dict[int, list[tuple[int, float]]] = {row: [] for row in wanted}
    if parts:
        rows, others, cosines = (np.concatenate(column) for column in zip(*parts, strict=True))
        _, once = np.unique(rows * len(matrix) + others, return_index=True)
        rows, others, cosines = rows[once], others[once], cosines[once].astype(float).round(2)
        order = np.lexsort((others, -cosines, rows))
        ranks = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
        best = order[ranks < count]
        for row, other, cosine in zip(
            *(a[best].tolist() for a in (rows, others, cosines)), strict=True
        ):
            found[row].append((other, cosine))
    return found


def _within(
    matrix: Matrix, cell: Rows, wanted: Rows, count: int, floor: float
) -> Iterator[tuple[Rows, Rows, Matrix]]:
    members = matrix if len(cell) == len(matrix) else matrix[cell]
    step = max(BLOCK_PAIRS // max(len(cell), 1), 1)
    for start in range(0, len(wanted), step):
        rows = wanted[start : start + step]
        cosines = matrix[rows] @ members.T
        cosines[np.arange(len(rows)), np.searchsorted(cell, rows)] = -1
        close = cosines >= floor
        crowded = np.flatnonzero(close.sum(axis=1) > count)
        if len(crowded):
            best = np.argpartition(cosines[crowded], -count, axis=1)[:, -count:]
            close[crowded] = False
            close[crowded[:, None], best] = True
        at, columns = np.nonzero(close)
        yield rows[at], cell[columns], cosines[at, columns]


def _cells(matrix: Matrix) -> Iterator[Rows]:
    """Each is in the order of the rows. Nothing in it is random."""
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
