"""Tell an edited text from one that went and another that came."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Postfix, Prefix

# Out of 100. A text that is this like one that has gone, by either measure, is its new wording.
ALIKE_IN_WORDS = 70
ALIKE_IN_LETTERS = 85


def rewordings(old: str, texts: Sequence[str], *, loosely: bool = False) -> Iterator[int]:
    """The places of the texts that may be a new wording of an old one, the likeliest first.

    `loosely`, it is enough that their starts and ends are half of the shorter one.
    """
    for text, letters, place in process.extract(old, texts, scorer=fuzz.ratio, limit=3):
        is_alike = fuzz.ratio(old.split(), text.split()) >= ALIKE_IN_WORDS
        kept = Prefix.similarity(old, text) + Postfix.similarity(old, text) if loosely else 0
        if letters >= ALIKE_IN_LETTERS or is_alike or 2 * kept > min(len(old), len(text)):
            yield place
