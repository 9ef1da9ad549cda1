"""Turn text into search terms. Memories and questions take the same path."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from somna.text.scripts import IDEOGRAPHS, MARKS, UNSPACED, fold, stem
from somna.text.stopwords import STOPWORDS

LONGEST_TERM = 96
LONGEST_PLAIN_TEXT = 1000
# Overlapping pieces of one run of characters must not outweigh a word written with spaces.
BIGRAM_WEIGHT = 0.6
IDEOGRAPH_WEIGHT = 0.25

# Compiled when they are first used, which for most questions is never.
_CONTRACTION = r"(?i)\b(?:won't|can't|cannot|shan't)\b|n't\b|'(?:s|re|ve|ll|d|m)\b"
# Normalising sorts each run of combining marks by insertion, so a long one is broken up first.
_HEAPED_MARKS = r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){64}"
_JOINT = r"[_.:/\\-]+"
_SEGMENT = r"[/\\:]+"
_NUMBER = r"v?(\d+(?:[.:-]\d+)*)"
_CASE_HUMP = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_HUMP = rf"{_CASE_HUMP}|(?<=\d)(?=[A-Za-z])|(?<=[A-Za-z])(?=\d)"
_WORD_BREAK = rf"{_CASE_HUMP}|(?<=[^\W_])_++(?=\w)"


class Term(NamedTuple):
    """One searchable unit of a text."""

    key: str  # What the index is keyed by.
    word: str  # The folded spelling, for typos and prefixes; empty where those make no sense.
    source: str  # The characters that it came from.
    weight: float = 1.0
    whole: bool = False  # An identifier, path or number in one piece; its parts follow it.


def terms(text: str) -> Iterator[Term]:
    """Yield the terms of a text in order, leaving out function words."""
    if not text.isascii():
        if len(text) > LONGEST_PLAIN_TEXT:
            text = re.sub(_HEAPED_MARKS, r"\g<0> ", text)
        text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    if "'" in text or "annot" in text.lower():
        text = re.sub(_CONTRACTION, lambda m: " not" if m[0][-1] in "tT" else "", text)
    for match in _token_pattern(text.isascii()).finditer(text):
        if match.lastgroup == "unspaced":
            yield from _bigrams(match[0])
        elif token := match[0].strip("_"):
            yield from _kept_terms(token)


@lru_cache(maxsize=1 << 15)
def word_keys(word: str) -> frozenset[str]:
    """The keys of one word of code, and of its parts."""
    return frozenset(term.key for term in terms(word))


@lru_cache(maxsize=1 << 15)
def part_keys(word: str) -> frozenset[str]:
    """Only those of its parts, less numbers."""
    return frozenset(term.key for term in terms(word) if not term.whole and term.word)


def identifier_key(name: str) -> str:
    """Spell a name so that `fooBar`, `foo_bar` and `FOO-BAR` are one."""
    if name.isalpha():
        return stem(name[:LONGEST_TERM])
    if number := re.fullmatch(_NUMBER, name):
        return fold(number[1])  # 3.11 is not 311.
    return stem(re.sub(_JOINT, "", name)[:LONGEST_TERM])


@cache
def _token_pattern(ascii_only: bool) -> re.Pattern[str]:
    """The pattern for all scripts takes milliseconds to compile, so ASCII has its own."""
    letter = r"\w" if ascii_only else rf"(?:[^\W{UNSPACED}]|[{MARKS}])"
    token = rf"{letter}+(?:(?:[.:/\\-]|::|://){letter}+)*(?:(?<=[A-Za-z])(?:\+\+|#)(?!\w))?"
    return re.compile(token if ascii_only else rf"(?P<unspaced>[{UNSPACED}]+)|{token}")


@lru_cache(maxsize=1 << 15)
def _kept_terms(token: str) -> tuple[Term, ...]:
    if token.isalpha() and token.isascii() and token[1:].islower():  # As most are.
        word = token[:LONGEST_TERM]
        return () if token.lower() in STOPWORDS else (Term(stem(word), word.lower(), token),)
    return tuple(_token_terms(token))


def _token_terms(token: str) -> Iterator[Term]:
    if token[-1] in "+#":  # C++, C#
        *before, name = re.split(_JOINT, token)
        for word in before:
            yield from _token_terms(word) if word else ()
        yield Term(fold(name), "", name)
        return
    pieces = [piece for piece in re.split(_JOINT, token) if piece]
    parts = [part for piece in pieces for part in re.split(_HUMP, piece)]
    if len(parts) > 1:
        segments = re.split(_SEGMENT, token)
        names = [name for segment in segments for name in segment.split(".")]
        known = set(parts)
        for whole in dict.fromkeys((token, *segments, *names, *pieces)):
            if whole not in known and (key := identifier_key(whole)):
                spelling = fold(re.sub(_JOINT, "", whole))[:LONGEST_TERM]
                yield Term(key, spelling if spelling.isalpha() else "", whole, whole=True)
    for part in parts:
        # An acronym is no function word: IT, US, WHO.
        if part.lower() not in STOPWORDS or (len(part) > 1 and part.isupper()):
            word = part[:LONGEST_TERM]
            yield Term(stem(word), "" if word.isdigit() else fold(word), part)


def _bigrams(run: str) -> Iterator[Term]:
    if len(run) == 1:
        yield Term(run, "", run, BIGRAM_WEIGHT)
        return
    for first, second in pairwise(run):
        yield Term(first + second, "", first + second, BIGRAM_WEIGHT)
    for ideograph in re.findall(f"[{IDEOGRAPHS}]", run):  # Often a word on its own.
        yield Term(ideograph, "", ideograph, IDEOGRAPH_WEIGHT)


def identifiers(code: str) -> list[str]:
    """The names of several words, such as `maxRetries` and `MAX_AGE`, outside string literals."""
    names = re.findall(r"""(?:"[^"\n]*"|'[^'\s]*')|\b([A-Za-z_]\w{2,47})\b""", code)
    return [name for name in names if re.search(_WORD_BREAK, name)]
