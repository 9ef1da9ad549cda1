"""Tell an edited text from one that went and another that came."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process

# Out of 100. A text that is this like one that has gone, by either measure, is its new wording.
ALIKE_IN_WORDS = 70
ALIKE_IN_LETTERS = 85


def rewordings(old: str, texts: Sequence[str]) -> Iterator[int]:
    """The places of the texts that may be a new wording of an old one, the likeliest first."""
    for text, letters, place in process.extract(old, texts, scorer=fuzz.ratio, limit=3):
        if letters >= ALIKE_IN_LETTERS or fuzz.ratio(old.split(), text.split()) >= ALIKE_IN_WORDS:
            yield place
