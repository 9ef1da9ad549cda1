"""Carry the properties that were changed in a file over to its memory."""

from collections.abc import Callable
from functools import partial
from typing import Any

from somna.api.base import Request
from somna.api.parsing import parse
from somna.api.work import SetTask
from somna.api.writes import Anchoring, MakeLink, OneMemory, Unlink, Update
from somna.exchange.vault.properties import (
    DEFAULTS,
    LABELLED,
    LISTS,
    OWN_KEYS,
    RELATIONS,
    Properties,
)
from somna.reading.view import Located
from somna.text.secrets import find_new_secret
from somna.workspace import Workspace
from somna.writing import anchoring, attributes, gate, links, tasks

_UPDATES = {
    **{name: (name, DEFAULTS[name]) for name in ("private", "confidence", "importance")},
    "title": ("title", ""),
    "kind": ("kind", "fact"),
    "valid_from": ("valid_from", None),
    "expires": ("expires_at", "never"),
}
_ABSENT = object()


def edited(base: Properties, file: Properties) -> list[str]:
    return [name for name in base | file if base.get(name, _ABSENT) != file.get(name, _ABSENT)]


def news(base: Properties, file: Properties) -> Properties:
    """What a file says that it did not say before."""
    new = {name: file[name] for name in edited(base, file) if name in file}
    lists = (name for name in new if name in LISTS)
    return new | {name: [v for v in new[name] if v not in base.get(name, ())] for name in lists}


def admit(file: Properties) -> None:
    """So that a file with a secret or an overlong label changes nothing at all."""
    gate.admit(
        parse({n: file.get(n) for n in ("title", "tags", "aliases")} | {"id": "x"}, Update),
        stored=True,
    )
    gate.admit_fields({name: value for name, value in file.items() if name not in OWN_KEYS})


def apply(
    ws: Workspace, memory: Located, base: Properties, file: Properties, held: Properties
) -> None:
    """`base` is what the file said before, and `held` what the store says. Lists merge."""
    memory_id = memory.record.id
    names = [name for name in edited(base, file) if name in edited(held, file)]
    run = partial(_run, ws, "\n".join((*memory.record.tags, *memory.record.aliases)))

    def added(name: str) -> list[str]:
        return [
            v for v in file.get(name, ()) if v not in (*base.get(name, ()), *held.get(name, ()))
        ]

    def removed(name: str) -> list[str]:
        return [
            v for v in base.get(name, ()) if v not in file.get(name, ()) and v in held.get(name, ())
        ]

    if extra := [name for name in names if name not in OWN_KEYS]:
        with ws.writing(memory.store) as writers:
            fields = {name: file[name] for name in extra if name in file}
            gone = (name for name in extra if name not in file)
            attributes.annotate(writers[memory.store], memory.reread().record, fields, gone)
    if "pinned" in names:
        run(attributes.pin if file.get("pinned") else attributes.unpin, OneMemory, id=memory_id)
    task: Properties = {n: file.get(n, "") for n in ("status", "due", "assignee") if n in names}
    if task:
        params = {"clear": True} if task.get("status") == "" else task
        run(tasks.task, SetTask, id=memory_id, **params)
    if targets := added("anchors"):
        run(anchoring.anchor, Anchoring, id=memory_id, targets=targets)
    if targets := removed("anchors"):
        run(anchoring.unanchor, Anchoring, id=memory_id, targets=targets)
    for name in (*RELATIONS, LABELLED):
        for act, request, entries in (
            (links.unlink, Unlink, removed),
            (links.link, MakeLink, added),
        ):
            for label, _, target in (entry.rpartition(" ") for entry in entries(name)):
                run(act, request, source=memory_id, target=target, relation=label or name)
    update = {
        field: file.get(name, unset) for name, (field, unset) in _UPDATES.items() if name in names
    }
    for name in (name for name in ("tags", "aliases") if name in names):
        update[name] = [v for v in held.get(name, ()) if v not in removed(name)] + added(name)
    if any(value is not None for value in update.values()):  # Last, since it may expire the memory.
        run(attributes.update, Update, id=memory_id, **update)


def overruled(base: Properties, file: Properties, held: Properties) -> list[str]:
    """The single values that were changed on both sides, in different ways."""
    both = set(edited(base, held)) & set(edited(file, held))
    return [name for name in edited(base, file) if name in both and name not in LISTS]


def _run(
    ws: Workspace,
    known: str,
    act: Callable[[Workspace, Any], object],
    kind: type[Request],
    /,
    **params: Any,
) -> None:
    request = parse(params, kind)
    gate.admit(request, stored=True, find=partial(find_new_secret, known=known))
    act(ws, request)
