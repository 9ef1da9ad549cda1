"""The gate that every request passes: valid text, within limits, and no secret in a write."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar

import msgspec
from msgspec import Struct

from somna.api import limits
from somna.errors import bad_field
from somna.text.secrets import find_new_secret, find_secret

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

Finder = Callable[[str], str | None]
# The running operation's `not_secret`. `None` if it has none, or if its caller is an agent.
_not_secret: ContextVar[bool | None] = ContextVar("not_secret", default=None)


@contextmanager
def as_asked(request: Struct, *, by_agent: bool) -> Iterator[None]:
    """Within the block, a person's `not_secret` lets through what seems to be a secret."""
    asked = _says_not_secret(request)
    if asked and by_agent:
        raise bad_field("refused", "not_secret", "is for a person to say. Leave the value out.")
    token = _not_secret.set(None if by_agent else asked)
    try:
        yield
    finally:
        _not_secret.reset(token)


def admit(request: Struct, *, stored: bool, path: str = "", find: Finder = find_new_secret) -> None:
    """Check every string in a request, so that a new field or operation is guarded unasked."""
    for name in request.__struct_fields__:
        if (value := getattr(request, name)) or name == "text":
            _admit_value(value, name, path + name, stored, find)


def admit_fields(
    fields: Mapping[str, object], path: str = "fields", find: Finder = find_new_secret
) -> None:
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
        _admit_text(f"{name}: {scalar}", "text", path, True, find)
    if not is_small:
        most = f"{limits.FIELDS_BYTES:,} bytes, {limits.FIELDS_DEPTH} levels deep"
        raise bad_field("too_large", path, f"holds too much; the limit is {most}.")


def refuse_secret(text: str, path: str, find: Finder) -> None:
    if not (waived := _not_secret.get()) and (secret := find(text)):
        complaint = f"seems to hold {secret}. Say where the secret is kept, not what it is."
        way_out = "" if waived is None else " If it is no secret, a person may use `--not-secret`."
        raise bad_field("secret", path, complaint + way_out)


def _says_not_secret(request: Struct) -> bool | None:
    """For a batch, whether any of its memories does."""
    if memories := getattr(request, "memories", None):
        return any(map(_says_not_secret, memories))
    return getattr(request, "not_secret", None)


def _admit_value(value: object, name: str, path: str, stored: bool, find: Finder) -> None:
    if isinstance(value, str):
        _admit_text(value, name, path, stored and name not in _NEVER_STORED, find)
    elif isinstance(value, Struct):
        with (
            as_asked(value, by_agent=_not_secret.get() is None)
            if name == "memories"
            else nullcontext()
        ):
            admit(value, stored=stored, path=f"{path}.", find=find)
    elif isinstance(value, Mapping):
        admit_fields(value, path, find)
    elif isinstance(value, Sequence):
        if len(value) > (most := _ITEMS.get(name, limits.LIST_ITEMS)):
            raise bad_field("too_large", path, f"has {len(value):,} items; the limit is {most:,}.")
        for index, item in enumerate(value):
            _admit_value(item, name, f"{path}[{index}]", stored, find)


def _admit_text(text: str, name: str, path: str, stored: bool, find: Finder) -> None:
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
    # A host's session ids are random, and no hook has time to load the vendors' rules for each.
    refuse_secret(text, path, find_secret if (name, find) == ("session", find_new_secret) else find)
