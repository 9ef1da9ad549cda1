"""Reading on in a session whose earlier records may change, by going through all of it again."""

import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from itertools import islice

import msgspec

from somna.transcripts.records import BATCH_ENTRIES, Batch, Entry
from somna.transcripts.values import decode

Entries = Generator[Entry, None, None]

_CURSOR = msgspec.json.Decoder(tuple[int, int])  # How many entries were given; their checksum.


def replay(session: Callable[[], Entries], cursor: bytes | None) -> Iterator[Batch]:
    """Give only the new entries, unless those that were given before have changed."""
    saved = decode(_CURSOR, cursor) if cursor else None
    if saved and 0 <= saved[0] < 1 << 31:
        with closing(session()) as entries:
            checksum = 0
            for entry in islice(entries, saved[0]):
                checksum = _extended(checksum, entry)
            if checksum == saved[1]:
                yield from _batches(entries, *saved, restarts=False)
                return
    with closing(session()) as entries:
        yield from _batches(entries, 0, 0, restarts=bool(cursor))


def _batches(entries: Entries, count: int, checksum: int, restarts: bool) -> Iterator[Batch]:
    while True:
        batch = list(islice(entries, BATCH_ENTRIES))
        count += len(batch)
        for entry in batch:
            checksum = _extended(checksum, entry)
        yield Batch(batch, msgspec.json.encode((count, checksum)), restarts)
        if len(batch) < BATCH_ENTRIES:
            return
        restarts = False


def _extended(checksum: int, entry: Entry) -> int:
    return zlib.crc32(msgspec.msgpack.encode(entry), checksum)
