"""JSON and JSON Lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from somna.errors import SomnaError
from somna.exchange import files
from somna.exchange.formats import privacy, records
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source, parse_json

NAME = "JSON"
_LINES = (".jsonl", ".ndjson")
_LIST_OF_OBJECTS = re.compile(r"\s*+\[ *\n([ \t]*+)\{")


def fits(file: Path, start: str) -> bool:
    is_markdown = file.suffix.lower() in files.MARKDOWN
    is_by_content = re.match(r'\s*(?:\{\s*"|\[\s*[{"])', start) and not is_markdown
    return file.suffix.lower() in (".json", *_LINES) or bool(is_by_content)


def read(source: Source, file: Path) -> Iterator[Item]:
    text = source.raw_text(file)
    if re.match(r'\{"somna":\d', text):
        raise SomnaError("refused", "It is a dump of Somna's. `somna load` restores it exactly.")
    try:
        value = parse_json(text)
        found = _unwrapped(source, file, value)
    except SomnaError as error:
        if error.code == "invalid_input" and (opening := _LIST_OF_OBJECTS.match(text)):
            return records.read(source, file, list(_one_by_one(source, file, text, opening[1])))
        if file.suffix.lower() not in _LINES and not re.search(r"(?m)^\{.*\},? *$", text):
            raise
        return records.read(source, file, list(source.rows(file)))
    files.require_count(len(found), "records")
    items = records.read(source, file, [(None, each) for each in found])

    def warn(cause: str) -> None:
        source.warn(file, None, cause)

    if isinstance(value, dict) and privacy.in_fields(_about_all(value, found), warn):
        return (replace(item, private=True) for item in items)
    return items


def _about_all(wrapper: dict[str, Any], found: list[Any]) -> dict[str, Any]:
    """What the object around the records says of them all."""
    if found and found[0] is wrapper:
        return {}
    return {
        key: each
        for key, each in wrapper.items()
        if not isinstance(each, dict) or key in ("meta", "metadata")
    }


def _one_by_one(source: Source, file: Path, text: str, indent: str) -> Iterator[records.Record]:
    """The records of a list that does not parse. Each starts a line, indented as the first is."""
    files.require_count(text.count("\n"), "lines")
    before, *pieces = re.split(rf"(?m)^{indent}(?=\{{)", text.rstrip().removesuffix("]"))
    line = before.count("\n") + 1
    for piece in pieces:
        with source.attempt(file, line):
            yield line, parse_json(piece.rstrip().removesuffix(","))
        line += piece.count("\n")


def _unwrapped(source: Source, file: Path, value: Any) -> list[Any]:
    """A list; or one record; or an object that holds a list of records, or records by their ids."""
    if isinstance(value, list):
        if file != source.boundary and not any(isinstance(each, dict) for each in value):
            raise SomnaError(
                "refused", "It is a bare list. Import it by name, if it is of memories."
            )
        return value
    if not isinstance(value, dict):
        return [value]

    def is_record(each: Any) -> bool:
        key = isinstance(each, dict) and records.text_key(source, file, each)
        return bool(key) and isinstance(each[key], str)

    lists = [
        inner
        for name, inner in value.items()
        if isinstance(inner, list) and (name in ("memories", "facts") or any(map(is_record, inner)))
    ]
    if lists:
        return [each for inner in lists for each in inner]
    is_one = is_record(value)
    for table in (value, *(inner for inner in value.values() if isinstance(inner, dict))):
        if not is_one and table and all(map(is_record, table.values())):
            return [{"id": key} | each for key, each in table.items()]
    return [value]
