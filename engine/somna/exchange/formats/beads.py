"""beads: an issue tracker for agents, exported as JSON Lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somna.api.writes import NewMemory
from somna.errors import SomnaError
from somna.exchange import files, values
from somna.exchange.formats.item import Item, Link
from somna.exchange.formats.source import Source, parse_json
from somna.exchange.formats.vocabulary import describe
from somna.store.edges import DEPENDS_ON, RELATES_TO
from somna.writing import gate

NAME = "beads"

_STATUSES = {"in_progress": "doing", "hooked": "doing", "closed": "done", "tombstone": "dropped"}
_IMPORTANCE = {"0": 1.0, "1": 0.8, "2": 0.5, "3": 0.3, "4": 0.1}  # By priority.
_RELATIONS = {
    **dict.fromkeys(("blocks", "conditional-blocks", "waits-for"), DEPENDS_ON),
    "parent-child": "part_of",
}
_PROSE = ("description", "design", "acceptance_criteria", "notes")
_NO_WORK = ("message", "agent", "role", "rig", "event")
_DERIVED = ("content_hash", "dependency_count", "dependent_count", "comment_count", "_type")


def fits(file: Path, start: str) -> bool:
    is_in_place = file.parent.name == ".beads" and file.name in ("issues.jsonl", "beads.jsonl")
    is_marked = re.search(r'"issue_type"|"_type": ?"(?:issue|memory)"', start)
    is_json = file.suffix.lower() in (".json", ".jsonl") and re.match(
        r'[\s\[]*+\{\s*"(?:id|_type|title)"', start
    )
    return is_in_place or bool(
        is_json and is_marked and '"priority"' in start and '"title"' in start
    )


def read(source: Source, file: Path) -> Iterator[Item]:
    """The most urgent come first, since `ready` lists tasks that are otherwise equal by age."""
    items: dict[object, Item] = {}
    for line, row in _rows(source, file):
        with source.attempt(file, line):
            item = Item(text="", file=file, line=line, within=file)
            (_memory if row.get("_type") == "memory" else _issue)(source, item, row)
            items[item.key or len(items)] = (
                item  # After a merge, an issue's last line is its latest.
            )
    return iter(sorted(items.values(), key=lambda item: -(item.importance or 0.5)))


def _rows(source: Source, file: Path) -> Iterator[tuple[int | None, Any]]:
    """JSON Lines, or the list that `bd list --json` prints."""
    if not (text := source.raw_text(file)).lstrip().startswith("["):
        return source.rows(file)
    rows = parse_json(text)
    files.require_count(len(rows), "records")
    return ((None, row) for row in rows)


def _memory(source: Source, item: Item, row: dict[str, Any]) -> None:
    item.text, item.key = values.body_of(row["value"]), f"memory {row['key']}"
    describe(source, item, {k: v for k, v in row.items() if k not in ("value", *_DERIVED)})


def _issue(source: Source, item: Item, row: dict[str, Any]) -> None:
    status = values.key_name(str(row.get("status") or "open"))
    taken = (*_PROSE, *_DERIVED, "dependencies", "pinned")
    said = {name: value for name, value in row.items() if name not in taken}
    describe(source, item, said | {"status": _STATUSES.get(status, "todo")})
    item.text = "\n\n".join(_prose(source, item, row))
    if not item.text:
        item.text, item.title = item.title or "", None
    item.kind = "note"
    item.importance = _IMPORTANCE.get(str(row.get("priority")).lstrip("Pp").removesuffix(".0"))
    item.tags += [] if status == "open" or status in _STATUSES else [status]
    if status == "tombstone":
        item.state = "forgotten"
    elif item.state == "live" and (row.get("is_template") or row.get("issue_type") in _NO_WORK):
        item.state = "archived"
    item.links += _links(source, item, row.get("dependencies") or [])


def _prose(source: Source, item: Item, row: dict[str, Any]) -> Iterator[str]:
    for name in _PROSE:
        text = values.body_of(str(row.get(name) or ""))
        try:
            gate.admit(NewMemory(text or "-"), stored=True)
        except SomnaError as error:
            source.warn(item.file, item.line, f"Its {name} was left out: {error.message}")
            continue
        if text:
            heading = name.replace("_", " ").capitalize()
            yield text if name == "description" else f"## {heading}\n\n{text}"


def _links(source: Source, item: Item, dependencies: Any) -> Iterator[Link]:
    for each in dependencies if isinstance(dependencies, list) else [dependencies]:
        if isinstance(each, dict) and isinstance(target := each.get("depends_on_id"), str):
            yield Link(_RELATIONS.get(str(each.get("type") or "blocks"), RELATES_TO), target)
        else:
            source.warn(item.file, item.line, "One of its dependencies names no issue.")
