"""Tell near-copies apart from memories that only sound alike."""

import re

from somna.text.stopwords import STOPWORDS

SIMILAR = 0.7  # The share of their words that two texts have in common.
COMPARED_CHARACTERS = 2000

# Numbers, names and negations: one of them can turn a sentence into its opposite.
_DECISIVE = re.compile(r"\d|_|^[A-Z]|^(?:not?|never|always|only|without|t)$")


class Shelf:
    """The texts that are shown so far."""

    def __init__(self, question: str) -> None:
        self._asked = _words(question).keys()
        self._texts: list[dict[str, str]] = []

    def add(self, text: str) -> bool:
        """Add a text, and say whether it mostly repeats what is there.

        A text that differs from one other in a decisive word is news. A third such text is not.
        """
        words = _words(text)
        similar = [other for other in self._texts if _overlap(words, other) >= SIMILAR]
        self._texts.append(words)
        if len(similar) != 1:
            return bool(similar)
        both = words | similar[0]
        differing = words.keys() ^ similar[0].keys()
        return not any(word in self._asked or _DECISIVE.search(both[word]) for word in differing)


def _words(text: str) -> dict[str, str]:
    words = re.findall(r"\w+", text[:COMPARED_CHARACTERS])
    return {low: word for word in words if (low := word.lower()) not in STOPWORDS}


def _overlap(first: dict[str, str], second: dict[str, str]) -> float:
    shared = len(first.keys() & second.keys())
    return shared / (len(first) + len(second) - shared or 1)
