"""Put users' text into a Markdown page, where it must stay text."""

import re

from somna.text.inert import excerpt

# A whole code span is inert as it is. An underscore inside a word emphasises nothing.
_ACTIVE = re.compile(r"(?<!`)(`[^`]+`)(?!`)|[\\`*\[\]<&~#]|(?<![^\W_])_|_(?![^\W_])")
_RULE = re.compile(r"^[=-](?=[ =-]*$)|^>")  # It would make a heading of the line above, or nest.


def inline(text: str, length: int) -> str:
    """The start of a text, fit to follow other text on one line."""
    return _ACTIVE.sub(lambda match: match[1] or f"\\{match[0]}", excerpt(text, length))


def quote(text: str, length: int, most_lines: int) -> str:
    """The start of a text as a block quote, which nothing in it can end."""
    lines = [line for line in text[:length].splitlines() if line.strip()]
    more = ["…"] if len(text) > length or len(lines) > most_lines else []
    shown = (_RULE.sub(r"\\\g<0>", inline(line, length)) for line in lines[:most_lines])
    return "  \n".join(f"> {line}" for line in (*shown, *more))
