"""What JSON, JSON Lines and CSV share: flat records, one of whose keys holds the text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from somna import dates
from somna.errors import SomnaError
from somna.exchange import values
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.exchange.formats.vocabulary import describe
from somna.text.inert import excerpt

_TEXT_KEYS = (
    "text content memory fact body observation rule description note notes summary task title"
)
# Other data has these keys too, so they count only in a file imported by name.
_WEAK_KEYS = ("description", "summary", "task", "title")
_TRACKER_STATUSES = {
    **dict.fromkeys(("open", "opened", "reopened", "backlog", "not_started", "pending"), "todo"),
    **dict.fromkeys(("blocked", "deferred", "on_hold", "waiting"), "todo"),
    **dict.fromkeys(("started", "wip", "in_review", "inprogress"), "doing"),
    **dict.fromkeys(("closed", "resolved", "fixed", "complete", "finished", "merged"), "done"),
    **dict.fromkeys(("wontfix", "wont_fix", "won_t_fix", "won_t_do", "not_planned"), "dropped"),
    **dict.fromkeys(("abandoned", "duplicate"), "dropped"),
}

Record = tuple[int | None, Any]  # With its line.


def text_key(source: Source, file: Path, keys: Iterable[str]) -> str | None:
    names = {values.key_name(key): key for key in reversed(list(keys))}
    wanted = [key for key in _TEXT_KEYS.split() if key not in _WEAK_KEYS or file == source.boundary]
    for name in [values.key_name(source.text_field)] if source.text_field else wanted:
        if name in names:
            return names[name]
    return None


def may_be_text(keys: Iterable[str]) -> bool:
    return any(values.key_name(key) in _TEXT_KEYS.split() for key in keys)


def no_text(source: Source, keys: Iterable[str]) -> SomnaError:
    wanted = source.text_field or "text"
    found = excerpt(", ".join(keys), 100) or "none"
    message = f"It has no `{wanted}`, only: {found}. `--text-field` names the one to use."
    return SomnaError("invalid_input", message)


def read(source: Source, file: Path, records: Sequence[Record]) -> Iterator[Item]:
    """Read records. Unambiguous dates decide the day and month order for the file."""
    mappings = [record for _, record in records if isinstance(record, Mapping)]
    if mappings and not any(text_key(source, file, record) for record in mappings):
        raise no_text(source, mappings[0])
    cells = (cell for record in mappings for cell in record.values() if isinstance(cell, str))
    orders = {order for cell in cells if len(cell) < 40 and (order := dates.order_shown(cell))}
    order = orders.pop() if len(orders) == 1 else None
    for number, (line, record) in enumerate(records, 1):
        with source.attempt(file, line, place := "" if line else f"Item {number}"):
            said = _flattened(record)
            filled = (name for name, value in said.items() if value not in (None, ""))
            if (key := text_key(source, file, filled) or text_key(source, file, said)) is None:
                raise no_text(source, said)
            text = said.pop(key)
            if not isinstance(text, str | None):
                raise SomnaError("invalid_input", f"Its {key} is not a text.")
            item = Item(
                text=values.body_of(text or ""), file=file, line=line, place=place, within=file
            )
            yield describe(source, item, _with_task_status(said), order)


def _with_task_status(said: dict[str, Any]) -> dict[str, Any]:
    """Put an issue tracker's status, or its state, in Somna's words."""
    for key, value in said.items():
        is_status = isinstance(value, str) and values.key_name(key) in ("status", "state")
        if is_status and (status := _TRACKER_STATUSES.get(values.key_name(value))):
            rest = {name: each for name, each in said.items() if name != key}
            return {"status": status} | rest
    return said


def _flattened(record: Any) -> dict[str, Any]:
    if isinstance(record, str):
        return {"text": record}
    if not isinstance(record, Mapping):
        raise SomnaError("invalid_input", "It is neither an object nor a text.")
    said = dict(record)
    nested = said.pop("metadata") if isinstance(said.get("metadata"), dict) else {}
    return nested | said if nested.keys().isdisjoint(said) else said | {"metadata": nested}
