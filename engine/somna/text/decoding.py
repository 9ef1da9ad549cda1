"""Where users' bytes become characters."""

import codecs

from somna.errors import SomnaError

_MARKED = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def decode(content: bytes, source: str) -> str:
    """Read UTF-8, or the encoding that a byte order mark names. Anything else would be a guess."""
    try:
        return content.decode(_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        message = f"Line {line} of {source} is not valid UTF-8. Convert it to UTF-8 and try again."
        raise SomnaError("invalid_input", message) from None


def decode_leniently(content: bytes) -> str:
    """As `decode`, but a byte that is no text becomes the replacement character."""
    return content.decode(_encoding(content), "replace")


def decode_source(content: bytes) -> str | None:
    """Decode source code, falling back to Latin-1; `None` if it is binary."""
    try:
        text = content.decode(_encoding(content))
    except UnicodeDecodeError:
        text = content.decode("latin-1")
    return None if "\0" in text else text.replace("\r\n", "\n")


def _encoding(content: bytes) -> str:
    return next((name for mark, name in _MARKED if content.startswith(mark)), "utf-8")
