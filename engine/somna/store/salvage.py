"""Read the events out of a file that SQLite refuses, one page at a time.

The layout is that of https://www.sqlite.org/fileformat.html. No page is trusted, nor needed to
find another: whatever looks like a row is kept if its checksum says that it is an event.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from somna.store import log
from somna.store.connection import PAGE_BYTES
from somna.store.events import Event

FOLDER = "damaged"  # Beside a store, for the files that it was recovered from.

_LEAF = 0x0D
_WAL_HEADER, _FRAME_HEADER = 32, 24
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)
_COLUMNS = len(Event.__struct_fields__) + 2  # With its position before, and its checksum after.


def events_in(file: BinaryIO, wal: bytes) -> dict[int, Event]:
    """By position. Where the write-ahead log has a page's later state, that is the one read."""
    pages, found = _Pages(file, wal), {}
    for number in pages.numbers:
        page = pages.read(number)
        for offset in _cells(page):
            with suppress(IndexError, OverflowError, TypeError, ValueError):
                position, record = _cell(pages, page, offset)
                _, *fields, checksum = _values(record)
                if log.checksum(event := Event(*fields)) == checksum:
                    found[position] = event
    return found


class _Pages:
    def __init__(self, file: BinaryIO, wal: bytes) -> None:
        self._file = file
        self._later = _committed(wal)
        count = -(-file.seek(0, os.SEEK_END) // PAGE_BYTES)
        self.numbers = sorted({*range(1, count + 1), *self._later})

    def read(self, number: int) -> bytes:
        if number in self._later:
            return self._later[number]
        try:
            self._file.seek((number - 1) * PAGE_BYTES)
            return self._file.read(PAGE_BYTES)
        except OSError:  # A bad sector.
            return b""


def _committed(wal: bytes) -> dict[int, bytes]:
    """Each page as the last whole transaction left it. Frames of another salt are outdated."""
    pages: dict[int, bytes] = {}
    waiting = {}
    size = _FRAME_HEADER + PAGE_BYTES
    salt = wal[_WAL_HEADER + 8 : _WAL_HEADER + 16]
    for start in range(_WAL_HEADER, len(wal) - size + 1, size):
        number, is_commit, own_salt = struct.unpack_from(">II8s", wal, start)
        if own_salt in (salt, wal[16:24]):
            waiting[number] = wal[start + _FRAME_HEADER : start + size]
            if is_commit:
                pages |= waiting
                waiting = {}
    return pages


def _cells(page: bytes) -> tuple[int, ...]:
    count = int.from_bytes(page[3:5])
    is_leaf = page[:1] == bytes([_LEAF]) and 8 + 2 * count <= len(page)
    return struct.unpack_from(f">{count}H", page, 8) if is_leaf else ()


def _cell(pages: _Pages, page: bytes, offset: int) -> tuple[int, bytes]:
    """A row's id and record. A long record goes on in a chain of other pages."""
    size, offset = _varint(page, offset)
    row_id, offset = _varint(page, offset)
    most, least = PAGE_BYTES - 35, (PAGE_BYTES - 12) * 32 // 255 - 23
    if size <= most:
        return row_id, page[offset : offset + size]
    local = least + (size - least) % (PAGE_BYTES - 4)
    end = offset + (local if local <= most else least)
    record, seen = bytearray(page[offset:end]), {0}
    following = int.from_bytes(page[end : end + 4])
    while len(record) < size and following not in seen:
        seen.add(following)
        more = pages.read(following)
        record += more[4:]
        following = int.from_bytes(more[:4])
    return row_id, bytes(record[:size])


def _values(record: bytes) -> Iterator[Any]:
    start, offset = _varint(record, 0)
    for _ in range(_COLUMNS):
        kind, offset = _varint(record, offset)
        size = _INTEGER_BYTES[kind] if kind < 12 else (kind - 12) // 2
        content, start = record[start : start + size], start + size
        if kind >= 12:
            yield content.decode() if kind % 2 else content
        else:
            yield {0: None, 8: 0, 9: 1}.get(kind, int.from_bytes(content, signed=True))


def _varint(content: bytes, start: int) -> tuple[int, int]:
    """A number, and where it ends. None that matters here needs the ninth byte."""
    value = 0
    for end in range(start, start + 8):
        value = value << 7 | content[end] & 0x7F
        if content[end] < 0x80:
            return value, end + 1
    raise ValueError(start)
