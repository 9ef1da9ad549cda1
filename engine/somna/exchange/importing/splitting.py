"""Decide which notes are imported in parts, so that none is ever live both whole and in parts."""

from collections.abc import Iterator, Sequence

from somna.exchange.formats.item import Item
from somna.exchange.formats.sections import Divisible, parts_of
from somna.exchange.formats.source import Source
from somna.exchange.importing.matching import Origins
from somna.exchange.importing.preparing import key_of, sheet_of
from somna.exchange.importing.screening import screen


def split(source: Source, items: Sequence[Item]) -> Iterator[Item]:
    """A note that is in parts stays so. One that is whole stays so if it was changed here."""
    has_notes = any(isinstance(item, Divisible) for item in items)
    origins = [Origins(source.view, store) for store in source.view.stores() if has_notes]
    sheets = {before.sheet for each in origins for _, before in each.by_key.values()}
    for item in items:
        parts: Sequence[Item] = []
        if isinstance(item, Divisible):
            screen(source, item)  # So that a bad field is reported once, and not for each part.
            key = key_of(source, item)
            if all(each.is_as_imported(key) for each in origins if key in each.by_key):
                parts = parts_of(item, key, always=sheet_of(source, item.file) in sheets)
        yield from parts or [item]
