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
_SPAN = r"(\d{1,5}) (day|week|month|year)s?"

Edge = Literal["start", "end"]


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
def parse(text: str, edge: Edge, field: str, present: int) -> int: ...
@overload
def parse(text: str | None, edge: Edge, field: str, present: int) -> int | None: ...
def parse(text: str | None, edge: Edge, field: str, present: int) -> int | None:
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
            return _instant(datetime.fromisoformat(spelled.upper().replace(" UTC", "Z")))
        time_of_day = datetime.min.time() if edge == "start" else datetime.max.time()
        return _instant(datetime.combine(day, time_of_day))
    except (ValueError, OverflowError, OSError):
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


def _bare_day(text: str, today: date) -> date | None:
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
