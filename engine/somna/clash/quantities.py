"""Read numbers, durations, dates and times, so that "two weeks" and "14 days" are one value."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from somna.dates import MONTHS

_DAY = 86_400
_UNITS = {
    name: (dimension, size)
    for dimension, size, names in (
        ("duration", 0.001, "ms millisecond"),
        ("duration", 1, "s sec second"),
        ("duration", 60, "min minute"),
        ("duration", 3600, "h hr hour"),
        ("duration", _DAY, "d day night morning"),
        ("duration", 7 * _DAY, "week"),
        ("duration", 14 * _DAY, "fortnight"),
        ("duration", 30 * _DAY, "month"),
        ("duration", 90 * _DAY, "quarter"),
        ("duration", 360 * _DAY, "year"),
        ("size", 1, "byte"),
        ("size", 2**10, "kb kib kilobyte"),
        ("size", 2**20, "mb mib megabyte"),
        ("size", 2**30, "gb gib gigabyte"),
        ("size", 2**40, "tb tib terabyte"),
        ("share", 1, "% percent"),
        ("number", 1000, "k thousand"),
        ("number", 10**6, "million"),
        ("number", 100, "hundred"),
    )
    for singular in names.split()
    for name in (singular, f"{singular}s")
}
_PERIODS = {
    "hourly": "hour",
    "daily": "day",
    "nightly": "day",
    "weekly": "week",
    "fortnightly": "fortnight",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annually": "year",
}
_VALUES = (*range(1, 13), 14, 15, 16, 20, 30, 40, 50, 60, 90)
# A dash stands for a word that is also an article, or a word of English.
_COUNTING = """
    one two three four five six seven eight nine ten eleven twelve
    fourteen fifteen sixteen twenty thirty forty fifty sixty ninety

    - zwei drei vier fünf sechs sieben acht neun zehn - zwölf
    vierzehn fünfzehn sechzehn zwanzig dreißig vierzig fünfzig sechzig neunzig

    - - tres cuatro cinco seis siete ocho nueve diez - doce
    catorce - dieciséis veinte treinta cuarenta cincuenta sesenta noventa

    - deux trois quatre cinq - - huit neuf dix onze douze
    quatorze quinze - vingt trente quarante cinquante soixante -

    один два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать
    четырнадцать пятнадцать шестнадцать двадцать тридцать сорок пятьдесят шестьдесят девяносто

    - двух трёх четырёх пяти шести семи восьми девяти десяти - двенадцати
    четырнадцати пятнадцати - двадцати тридцати сорока пятидесяти шестидесяти девяноста

    واحد اثنين ثلاثة أربعة خمسة ستة سبعة ثمانية تسعة عشرة - -
    - - - عشرين ثلاثين أربعين خمسين ستين تسعين

    - iki üç dört beş altı yedi sekiz dokuz - - - - - - yirmi otuz kırk elli altmış doksan

    一 二 三 四 五 六 七 八 九 十 - - - - - - - - - - -
"""
_NUMBERS = {"zero": 0, "twice": 2, "两": 2} | {
    word: value
    for language in _COUNTING.split("\n\n")
    for word, value in zip(language.split(), _VALUES, strict=True)
    if word != "-"
}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_NAMED = {
    **{day + s: ("weekday", n) for n, day in enumerate(_WEEKDAYS.split()) for s in ("", "s")},
    **{name: ("month", n) for n, m in enumerate(MONTHS.split(), 1) for name in (m, m[:3])},
    "midnight": ("clock", 0),
    "noon": ("clock", 720),
}
_SINGLY = ("a", "an", "per", "every", "each", "full", "whole")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))? ?([ap]m)?")

# The tokens that start with a digit, for the tokenizer.
PATTERN = (
    r"\d{4}-\d\d-\d\d|\d\d?:\d\d(?: ?[ap]m\b)?|\d\d? ?[ap]m\b"
    r"|v?\d+(?:[.,]\d+|_\d{3})*(?:st|nd|rd|th)?"
    r"(?=(?i:ms|s|h|d|k|[kmgt]i?b|px|x)?(?![A-Za-z\d_]))"
)


class Quantity(NamedTuple):
    dimension: str
    amount: float | str


def read(tokens: Sequence[str], at: int) -> tuple[Quantity, int] | None:
    """The quantity that starts at a token, and how many tokens it takes."""
    token, low = tokens[at], tokens[at].lower()
    following = tokens[at + 1].lower() if at + 1 < len(tokens) else ""
    if low in _PERIODS:
        return Quantity(*_UNITS[_PERIODS[low]]), 1
    if low in _SINGLY:
        return _single(tokens, at)
    if named := _NAMED.get(token) or _NAMED.get(low):
        return Quantity(*named), 1
    if token[0].isdigit() and (":" in low or low[-1] == "m") and (time := _CLOCK.fullmatch(low)):
        hour = int(time[1]) % 12 + (12 if time[3] == "pm" else 0) if time[3] else int(time[1])
        return Quantity("clock", 60 * hour + int(time[2] or 0)), 1
    amount = _amount(low)
    if amount is None:
        return None
    if following in _UNITS and re.fullmatch(r"\d+(\.\d+)?", amount):
        dimension, size = _UNITS[following]
        return Quantity(dimension, round(float(amount) * size, 6)), 2
    if low == "one":  # As often a pronoun.
        return None
    return Quantity("date" if "-" in amount else "number", amount), 1


def may_start(token: str) -> bool:
    low = token.lower()
    known = low in _NUMBERS or low in _PERIODS or low in _NAMED or token in _NAMED
    return known or low in _SINGLY or bool(re.fullmatch(PATTERN, low))


def agree(first: Quantity, second: Quantity) -> bool:
    """3.11 agrees with 3.11.7 and not with 3.1, and a year with 365 days."""
    if first.dimension != second.dimension:
        return False
    if isinstance(first.amount, str) and isinstance(second.amount, str):
        short, long = sorted((first.amount, second.amount), key=len)
        return f"{long}.".startswith(f"{short}.")
    try:
        low, high = sorted((float(first.amount), float(second.amount)))
    except ValueError:  # A version, beside a number with a unit.
        return False
    return low == high or (first.dimension == "duration" and low > 0.98 * high > 300 * _DAY)


def _single(tokens: Sequence[str], at: int) -> tuple[Quantity, int] | None:
    """One of a unit, as in "for an hour", but not the rate of "10 a day"."""
    before, word = tokens[at - 1].lower() if at else "for", tokens[at].lower()
    unit = _UNITS.get(tokens[at + 1].lower()) if at + 1 < len(tokens) else None
    is_rate = word in ("a", "an", "per") and before not in (
        "once",
        "for",
        "after",
        "within",
        "half",
    )
    if unit is None or is_rate:
        return None
    return Quantity(unit[0], unit[1] / 2 if before == "half" else unit[1]), 2


def _amount(low: str) -> str | None:
    if low in _NUMBERS:
        return str(_NUMBERS[low])
    digits = re.fullmatch(r"v?([\d.,_-]+)(?:st|nd|rd|th)?", low)
    return re.sub(r"[,_](?=\d{3})", "", digits[1]).replace(",", ".") if digits else None


def is_quantity(word: str) -> bool:
    return word in _NUMBERS or word in _UNITS or word in _PERIODS
