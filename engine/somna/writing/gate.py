"""The gate that every request passes: valid text, within limits, and no secret in a write."""

from collections.abc import Mapping, Sequence

import msgspec
from msgspec import Struct

from somna.api import limits
from somna.errors import bad_field
from somna.text.secrets import find_secret

_PLACES = ("anchors", "targets", "target", "path", "paths", "edited", "transcript")
_CHARACTERS = {
    **dict.fromkeys(
        ("text", "typed", "command", "error", "answer", "quotation"), limits.TEXT_CHARACTERS
    ),
    "reason": limits.REASON_CHARACTERS,
    "question": limits.REASON_CHARACTERS,
    **dict.fromkeys(
        ("query", "topic", "task", "file", "term", "id", "name", *_PLACES),
        limits.QUESTION_CHARACTERS,
    ),
}
_ITEMS = {"memories": limits.BATCH_MEMORIES}
# Not as they come.
_NEVER_STORED = ("id", "ids", "source", "target", "typed", "edited", "transcript", "quotation")


def admit(request: Struct, *, stored: bool, path: str = "") -> None:
    """Check every string in a request, so that a new field or operation is guarded unasked."""
    for name in request.__struct_fields__:
        if (value := getattr(request, name)) or name == "text":
            _admit_value(value, name, path + name, stored)


def admit_fields(fields: Mapping[str, object], path: str = "fields") -> None:
    """Free keys from a file. A key and its value may be a credential only when read together."""
    try:
        is_small = len(msgspec.msgpack.encode(fields)) <= limits.FIELDS_BYTES
        waiting = [(name, value, 0) for name, value in fields.items()] if is_small else []
    except (OverflowError, RecursionError, UnicodeEncodeError):
        raise bad_field("invalid_input", path, "holds a value that cannot be stored.") from None
    for name, value, depth in waiting:
        is_small &= depth < limits.FIELDS_DEPTH
        if isinstance(value, Mapping):
            waiting += [(key, inner, depth + 1) for key, inner in value.items()]
        elif isinstance(value, list | tuple):
            waiting += [(name, inner, depth + 1) for inner in value]
        scalar = "" if isinstance(value, Mapping | list | tuple) else value
        _admit_text(f"{name}: {scalar}", "text", path, stored=True)
    if not is_small:
        most = f"{limits.FIELDS_BYTES:,} bytes, {limits.FIELDS_DEPTH} levels deep"
        raise bad_field("too_large", path, f"holds too much; the limit is {most}.")


def _admit_value(value: object, name: str, path: str, stored: bool) -> None:
    if isinstance(value, str):
        _admit_text(value, name, path, stored and name not in _NEVER_STORED)
    elif isinstance(value, Struct):
        admit(value, stored=stored, path=f"{path}.")
    elif isinstance(value, Mapping):
        admit_fields(value, path)
    elif isinstance(value, Sequence):
        if len(value) > (most := _ITEMS.get(name, limits.LIST_ITEMS)):
            raise bad_field("too_large", path, f"has {len(value):,} items; the limit is {most:,}.")
        for index, item in enumerate(value):
            _admit_value(item, name, f"{path}[{index}]", stored)


def _admit_text(text: str, name: str, path: str, stored: bool) -> None:
    if len(text) > (most := _CHARACTERS.get(name, limits.LABEL_CHARACTERS)):
        complaint = f"has {len(text):,} characters; the limit is {most:,}. Shorten or split it."
        raise bad_field("too_large", path, complaint)
    try:
        text.encode()
    except UnicodeEncodeError:
        raise bad_field("invalid_input", path, "is not valid UTF-8. Convert it first.") from None
    if not stored:
        return
    if name == "text" and not text.strip():
        raise bad_field("invalid_input", path, "is empty. Say what to remember.")
    if "\0" in text:
        raise bad_field("invalid_input", path, "holds a NUL byte, so it is not UTF-8 text.")
    if secret := find_secret(text):
        complaint = f"seems to hold {secret}. Say where the secret is kept, not what it is."
        raise bad_field("secret", path, complaint)
