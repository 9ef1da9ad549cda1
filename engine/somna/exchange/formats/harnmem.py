"""HarnMem: one Markdown file for each memory, by user and by project."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Note, Source
from somna.exchange.formats.vocabulary import from_note

NAME = "HarnMem"


def holds(folder: Path) -> bool:
    memories = folder / "memories"
    return memories.is_dir() and any(
        next(memories.glob(pattern), None) for pattern in ("user/mem_*", "projects/*/mem_*")
    )


def read(source: Source, folder: Path) -> Iterator[Item]:
    projects = {}
    with source.attempt(folder / "projects.json"):
        for key, project in source.table(folder / "projects.json", "projects").items():
            marks = [key, key.removeprefix("path:"), *project.get("paths", ())]
            projects[project["id"]] = (project.get("name") or project["id"], *marks)
    usage = source.table(folder / "state" / "usage.json")
    for part in ("memories", "trash"):
        for note in source.notes(folder / part, skipping=["MEMORY.md"]):
            with source.attempt(note.file):
                item = _memory(source, note, projects, usage)
                item.state = "forgotten" if part == "trash" else item.state
                yield item


def _memory(
    source: Source, note: Note, projects: dict[str, tuple[str, ...]], usage: dict[str, Any]
) -> Item:
    said = {"id": note.file.stem.rpartition("-")[2]} | note.properties
    status = str(said.pop("status", None) or "active").lower()
    project, home = said.pop("project", None), note.file.parent
    said.pop("schema", None)
    if isinstance(importance := said.get("importance"), int | float):
        said["importance"] = importance / 10
    if said.get("description") == said.get("title"):
        said.pop("description", None)
    said["used_count"] = usage.get(said["id"], {}).get("usedCount", said.get("used_count"))
    item = from_note(source, note._replace(properties=said))
    item.key = str(item.key).lower()
    states = {"active": "live", "superseded": "superseded", "dropped": "forgotten"}
    item.state = states.get(status, "archived")
    project = project or (home.name if home.parent.name == "projects" else None)
    if home.name == "user":
        item.scope = "user"
    elif project and item.scope == "project":
        source.label(item, *projects.get(project, (project.rpartition("-")[0] or project,)))
    return item
