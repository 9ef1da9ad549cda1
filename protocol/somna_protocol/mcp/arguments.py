"""Read the numbers, flags and lists that some hosts send as strings. A text stays as it is."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

import msgspec
from msgspec import inspect

from somna.api.fields import Field

_SCALARS = {inspect.BoolType: bool, inspect.IntType: int, inspect.FloatType: float}


def typed(given: Mapping[str, object], fields: Iterable[Field]) -> dict[str, object]:
    """What cannot be read is passed on, for the engine to refuse by name."""
    by_name = {field.name: field for field in fields}
    read = {name: _typed(value, by_name[name]) for name, value in given.items()}
    return {name: value for name, value in read.items() if value is not None}


def as_flag(value: object) -> object:
    return (_scalar(value, bool) or False) if isinstance(value, str) else value


def _typed(value: object, field: Field) -> object:
    if not isinstance(value, str):
        return value
    if field.many:
        return _list(value)
    kind = _SCALARS.get(type(field.type))
    return _scalar(value, kind) if kind else value


def _scalar(spelled: str, kind: type) -> object:
    with suppress(ValueError):
        return msgspec.convert(spelled.strip() or None, kind | None, strict=False)
    return spelled


def _list(spelled: str) -> object:
    """A lone value is never split, since a tag or a path may have a comma or brackets."""
    if spelled.strip() in ("", "null"):
        return None
    if not re.match(r"""\s*\[\s*(?:["']|\]\s*$)""", spelled):
        return [spelled]
    with suppress(ValueError):
        return msgspec.json.decode(spelled, type=list[str])
    return spelled
