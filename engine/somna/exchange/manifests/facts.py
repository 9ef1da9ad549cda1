"""A starter fact, and how the words of a file may stand in one."""

from collections.abc import Iterable
from typing import NamedTuple

from somna.api.base import Kind
from somna.text.secrets import find_secret

LONGEST_QUOTE = 100


class Fact(NamedTuple):
    topic: str  # What it answers. A later fact on the same topic corrects this one.
    text: str
    kind: Kind = "fact"
    anchors: tuple[str, ...] = ()  # Places in which any change makes it stale.
    cites: tuple[str, ...] = ()  # Places that hold more than it says, so not every change does.


def is_quotable(text: object) -> bool:
    """Whether it can stand whole in backticks. Half a command would mislead, so none is cut."""
    if not isinstance(text, str) or not 0 < len(text.strip()) <= len(text) <= LONGEST_QUOTE:
        return False
    return text.isprintable() and "`" not in text and not find_secret(text)


def quoted(items: Iterable[str], most: int = 8) -> str:
    """As in "`a`, `b` and `c`". It ends in "and more" if any was left out."""
    every = list(dict.fromkeys(items))
    shown = [f"`{item}`" for item in every[:most] if is_quotable(item)]
    return listed([*shown, "more"] if shown and len(shown) < len(every) else shown)


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
