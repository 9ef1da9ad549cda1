"""The reference MCP memory server: entities with observations, and relations, as JSON Lines."""

import re
from collections.abc import Iterator
from pathlib import Path

from somna.api.limits import LABEL_CHARACTERS
from somna.errors import SomnaError
from somna.exchange import files, values
from somna.exchange.formats import privacy
from somna.exchange.formats.item import Item, Link
from somna.exchange.formats.source import Source, parse_json
from somna.store.edges import SUPERSEDES

NAME = "MCP memory server"


def fits(file: Path, start: str) -> bool:
    is_json = start.lstrip().startswith("{") or file.suffix.lower() == ".jsonl"
    is_markdown = file.suffix.lower() in files.MARKDOWN
    return is_json and not is_markdown and bool(re.search(r'"(?:entity|relation)Type"', start))


def read(source: Source, file: Path) -> Iterator[Item]:
    """A relation links first observations, but `supersedes` ends all of the target's."""
    entities: dict[str, list[Item]] = {}
    relations, count = [], 0
    for line, row in _rows(source, file):
        with source.attempt(file, line):
            if "relationType" in row:
                relations.append((str(row["from"]), str(row["relationType"]), str(row["to"])))
            elif row.get("type", "entity") != "entity" and "entityType" not in row:
                continue
            elif not row.get("name"):
                raise SomnaError("invalid_input", "It is no relation, and has no name.")
            else:
                name, kind = str(row["name"]), str(row.get("entityType") or "entity")
                known = ("type", "name", "entityType", "observations")
                fields = {key: value for key, value in row.items() if key not in known}
                observations = _observations(row.get("observations") or [kind])
                if len(name) > LABEL_CHARACTERS:  # Each observation gets a copy.
                    cause = f"Its name has more than {LABEL_CHARACTERS} characters."
                    raise SomnaError("too_large", cause)
                files.require_count(count + len(observations), "observations")
                count += len(observations)
                entities.setdefault(name, []).extend(
                    Item(
                        text=f"{name}: {values.body_of(text)}",
                        file=file,
                        line=line,
                        within=file,
                        tags=[kind],
                        fields=fields | {"entity": name},
                        private=is_private,
                    )
                    for text, is_private in observations
                )
    for name, items in entities.items():
        items[0].names.append(name)
    for start, relation, end in dict.fromkeys(relations):
        is_succession = relation.lower() == SUPERSEDES
        for item in entities.get(end, ()) if is_succession else entities.get(start, ())[:1]:
            item.links.append(Link(relation, start if is_succession else end, is_succession))
    return (item for items in entities.values() for item in items)


def _rows(source: Source, file: Path) -> Iterator[tuple[int | None, dict[str, object]]]:
    """Read JSON Lines, or the single object that the `read_graph` tool returns."""
    if re.match(r'\s*\{\s*"(?:entities|relations)"', text := source.raw_text(file)):
        graph = parse_json(text)
        rows = [*graph.get("entities", ()), *graph.get("relations", ())]
        files.require_count(len(rows), "records")
        return ((None, row) for row in rows)
    return source.rows(file)


def _observations(value: object) -> list[tuple[str, bool]]:
    """Each with whether it is marked private, which takes an object."""
    return [
        (str(each), isinstance(each, dict) and privacy.in_fields(each))
        for each in (value if isinstance(value, list) else [value])
    ]
