"""Find the file in which a branch has changed what a correction changes in words."""

from collections.abc import Iterable
from math import sqrt

from somna.anchors.claim import READ_CHARACTERS
from somna.code.source import Source
from somna.code.words import words_in
from somna.text.terms import part_keys

CLOSE = 0.14  # Chosen on the tuning sets of `bench/branches.py`.
PADDING = 30  # Words added to each change, so that a tiny one is not close by one word.
MOST_LINES = 1000  # A larger change holds most words by chance.

Versions = tuple[str, Source | None, Source | None]  # A path, with its file before and after.


def closest_file(files: Iterable[Versions], old_text: str, new_text: str) -> str | None:
    old, new = (_keys([text[:READ_CHARACTERS]]) for text in (old_text, new_text))
    score, path = max(((_closeness(each, old, new), each[0]) for each in files), default=(0, ""))
    return path if score >= CLOSE else None


def _closeness(file: Versions, old: frozenset[str], new: frozenset[str]) -> float:
    """A cosine. A word that only one text has counts if the code gained or lost it likewise."""
    path, *sources = file
    before, after = (set(map(str.strip, s.text.split("\n"))) if s else set() for s in sources)
    if not 0 < len(before ^ after) <= MOST_LINES:
        return 0
    removed, added = _keys(before - after), _keys(after - before)
    touched = removed | added | _keys([path])
    gained, lost = (added - removed) & (new - old), (removed - added) & (old - new)
    shared = len(gained | lost | (touched & old & new))
    return shared / sqrt((PADDING + len(touched)) * (1 + len(old | new)))


def _keys(lines: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(part_keys, set(words_in("\n".join(lines)))))
