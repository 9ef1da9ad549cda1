"""Turn items into entries: checked by the gate, with their links resolved and their marks taken."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from somna.api import limits
from somna.api.writes import NewMemory
from somna.errors import SomnaError
from somna.exchange.formats.item import Item
from somna.exchange.formats.sections import Part
from somna.exchange.formats.source import Source
from somna.exchange.importing.screening import quoted, screen
from somna.graph.dependencies import cycles_among
from somna.store.edges import DEPENDS_ON, RELATES_TO, SUPERSEDES
from somna.store.events import derived_id
from somna.text.labels import distinct, slug
from somna.text.wikilinks import names_in
from somna.writing import gate
from somna.writing.links import relation_name

_COMPARED = (
    "text title aliases kind pinned private confidence importance valid_from valid_to state "
    "status due assignee worked anchors"
)
_USAGE = re.compile(r"(?:use|used|access)_count|usefulness|last_use")  # It moves all the time.


class Entry(msgspec.Struct, eq=False):
    item: Item
    key: str  # The same in every run, and for a file of the project on every machine.
    source: str
    sheet: str | None  # Of its file, if it has no id.
    links: list[tuple[str, "Entry"]] = []
    marks: dict[str, str] = {}  # A hash of each thing that the source says.


def prepare(source: Source, items: Sequence[Item]) -> list[Entry]:
    for item in items:
        screen(source, item)
    entries = list(_entries(source, items))
    _resolve(source, entries)
    admitted = []
    for entry in entries:
        with source.attempt(entry.item.file, entry.item.line, entry.item.place):
            _admit(entry.item)
            admitted.append(entry)
    kept = set(admitted)
    for entry in admitted:
        entry.links = [(name, target) for name, target in entry.links if target in kept]
    _break_cycles(source, admitted)
    replaced = {old for entry in admitted for name, old in entry.links if name == SUPERSEDES}
    for entry in admitted:
        _settle_times(entry.item, entry in replaced, source.now)
        entry.marks = _marks(entry)
    _tell_apart(admitted)
    return admitted


def key_of(source: Source, item: Item) -> str:
    if item.rule_key:
        return item.rule_key
    place = source.shown(item.within) if item.within else None
    spelled = item.text.encode(errors="replace")
    own = item.key and item.key.encode(errors="replace").decode()  # It may be a file's name.
    return derived_id(place, own, (spelled, ascii(item.title)) if item.key is None else b"")


def sheet_of(source: Source, file: Path) -> str:
    return derived_id(source.shown(file))


def mark(value: object) -> str:
    return derived_id(msgspec.json.encode(value, order="sorted"))[:7]


def _marks(entry: Entry) -> dict[str, str]:
    """A list has one for each of its values, so that one which was taken out can be told."""
    item = entry.item
    said: dict[str, Any] = {name: getattr(item, name) for name in _COMPARED.split()}
    said["applies_to"] = None if item.applies_to is None else ["for", *item.applies_to]
    said["fields"] = {name: value for name, value in item.fields.items() if not _USAGE.search(name)}
    lists: dict[str, Sequence[object]] = {
        "tags": [tag.casefold() for tag in item.tags],
        "keys": list(said["fields"]),
        "links": [(name, target.key) for name, target in entry.links],
    }
    return {
        name: mark(value) for name, value in said.items() if value or isinstance(value, float)
    } | {name: " ".join(sorted(set(map(mark, values)))) for name, values in lists.items() if values}


def _tell_apart(entries: Sequence[Entry]) -> None:
    """Under one key, two that differ in anything would each look changed in every other run."""
    variants: dict[str, dict[str, int]] = defaultdict(dict)
    for entry in entries:
        known = variants[entry.key]
        if number := known.setdefault(repr(entry.marks), len(known)):
            entry.key = derived_id(entry.key, number)


def _entries(source: Source, items: Sequence[Item]) -> Iterator[Entry]:
    texts: dict[str, str] = {}
    for item in items:
        key = key_of(source, item)
        if texts.setdefault(key, item.text) != item.text:
            source.warn(item.file, item.line, f"Another item has its id, {quoted(item.key or '')}.")
            key = derived_id(key, item.text.encode(errors="replace"))
        sheet = sheet_of(source, item.file) if item.key is None else None
        yield Entry(item, key, derived_id(source.shown(item.top or item.file)), sheet)


def _resolve(source: Source, entries: Sequence[Entry]) -> None:
    """A name is looked for in the same file, then the same folder, then all of the format."""
    known: dict[tuple[object, str], Entry] = {}
    for level in ("key", "title", "names", "aliases", "heading"):
        for entry in entries:
            names = _names(entry.item, level)
            for name in names:
                for reach in _reaches(entry.item):
                    known.setdefault((reach, slug(name)), entry)

    def find(item: Item, name: str) -> Entry | None:
        ways = (slug(name), slug(re.sub(r"^.*/|\.md$", "", name)))
        return next(filter(None, (known.get((r, w)) for r in _reaches(item) for w in ways)), None)

    parts: dict[Path, list[Entry]] = defaultdict(list)
    for entry in entries:
        parts[entry.item.file] += [entry] if isinstance(entry.item, Part) else []
    for entry in entries:
        item = entry.item
        for relation, name, backwards in dict.fromkeys(item.links):
            other, relation = find(item, name), _relation(relation)
            start, end = (other, entry) if backwards else (entry, other)
            ends = [end] if end else []
            if end and relation == SUPERSEDES:  # A note is replaced with all its parts.
                ends = parts[end.item.file] or ends
                for old in ends:
                    if old is not start and old.item.state == "live":
                        old.item.state = "superseded"
            if other is None:
                source.warn(
                    item.file, item.line, f"It links to {quoted(name)}, which is not there."
                )
            elif start:
                start.links += [(relation, each) for each in ends if each is not start]
        for name in names_in(item.text):  # So that Somna resolves it as the source did.
            if (other := find(item, name)) and slug(name) != slug(other.item.title or ""):
                other.item.aliases.append(name)


def _names(item: Item, level: str) -> list[str]:
    """A section's heading counts last, so that it takes no link from a note of that name."""
    if level in ("title", "heading"):
        is_due = isinstance(item, Part) == (level == "heading")
        return [item.title] if item.title and is_due else []
    names = getattr(item, level) or []
    return [names] if isinstance(names, str) else names


