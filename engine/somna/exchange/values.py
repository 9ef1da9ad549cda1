"""Read a value as people and spreadsheets write it. Each raises `ValueError` if it cannot."""

import re
import unicodedata
from typing import Any, get_args

from somna import clock, dates
from somna.api.base import Kind
from somna.api.limits import LABEL_CHARACTERS
from somna.dates import DateOrder, Edge
from somna.errors import bad_field
from somna.text.spaces import visible

SHORT_TEXT = 400  # Up to here, one paragraph is a fact and not a note.

_YES = ("true", "yes", "y", "1", "x", "on", "✓", "✔", "wahr", "vrai", "verdadero")
_NO = ("false", "no", "n", "0", "off", "-", "falsch", "faux", "falso")
_BLANKS = ("", "null", "none", "n/a", "na", "nan", "#n/a", "-", "—", "never")
_SERIAL_DAYS = range(20_000, 80_000)  # A spreadsheet's count of days, from 1954 to 2119.
_SERIAL_OF_1970 = 25_569


def key_name(key: str) -> str:
    """`Created At`, `createdAt` and `created-at` are one."""
    spelled = unicodedata.normalize("NFKC", visible(key[:LABEL_CHARACTERS]))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", spelled)
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _BLANKS or value.startswith("9999-12-31")
    return value in (None, [], {})


def word(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError("should be one value")
    return " ".join(visible(str(value).lower() if isinstance(value, bool) else str(value)).split())


def flag(value: Any) -> bool:
    spelled = word(value).lower().removesuffix(".0")
    if spelled not in _YES + _NO:
        raise ValueError("should be true or false")
    return spelled in _YES


def share(value: Any) -> float:
    """From 0 to 1. A percentage will do."""
    spelled = word(value).replace(",", ".")
    try:
        number = float(spelled.rstrip("% ")) / (100 if spelled.endswith("%") else 1)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        raise ValueError("should be a number from 0 to 1")
    return number


def words(value: Any) -> list[str]:
    """A list, or one text with commas or semicolons, or with hashtags or wikilinks."""
    if isinstance(value, list):
        return [word(item) for item in value if item is not None]
    spelled = word(value)
    if links := re.findall(r"\[\[.*?\]\]", spelled[: spelled.rfind("]]") + 2]):
        return links
    parts = re.split(r"[,;|]| (?=#)", spelled.removeprefix("[").removesuffix("]"))
    return [name for part in parts if (name := part.strip().strip("\"'"))]


def instant(value: Any, edge: Edge, now: int, order: DateOrder | None = None) -> int:
    """Raises `SomnaError` for a date that can be read in two ways, or in none."""
    spelled = re.sub("[\u2010-\u2013\u2212]", "-", word(value))
    if len(spelled) > LABEL_CHARACTERS:
        raise bad_field("invalid_params", "date", "is too long to be a date.")
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?|\d{9,19}(?:\.\d+)?", spelled, re.ASCII):
        number = float(spelled.replace(",", "."))
        if int(number) in _SERIAL_DAYS:
            moment = clock.to_datetime(round((number - _SERIAL_OF_1970) * 86_400) * 10**6)
            spelled = moment.isoformat()[: 19 if number % 1 else 10]
        elif number >= 10**8:  # Since 1970, in whichever unit makes it a date of our times.
            while number >= 10**11:
                number /= 1000
            return round(number * 10**6)
    return dates.parse(spelled, edge, "date", now, order)


def kind(value: Any) -> str:
    if (name := word(value).lower()) not in get_args(Kind):
        raise ValueError(f"should be one of: {', '.join(get_args(Kind))}")
    return name


def kind_of_note(text: str) -> str:
    return "fact" if len(text) <= SHORT_TEXT and "\n" not in text else "note"


def link_target(spelled: str) -> str:
    """`[[Name|label]]` and `Name` name the same."""
    link = re.fullmatch(r"\[\[(.*)\]\]", spelled.strip())
    return (re.split(r"[|#]", link[1], maxsplit=1)[0] if link else spelled).strip()


def body_of(text: str) -> str:
    """Without the blank lines around it, which editors add and remove."""
    return re.sub(r"\A[ \t\n]*\n", "", unix_lines(text)).rstrip()


def unix_lines(text: str) -> str:
    if "\r\r\n" in text:
        text = re.sub(r"(?<!\r)\r{2,}\n", "\n", text)
    return text.replace("\r\n", "\n").replace("\r", "\n")
