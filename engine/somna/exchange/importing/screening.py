"""Check what an item says beside its text. A bad tag or field is left out, and the item stays."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec

from somna.api import limits
from somna.api.writes import NewMemory
from somna.errors import SomnaError
from somna.exchange.formats import privacy
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.exchange.vault.properties import OWN_KEYS
from somna.text.inert import excerpt
from somna.text.labels import distinct, one_line, tag_names
from somna.text.secrets import find_secret
from somna.writing import gate

Warn = Callable[[str], None]


def screen(source: Source, item: Item) -> None:
    def warn(cause: str) -> None:
        source.warn(item.file, item.line, f"{item.place}: {cause}" if item.place else cause)

    item.private = (
        item.private
        or privacy.in_tags(tag for tag in item.tags if isinstance(tag, str))
        or privacy.in_fields(item.fields, warn)
    )
    _screen_labels(item, warn)
    item.fields = {f"source_{k}" if k in OWN_KEYS else k: v for k, v in item.fields.items()}
    if _refusal(item.fields):
        item.fields = _storable(item.fields, warn)


def quoted(name: str) -> str:
    """For a message, which must not repeat a secret."""
    return "a secret" if find_secret(name) else repr(excerpt(name))


def _screen_labels(item: Item, warn: Warn) -> None:
    def keep(what: str, labels: Iterable[Any]) -> list[str]:
        return [label for label in labels if _is_label(what, label, warn)]

    def one(what: str, label: Any) -> str | None:
        return label if label and _is_label(what, label, warn) else None

    if isinstance(item.title, str) and not find_secret(item.title):
        item.title = excerpt(one_line(item.title), limits.LABEL_CHARACTERS)
    item.title, item.assignee = one("title", item.title), one("assignee", item.assignee)
    item.project = one("project", item.project)
    item.key = None if item.key is None else str(item.key)
    item.names = [name for name in item.names if isinstance(name, str)]
    item.tags = _first("tags", tag_names(keep("tag", item.tags)), warn)
    item.aliases = _first("aliases", distinct(keep("alias", item.aliases)), warn)
    item.anchors = [a for a in item.anchors if isinstance(a, str) and a.isprintable()]
    item.anchors = keep("anchor", item.anchors)
    item.links = [
        link._replace(relation=one("relation", link.relation) or "", target=str(link.target))
        for link in item.links
    ]
    item.worked = [(one("worker", w) or "", actor, a, b) for w, actor, a, b in item.worked]


def _is_label(what: str, label: object, warn: Warn) -> bool:
    if not isinstance(label, str):
        warn(f"Its {what} was left out: it is not a text.")
        return False
    try:
        gate.admit(NewMemory("-", title=label), stored=True)
    except SomnaError as error:
        warn(f"Its {what} was left out: it {_complaint(error)}")
        return False
    return True


def _first(what: str, labels: tuple[str, ...], warn: Warn) -> list[str]:
    if len(labels) > limits.LIST_ITEMS:
        warn(f"Its {what} after the first {limits.LIST_ITEMS:,} were left out.")
    return list(labels[: limits.LIST_ITEMS])


def _storable(fields: dict[str, Any], warn: Warn) -> dict[str, Any]:
    """Those that the gate accepts, and of them the smallest that fit together."""
    sizes = {}
    for name, value in fields.items():
        if complaint := _refusal({name: value}):
            warn(f"Its field {quoted(name)} was left out: it {complaint}")
        else:
            sizes[name] = len(msgspec.msgpack.encode({name: value}))
    room, kept = limits.FIELDS_BYTES - 8, set()
    for name in sorted(sizes, key=sizes.__getitem__):
        if (room := room - sizes[name]) >= 0:
            kept.add(name)
    if left := [name for name in sizes if name not in kept]:
        more = f" and {len(left) - 1:,} more" if len(left) > 1 else ""
        warn(f"Its fields are too large together. Left out: {quoted(left[0])}{more}.")
    return {name: value for name, value in fields.items() if name in kept}


def _refusal(fields: dict[str, Any]) -> str | None:
    try:
        gate.admit_fields(fields)
    except SomnaError as error:
        return _complaint(error)
    return None


def _complaint(error: SomnaError) -> str:
    """The gate's message, without the name of the field that starts it."""
    return error.message.partition(" ")[2]
