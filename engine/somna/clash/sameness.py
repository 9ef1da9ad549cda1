"""Whether two texts that do not clash seem to be one fact in other words."""

from collections.abc import Sequence

from somna.clash import lexicon
from somna.clash.alignment import PARALLEL, gaps_between, own_words, parallelism, unmatched_values
from somna.clash.claims import Claim

SAME_LIKENESS = 0.84
SWAPPED_LIKENESS = 0.77  # For two texts that each have a word of their own.
MOST_OWN_WORDS = 3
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


def restates(
    first: Sequence[Claim], second: Sequence[Claim], likeness: float | None, *, loosely: bool
) -> bool:
    """Whether a reader of one learns next to nothing from the other.

    That is too little to merge them, but enough to spend an agent's tokens on only one. The caller
    picks texts that are close in meaning, or without an encoder in words.
    """
    if say_the_same(first, second, likeness):
        return True
    if likeness is None or not first or not second:
        return False
    if _has_news(first, second) or _has_news(second, first):
        return False
    a, b = first[0], second[0]
    if (
        not loosely
        and likeness < SWAPPED_LIKENESS
        and own_words(a.words, b)
        and own_words(b.words, a)
    ):
        return False  # As "never log tokens" and "tokens must not be cached".
    gaps = gaps_between(a, b) if parallelism(a, b) >= PARALLEL else []
    # "Run the tests first" and "Run the linter first" are two rules. "Kept" and "stored" are one.
    is_synonym = likeness >= SAME_LIKENESS and all(gap.at[0] >= a.verb for gap in gaps)
    return (not gaps or is_synonym) and not _is_reversed(a, b)


def _has_news(claims: Sequence[Claim], others: Sequence[Claim]) -> bool:
    """A name, setting or value that the others lack, or many words. What it rejects is no news."""
    known = set[str]().union(*(other.keys for other in others))
    own = [
        (w, claim) for claim in claims for w in claim.words if w.is_content and w.key not in known
    ]
    marked = (
        w.role == "name" or w.key in lexicon.SETTINGS for w, c in own if w.key not in c.denied
    )
    values = (all(unmatched_values(claim, other) for other in others) for claim in claims)
    return len(own) > MOST_OWN_WORDS or any(marked) or any(values)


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
