"""Taking values out of JSON whose shape no host promises."""

import re
from datetime import datetime
from typing import Any, TypeVar

import msgspec

from somna import clock

T = TypeVar("T")

NULL = msgspec.Raw(b"null")
ANY: msgspec.json.Decoder[Any] = msgspec.json.Decoder()

# JavaScript writes half of a surrogate pair when it cuts a string inside an emoji.
_ESCAPE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


def decode(decoder: msgspec.json.Decoder[T], data: bytes | msgspec.Raw) -> T | None:
    """None if it is not JSON of that shape."""
    try:
        return decoder.decode(data)
    except (msgspec.ValidationError, RecursionError):
        return None
    except ValueError:
        try:
            return decoder.decode(_mended(bytes(data)))
        except (ValueError, RecursionError):
            return None


def _mended(data: bytes) -> bytes:
    data = data.decode("utf-8-sig", "replace").encode()
    return _ESCAPE.sub(lambda match: match[1] or rb"\ufffd", data)


def dig(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def string(value: object, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def items(value: object, *keys: str) -> list[object]:
    found = dig(value, *keys)
    return found if isinstance(found, list) else []


def unpacked(value: object) -> object:
    """Some hosts store a tool's arguments as JSON inside a string."""
    if isinstance(value, str) and value.startswith("{"):
        return decode(ANY, value.encode()) or value
    return value


def texts(content: object) -> list[str]:
    """The visible texts of a message, which is a string or a list of blocks."""
    if isinstance(content, str):
        return [content]
    return [
        text
        for block in items(content)
        if dig(block, "type") in (None, "text", "Text", "input_text", "output_text")
        and not dig(block, "thought")
        and (text := block if isinstance(block, str) else string(block, "text"))
    ]


def text_of(content: object) -> str:
    return "\n".join(texts(content))


def is_failure(code: object) -> bool:
    return isinstance(code, int) and code != 0


def instant(time: object) -> int | None:
    """From RFC 3339, or from milliseconds since 1970."""
    try:
        if isinstance(time, str):
            return clock.from_datetime(datetime.fromisoformat(time))
        if isinstance(time, int | float) and time > 0 and clock.is_instant(int(time * 1000)):
            return int(time * 1000)
    except (ValueError, OverflowError, OSError):
        pass
    return None
