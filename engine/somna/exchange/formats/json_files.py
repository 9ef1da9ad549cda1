"""JSON and JSON Lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somna.errors import SomnaError
from somna.exchange import files
from somna.exchange.formats import records
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source, parse_json

NAME = "JSON"
_LINES = (".jsonl", ".ndjson")


def fits(file: Path, start: str) -> bool:
    is_by_content = re.match(r'\s*(?:\{\s*"|\[\s*[{"])', start) and file.suffix != ".md"
    return file.suffix.lower() in (".json", *_LINES) or bool(is_by_content)


def read(source: Source, file: Path) -> Iterator[Item]:
    text = source.text(file)
    if re.match(r'\{"somna":\d', text):
        raise SomnaError("refused", "It is a dump of Somna's. `somna load` restores it exactly.")
    try:
        found = _unwrapped(source, file, parse_json(text))
    except SomnaError:
        if file.suffix.lower() not in _LINES and not re.match(r"\s*\{.*\},? *\n\s*\{", text):
            raise
        return records.read(source, file, list(source.rows(file)))
    files.require_count(len(found), "records")
    return records.read(source, file, [(None, each) for each in found])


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
