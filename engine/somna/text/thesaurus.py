"""Other words for a question's words: synonyms, and the products of a kind that it names.

A process may answer only one question, so a table is searched as text, and only the lines that
may bear on it are split into terms.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from somna.text.terms import identifier_key, terms

MOST_ALTERNATIVES = 300  # Of one phrase, from one table. Each costs a look into the store.

Phrase = tuple[str, ...]  # The keys of its words, all of which a text must hold.


class Alternative(NamedTuple):
    how: str  # `category` or `yours`.
    keys: Phrase
    word: str


class Table:
    """Lines of `phrase, phrase`, which mean the same, or of `phrase, phrase: name name`."""

    def __init__(self, text: str, how: str) -> None:
        self._lines = lines_of(text)
        self._how = how
        self._heads = "\n".join(line.partition(":")[0] for line in self._lines).casefold()
        self._by_key: dict[str, list[tuple[Phrase, str]]] = {}

    @cached_property
    def lines(self) -> list[str]:
        return self._lines

    def alternatives(self, keys: Sequence[str]) -> Iterator[tuple[Phrase, Alternative]]:
        """Yield alternatives for each phrase whose words are close together in `keys`."""
        places = {key: place for place, key in enumerate(keys)}
        if self._how == "category":  # A question may say `tracker` for `tracking`.
            places = {re.sub(r"(?<=....)er$", "", key): at for key, at in places.items()} | places
        given: dict[Phrase, int] = {}
        for phrase, line in self._candidates(list(places)):
            found = [places[each] for each in phrase if each in places]
            is_asked = len(found) == len(phrase) and max(found) - min(found) <= len(phrase)
            if is_asked and (room := MOST_ALTERNATIVES - given.get(phrase, 0)):
                others = [o for o in _members(line, self._how) if o.keys != phrase][:room]
                given[phrase] = given.get(phrase, 0) + len(others)
                yield from ((tuple(keys[place] for place in found), other) for other in others)

    def _candidates(self, keys: Sequence[str]) -> Iterator[tuple[Phrase, str]]:
        """The phrases that start with one of the keys, each with its line."""
        return (each for key in keys for each in self._starting_with(key))

    def _starting_with(self, key: str) -> list[tuple[Phrase, str]]:
        if key not in self._by_key:
            lines: dict[int, None] = {}
            root = key[: max(len(key) - 1, 3)]  # A stem may end in another letter.
            at, line, counted = self._heads.find(root), 0, 0
            while at >= 0:
                if not at or not self._heads[at - 1].isalpha():
                    line, counted = line + self._heads.count("\n", counted, at), at
                    lines[line] = None
                at = self._heads.find(root, at + 1)
            if not self._heads.isascii():  # Folding may have changed any letter.
                lines = dict.fromkeys(range(len(self.lines)))
            found = (
                (keys_of(phrase), self.lines[number])
                for number in lines
                for phrase in self.lines[number].partition(":")[0].split(",")
                if root in phrase.casefold() or not phrase.isascii()
            )
            self._by_key[key] = [each for each in dict.fromkeys(found) if each[0][:1] == (key,)]
        return self._by_key[key]


def lines_of(text: str) -> list[str]:
    text = text.replace("\0", " ")  # SQLite would cut a key off there.
    return [line for line in map(str.strip, text.split("\n")) if line[:1] not in "#"]


def shortened(line: str) -> str:
    """With no more of its alternatives than one phrase can be given."""
    phrases, has_names, names = line.partition(":")
    if has_names:
        return ":" + " ".join(names.replace(",", " ").split()[:MOST_ALTERNATIVES])
    return ",".join(phrases.split(",")[: MOST_ALTERNATIVES + 1])


@cache
def built_in() -> tuple[Table, ...]:
    return (Table(Path(__file__).with_name("categories.txt").read_text("utf-8"), "category"),)


def is_product_name(word: str) -> bool:
    return word.lower() in _product_names()


@cache
def _product_names() -> frozenset[str]:
    lines = (line for table in built_in() for line in table.lines)
    return frozenset(" ".join(line.partition(":")[2] for line in lines).lower().split())


@lru_cache(maxsize=1 << 14)
def keys_of(phrase: str) -> Phrase:
    return tuple(term.key for term in terms(phrase) if not term.whole)


@lru_cache(maxsize=1 << 12)
def _members(line: str, how: str) -> list[Alternative]:
    """A line's alternatives. A name of several words is also keyed as one word."""
    phrases, has_names, names = line.partition(":")
    if not has_names:
        words = map(str.strip, phrases.split(","))
        return [Alternative(how, keys_of(word), word) for word in words if keys_of(word)]
    return [
        Alternative(how, keys, name)
        for name in names.replace(",", " ").split()
        for keys in {(identifier_key(name),), () if name.isalpha() else keys_of(name)}
        if keys
    ]
