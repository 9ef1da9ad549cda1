"""Time. Inside the engine an instant is whole microseconds since 1970, in UTC."""

import os
import re
import time
from datetime import UTC, date, datetime, timedelta
from typing import Literal, overload

from somna.errors import SomnaError, bad_field

DAY = 86_400_000_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_YEARS = range(1900, 9999)  # Leaves room to show any accepted instant in any zone.
_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_NUMERIC = r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)"
_SPAN = r"(\d{1,5}) (day|week|month|year)s?"

Edge = Literal["start", "end"]
DateOrder = Literal["day-first", "month-first"]


def now() -> int:
    """The present instant, or the one that `SOMNA_NOW` simulates."""
    simulated = os.environ.get("SOMNA_NOW")
    if not simulated:
        return time.time_ns() // 1000
    try:
        return _instant(datetime.fromisoformat(simulated.upper()))
    except (ValueError, OverflowError, OSError):
        message = f"SOMNA_NOW is {simulated!r}; set it to a time like 2026-03-14T09:30:00Z."
        raise SomnaError("invalid_settings", message) from None


@overload
def parse(
    text: str, edge: Edge, field: str, present: int, order: DateOrder | None = None
) -> int: ...
@overload
def parse(text: str | None, edge: Edge, field: str, present: int) -> int | None: ...
def parse(
    text: str | None, edge: Edge, field: str, present: int, order: DateOrder | None = None
) -> int | None:
    """Read a user's time. Without a zone it is local, and a bare day means its given edge."""
    if text is None:
        return None
    spelled = " ".join(text.lower().split())
    if spelled == "now":
        return present
    if span := re.fullmatch(r"(\d{1,5}) (minute|hour)s? ago", spelled):
        return present - int(span[1]) * DAY // (24 if span[2] == "hour" else 24 * 60)
    try:
        day = _bare_day(spelled, to_datetime(present).astimezone().date())
        if day is None:
            try:
                return _instant(datetime.fromisoformat(spelled.upper().replace(" UTC", "Z")))
            except ValueError:
                return _instant(_written_out(spelled, edge, field, order))
        time_of_day = datetime.min.time() if edge == "start" else datetime.max.time()
        return _instant(datetime.combine(day, time_of_day))
    except (ValueError, ArithmeticError, OSError):
        raise bad_field(
            "invalid_params",
            field,
            f"is not a date: {text[:40]!r}. "
            "Write it like 2026-03-14, 2026-03-14T09:30Z, 'yesterday' or '3 weeks ago'.",
        ) from None


@overload
def to_datetime(instant: int) -> datetime: ...
@overload
def to_datetime(instant: int | None) -> datetime | None: ...
def to_datetime(instant: int | None) -> datetime | None:
    return None if instant is None else _EPOCH + instant * _MICROSECOND


def recency(instant: int, present: int) -> tuple[bool, int]:
    """A key for what happened last. A time that a wrong clock put in the future does not win."""
    return instant <= present + DAY, instant


def is_instant(number: int) -> bool:
    """Whether it can be shown as a date, in any zone."""
    return -30_000 * DAY < number < 2_932_600 * DAY


def order_shown(text: str) -> DateOrder | None:
    """Of a date like 14/03/2026, if it can be read in only one way."""
    parts = re.match(_NUMERIC, text.strip())
    if parts is None or (int(parts[1]) > 12) == (int(parts[3]) > 12):
        return "day-first" if parts and parts[2] == "." else None
    return "day-first" if int(parts[1]) > 12 else "month-first"


def is_ambiguous(text: str) -> bool:
    parts = re.match(_NUMERIC, text.strip())
    return bool(parts and 12 >= int(parts[1]) != int(parts[3]) and order_shown(text) is None)


def _written_out(text: str, edge: Edge, field: str, order: DateOrder | None) -> datetime:
    """Any other spelling that gives a year, a month and a day."""
    from dateutil import parser

    parts = re.match(_NUMERIC, text)
    if parts and (parts[2] != "." or order is None):
        order = order_shown(text) or order
    if order is None and is_ambiguous(text):
        complaint = (
            f"is not a date beyond doubt: {text[:40]!r} may have its day or its month first."
        )
        raise bad_field("invalid_params", field, f"{complaint} Write it like 2026-03-14.")
    text = re.sub(r"^(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]", r"\1-\2-\3", text.upper())
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \(.*\)$", "", text)  # dateutil would flip its sign.
    is_day_first = bool(parts) and order == "day-first"
    first, second = (
        parser.parse(text, default=default, dayfirst=is_day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3, 1))  # noqa: DTZ001
    )
    if first.date() != second.date():
        raise ValueError(text)
    is_bare_day = first.hour != second.hour
    return datetime.combine(first, datetime.max.time()) if is_bare_day and edge == "end" else first


def _zone(name: str | None, offset: int | None) -> int | None:
    """A name such as CST stands for several zones, so only that of this machine is known."""
    if name and offset is None and name not in time.tzname:
        raise ValueError(name)
    return offset


def _bare_day(text: str, today: date) -> date | None:
    text = re.sub(r"^(?:last|a(?= \w+ ago)) (day|week|month|year)(?: ago)?$", r"1 \1 ago", text)
    text = re.sub(r"^(?:next|in a) (day|week|month|year)$", r"in 1 \1", text)
    if text in _NAMED_DAYS:
        return today + timedelta(_NAMED_DAYS[text])
    for pattern, direction in ((f"{_SPAN} ago", -1), (f"in {_SPAN}", 1)):
        if span := re.fullmatch(pattern, text):
            return today + timedelta(direction * int(span[1]) * _UNIT_DAYS[span[2]])
    if parts := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text):
        return date(*map(int, parts.groups()))
    try:
        return date.fromisoformat(text.upper())
    except ValueError:
        return None


def _instant(moment: datetime) -> int:
    if moment.year not in _YEARS:
        raise ValueError(moment)
    return (moment.astimezone(UTC) - _EPOCH) // _MICROSECOND
