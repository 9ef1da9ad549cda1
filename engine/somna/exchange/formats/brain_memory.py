"""Brain Memory: one tree of Markdown files, for work and for private life."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somna.exchange import values
from somna.exchange.formats import privacy
from somna.exchange.formats.item import Item, Link
from somna.exchange.formats.source import Note, Source
from somna.exchange.formats.vocabulary import from_note
from somna.store.edges import RELATES_TO
from somna.text.procedures import occasion_of

NAME = "Brain Memory"

_PRIVATE_LIFE = ("personal", "social", "family")
_AREAS = ("professional", "_consolidated", *_PRIVATE_LIFE)
_SKILLS = "_skills"
_DERIVED = ("strength", "decay_rate", "last_accessed", "recall_history", "last_used")


def holds(folder: Path) -> bool:
    is_marked = folder.name == ".brain" or any(
        (folder / name).is_file() for name in ("index.json", "associations.json")
    )
    return (
        is_marked
        and folder.name != "_archived"
        and any((folder / area).is_dir() for area in (*_AREAS, _SKILLS))
    )


def read(source: Source, folder: Path) -> Iterator[Item]:
    index = source.table(folder / "_archived" / "index.json", "memories")
    index |= source.table(folder / "index.json", "memories")
    edges = source.table(folder / "associations.json", "edges")
    pins: set[str] = set()
    with source.attempt(folder / "pinned.json"):
        pins = {pin["id"] for pin in source.table(folder / "pinned.json", "pins")}
    for area in (*_AREAS, "_archived"):
        for note in source.notes(folder / area):
            parts = note.file.relative_to(folder).parts
            with source.attempt(note.file):
                original_area = parts[1] if area == "_archived" else area
                item = _memory(source, note, index, original_area in _PRIVATE_LIFE)
                item.pinned |= item.key in pins
                item.state = "archived" if area == "_archived" else item.state
                linked = edges.get(item.key, {}).items()
                item.links += [
                    Link(RELATES_TO, i) for i, e in linked if e.get("origin") == "manual"
                ]
                yield item
    for file in sorted((folder / _SKILLS).glob("*/SKILL.md")):
        with source.attempt(file):
            yield _skill(source, source.note(file))


def _memory(source: Source, note: Note, index: dict[str, Any], is_private_life: bool) -> Item:
    said = {name: value for name, value in note.properties.items() if name not in _DERIVED}
    listed = index.get(str(said.get("id")))
    listed = listed if isinstance(listed, dict) else {}  # Only the index has the title.
    item = from_note(source, note._replace(properties=said), title=listed.get("title"))
    item.private |= privacy.in_fields(listed)
    if said.get("cognitive_type") == "procedural" and occasion_of(item.text) is not None:
        item.kind = "command"
    context = said.get("encoding_context")
    if is_private_life:
        item.scope, item.private = "user", True
    elif project := isinstance(context, dict) and str(context.get("project") or ""):
        source.label(item, project, project, project.casefold())
    return item


def _skill(source: Source, note: Note) -> Item:
    """Brain Memory stops offering a skill that has failed in most of three or more uses."""
    said = {name: value for name, value in note.properties.items() if name not in _DERIVED}
    name, when = (values.word(said.pop(key, None) or "") for key in ("name", "description"))
    uses, failures = (int(said.pop(key, None) or 0) for key in ("use_count", "fail_count"))
    triggers = values.words(said.pop("triggers", None) or [])
    item = from_note(source, note._replace(properties=said), title=name or note.file.parent.name)
    item.text, item.kind = f"{when}\n\n{item.text}".strip(), "command"
    item.aliases += triggers
    item.state = "archived" if uses >= 3 and 2 * failures > uses else item.state
    if any(each != note.file for each in note.file.parent.iterdir()):
        source.warn(note.file, None, "The files beside it were not imported.")
    return item
