"""Text that does not come as an argument, but from stdin."""

import sys

from somna import SomnaError
from somna.api import limits
from somna.text.decoding import decode

_TEXT_BYTES = 4 * limits.TEXT_CHARACTERS + 4  # UTF-32, with a BOM.


def text_or_stdin(text: str | None) -> str:
    if text not in (None, "-"):
        return str(text)
    if text is None and sys.stdin.isatty():
        raise SomnaError("invalid_params", "Give the text in quotes, or pipe it in.")
    return read_stdin(_TEXT_BYTES, f"{limits.TEXT_CHARACTERS:,} characters")


def read_stdin(most_bytes: int, limit: str) -> str:
    content = sys.stdin.buffer.read(most_bytes + 1)
    if len(content) > most_bytes:
        raise SomnaError("too_large", f"The input is past the limit of {limit}. Split it.")
    return decode(content, "the input")
