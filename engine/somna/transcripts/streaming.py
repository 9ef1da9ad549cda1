"""Reading on in a file that its host appends to."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from somna.text.secrets import blank_secrets
from somna.transcripts.lines import is_compressed, lines, open_file
from somna.transcripts.parsing import Calls, LineParser
from somna.transcripts.records import BATCH_BYTES, BATCH_ENTRIES, Batch, Entry
from somna.transcripts.values import decode

_SAMPLE = 4096


class _Cursor(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    offset: int  # In the lines, after any decompression.
    extent: int  # In the file as it is stored.
    checksum: int
    newest: int
    calls: Calls
    echoes: list[int]


_CURSOR = msgspec.json.Decoder(_Cursor)


def read_on(path: Path, cursor: bytes | None, host: type[LineParser]) -> Iterator[Batch]:
    """The last batch may be empty, so there is always a cursor to keep."""
    saved = _saved(path, cursor)
    restarts = bool(cursor) and saved is None
    start = saved or _Cursor(0, 0, 0, 0, {}, [])
    parser = host()
    parser.calls, parser.echoes = start.calls, start.echoes
    repeats = _Repeats(path, host, start)
    entries: list[Entry] = []
    offset = batch_start = start.offset

    def batch() -> Batch:
        parser.settle()
        extent = _extent(path, offset)
        place = offset, extent, _checksum(path, extent), repeats.newest
        calls = {i: (k, [*map(blank_secrets, texts)]) for i, (k, texts) in parser.calls.items()}
        state = _Cursor(*place, calls, parser.echoes)
        return Batch(entries + parser.take(), msgspec.json.encode(state), restarts)

    for line, offset in lines(path, start.offset):
        parser.feed(line)
        if parser.entries:
            entries += repeats.unseen(parser.record, parser.take())
        is_full = len(entries) >= BATCH_ENTRIES and not parser.calls
        if is_full or len(entries) >= BATCH_ENTRIES + 100 or offset - batch_start >= BATCH_BYTES:
            yield batch()
            entries, batch_start, restarts = [], offset, False
    yield batch()


def without_text(cursor: bytes) -> bytes:
    """The cursor, less the commands that await their result. Other kinds of cursor have none."""
    try:
        return msgspec.json.encode(msgspec.structs.replace(_CURSOR.decode(cursor), calls={}))
    except msgspec.DecodeError:
        return cursor


class _Repeats:
    """Drops the records that a host wrote again, as it does on resuming a session.

    A copy keeps its time, so what lies before the cursor is read again only for an old entry.
    """

    def __init__(self, path: Path, host: type[LineParser], start: _Cursor) -> None:
        self._path, self._host, self._start = path, host, start
        self._seen: set[int] = set()
        self._knows_start = start.offset == 0
        self.newest = start.newest

    def unseen(self, record: str, entries: list[Entry]) -> list[Entry]:
        at = entries[0].at
        if at is None and not record:
            return entries
        if not self._knows_start and (at is None or at <= self._start.newest):
            self._read_start()
        self.newest = max(self.newest, at or 0)
        key = _key(record, entries)
        if key in self._seen:
            return []
        self._seen.add(key)
        return entries

    def _read_start(self) -> None:
        self._knows_start = True
        parser = self._host()
        for line, offset in lines(self._path):
            if offset > self._start.offset + 2:  # The last line may have gained its line end.
                break
            parser.feed(line)
            if parser.entries:
                self._seen.add(_key(parser.record, parser.take()))


def _key(record: str, entries: list[Entry]) -> int:
    last = entries[-1]
    return hash((record or last.at, last.kind, last.text, last.output, last.failed))


def _saved(path: Path, cursor: bytes | None) -> _Cursor | None:
    """The cursor, if the file still begins with what was read."""
    saved = decode(_CURSOR, cursor) if cursor else None
    if saved and saved.offset >= 0 and 0 <= saved.extent <= os.stat(path).st_size:
        return saved if saved.checksum == _checksum(path, saved.extent) else None
    return None


def _extent(path: Path, offset: int) -> int:
    with open_file(path) as file:
        return file.seek(0, os.SEEK_END) if is_compressed(file) else offset


def _checksum(path: Path, extent: int) -> int:
    size = min(extent, _SAMPLE)
    with open_file(path) as file:
        start = file.read(size)
        file.seek(extent - size)
        return zlib.crc32(start + file.read(size))
