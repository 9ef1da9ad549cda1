"""The ways in which two claims about one thing can exclude each other."""

from itertools import pairwise, takewhile
from typing import NamedTuple

from somna.clash import lexicon
from somna.clash.alignment import Gap, opposites, own_words, unmatched_values
from somna.clash.claims import Claim
from somna.clash.words import Word
from somna.text.tools import jobs_of

LONG_SENTENCE = 6  # Words of content.


class Clash(NamedTuple):
    """Each claim's clashing words; empty for the claim that affirms what the other denies."""

    first: str
    second: str

    def __str__(self) -> str:
        if not self.first or not self.second:
            return f'One says "{self.first or self.second}" of what the other affirms.'
        return f'One says "{self.first}", and the other "{self.second}".'


def of_words(first: list[Word], second: list[Word]) -> Clash:
    return Clash(*(" ".join(word.text for word in side) for side in (first, second)))


def other_values(a: Claim, b: Claim) -> Clash | None:
    for x in unmatched_values(a, b) if b.values else ():
        for y in unmatched_values(b, a):
            is_alike = x.quantity and y.quantity and x.quantity.dimension == y.quantity.dimension
            if is_alike and _measure_the_same(_measured(a, x), _measured(b, y)):
                return Clash(x.text, y.text)
    return None


def _measure_the_same(first: tuple[str, str, str], second: tuple[str, str, str]) -> bool:
    """A version is no count, so "Zod 4" and "three layers" do not."""
    kinds = {(bool(product), bool(noun)) for product, noun, _ in (first, second)}
    differ = (one and other and one != other for one, other in zip(first, second, strict=True))
    return kinds != {(True, False), (False, True)} and not any(differ)


def _measured(claim: Claim, value: Word) -> tuple[str, str, str]:
    """A value's context: the product that it versions, the noun it counts, its bound."""
    at = claim.words.index(value)
    before, after = claim.words[max(at - 1, 0)], claim.words[min(at + 1, len(claim.words) - 1)]
    is_number = value.quantity is not None and value.quantity.dimension == "number"
    return (
        before.key if is_number and before.text[0].isupper() and before.role == "name" else "",
        after.key if is_number and after.role == "plain" and after.low.endswith("s") else "",
        before.low if before.low in ("least", "most") else "",
    )


def opposite_words(a: Claim, b: Claim) -> Clash | None:
    """Find antonyms that are not negated: "not private" agrees with "public"."""
    first, second = (
        [word for word in own_words(claim.words, other) if word.key not in claim.denied]
        for claim, other in ((a, b), (b, a))
    )
    found = opposites(first, second)
    return Clash(found[0].text, found[1].text) if found else None


def negation(a: Claim, b: Claim, share: float) -> Clash | None:
    """Find a denial, at least `share` of whose words the other claim asserts."""
    if marker := _denial_of(a, b, share):
        return Clash(marker, "")
    return Clash("", marker) if (marker := _denial_of(b, a, share)) else None


def denied_thing(a: Claim, b: Claim) -> Clash | None:
    """One claim says that there is "no process group", and the other speaks of one."""
    for claim, other in ((a, b), (b, a)):
        for at, marker in enumerate(claim.words):
            thing = tuple(word.key for word in claim.words[at + 1 : at + 3] if word.is_content)
            is_denied = marker.low in ("no", "without") and claim.denied.issuperset(thing)
            is_there = (
                thing in map(tuple, pairwise(other.order)) or claim.keys == set(thing) <= other.keys
            )
            if is_denied and is_there and not other.has_denying_word:
                return Clash(marker.text, "") if claim is a else Clash("", marker.text)
    return None


def swapped_name(a: Claim, b: Claim, gaps: list[Gap]) -> Clash | None:
    """One long sentence, twice, with another path or identifier in it."""
    is_long = sum(word.is_content for word in a.words) >= LONG_SENTENCE
    are_names = all(
        word.role == "name" for word in (*own_words(a.words, b), *own_words(b.words, a))
    )
    is_open = not (lexicon.OPEN_ENDED | {"must", "should", "can"}).isdisjoint(a.order)
    return of_words(*gaps[0].words) if gaps and is_long and are_names and not is_open else None


def retirement(a: Claim, b: Claim) -> Clash | None:
    """One claim says that a named thing is gone, and the other still uses it."""
    for claim, other in ((a, b), (b, a)):
        names = {word.key for word in other.words if word.role == "name"} - other.denied
        for denial in claim.denials:
            if denial.is_change and names & denial.keys - {word.key for word in other.subject}:
                return Clash(denial.marker, "") if claim is a else Clash("", denial.marker)
    return None


def opposite_particles(a: Claim, b: Claim) -> Clash | None:
    first, second = ([word for word in claim.words if word.low != "only"] for claim in (a, b))
    if len(first) == len(second):
        differing = [(x, y) for x, y in zip(first, second, strict=True) if x.key != y.key]
        for x, y in differing if len(differing) == 1 else ():
            if {x.low, y.low} in lexicon.OPPOSITE_PARTICLES:
                return Clash(x.text, y.text)
    return None


