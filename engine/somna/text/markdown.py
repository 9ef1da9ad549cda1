"""Put users' text into a Markdown page, where it must stay text."""

import re

from somna.text.inert import excerpt

# A whole code span is inert as it is. An underscore inside a word emphasises nothing.
_ACTIVE = re.compile(r"(?<!`)(`[^`]+`)(?!`)|[\\`*\[\]<&~#]|(?<![^\W_])_|_(?![^\W_])")


def inline(text: str, length: int) -> str:
    """The start of a text, fit to follow other text on one line."""
    return _ACTIVE.sub(lambda match: match[1] or f"\\{match[0]}", excerpt(text, length))
