"""Score the prompt hook: does it give the memory that a task needs, and keep quiet otherwise?"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from statistics import fmean

from quality import filled
from scratch import line
from sets import Labelled, Row

Told = list[tuple[Row, set[str]]]  # Each prompt, with the set's ids of what the hook gave.


def tell_all(sets: Iterable[Labelled], model: str) -> Told:
    told: Told = []
    for labelled in sets:
        with ExitStack() as resources:
            brain, labels = filled(labelled, model, resources)
            for number, row in enumerate(labelled.prompts):
                given = brain.advise(row["prompt"], session=f"session {number}").ids
                told.append((row, {label for memory_id in given for label in labels[memory_id]}))
    return told


def figures(told: Told) -> dict[str, float | None]:
    shares = {
        "gives": [not ids.isdisjoint(row["relevant"]) for row, ids in told if row["relevant"]],
        "speaks": [bool(ids) for row, ids in told if not row["relevant"]],
        "fair lines": [i in row["relevant"] + row["acceptable"] for row, ids in told for i in ids],
    }
    return {name: fmean(values) if values else None for name, values in shares.items()}


def report(told: Told) -> Iterator[str]:
    yield line("the prompt hook", "prompts", *figures([]))
    yield line("all", len(told), *figures(told).values())
    for kind in sorted({row["type"] for row, _ in told}):
        some = [each for each in told if each[0]["type"] == kind]
        yield line(kind, len(some), *figures(some).values())