def rival_tools(a: Claim, b: Claim) -> Clash | None:
    first, second = (
        [w for w in own_words(claim.words, other) if w.role == "name" and w.key not in claim.denied]
        for claim, other in ((a, b), (b, a))
    )
    pairs = ((x.text, y.text) for x in first for y in second)
    return next((Clash(x, y) for x, y in pairs if jobs_of(x) & jobs_of(y)), None)


def replacement(a: Claim, b: Claim) -> Clash | None:
    """One claim reports a move from a name that the other uses to a new name."""
    for claim, other in ((a, b), (b, a)):
        names = [(at, word) for at, word in enumerate(claim.words) if word.role == "name"]
        theirs = {word.key for word in other.words[max(other.verb, 0) :] if word.role == "name"}
        old = [
            w
            for at, w in names
            if w.key in theirs and claim.words[at - 1].low not in lexicon.TOWARDS
        ]
        new = [word for _, word in names if word.key not in other.keys]
        if old and new and claim.announces_change and not other.announces_change:
            return of_words(new[:1], old[:1]) if claim is a else of_words(old[:1], new[:1])
    return None


def assignment(a: Claim, b: Claim) -> Clash | None:
    """The claims give one setting two values."""
    first, second = _assigned(a), _assigned(b)
    for name in sorted(first.keys() & second.keys()):
        if first[name].key not in b.keys and second[name].key not in a.keys:
            return Clash(first[name].text, second[name].text)
    return None


def extent(a: Claim, b: Claim) -> Clash | None:
    """One claim says "only", and the other allows more, or something else."""
    only = [next((n for n, w in enumerate(c.words) if w.low in lexicon.ONLY), None) for c in (a, b)]
    if (only[0] is None) == (only[1] is None):
        return None
    claim, other, at = (a, b, only[0]) if only[0] is not None else (b, a, only[1] or 0)
    if claim.order[at + 1 : at + 2] in (["after"], ["before"]):
        return None
    near = [w for w in claim.words[at:] if w.is_content] or [
        w for w in claim.words[::-1] if w.is_content
    ]
    beyond = [word for word in other.words if word.low in lexicon.BEYOND]
    if not beyond and near[0].key not in other.keys and not other.denials:
        beyond = own_words(other.words, claim)
    if not beyond:
        return None
    said = f"{claim.words[at].text} {near[0].text}", beyond[0].text
    return Clash(*said if claim is a else said[::-1])


def other_names(a: Claim, b: Claim) -> Clash | None:
    """A weak sign: each of two short claims has one name that the other lacks."""
    first, second = (
        [word for word in own_words(claim.words, other) if _is_answer(claim, word)]
        for claim, other in ((a, b), (b, a))
    )
    is_short = max(len(a.keys), len(b.keys)) < LONG_SENTENCE
    is_one_each = len(first) == len(second) == 1 and min(a.verb, b.verb) > 0
    if is_short and is_one_each and not (jobs_of(first[0].text) and jobs_of(second[0].text)):
        is_subject = first[0] in a.subject and second[0] in b.subject
        return None if is_subject else of_words(first, second)
    return None


def _is_answer(claim: Claim, word: Word) -> bool:
    """A name after the verb, or one that is the whole subject, as in "Shiki does it"."""
    if claim.verb == 1 and word is claim.words[0]:
        return word.role == "name" or not word.low.endswith(("s", "ing"))
    return word.role == "name" and word not in claim.subject


def lone_denial(a: Claim, b: Claim) -> Clash | None:
    """A weak sign: only one claim has a denial."""
    claim = a if a.denials else b
    is_aside = any(x.low == "," and y.low in lexicon.NEGATORS for x, y in pairwise(claim.words))
    if bool(a.denials) == bool(b.denials) or is_aside:  # "Cents, not dollars" affirms cents.
        return None
    return Clash(*(claim.denials[0].marker if claim.denials else "" for claim in (a, b)))


def _assigned(claim: Claim) -> dict[str, Word]:
    found = {}
    for at, word in enumerate(claim.words):
        if word.text.isupper() and "_" in word.text:
            rest = claim.words[at + 1 :]
            joints = list(takewhile(lambda w: w.low in ("=", ":", "is", "set", "to"), rest))
            value = rest[len(joints)] if joints and len(rest) > len(joints) else None
            if value and value.is_content and not value.is_adjective:
                found[word.key] = value
    return found


def _denial_of(claim: Claim, other: Claim, share: float) -> str | None:
    subject = {word.key for word in claim.subject}
    for denial in claim.denials:
        is_said = len(denial.keys & other.keys) >= share * len(denial.keys)
        if is_said and denial.head in other.keys - other.denied:
            # Two denials agree, unless they cross, as "tabs, not spaces" and "spaces, not tabs".
            theirs = [
                each for each in other.denials if each.keys & claim.keys and not each.is_change
            ]
            if not theirs or any(
                each.head in claim.keys - denial.keys - subject for each in theirs
            ):
                return denial.marker
    return None
