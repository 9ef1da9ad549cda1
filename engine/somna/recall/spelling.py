"""Match a question's word to the store's words that it may stand for."""

from collections.abc import Callable

from somna.recall.corpus import Corpus
from somna.store import word_index
from somna.text.terms import Term
from somna.text.thesaurus import Alternative, Phrase

SHORTEST_TYPO = 4
SHORTEST_FREE_EDIT = 6  # Below it, changing a letter mostly gives another real word: Peru, Perl.
SHORTEST_TWO_EDITS = 8
SHORTEST_PREFIX = 4
SHORTEST_UNKNOWN_PREFIX = 3
SHORTEST_ROOT = 5
ROOT_SHARE = 0.6
MOST_READINGS = 12


def readings(
    corpus: Corpus, term: Term, *, in_store: bool, is_word: Callable[[str], bool]
) -> list[Alternative]:
    """Other terms that this one may mean, likeliest first."""
    word = term.word
    found = _relatives(corpus, word, SHORTEST_PREFIX if in_store else SHORTEST_UNKNOWN_PREFIX)
    if not in_store and len(word) >= SHORTEST_TYPO and not is_word(word):
        found = _respellings(corpus, word) + found
    first: dict[Phrase, Alternative] = {}
    for reading in found:
        if reading.keys != (term.key,):
            first.setdefault(reading.keys, reading)
    return list(first.values())[:MOST_READINGS]


def _relatives(corpus: Corpus, word: str, shortest_prefix: int) -> list[Alternative]:
    """Completions of a partial word, and inflections that no stemmer here knows."""
    if len(word) < shortest_prefix:
        return []
    found = []
    start = word[:SHORTEST_ROOT]
    for other, key in (
        r for store, _ in corpus.parts for r in word_index.spellings(store.db, start)
    ):
        root = len(word) if other.startswith(word) else _shared_start(word, other)
        if root == len(word):
            found.append(Alternative("prefix", (key,), other))
        elif root == len(other) or root >= ROOT_SHARE * max(len(word), len(other)):
            found.append(Alternative("variant", (key,), other))
    return sorted(found, key=lambda reading: (abs(len(reading.word) - len(word)), reading.word))


def _shared_start(first: str, second: str) -> int:
    differences = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def _respellings(corpus: Corpus, word: str) -> list[Alternative]:
    edits, letters = 2 if len(word) >= SHORTEST_TWO_EDITS else 1, set(word)
    # A slip seldom loses the first letter, and reading only this part of the vocabulary is quick.
    near = sorted(
        (distance, other, key)
        for store, _ in corpus.parts
        for start in dict.fromkeys((word[0], word[1:3], word[1] + word[0]))
        for other, key in word_index.spelled_like(store.db, word, start, edits)
        if len(letters.difference(other)) <= edits and len(set(other) - letters) <= edits
        if (distance := _distance(word, other, edits)) <= edits
    )
    return [
        Alternative("typo", (key,), other)
        for distance, other, key in near
        if distance == near[0][0] and (len(word) >= SHORTEST_FREE_EDIT or _is_slip(word, other))
    ]


def _distance(first: str, second: str, most: int) -> int:
    """Edits, a swap being one; or more than `most`. Loading rapidfuzz takes longer than this."""
    start = _shared_start(first, second)
    first, second = first[start:], second[start:]
    if not (first and second and most):
        return max(len(first), len(second))
    rests = [(first[1:], second[1:]), (first[1:], second), (first, second[1:])]
    if first[:2] == second[1::-1]:
        rests.append((first[2:], second[2:]))
    return 1 + min(_distance(one, other, most - 1) for one, other in rests)


def _is_slip(typed: str, meant: str) -> bool:
    """Whether two letters were swapped, or one was dropped or doubled."""
    if len(typed) == len(meant):
        return sorted(typed) == sorted(meant)
    return len(typed) < len(meant) or set(typed) == set(meant)
