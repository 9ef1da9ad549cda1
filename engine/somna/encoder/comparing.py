"""Compare texts by their vectors. A long text has one for each chunk, and its closest counts.

`packing.likenesses` and `nearest.nearest` apply the same rule to whole stores.
"""

import numpy as np
from numpy.typing import NDArray

from somna.encoder.profiles import Profile

Vectors = NDArray[np.float32]


def chunks_of(profile: Profile, data: bytes | bytearray) -> Vectors:
    rows = len(data) // (4 * profile.dimensions)
    return np.frombuffer(data, "<f4", rows * profile.dimensions).reshape(rows, profile.dimensions)


def between(profile: Profile, first: bytes, second: bytes) -> float:
    cosines = chunks_of(profile, first) @ chunks_of(profile, second).T
    return round(float(profile.likeness(cosines.max(initial=-1))), 2)
