"""The words of code, and the few that tell one piece of it from another."""

import re
from collections.abc import Collection, Iterable, Set
from zlib import crc32

LANDMARKS = 32

WORD = re.compile(r"\d+(?:\.\d+)+|\w+")  # 3.11 is one word.
_BREAKS = bytes(n for n in range(128) if not re.match(r"[\w.]", chr(n)))
_BREAKS_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))


def words_in(text: str) -> list[str]:
    return WORD.findall(text)


def distinct_words(content: bytes) -> set[str]:
    """The words of UTF-8 text. Dropping repeats first spares the slow pattern most of its work."""
    chunks = set(content.translate(_BREAKS_TO_SPACES).split())
    return set(WORD.findall(b" ".join(chunks).decode()))


def mark(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def landmarks(words: Iterable[str], without: str = "") -> tuple[int, ...]:
    """Hash the longest words, longest first. Long words are rare, and outlast edits."""
    distinct = sorted(set(words) - {without}, key=lambda word: (-len(word), word))
    return tuple(map(mark, distinct[:LANDMARKS]))


def likeness(first: Iterable[int], second: Iterable[int]) -> float:
    one, other = set(first), set(second)
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def share_held(wanted: Collection[int], marks: Set[int]) -> float:
    return len(marks & set(wanted)) / len(wanted) if wanted else 1.0
