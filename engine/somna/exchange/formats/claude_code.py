"""Claude Code's auto memory, in a folder for each project, and its plans, which have no project."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from somna.exchange import values
from somna.exchange.formats import privacy, rules
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Note, Source, dashed
from somna.exchange.formats.vocabulary import from_note, hashtags, prose_of
from somna.rulefiles.block import outside_block
from somna.rulefiles.splitting import split

NAME = "Claude Code"
INDEX = "MEMORY.md"

_POINTER = re.compile(r"\W{0,20}(?:\[[^\]]*\]\((?:\./)?([^)/]*\.md)\)|([\w.-]+\.md)\b)")
_LINK = re.compile(r"\[([^\[\]]+)\]\(([^()]+\.md)\)")


def holds(folder: Path) -> bool:
    has_memory = next((folder / "projects").glob("*-*/memory"), None) is not None
    has_plans = folder.name == ".claude" and (folder / "plans").is_dir()
    return has_memory or is_memory(folder) or has_plans


def read(source: Source, folder: Path) -> Iterator[Item]:
    if is_memory(folder):
        yield from read_memory(source, folder)
        return
    for memory in sorted((folder / "projects").glob("*/memory")):
        yield from read_memory(source, memory)
    yield from read_plans(source, folder / "plans")
    for file in (folder / "CLAUDE.md", *sorted((folder / "rules").rglob("*.md"))):
        with source.attempt(file):
            yield from rules.read(source, file) if file.exists() else ()


def is_memory(folder: Path) -> bool:
    is_in_place = bool(re.match(r"-|[A-Za-z]--", folder.parent.name))
    return folder.name == "memory" and (is_in_place or (folder / INDEX).is_file())


def read_memory(source: Source, folder: Path) -> Iterator[Item]:
    project, titles, items = folder.parent.name, {}, []
    index = folder / INDEX
    with source.attempt(index):
        listing = source.note(index) if index.exists() else Note(index, {}, "")
        text = "\n" * (listing.line - 1) + listing.body
        titles = {name: title for title, name in _LINK.findall(text)}
        items += [
            Item(text=rule.text, title=rule.title, file=index, line=rule.line, within=index)
            for rule in split(outside_block(text))
            if not _points(folder, rule.text)
        ]
        is_private = privacy.in_fields(listing.properties)
        for item in items:
            item.private = is_private or privacy.in_tags(hashtags(prose_of(item.text)))
    for note in source.notes(folder, skipping=[INDEX]):
        with source.attempt(note.file):
            items.append(memory_of(source, note, titles.get(note.file.name)))
    for item in items:
        if re.match(r"-|[A-Za-z]--", project):
            name = project.removeprefix(dashed(str(Path.home()))).strip("-")
            source.label(item, name or "home", project[:200])
        yield item


def read_plans(source: Source, folder: Path) -> Iterator[Item]:
    """A plan that only names this project stays private: the name may be chance."""
    named = re.compile(rf"(?<![\w-]){re.escape(source.name)}(?![\w-])")
    for note in source.notes(folder):
        with source.attempt(note.file):
            item = from_note(source, note, kind="rfc")
            is_sure = f"{source.root}/" in note.body or folder.is_relative_to(source.root)
            item.foreign = not (is_sure or named.search(note.body))
            item.private |= not is_sure
            item.project = None if item.foreign else source.name
            yield item


def _points(folder: Path, line: str) -> bool:
    pointer = _POINTER.match(line)
    return pointer is not None and bool(pointer[1] or os.path.exists(folder / pointer[2]))


def memory_of(source: Source, note: Note, title: str | None) -> Item:
    said = dict(note.properties)
    nested = said.pop("metadata") if isinstance(said.get("metadata"), dict) else {}
    name = said.pop("name", None)
    item = from_note(source, note._replace(properties=nested | said), title=title)
    item.aliases += [values.word(name)] if name and not isinstance(name, list | dict) else []
    item.kind = item.kind or values.kind_of_note(item.text)
    item.scope = "user" if item.fields.get("type") == "user" else item.scope
    return item
