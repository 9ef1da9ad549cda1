"""Turn untyped parameters into a request, or say which one is wrong."""

import re
from collections.abc import Mapping
from typing import TypeVar, get_args

import msgspec

from somna.api.base import Decision, Kind, Scope, State, Status
from somna.api.limits import PARSED_VALUES
from somna.dates import DateOrder
from somna.errors import SomnaError, bad_field
from somna.text.inert import excerpt

R = TypeVar("R")

_CHOICES = {
    "kind": Kind,
    "scope": Scope,
    "state": State,
    "decision": Decision,
    "status": Status,
    "dates": DateOrder,
}


def parse(params: Mapping[str, object], request: type[R]) -> R:
    """Validate strictly, except that a null stands for a parameter that was left out."""
    try:
        return msgspec.convert(_without_nulls(params), request)
    except msgspec.ValidationError as error:
        raise _explain(str(error)) from None
    except UnicodeEncodeError:
        raise SomnaError("invalid_input", "A parameter is not valid UTF-8.") from None


def require_few_values(text: str, subject: str, marks: str = ",[{") -> None:
    """Refuse a text too big to parse. Counting `marks` overestimates its values."""
    if len(text) > PARSED_VALUES and sum(map(text.count, marks)) > PARSED_VALUES:
        message = f"{subject} has more than {PARSED_VALUES:,} values. Split it."
        raise SomnaError("too_large", message)


def _without_nulls(params: Mapping[str, object]) -> dict[str, object]:
    given = {name: value for name, value in params.items() if value is not None}
    for name, value in given.items():
        if isinstance(value, list | tuple):
            given[name] = [
                {k: v for k, v in item.items() if v is not None} if isinstance(item, dict) else item
                for item in value
            ]
    return given


def _explain(report: str) -> SomnaError:
    cause, _, place = report.rpartition(" - at `$.") if " - at `$." in report else (report, "", "")
    field = place.removesuffix("`")
    if named := re.fullmatch(
        r"Object (contains unknown|missing required) field `(.*)`", cause, re.S
    ):
        field = ".".join(filter(None, (field, excerpt(named[2], 40))))
        complaint = "is required." if "missing" in named[1] else "is not a known field."
    elif cause.startswith("Invalid enum value"):
        name = re.sub(r"s?\[\d+\]$", "", field.rpartition(".")[2])
        complaint = f"must be one of: {', '.join(get_args(_CHOICES.get(name)))}."
    else:
        complaint = f"is wrong: {cause[:1].lower()}{cause[1:].replace(' | null', '')}."
    return bad_field("invalid_params", field or "params", complaint)
