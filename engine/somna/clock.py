"""Time. Inside the engine an instant is whole microseconds since 1970, in UTC."""

import os
import time
from datetime import UTC, datetime, timedelta
from typing import overload

from somna.errors import SomnaError

DAY = 86_400_000_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_YEARS = range(1900, 9999)  # Leaves room to show any accepted instant in any zone.


class OutOfTimeError(Exception):
    """Work was cut short, so that a hook can still answer. What was done of it is kept."""


def now() -> int:
    """The present instant, or the one that `SOMNA_NOW` simulates."""
    simulated = os.environ.get("SOMNA_NOW")
    if not simulated:
        return time.time_ns() // 1000
    try:
        return from_datetime(datetime.fromisoformat(simulated.upper()))
    except (ValueError, OverflowError, OSError):
        message = f"SOMNA_NOW is {simulated!r}; set it to a time like 2026-03-14T09:30:00Z."
        raise SomnaError("invalid_settings", message) from None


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


def from_datetime(moment: datetime) -> int:
    if moment.year not in _YEARS:
        raise ValueError(moment)
    return (moment.astimezone(UTC) - _EPOCH) // _MICROSECOND
