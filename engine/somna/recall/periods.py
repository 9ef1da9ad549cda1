"""The day, month or year that a question names, and how near to it a memory began."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from somna import clock, dates
from somna.dates import MONTHS

# What happened is mostly written down a little after it.
HALF_LIFE_AFTER = 8
HALF_LIFE_BEFORE = 2
WHOLE_YEAR = 0.3  # A year says little.

BLUR = 0.9  # "Last week" is about seven days ago, give or take this share of them.

_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_MONTH = f"(?:{MONTHS.lower().replace(' ', '|')})"
_RELATIVE = r"\b(?:today|yesterday|last week|last month)\b"
# A month or a year alone counts only after a preposition: "may" and "2048" are seldom dates.
_DATES = (
    rf"\b{_YEAR}-\d\d(?:-\d\d)?\b",
    rf"\b(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}\b|{_MONTH}(?=,? {_YEAR}))(?:,? {_YEAR})?\b",
    rf"\b(?:in|since|during) ({_MONTH})\b",
    rf"\b(?:in|during|of) ({_YEAR})\b",
)


class Period(NamedTuple):
    first: date
    last: date
    weight: float = 1.0
    is_yearly: bool = False  # The question gives no year.

    def nearness(self, instant: int) -> float:
        day = clock.to_datetime(instant).astimezone().date()
        years = round((day - self.first).days / 365.25) if self.is_yearly else 0
        shift = timedelta(years * 365.25)
        late, early = (day - shift - self.last).days, (self.first - day + shift).days
        halvings = max(late / HALF_LIFE_AFTER, early / HALF_LIFE_BEFORE, 0)
        return float(self.weight * 0.5**halvings)


def period_in(question: str, now: int) -> Period | None:
    text, today = question.lower(), clock.to_datetime(now).astimezone().date()
    if (phrase := re.search(_RELATIVE, text)) and (day := dates.bare_day(phrase[0], today)):
        blur = timedelta(int(BLUR * (today - day).days))
        return Period(day - blur, day + blur)
    if not re.search(r"\d", text) and not any(month in text for month in MONTHS.lower().split()):
        return None  # Compiling the patterns would slow every new process.
    for phrase in filter(None, (re.search(pattern, text) for pattern in _DATES)):
        with suppress(ValueError, OverflowError):
            first, second = (
                each.date() for each in dates.read_twice(phrase[phrase.lastindex or 0])
            )
            if first.month != second.month:
                return Period(first, first.replace(month=12, day=31), WHOLE_YEAR)
            month_end = (first + timedelta(31)).replace(day=1) - timedelta(1)
            last = first if first.day == second.day else month_end
            return Period(first, last, is_yearly=first.year != second.year)
    return None
