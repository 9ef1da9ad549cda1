"""Match a question's word to the store's words that it may stand for."""

from collections.abc import Callable
from typing import NamedTuple

from somna.recall.corpus import Corpus
from somna.store import word_index
from somna.text.terms import LONGEST_TERM, Term

WEIGHTS = {"exact": 1.0, "typo": 0.8, "prefix": 0.6, "variant": 0.6}

SHORTEST_TYPO = 4
SHORTEST_FREE_EDIT = 6  # Below it, changing a letter mostly gives another real word: Peru, Perl.
SHORTEST_TWO_EDITS = 8
SHORTEST_PREFIX = 4
SHORTEST_UNKNOWN_PREFIX = 3
SHORTEST_ROOT = 5
ROOT_SHARE = 0.6
MOST_READINGS = 12


class Reading(NamedTuple):
    how: str
    key: str
    word: str


def readings(
    corpus: Corpus, term: Term, *, in_store: bool, is_word: Callable[[str], bool]
) -> list[Reading]:
    """Other terms that this one may mean, likeliest first."""
    word = term.word
    found = _relatives(corpus, word, SHORTEST_PREFIX if in_store else SHORTEST_UNKNOWN_PREFIX)
    if not in_store and len(word) >= SHORTEST_TYPO and not is_word(word):
        found = _respellings(corpus, word) + found
    first: dict[str, Reading] = {}
    for reading in found:
        if reading.key != term.key:
            first.setdefault(reading.key, reading)
    return list(first.values())[:MOST_READINGS]


def _relatives(corpus: Corpus, word: str, shortest_prefix: int) -> list[Reading]:
    """Completions of a partial word, and inflections that no stemmer here knows."""
    if len(word) < shortest_prefix:
        return []
    found = []
    for other, key in _spellings(corpus, word[:SHORTEST_ROOT], 0, LONGEST_TERM):
        root = _shared_start(word, other)
        if root == len(word):
            found.append(Reading("prefix", key, other))
        elif root == len(other) or root >= ROOT_SHARE * max(len(word), len(other)):
            found.append(Reading("variant", key, other))
    return sorted(found, key=lambda reading: (abs(len(reading.word) - len(word)), reading.word))


def _shared_start(first: str, second: str) -> int:
    differences = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def _respellings(corpus: Corpus, word: str) -> list[Reading]:
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    edits = 2 if len(word) >= SHORTEST_TWO_EDITS else 1
    # A slip seldom loses the first letter, and reading only this part of the vocabulary is quick.
    keys = {
        other: key
        for start in dict.fromkeys((word[0], word[1:3], word[1] + word[0]))
        for other, key in _spellings(corpus, start, len(word) - edits, len(word) + edits)
    }
    near = extract(word, sorted(keys), scorer=OSA.distance, score_cutoff=edits, limit=None)
    return [
        Reading("typo", keys[other], other)
        for other, distance, _ in near
        if distance == near[0][1] and (len(word) >= SHORTEST_FREE_EDIT or _is_slip(word, other))
    ]


def _is_slip(typed: str, meant: str) -> bool:
    """Whether two letters were swapped, or one was dropped or doubled."""
    if len(typed) == len(meant):
        return sorted(typed) == sorted(meant)
    return len(typed) < len(meant) or set(typed) == set(meant)


def _spellings(corpus: Corpus, prefix: str, shortest: int, longest: int) -> list[tuple[str, str]]:
    return [
        row
        for store, _ in corpus.parts
        for row in word_index.spellings(store.db, prefix, shortest, longest)
    ]
