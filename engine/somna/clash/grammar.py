"""Find a sentence's verb, its tense and what it denies, from word order and closed classes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from somna.clash import lexicon
from somna.clash.words import Word
from somna.text.stopwords import STOPWORDS


class Denial(NamedTuple):
    """Part of a sentence that is said not to hold."""

    marker: str
    head: str  # The key of the word that it is chiefly about.
    keys: frozenset[str]
    is_change: bool  # It used to hold.


def find_verb(words: list[Word]) -> int:
    """The index of the verb: 0 in an imperative, and -1 if it is not found."""
    if not words:
        return -1
    if words[0].low in ("always", "never", "do", "please"):
        return 0
    guess = -1
    for at, word in enumerate(words[1:], 1):
        before = words[at - 1]
        if word.role == "function" and word.low in lexicon.FINITE and word.low != ":":
            return at if guess < 0 or all(w.is_content for w in words[guess:at]) else guess
        if guess < 0 and _agrees(before, word):
            following = words[at + 1] if at + 1 < len(words) else None
            is_noun = following and word.low.endswith("s") and _agrees(word, following)
            guess = -1 if is_noun and following and following.key in lexicon.VERBS else at
    if guess < 0 and ":" in (lows := [word.low for word in words]):
        return lows.index(":")
    is_order = words[0].key in lexicon.VERBS and not words[0].low.endswith(("s", "ing"))
    if is_order and (
        guess in (-1, len(words) - 1) or not all(word.is_content for word in words[1:guess])
    ):
        return 0
    return 0 if guess < 0 and words[0].low.endswith("ed") else guess


def _agrees(before: Word, word: Word) -> bool:
    """Whether a word may be the verb of the one before it."""
    if not word.text.islower() or word.low in STOPWORDS or word.low in lexicon.PREPOSITIONS:
        return False
    if before.low in lexicon.SPEAKERS or before.low in lexicon.PRONOUNS:
        return before.low != "user" or word.low.endswith(("s", "d"))
    if before.low in ("always", "never", "only", "now", "longer", "still"):
        return word.key in lexicon.VERBS or word.low.endswith("s")
    if before.role == "function" or word.role == "value":
        return False
    if word.low in lexicon.PAST_VERBS or word.low in lexicon.MOVES:
        return True
    if word.low.endswith("s") and not word.low.endswith(("ss", "us", "is")):
        return word.key in lexicon.VERBS or (before.role != "value" and before.low[-1] != "s")
    is_plain_form = not word.low.endswith(("ed", "ing"))
    return before.low.endswith("s") and is_plain_form and word.key in lexicon.VERBS


def is_past(words: list[Word], verb: int) -> bool:
    """Whether a sentence tells of the past, other than of a change or a decision."""
    lows = [word.low for word in words]
    if not lexicon.CHANGES.isdisjoint(lows) or ("took", "over") in pairwise(lows):
        return False
    is_dated = lows[0] in ("in", "on", "until", "before", "last") and any(
        word.quantity and word.quantity.dimension != "weekday" for word in words[1:3]
    )
    finite = lows[verb] if verb >= 0 else next((w for w in lows[2:4] if w.endswith("ed")), "")
    has_ended = finite in lexicon.PAST_VERBS or (finite.endswith("ed") and finite[-3:] != "eed")
    return is_dated or has_ended or not lexicon.PAST.isdisjoint(lows)


def denials(words: list[Word], verb: int) -> list[Denial]:
    """Find what a sentence denies, outside conditions and relative clauses."""
    if not any(word.low in lexicon.MARKERS or word.low[:2] in ("un", "ov", "fr") for word in words):
        return []
    if any(word.low == "until" for word in words) and words[0].low in ("do", "never"):
        return []  # "Never commit until the tests pass" says when to commit.
    found: list[Denial] = []
    start = 0
    for end in range(1, len(words) + 1):
        if end == len(words) or words[end].low in lexicon.CLAUSE_STARTS:
            if words[start].low not in lexicon.SUBORDINATORS:
                found += _denials_in(words[start:end], words[verb] if verb >= 0 else None)
            start = end
    return found


def _denials_in(clause: list[Word], verb: Word | None) -> Iterator[Denial]:
    lows = [word.low for word in clause]
    markers = [at for at in range(len(clause)) if _denies(clause, at, verb)]
    if not markers or (markers[1:] and lows[markers[1]] in (*lexicon.DENIALS, "without")):
        return  # What is denied twice, as in "not disabled", is affirmed.
    at = markers[0]
    marker = clause[at]
    before = [word for word in clause[:at] if word.is_content]
    after = [word for word in clause[at + 1 :] if word.is_content]
    is_move = marker.low in ("from", "off") and not lexicon.MOVES.isdisjoint(lows)
    if marker.low in lexicon.RETIREMENTS - {"gone"} and lexicon.COPULAS.intersection(lows[:at]):
        return  # "Blank rows are dropped" tells what happens each time.
    if is_move or marker.low in lexicon.RETIREMENTS:
        is_passive = not (is_move or "we" in lows or lexicon.AUXILIARIES.isdisjoint(lows[:at]))
        for gone in before[-1:] if is_passive else after[:1]:
            yield Denial(marker.text, gone.key, frozenset([gone.key]), True)
        return
    is_of_subject = not after or (lows[at + 1] in lexicon.PREPOSITIONS and marker.low != "instead")
    if scope := before if is_of_subject and before else after:
        head = scope[-1] if scope is before else scope[0]
        is_change = "longer" in lows or "anymore" in lows
        said = "no longer" if "longer" in lows else marker.text
        yield Denial(said, head.key, frozenset(word.key for word in scope), is_change)


def _denies(clause: list[Word], at: int, verb: Word | None) -> bool:
    word, before = clause[at], [each.low for each in clause[:at]]
    following = clause[at + 1].low if at + 1 < len(clause) else ""
    if word.low == "from":
        return not lexicon.MOVES.isdisjoint(before)
    if word.low == "over":
        return any(low.startswith(("prefer", "chose", "pick", "favo")) for low in before)
    if word.low in lexicon.NEGATORS:
        return word.text != "None" and following not in ("more", "only", "less", "later", "matter")
    is_un = (
        word.low.startswith("un") and word.low.endswith(("ed", "able")) and word.low[2] not in "di"
    )
    if is_un or word.low in lexicon.DENIALS or word.low in lexicon.RETIREMENTS:
        # Only what is said of the subject counts, and not "an optional string".
        return word is verb or not lexicon.LINKING.isdisjoint(before[-2:]) or before == ["we"]
    return False
