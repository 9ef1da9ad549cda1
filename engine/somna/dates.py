"""Read dates as people write them. Flags, imported files and questions all use this parser."""

import re
import time
from datetime import date, datetime, timedelta
from typing import Literal, overload

from somna.clock import DAY, from_datetime, to_datetime
from somna.errors import bad_field

MONTHS = "January February March April May June July August September October November December"

_NAMED_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_NUMERIC = r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)"
_SPAN = r"(\d{1,5}) (day|week|month|year)s?"

Edge = Literal["start", "end"]
DateOrder = Literal["day-first", "month-first"]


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
        day = bare_day(spelled, to_datetime(present).astimezone().date())
        if day is None:
            try:
                return from_datetime(datetime.fromisoformat(spelled.upper().replace(" UTC", "Z")))
            except ValueError:
                return from_datetime(_written_out(spelled, edge, field, order))
        time_of_day = datetime.min.time() if edge == "start" else datetime.max.time()
        return from_datetime(datetime.combine(day, time_of_day))
    except (ValueError, ArithmeticError, OSError):
        raise bad_field(
            "invalid_params",
            field,
            f"is not a date: {text[:40]!r}. "
            "Write it like 2026-03-14, 2026-03-14T09:30Z, 'yesterday' or '3 weeks ago'.",
        ) from None


def order_shown(text: str) -> DateOrder | None:
    """Of a date like 14/03/2026, if it can be read in only one way."""
    parts = re.match(_NUMERIC, text.strip())
    if parts is None or (int(parts[1]) > 12) == (int(parts[3]) > 12):
        return "day-first" if parts and parts[2] == "." else None
    return "day-first" if int(parts[1]) > 12 else "month-first"


def is_ambiguous(text: str) -> bool:
    parts = re.match(_NUMERIC, text.strip())
    return bool(parts and 12 >= int(parts[1]) != int(parts[3]) and order_shown(text) is None)


def read_twice(text: str, *, day_first: bool = False) -> tuple[datetime, datetime]:
    """Read a date with two different defaults. The parts that agree are those that it gives."""
    from dateutil import parser

    first, second = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3, 1))  # noqa: DTZ001
    )
    return first, second


def _written_out(text: str, edge: Edge, field: str, order: DateOrder | None) -> datetime:
    """Any other spelling that gives a year, a month and a day."""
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
    first, second = read_twice(text, day_first=bool(parts) and order == "day-first")
    if first.date() != second.date():
        raise ValueError(text)
    is_bare_day = first.hour != second.hour
    return datetime.combine(first, datetime.max.time()) if is_bare_day and edge == "end" else first


def _zone(name: str | None, offset: int | None) -> int | None:
    """A name such as CST stands for several zones, so only that of this machine is known."""
    if name and offset is None and name not in time.tzname:
        raise ValueError(name)
    return offset


def bare_day(text: str, today: date) -> date | None:
    """A day with no time, such as `2026-03-14`, `yesterday` or `3 weeks ago`."""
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
