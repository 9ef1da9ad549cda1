"""The lines of a file of JSON records, plain or compressed, in bounded memory."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from somna.errors import SomnaError
from somna.transcripts.records import LONGEST_RECORD
from somna.transcripts.values import ANY, decode

_BUFFER = 1 << 18
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def open_file(path: Path) -> io.BufferedReader:
    if not stat.S_ISREG(os.stat(path).st_mode):  # Opening a pipe would wait for ever.
        raise SomnaError("io_error", f"Cannot read {path}: it is not a regular file.")
    return io.BufferedReader(io.FileIO(path), _BUFFER)


def is_compressed(file: BinaryIO) -> bool:
    file.seek(0)
    return file.read(4) == _ZSTD_MAGIC


def lines(path: Path, offset: int = 0) -> Iterator[tuple[bytes, int]]:
    """Each whole line from `offset`, with the offset after it. One that is too long is empty."""
    with _opened(path, offset) as stream:
        while line := stream.readline(LONGEST_RECORD):
            size = len(line)
            if not line.endswith(b"\n"):
                if size < LONGEST_RECORD:
                    if isinstance(decode(ANY, line), dict):  # Only its line end is missing.
                        yield line, offset + size
                    return
                if not (rest := _skip_line(stream)):
                    return
                line, size = b"", size + rest
            offset += size
            yield line, offset


def first_records(path: Path, count: int) -> Iterator[object]:
    for line, _ in islice(lines(path), count):
        yield decode(ANY, line)


def small_text(path: Path, size: int = 1 << 20) -> str:
    """The start of a file, or nothing if it cannot be read."""
    try:
        with open_file(path) as file:
            return file.read(size).decode(errors="replace")
    except (OSError, SomnaError):
        return ""


def small_json(path: Path) -> object:
    return decode(ANY, small_text(path).encode())


def _skip_line(stream: BinaryIO) -> int:
    """How many bytes were left of the line, or 0 if it has no end yet."""
    size = 0
    while piece := stream.readline(_BUFFER):
        size += len(piece)
        if piece.endswith(b"\n"):
            return size
    return 0


@contextmanager
def _opened(path: Path, offset: int) -> Iterator[BinaryIO]:
    with open_file(path) as file:
        if not is_compressed(file):
            file.seek(offset)
            yield file
            return
        import zstandard

        file.seek(0)
        try:
            plain = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            plain.seek(offset)
            with closing(io.BufferedReader(plain, _BUFFER)) as stream:
                yield stream
        except zstandard.ZstdError as error:
            raise SomnaError("io_error", f"Cannot read {path}: {error}.") from None
