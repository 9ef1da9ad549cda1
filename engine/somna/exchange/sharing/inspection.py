"""The write gate, for events that another copy wrote."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

import msgspec

from somna import clock
from somna.errors import SomnaError, bad_field
from somna.store import events, log
from somna.store.connection import Connection
from somna.store.database import Author
from somna.store.events import Event, Payload
from somna.store.remotes import Refusal
from somna.text.inert import excerpt
from somna.text.secrets import find_secret, find_stored_secret
from somna.writing import gate

LARGEST_PAYLOAD = 4 << 20
MOST_CHANGES = 100  # Of the work that a memory is bound to. Every read checks them.
# No honest copy gets this far ahead. One that leapt further could use up the counters.
LARGEST_LEAP = 10**9

_TOKEN = re.compile(r"[\w.-]{1,64}", re.ASCII)
_SHARES = ("confidence", "importance")
_TALLIES = ("times", "uses", "wakings", "used_days")
# These hold code or lists of ids, to which the limits on what people write do not apply.
_MACHINE_MADE = (
    events.AnchorHeld,
    events.MemoryBound,
    events.ThemeGrew,
    events.DreamActed,
    events.DreamEnded,
)


def inspect(db: Connection, found: Iterable[Event | Refusal]) -> tuple[list[Event], list[Refusal]]:
    """Part what may enter the log, in its order, from what may not."""
    found = list(found)
    passed, refused = [], [each for each in found if isinstance(each, Refusal)]
    highest = log.last_counter(db)
    births: dict[str, str] = {}
    for event in sorted(
        (e for e in found if isinstance(e, Event)), key=lambda e: (e.counter, e.id)
    ):
        try:
            if not log.contains(db, event.id):
                _check(event, highest)
                _check_birth(db, event, births)
        except SomnaError as error:
            refused.append(Refusal(_shown(event.id), _shown(event.author), error.message))
        else:
            passed.append(event)
            highest = max(highest, event.counter)
    return passed, refused


def _check(event: Event, highest: int) -> None:
    is_named = events.is_id if event.type in events.PAYLOADS else _TOKEN.fullmatch
    verdicts = {
        **{
            name: _TOKEN.fullmatch(getattr(event, name))
            for name in ("id", "replica", "actor", "change", "type")
        },
        "subject": is_named(event.subject),
        "other": event.other is None or is_named(event.other),
        "counter": 0 < event.counter <= highest + LARGEST_LEAP,
        "time": clock.is_instant(event.time),
        "format": 0 < event.format < 1 << 31,
        "payload": len(event.payload) <= LARGEST_PAYLOAD,
    }
    _require(verdicts.items())
    by = Author(name=event.author, actor=event.actor, session=event.session, surface=event.surface)
    gate.admit(by, stored=True, path="author.", find=find_stored_secret)
    payload = events.read_payload(event)
    if payload is not None:
        _require(_verdicts(payload))
    if payload is not None and not isinstance(payload, _MACHINE_MADE):
        gate.admit(payload, stored=True, find=find_stored_secret)
    if payload is None or isinstance(payload, _MACHINE_MADE) or _holds_more(event, payload):
        for text in _strings(event.payload):
            gate.refuse_secret(text, "payload", find_stored_secret)


def _check_birth(db: Connection, event: Event, births: dict[str, str]) -> None:
    """A second record, with an earlier counter, would change a memory's text."""
    if event.type == events.MemoryRecorded.type:
        is_known = any(e.type == event.type for e in log.history(db, event.subject))
        if is_known or births.setdefault(event.subject, event.id) != event.id:
            raise SomnaError("refused", f"It records {event.subject} a second time.")


def _verdicts(payload: Payload) -> Iterator[tuple[str, object]]:
    for name, value in msgspec.structs.asdict(payload).items():
        if value is None or value is msgspec.UNSET:
            continue
        if name in events.TIME_FIELDS:
            yield name, clock.is_instant(value)
        elif name in _SHARES:
            yield name, 0 <= value <= 1
        elif name in _TALLIES:
            yield name, 0 <= value < 1 << 31
        elif name in ("kind", "status", "action"):
            yield name, _TOKEN.fullmatch(value)
        elif name in ("ids", "members"):
            yield name, all(map(events.is_id, value))
        elif name == "sighting":
            yield "sighting.path", _is_inside(value.path)
            yield name, _can_be_stored(value)
        elif name == "work":
            yield "work.path", all(_is_inside(change.path) for change in value.changes)
            yield name, len(value.changes) <= MOST_CHANGES and _can_be_stored(value)


def _is_inside(given: str) -> bool:
    path = PurePosixPath(given.replace("\\", "/"))
    return not (path.is_absolute() or {"..", ".git"} & set(path.parts) or "\0" in given)


def _can_be_stored(value: object) -> bool:
    try:
        return bool(msgspec.msgpack.encode(value))
    except OverflowError:
        return False


def _require(verdicts: Iterable[tuple[str, object]]) -> None:
    for name, holds in verdicts:
        if not holds:
            raise bad_field("invalid_input", name, "is malformed, or out of range.")


def _holds_more(event: Event, payload: Payload) -> bool:
    """As when a later version has added a field."""
    return msgspec.json.encode(payload) != event.payload


def _strings(payload: bytes) -> Iterator[str]:
    try:
        waiting = [msgspec.json.decode(payload)]
    except (ValueError, RecursionError):
        waiting = [payload.decode(errors="replace")]
    for value in waiting:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            waiting.extend(value)
        elif isinstance(value, dict):
            waiting.extend(value.values())


def _shown(text: str) -> str:
    return "(withheld)" if find_secret(text[:1000]) else excerpt(text, 60)
