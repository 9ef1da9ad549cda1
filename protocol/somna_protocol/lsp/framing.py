"""Read and write the frames of the base protocol.

pygls's own reader passes over what it does not understand, which leaves a caller waiting for ever.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcParseError

from somna import SomnaError
from somna.api.parsing import require_few_values
from somna_protocol import stdio

LARGEST_MESSAGE = 64 << 20
LARGEST_SKIPPED = 1 << 30  # A length beyond this is more likely wrong than real.
LONGEST_HEADER = 4096
MOST_HEADERS = 100

_HEADER = re.compile(rb"([A-Za-z][A-Za-z-]*):(.*)", re.S)
_ID = re.compile(rb'^\s*\{[^{\[]*?"id"\s*:\s*(-?\d{1,18}|"[\w.-]*")')


class FramingLostError(Exception):
    """There is no telling where the next message begins."""


class Unreadable(NamedTuple):
    id: int | str | None
    error: JsonRpcException


def read_messages(stream: BinaryIO) -> Iterator[Any | Unreadable]:
    while (length := _read_length(stream)) is not None:
        if length > LARGEST_MESSAGE:
            limit = (
                f"A message may have {LARGEST_MESSAGE >> 20} MiB, and this has {length:,} bytes."
            )
            start = stream.read1(LONGEST_HEADER)  # type: ignore[attr-defined]
            yield Unreadable(_id_in(start), JsonRpcInvalidRequest(limit))
            for left in range(length - len(start), 0, -(1 << 20)):
                _read_exactly(stream, min(left, 1 << 20))
            continue
        body = _read_exactly(stream, length)
        try:
            require_few_values(text := body.decode(), "The message")
            message = json.loads(text)
        except SomnaError as error:
            message = Unreadable(_id_in(body), JsonRpcInvalidRequest(error.message))
        except (ValueError, RecursionError) as error:
            message = Unreadable(_id_in(body), JsonRpcParseError(f"Not JSON in UTF-8: {error}."))
        yield message


def _read_length(stream: BinaryIO) -> int | None:
    """`None` at the end of the input."""
    headers: dict[bytes, bytes] = {}
    count = 0
    while line := stream.readline(LONGEST_HEADER):
        if header := _HEADER.fullmatch(line):
            headers[header[1].lower()] = header[2].strip()
            if (count := count + 1) > MOST_HEADERS:
                raise FramingLostError(f"a message has more than {MOST_HEADERS} headers")
        elif line.strip():
            raise FramingLostError(f"expected a header, and got {line[:40]!r}")
        elif headers:
            length = headers.get(b"content-length", b"")
            if not re.fullmatch(rb"\d{1,10}", length) or int(length) > LARGEST_SKIPPED:
                raise FramingLostError(f"the Content-Length is {length[:40]!r}")
            return int(length)
    if headers:
        raise FramingLostError("the input ended inside a header")
    return None


def _read_exactly(stream: BinaryIO, length: int) -> bytes:
    data = stream.read(length)
    if len(data) < length:
        raise FramingLostError("the input ended inside a message")
    return data


def _id_in(body: bytes) -> int | str | None:
    found = _ID.match(body[:LONGEST_HEADER])
    if found is None:
        return None
    return found[1].strip(b'"').decode() if found[1].startswith(b'"') else int(found[1])


class Output(stdio.Output):
    def send(self, body: bytes) -> None:
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
