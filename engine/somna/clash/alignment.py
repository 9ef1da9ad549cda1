"""Set two claims side by side, and find where they differ."""

from typing import NamedTuple

from rapidfuzz.distance import Indel

from somna.clash import lexicon, quantities
from somna.clash.claims import Claim
from somna.clash.words import Word

# Thresholds for the share of words that two sentences have in the same order.
PARALLEL = 0.5
CLOSELY_PARALLEL = 0.6


class Gap(NamedTuple):
    """A place at which each of two sentences has words of its own."""

    at: tuple[int, int]
    words: tuple[list[Word], list[Word]]

    @property
    def is_opposed(self) -> bool:
        return opposites(*self.words) is not None


def parallelism(a: Claim, b: Claim) -> float:
    return Indel.normalized_similarity(a.order, b.order)


def gaps_between(a: Claim, b: Claim) -> list[Gap]:
    gaps, start, other_start = [], 0, 0
    for end, other_end, size in Indel.editops(a.order, b.order).as_matching_blocks():
        first, second = (
            own_words(a.words[start:end], b),
            own_words(b.words[other_start:other_end], a),
        )
        if first and second:
            at = (a.words.index(first[0], start), b.words.index(second[0], other_start))
            gaps.append(Gap(at, (first, second)))
        start, other_start = end + size, other_end + size
    return gaps


def own_words(words: list[Word], other: Claim) -> list[Word]:
    return [word for word in words if word.is_content and word.key not in other.keys]


def opposites(first: list[Word], second: list[Word]) -> tuple[Word, Word] | None:
    for x in first:
        answers = lexicon.ANSWERS.get(x.key, ())
        for y in second:
            if y.key in answers or _negates(x.key, y.key) or _negates(y.key, x.key):
                return x, y
    return None


def unmatched_values(claim: Claim, other: Claim) -> list[Word]:
    theirs = [word.quantity for word in other.words if word.quantity] if claim.values else []
    return [
        word
        for word in claim.values
        if word.quantity and not any(quantities.agree(word.quantity, each) for each in theirs)
    ]


def _negates(key: str, other: str) -> bool:
    return (
        key.endswith(other) and len(other) > 3 and key[: -len(other)] in lexicon.NEGATING_PREFIXES
    )
