"""The shapes of vendors' tokens, by Kingfisher's rules. It only scans, and asks no vendor.

Loading the rules costs several times a whole command, so a cheap test comes first.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_LONG_WORD = r"[A-Za-z0-9_+/-]{20,}+={0,2}"
_HASH = r"(?i)(?:.*[_/-])?[0-9a-f]{32,}|.*[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_AFFIXED = r"(?:[A-Za-z0-9]{{2,8}}[_-]){{1,3}}(?:[0-9a-f]+-)?{0}|{0}-[a-z]{{2}}\d+"
_AFTER_A_DOT = r"\.(?<=[A-Za-z0-9]{6}\.)(?=[A-Za-z]{0,31}\d)[A-Za-z0-9]{32}"
_SYLLABLE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_CREDENTIAL = r"(?i)key|token|secret|auth|api|hook"
LONGEST_JUDGED = 200  # Of a longer word, the start is enough.


def opaque_words(text: str) -> Iterator[tuple[int, int]]:
    """Where the long random words are. A hash, a UUID or a long name is none."""
    for match in re.finditer(_LONG_WORD, text):
        if _is_opaque(match[0][:LONGEST_JUDGED]):
            yield match.span()


def may_hold_token(text: str) -> bool:
    """Some tokens look like a hash, and only the words around them tell."""
    if re.search(_AFTER_A_DOT, text):
        return True
    words = (word[:LONGEST_JUDGED] for word in re.findall(_LONG_WORD, text))
    is_named = cache(lambda: re.search(_CREDENTIAL, text))
    return any(_is_opaque(word) or (re.match(_HASH, word) and is_named()) for word in words)


def tokens_in(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each token's kind, and where it starts and ends."""
    if may_hold_token(text):
        content = text.encode(errors="replace")
        for found in (each.to_dict() for each in _scanner().scan(content) if each.visible):
            offsets = found["location"]["start_offset"], found["location"]["end_offset"]
            start, end = (len(content[:offset].decode(errors="ignore")) for offset in offsets)
            yield f"a credential ({found['rule_id'].partition('.')[2]})", (start, end)


def _is_opaque(word: str) -> bool:
    for part in re.findall(r"[A-Za-z0-9]{14,}", word):
        if re.fullmatch(r"[0-9a-f]+|[0-9A-F]+", part):
            # A short affix, as in `shpat_`, tells a token from a hash in a path or a name.
            if len(part) >= 32 and re.fullmatch(_AFFIXED.format(part), word):
                return True
        elif re.fullmatch(r"[a-z]{2,8}[0-9a-f]{32,}", part) or _is_choppy(part):
            return True
    return False


def _is_choppy(part: str) -> bool:
    """In a random word, capitals, small letters and digits take turns every few characters."""
    return len(part) / len(re.findall(_SYLLABLE, part)) < (2.5 if part.isalpha() else 3.2)


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Scanner

    return Scanner()
