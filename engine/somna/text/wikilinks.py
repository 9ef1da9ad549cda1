"""Find `[[links]]` in Markdown, outside its code."""

import re
from collections.abc import Iterable, Iterator

_LINK = r"(`{1,8}).*?\1|\[\[([^\[\]|#]{1,300})(?:[|#][^\[\]]*)?\]\]"
_FENCE = r" {0,3}(?:```|~~~)"


def links_in(lines: Iterable[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """Each link's line, counting from 0, and a match whose second group is the name."""
    is_fenced = False
    for row, line in enumerate(lines):
        is_fenced ^= bool(re.match(_FENCE, line))
        if "[[" in line and not is_fenced:
            yield from ((row, link) for link in re.finditer(_LINK, line) if link[2])


def names_in(text: str) -> list[str]:
    found = links_in(text.split("\n")) if "[[" in text else ()
    return list(dict.fromkeys(filter(None, (link[2].strip() for _, link in found))))
