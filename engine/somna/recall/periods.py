"""The day, month or year that a question names, and how near to it a memory began."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from somna import clock

# What happened is mostly written down a little after it.
HALF_LIFE_AFTER = 8
HALF_LIFE_BEFORE = 2
WHOLE_YEAR = 0.3  # A year says little.

_MONTHS = "january february march april may june july august september october november december"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"((?:19|20)\d\d)"
_WRITTEN = rf"\b(?:{_DAY} (?:of )?)?({_MONTHS.replace(' ', '|')})\b(?: {_DAY}\b)?,? ?{_YEAR}?"
_DAYS_BACK = {"today": (0, 0), "yesterday": (1, 1), "last week": (14, 1), "last month": (60, 7)}


class Period(NamedTuple):
    first: date
    last: date
    weight: float = 1.0
    is_yearly: bool = False  # The question gives no year.

    def nearness(self, instant: int) -> float:
        day = clock.to_datetime(instant).astimezone().date()
        shift = timedelta(round((day - self.first).days / 365.25) * 365.25 * self.is_yearly)
        late, early = (day - shift - self.last).days, (self.first - day + shift).days
        halvings = max(late / HALF_LIFE_AFTER, early / HALF_LIFE_BEFORE, 0)
        return float(self.weight * 0.5**halvings)


def period_in(question: str, now: int) -> Period | None:
    text, today = question.lower(), clock.to_datetime(now).astimezone().date()
    for words, (first, last) in _DAYS_BACK.items():
        if words in text:
            return Period(today - timedelta(first), today - timedelta(last))
    has_month = any(month in text for month in _MONTHS.split())
    if not has_month and "19" not in text and "20" not in text:
        return None
    try:
        if numeric := re.search(rf"\b{_YEAR}-(\d\d)(?:-(\d\d))?\b", text):
            return _period(*(int(part or 0) for part in numeric.groups()))
        for before, month, after, year in re.findall(_WRITTEN, text):
            if before or after or year or re.search(rf"\b(?:in|since|during) {month}", text):
                number = _MONTHS.split().index(month) + 1
                found = _period(int(year or today.year), number, int(before or after or 0))
                return found._replace(is_yearly=not year)
    except ValueError:
        return None
    year = re.search(rf"\b(?:in|during|of) {_YEAR}\b", text)
    return year and Period(date(int(year[1]), 1, 1), date(int(year[1]), 12, 31), WHOLE_YEAR)


def _period(year: int, month: int, day: int) -> Period:
    first = date(year, month, day or 1)
    return Period(first, first if day else (first + timedelta(31)).replace(day=1) - timedelta(1))
