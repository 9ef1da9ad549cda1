"""Whether two texts that do not clash seem to be one fact in other words."""

from collections.abc import Sequence

from somna.clash import lexicon
from somna.clash.alignment import PARALLEL, gaps_between, own_words, parallelism, unmatched_values
from somna.clash.claims import Claim

SAME_LIKENESS = 0.84
SHARED_WORDS = 0.6
SHARED_WORDS_ALONE = 0.85  # Without a likeness.


def say_the_same(first: Sequence[Claim], second: Sequence[Claim], likeness: float | None) -> bool:
    """Any name, value or setting of one's own makes it another fact, and so does more detail."""
    if (
        not first
        or len(first) != len(second)
        or (likeness is not None and likeness < SAME_LIKENESS)
    ):
        return False
    return all(_is_same(a, b, likeness is None) for a, b in zip(first, second, strict=True))


def _is_same(a: Claim, b: Claim, by_words_alone: bool) -> bool:
    shared = 2 * len(a.keys & b.keys) / (len(a.keys) + len(b.keys))
    if shared < (SHARED_WORDS_ALONE if by_words_alone or not a.english else SHARED_WORDS):
        return False
    if unmatched_values(a, b) or unmatched_values(b, a) or a.labels != b.labels:
        return False
    own = own_words(a.words, b), own_words(b.words, a)
    if any(w.role == "name" or w.key in lexicon.SETTINGS for side in own for w in side):
        return False
    if abs(len(own[0]) - len(own[1])) > 1 or (bool(a.denials), a.is_past) != (
        bool(b.denials),
        b.is_past,
    ):
        return False
    return not (parallelism(a, b) >= PARALLEL and gaps_between(a, b)) and not _is_reversed(a, b)


def _is_reversed(a: Claim, b: Claim) -> bool:
    """As "billing calls the gateway" is of "the gateway calls billing"."""
    first, second = ({word.key for word in claim.subject} for claim in (a, b))
    if not first or not second or first & second:
        return False
    return a.words[a.verb].low == b.words[b.verb].low and a.words[a.verb].low not in lexicon.COPULAS
