"""Brain Memory: one tree of Markdown files, for work and for private life."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somna.exchange.formats import privacy
from somna.exchange.formats.item import Item, Link
from somna.exchange.formats.source import Note, Source
from somna.exchange.formats.vocabulary import from_note
from somna.store.edges import RELATES_TO

NAME = "Brain Memory"

_PRIVATE_LIFE = ("personal", "social", "family")
_AREAS = ("professional", "_consolidated", *_PRIVATE_LIFE)
_DERIVED = ("strength", "decay_rate", "last_accessed", "recall_history")


def holds(folder: Path) -> bool:
    is_marked = folder.name == ".brain" or any(
        (folder / name).is_file() for name in ("index.json", "associations.json")
    )
    return (
        is_marked
        and folder.name != "_archived"
        and any((folder / area).is_dir() for area in _AREAS)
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


def _memory(source: Source, note: Note, index: dict[str, Any], is_private_life: bool) -> Item:
    said = {name: value for name, value in note.properties.items() if name not in _DERIVED}
    listed = index.get(str(said.get("id")))
    listed = listed if isinstance(listed, dict) else {}  # Only the index has the title.
    item = from_note(source, note._replace(properties=said), title=listed.get("title"))
    item.private |= privacy.in_fields(listed)
    context = said.get("encoding_context")
    if is_private_life:
        item.scope, item.private = "user", True
    elif project := isinstance(context, dict) and str(context.get("project") or ""):
        source.label(item, project, project, project.casefold())
    return item
