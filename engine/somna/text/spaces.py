"""Spaces that look like the plain one, or cannot be seen at all."""

import re

_SPACES = "[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]"
_INVISIBLE = "[\u00ad\u200b\u200e\u200f\u2060\ufeff]"


def plain_spaces(text: str) -> str:
    """For reading its structure: each kind of space as a plain one, and none that has no width."""
    return text if text.isascii() else re.sub(_SPACES, " ", visible(text))


def visible(text: str) -> str:
    return text if text.isascii() else re.sub(_INVISIBLE, "", text)
