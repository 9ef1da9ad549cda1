"""Of several wordings of one rule, agents are told one."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from somna.encoder.pairs import close_pairs
from somna.encoder.profiles import Profile
from somna.reading.view import Located
from somna.store import edges, vectors

LIKENESS = 0.66
SHARED_WORDS = 0.5  # Without an encoder.
MUCH_REPEATED = 4
MOST_COMPARED = 300
MOST_PAIRS = 400


def wordings_of(candidates: Sequence[Located], model: tuple[str, Profile] | None) -> dict[str, str]:
    """For each memory that has other wordings, an id that they all share."""
    memories = {memory.record.id: memory for memory in candidates[:MOST_COMPARED]}
    pairs = sorted(_pairs(memories, model), key=lambda pair: -(pair[2] or 0))[:MOST_PAIRS]
    if not pairs:
        return {}
    from somna.writing.clashes import Judge

    judge, groups = Judge(), dict[str, str]()
    for first, second, likeness in pairs:
        one, other = groups.get(first, first), groups.get(second, second)
        a, b = memories[first], memories[second]
        # The closest pairs come first. A rule that is much repeated takes in looser wordings.
        is_repeated = sum(group in (one, other) for group in groups.values()) >= MUCH_REPEATED
        is_same = one != other and judge.restates(a.record, b.record, likeness, loosely=is_repeated)
        if is_same and not any(edges.is_kept_apart(m.store.db, first, second) for m in (a, b)):
            groups = {i: one if group == other else group for i, group in groups.items()}
            groups[first] = groups[second] = one
    return groups


def _pairs(
    memories: dict[str, Located], model: tuple[str, Profile] | None
) -> Iterator[tuple[str, str, float | None]]:
    if model:
        key, profile = model
        stores = {memory.store for memory in memories.values()}
        found = (vectors.of_memories(store.db, key, memories) for store in stores)
        encoded = {i: data for each in found for i, data in each.items()}
        yield from close_pairs(profile, dict(sorted(encoded.items())), LIKENESS)
        return
    words = {i: set(m.record.text[:400].casefold().split()) for i, m in memories.items()}
    for (first, one), (second, other) in combinations(words.items(), 2):
        if len(one & other) > SHARED_WORDS * len(one | other):
            yield first, second, None