def _reaches(item: Item) -> tuple[object, ...]:
    family: object = "Markdown" if item.format in ("basic-memory", "ADR") else item.format
    return item.file, (family, item.file.parent), family


def _relation(label: str) -> str:
    name = relation_name(label or RELATES_TO)
    return RELATES_TO if name.lower() in ("related", "related_to", "links_to") else name


def _admit(item: Item) -> None:
    if not item.text.strip():
        raise SomnaError("invalid_input", "It has no text.")
    gate.admit(NewMemory(item.text), stored=True)
    item.aliases = list(distinct(item.aliases))[: limits.LIST_ITEMS]


def _break_cycles(source: Source, entries: Sequence[Entry]) -> None:
    by_key: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_key[entry.key].append(entry)
    for relation in (DEPENDS_ON, SUPERSEDES):
        pairs = [(e.key, to.key) for e in entries for name, to in e.links if name == relation]
        for ring in cycles_among(dict.fromkeys(pairs)):
            for entry in by_key[ring[-1]]:
                entry.links = [
                    (RELATES_TO if (name, to.key) == (relation, ring[0]) else name, to)
                    for name, to in entry.links
                ]
                cause = f"Its `{relation}` closes a cycle, so it became `{RELATES_TO}`."
                source.warn(entry.item.file, entry.item.line, cause)


def _settle_times(item: Item, has_successor: bool, now: int) -> None:
    """What was replaced by something unknown has expired, or else is put away."""
    if item.state == "superseded" and not has_successor:
        item.state = "live" if item.valid_to is not None and item.valid_to <= now else "archived"
    if item.valid_to is not None and item.valid_to <= (item.valid_from or now):
        item.valid_from = item.valid_to - 1


def file_label(source: Source, file: Path) -> str:
    """For the log, which may be shared: nothing of this machine's folders."""
    return source.shown(file if file.is_relative_to(source.root) else Path(file.name))
