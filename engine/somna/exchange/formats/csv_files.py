"""CSV, with whatever separator, and whatever stands above its header."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from somna.exchange.formats import records
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source

NAME = "CSV"
SEPARATORS = ",;\t|"
MOST_ROWS_ABOVE = 20


def fits(file: Path, start: str) -> bool:
    return file.suffix.lower() in (".csv", ".tsv", ".tab", ".psv", ".txt")


def read(source: Source, file: Path) -> Iterator[Item]:
    text = source.text(file)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    separator, header_line, header = _header(source, file, text)
    found: list[records.Record] = []
    for line, cells in _rows(source, file, text, separator):
        if line <= header_line or not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]):
            cause = f"It has {len(cells)} cells, and the header {len(header)}."
            source.skip(file, line, f"{cause} Put quotes around a text that holds {separator!r}.")
        elif len(cells) < len(header) and len(cells) == 1:
            source.skip(file, line, f"It has one cell, and the header {len(header)}.")
        else:
            found.append((line, dict(zip(_names(header), cells, strict=False))))
    return records.read(source, file, found)


def _header(source: Source, file: Path, text: str) -> tuple[str, int, list[str]]:
    """The first row that names the text's column. One with a single cell may be a title."""
    found = [
        (separator, line, cells)
        for separator in SEPARATORS
        for line, cells in islice(_rows(None, file, text, separator), MOST_ROWS_ABOVE)
    ]
    headers = [each for each in found if records.text_key(source, file, each[2])]
    if not headers:
        widest = max((cells for *_, cells in found), key=len, default=[])
        raise records.no_text(source, widest)
    return min(headers, key=lambda each: (sum(map(bool, each[2])) < 2, each[1], -len(each[2])))


def _rows(
    source: Source | None, file: Path, text: str, separator: str
) -> Iterator[tuple[int, list[str]]]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = rows.line_num + 1
        try:
            yield line, [cell.strip() for cell in next(rows)]
        except StopIteration:
            return
        except csv.Error:
            if source:
                where = f", so lines up to {rows.line_num} were not read" * (rows.line_num > line)
                source.skip(file, line, f"A quote is out of place, or never closed{where}.")


def _names(header: list[str]) -> list[str]:
    """Each column gets a name of its own."""
    return [
        name if name and name not in header[:place] else f"{name or 'column'} {place + 1}"
        for place, name in enumerate(header)
    ]
