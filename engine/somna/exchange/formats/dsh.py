"""The memory of DSH. Two plugins named dsh-auto-memory keep it, in the same folder.

One writes a file for each memory. The other adds dated entries to a `MEMORY.md`.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from somna.errors import SomnaError
from somna.exchange import values
from somna.exchange.formats.appended import entries
from somna.exchange.formats.claude_code import INDEX, memory_of
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Note, Source, dashed
from somna.homes import home_of

NAME = "dsh-auto-memory"

_USER = "_user"
_USAGE = ("reads", "lastRead")
_DAY = re.compile(r"(?m)^##[^\S\n]+(\d{4}-\d\d-\d\d)[^\S\n]*$")


def usual_place() -> str:
    return home_of("dsh", "memory")


def holds(folder: Path) -> bool:
    store = _store(folder)
    if store.parts[-2:] == (".dsh", "memory") or store == Path(usual_place()).resolve():
        return store.is_dir()
    marks = (f"{_USER}/{INDEX}", f"--*--/{INDEX}", f"workspaces/--*--/{INDEX}")
    return store.name != "workspaces" and any(any(store.glob(mark)) for mark in marks)


def read(source: Source, folder: Path) -> Iterator[Item]:
    store = _store(folder)
    paths = {key: path for path in source.checkouts for key in _keys(path)}
    for place in (store, store / _USER, *sorted(store.glob("--*--"))):
        yield from _owned(source, place, paths, is_appended=place == store)
    for place in sorted(store.glob("workspaces/*/")):
        yield from _owned(source, place, paths, is_appended=True)


def _store(folder: Path) -> Path:
    return folder / "memory" if folder.name == ".dsh" else folder


def _owned(
    source: Source, place: Path, paths: dict[str, str], *, is_appended: bool
) -> Iterator[Item]:
    is_users = place.parent.name != "workspaces" and not place.name.startswith("--")
    name = place.name.strip("-").removeprefix(dashed(str(Path.home())).strip("-")).strip("-")
    for item in (_appended if is_appended else _files)(source, place):
        if is_users:
            item.scope = "user"
        else:
            source.label(item, name or "home", paths.get(place.name, ""))
        yield item


def _keys(path: str) -> tuple[str, str]:
    """A project's folder, as each plugin spells it. DSH escapes by UTF-16 code unit."""

    def escaped(found: re.Match[str]) -> str:
        return "~" + found[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()

    plain = re.sub(r"[^A-Za-z0-9._-]", escaped, re.sub(r"[/\\:]+", "-", path)).lstrip("-")
    return f"--{plain[:251] or 'root'}--", "--" + re.sub(r'[\\/:*?"<>|]', "-", path) + "--"


def _files(source: Source, place: Path) -> Iterator[Item]:
    """The index is made from these, and has nothing of its own."""
    for note in source.notes(place, skipping=[INDEX]):
        with source.attempt(note.file):
            yield _memory(source, note)


def _memory(source: Source, note: Note) -> Item:
    said = {name: value for name, value in note.properties.items() if name not in _USAGE}
    if said.get("importance") in range(1, 11):
        said["importance"] /= 10
    body = note.body if note.body.strip() else str(said.get("description") or "")
    return memory_of(source, note._replace(properties=said, body=body), None)


def _appended(source: Source, place: Path) -> Iterator[Item]:
    if any(file.name != INDEX for file in place.glob("*.md")):
        source.skip(place, None, f"Only {INDEX} is read there. Import a log by name to keep it.")
    with source.attempt(file := place / INDEX):
        for day, item in entries(source.note(file), _DAY) if file.exists() else ():
            with suppress(SomnaError):
                item.valid_from = day and values.instant(day[1], "start", source.now)
            yield item
