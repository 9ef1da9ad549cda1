"""Describe the fields of a request or result, for front ends and the reference to build on."""

from typing import Any, NamedTuple

import msgspec
from msgspec import inspect


class Field(NamedTuple):
    name: str
    description: str
    type: inspect.Type  # The type of one value, without any null or list around it.
    many: bool
    nullable: bool
    required: bool
    default: Any

    @property
    def choices(self) -> tuple[Any, ...]:
        return self.type.values if isinstance(self.type, inspect.LiteralType) else ()


def fields_of(struct: type[msgspec.Struct]) -> list[Field]:
    described = inspect.type_info(struct)
    assert isinstance(described, inspect.StructType)
    return [_describe(field) for field in described.fields]


def _describe(field: inspect.Field) -> Field:
    kind, description = field.type, ""
    many = nullable = False
    while True:
        if isinstance(kind, inspect.Metadata):
            description = description or (kind.extra_json_schema or {}).get("description", "")
            kind = kind.type
        elif isinstance(kind, inspect.UnionType):
            nullable = True
            [kind] = (member for member in kind.types if not isinstance(member, inspect.NoneType))
        elif isinstance(kind, inspect.CollectionType):
            many, kind = True, kind.item_type
        else:
            default = None if field.default is msgspec.NODEFAULT else field.default
            return Field(field.name, description, kind, many, nullable, field.required, default)
