"""Show users' text without letting it act on whatever displays it."""

import re

# Controls, line separators, direction overrides, invisible tag characters, lone surrogates.
_ACTIVE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


def inert(text: str) -> str:
    """Spell out control characters as escapes, keeping line breaks and tabs."""
    if text.isprintable():
        return text
    return re.sub(_ACTIVE, lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def inert_json(document: str) -> str:
    """Escape the control characters that JSON lets through. It decodes to the same value."""
    import json

    return re.sub(_ACTIVE, lambda match: json.dumps(match[0])[1:-1], document)


def excerpt(text: str, length: int = 72) -> str:
    """The start of a text, inert and on one line."""
    line = inert(" ".join(text[: length * 8].split()))
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"
