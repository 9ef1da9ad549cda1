"""Find the close pairs among a few texts. It needs no numpy, which hooks cannot wait for."""

from collections.abc import Iterator, Mapping
from typing import Any

from somna.encoder.profiles import Profile


def close_pairs(
    profile: Profile, encoded: Mapping[str, bytes], least: float
) -> Iterator[tuple[str, str, float]]:
    """Each pair with its likeness. Texts of several chunks are left out."""
    names = [name for name, data in encoded.items() if len(data) == 4 * profile.dimensions]
    if len(names) < 2:
        return
    import simsimd

    joined = b"".join(map(encoded.__getitem__, names))
    rows: Any = memoryview(joined).cast("f", (len(names), profile.dimensions))
    products: Any = simsimd.cdist(rows, rows, "dot")
    table: list[Any] = memoryview(products).tolist()
    bar = profile.cosine(least)
    for at, cosines in enumerate(table):
        for other, cosine in enumerate(cosines[:at]):
            if cosine >= bar:
                yield names[other], names[at], round(profile.likeness(cosine), 2)
