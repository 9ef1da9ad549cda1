"""CSV, with whatever separator, and whatever stands above its header."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from somna.api.parsing import require_few_values
from somna.errors import SomnaError
from somna.exchange import files, values
from somna.exchange.formats import records
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source

NAME = "CSV"
SEPARATORS = ",;\t|"
MOST_ROWS_ABOVE = 20
MOST_COLUMNS = 20_000  # More than a spreadsheet has.

_USUAL_COLUMNS = (
    "id",
    "text",
    "content",
    "title",
    "kind",
    "type",
    "tags",
    "created",
    "date",
    "status",
)


def fits(file: Path, start: str) -> bool:
    if file.suffix.lower() == ".txt":
        return _is_table(file, _lines(start))
    return file.suffix.lower() in (".csv", ".tsv", ".tab", ".psv")


def _is_table(file: Path, lines: Sequence[str]) -> bool:
    """Whether a text file has a header, and is no note with a comma in its first line."""
    if lines and values.key_name(lines[0]) in ("text", "content"):
        return True
    for separator in SEPARATORS:
        rows = [cells for _, cells in islice(_rows(None, file, lines, separator), MOST_ROWS_ABOVE)]
        for cells, below in pairwise(row for row in rows if any(row)):
            are_names = len(cells) > 1 and all(0 < len(cell.split()) <= 2 for cell in cells)
            is_even = len(cells) == len(below) and records.may_be_text(cells)
            if cells[0] and (_known(cells) > 1 or (are_names and is_even)):
                return True
    return False


def _lines(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)


def read(source: Source, file: Path) -> Iterator[Item]:
    text = source.raw_text(file)
    files.require_count(text.count("\n"), "lines")
    require_few_values(text, "It", SEPARATORS)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = _lines(text)
    separator, header_line, header = _header(source, file, lines)
    separator = "\0" if len(header) == 1 else separator  # One column needs no quotes.
    names = _names(header)
    found: list[records.Record] = []
    for line, cells in _rows(source, file, lines, separator):
        if line <= header_line or not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]):
            cause = f"It has {len(cells)} cells, and the header {len(header)}."
            source.skip(file, line, f"{cause} Put quotes around a text that holds {separator!r}.")
        elif cells[0].rstrip(":").lower() in ("total", "totals", "sum"):
            source.skip(file, line, "It looks like a row of totals.")
        elif len(cells) < len(header) and len(cells) == 1:
            source.skip(file, line, f"It has one cell, and the header {len(header)}.")
        else:
            found.append((line, dict(zip(names, cells, strict=False))))
    return records.read(source, file, found)


def _header(source: Source, file: Path, lines: Sequence[str]) -> tuple[str, int, list[str]]:
    """The first row that names the text's column, and is wider than the titles above it."""
    found = [
        (separator, line, cells)
        for separator in SEPARATORS
        for line, cells in islice(_rows(None, file, lines, separator), MOST_ROWS_ABOVE)
    ]
    headers = [
        (separator, line, cells)
        for separator, line, cells in found
        if len(cells) <= MOST_COLUMNS
        and records.text_key(source, file, cells)
        and all(_width(row) < _width(cells) for s, at, row in found if s == separator and at < line)
    ]
    if not headers:
        widest = max((cells for *_, cells in found), key=len, default=[])
        if len(widest) > MOST_COLUMNS:
            raise SomnaError("too_large", f"It has more than {MOST_COLUMNS:,} columns.")
        raise records.no_text(source, widest)
    return min(
        headers, key=lambda each: (-_known(each[2]), _width(each[2]) <= 1, each[1], -len(each[2]))
    )


def _known(cells: list[str]) -> int:
    return sum(values.key_name(cell) in _USUAL_COLUMNS for cell in cells)


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _rows(
    source: Source | None, file: Path, lines: Sequence[str], separator: str
) -> Iterator[tuple[int, list[str]]]:
    """The lines that a stray quote swallowed are read again, each by itself."""
    row = swallowed = 0
    while row < len(lines):
        rest = range(row, row + 1 if row < swallowed else len(lines))
        reader = csv.reader(
            (lines[each] for each in rest), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            cells = next(reader)
        except csv.Error:
            swallowed = max(swallowed, row + reader.line_num - 1)
            row += 1
            if source:
                source.skip(file, row, "A quote is out of place, or never closed.")
        else:
            yield row + 1, [cell.strip() for cell in cells]
            row += reader.line_num


def _names(header: list[str]) -> list[str]:
    """Make the column names unique."""
    first = {name: place for place, name in reversed(list(enumerate(header)))}
    return [
        name if name and first[name] == place else f"{name or 'column'} {place + 1}"
        for place, name in enumerate(header)
    ]
