"""An event as one line of JSON, as dumps and remotes hold it. Its payload keeps every byte."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from somna.api.base import Scope
from somna.store import arrivals, held, log
from somna.store.connection import Connection
from somna.store.events import Event
from somna.store.remotes import Refusal

DUMP_FORMAT = 1


class Header(msgspec.Struct, omit_defaults=True):
    """A dump's first line."""

    somna: int  # The format.
    scope: Scope
    events: int
    unvetted: dict[str, bool] = {}  # Each with whether it was turned down.
    held: dict[str, bool] = {}  # The events that do not count yet, likewise.

    @classmethod
    def of(cls, db: Connection, count: int) -> "Header":
        return cls(DUMP_FORMAT, log.scope(db), count, arrivals.unvetted(db), held.listed(db))


class _Line(msgspec.Struct, kw_only=True, omit_defaults=True):
    id: str
    replica: str
    counter: int
    time: int
    format: int
    author: str
    actor: str
    session: str | None = None
    surface: str
    change: str
    type: str
    subject: str
    other: str | None = None
    payload: msgspec.Raw = msgspec.Raw()
    payload_base64: bytes = b""  # For one that is not a JSON object on one line.


_ENVELOPE = Event.__struct_fields__[:-1]
_decoder = msgspec.json.Decoder(_Line)


def encode(event: Event) -> bytes:
    line = _Line(**{name: getattr(event, name) for name in _ENVELOPE})
    if _fits_a_line(event.payload):
        line.payload = msgspec.Raw(event.payload)
    else:
        line.payload_base64 = event.payload
    return msgspec.json.encode(line) + b"\n"


def decode(lines: Iterable[bytes], place: str, first: int = 1) -> Iterator[Event | Refusal]:
    for number, content in enumerate(lines, first):
        if not content.strip():
            continue
        try:
            line = _decoder.decode(content)
        except (ValueError, RecursionError):
            yield Refusal(f"{place}:{number}", "", "It is not an event.")
        else:
            envelope = {name: getattr(line, name) for name in _ENVELOPE}
            yield Event(**envelope, payload=bytes(line.payload) or line.payload_base64)


def _fits_a_line(payload: bytes) -> bool:
    if payload[:1] + payload[-1:] == b"{}" and b"\n" not in payload and b"\r" not in payload:
        with suppress(ValueError, RecursionError):
            return isinstance(msgspec.json.decode(payload), dict)
    return False
