"""Read a batch of memories: JSON Lines, or one JSON array."""

import re
from typing import Any

import msgspec

from somna.api.limits import BATCH_MEMORIES
from somna.api.parsing import require_few_values
from somna.errors import SomnaError

_CHOICES = ("kind", "scope", "status")  # Their case does not matter.


class Batch:
    """The objects of a batch, with their positions for error messages."""

    def __init__(self, text: str) -> None:
        self.items: list[dict[str, Any]] = []
        self._places: list[str] = []
        require_few_values(text, "The batch")
        if re.match(r"\s*\[", text):
            for number, item in enumerate(_decode(text, "The array"), 1):
                self._add(item, f"Item {number}")
            return
        # Not `splitlines`, which also cuts at separators that JSON allows inside a string.
        text, number, start = text.replace("\r\n", "\n").replace("\r", "\n"), 1, 0
        for line in re.finditer(r"[^\s\ufeff].*", text):  # Joined files each bring a BOM.
            number, start = number + text.count("\n", start, line.start()), line.start()
            self._add(_decode(line[0].rstrip(), f"Line {number}"), f"Line {number}")

    def locate(self, error: SomnaError) -> SomnaError:
        """Reword an error about `memories[n]` as one about the input's line."""
        item = re.match(r"memories\[(\d+)\]\.?", error.field or "")
        if item is None:
            return error
        code = "invalid_input" if error.code == "invalid_params" else error.code
        cause = error.message.replace(item[0], "", 1)
        joint = "\n" if "\n" in cause else " "
        return SomnaError(code, f"{self._places[int(item[1])]}: {cause}{joint}Nothing was stored.")

    def _add(self, item: object, place: str) -> None:
        if not isinstance(item, dict):
            raise _malformed(place, "is not an object")
        if len(self.items) == BATCH_MEMORIES:
            message = f"A batch may hold {BATCH_MEMORIES:,} memories. Split it; nothing was stored."
            raise SomnaError("too_large", message)
        for name in _CHOICES:
            if isinstance(item.get(name), str):
                item[name] = item[name].strip().lower()
        self.items.append(item)
        self._places.append(place)


def _decode(text: str, place: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        cause = str(error).removeprefix("JSON is malformed: ")
        raise _malformed(place, f"is not valid JSON ({cause})") from None


def _malformed(place: str, complaint: str) -> SomnaError:
    advice = 'Give one object a line, like {"text": "..."}. Nothing was stored.'
    return SomnaError("invalid_input", f"{place} {complaint}. {advice}")
