"""MindGraph: a flat vault of notes and tasks, and the time spent on them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from somna.exchange import values
from somna.exchange.files import start_of
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.exchange.formats.vocabulary import from_note

NAME = "MindGraph"

_ULID = re.compile(rb"id:\W{0,3}[0-9A-Z]{26}\b", re.I)
_SAMPLED = 20


def holds(folder: Path) -> bool:
    if not (folder / "nodes").is_dir():
        return False
    files = (file for file in islice((folder / "nodes").glob("*.md"), _SAMPLED) if file.is_file())
    return (folder / ".mindgraph").is_dir() or any(
        _ULID.search(start_of(file, 2000).replace(b"\0", b"")) for file in files
    )


def read(source: Source, folder: Path) -> Iterator[Item]:
    worked = _time(source, folder / ".mindgraph" / "sessions.jsonl")
    for note in source.notes(folder / "nodes"):
        with source.attempt(note.file):
            item = from_note(source, note, kind="note")
            if item.title is None and item.text not in item.aliases:
                item.title = note.file.stem
            item.worked = worked[item.key or ""]
            if name := item.fields.pop("memoryName", None):
                item.aliases.append(str(name))
            if project := str(item.fields.pop("originProject", "")):
                source.label(item, project.lstrip("-"), project, project.casefold())
            yield item


def _time(source: Source, file: Path) -> dict[str, list[tuple[str, str, int, int]]]:
    worked = defaultdict(list)
    for line, row in source.rows(file):
        with source.attempt(file, line):
            start = values.instant(row["started_at"], "start", source.now)
            stop = row.get("stopped_at") or row["started_at"] + row["seconds"]
            end = values.instant(stop, "end", source.now)
            is_agent = row.get("worker") == "agent"
            who = (str(row.get("agent") or "agent"), "agent") if is_agent else ("", "person")
            worked[row["node_id"]].append((*who, start, end))
    return worked
