"""mind 6 and 7: a graph in one JSON file, a journal, and an archive of what was pruned."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import md5
from pathlib import Path
from typing import Any

from somna.exchange import files, values
from somna.exchange.formats.item import Item, Link
from somna.exchange.formats.source import Source, parse_json
from somna.exchange.formats.vocabulary import describe
from somna.store.edges import RELATES_TO, SUPERSEDES

NAME = "mind"

_DERIVED = ("text", "keys", "weight", "peak_weight", "last_accessed")
# Version 7 gives the reverse of a directed edge one of these names.
_REVERSES = {"required-by", "owns", "caused", "has-part", "used-by", "blocked-by"}
_REVERSES |= {"implemented-by", "hosts", "superseded-by"}
_GUESS = "possible-conflict"


def holds(folder: Path) -> bool:
    beside = ("journal.jsonl", "archive.md", "cortex", "ACTIVE.md")
    is_likely = folder.name == ".mind" or any((folder / name).exists() for name in beside)
    graph = folder / "graph.json"
    return graph.is_file() and (is_likely or b'"peak_weight"' in files.start_of(graph, 20_000))


def read(source: Source, folder: Path) -> Iterator[Item]:
    """Skip the cortex folder: its copies miss later corrections."""
    file, items = folder / "graph.json", {}
    with source.attempt(file):
        graph = parse_json(source.raw_text(file))
        for key, node in graph["nodes"].items():
            with source.attempt(file, what=f"Node {key}"):
                items[key] = _node(source, file, key, node)
        _link(items, graph.get("edges") or {}, _made(source, folder), "format" in graph)
    texts = {item.text for item in items.values()}
    archives = (
        item for each in sorted(folder.glob("archive*.md")) for item in _archive(source, each)
    )
    for item in (*items.values(), *(item for item in archives if item.text not in texts)):
        item.within = folder
        if folder.parent == Path.home():
            item.scope = "user"
        else:
            source.label_by_place(item, folder.parent)
        yield item


def _node(source: Source, file: Path, key: str, node: dict[str, Any]) -> Item:
    item = Item(text=values.body_of(node["text"]), file=file, place=f"Node {key}", key=key)
    describe(source, item, {name: each for name, each in node.items() if name not in _DERIVED})
    item.state = "forgotten" if node.get("redacted") else item.state
    return item


def _made(source: Source, folder: Path) -> set[tuple[str, str]]:
    """The journal's explicit links as (source, target), followed through corrections."""
    made: dict[str, set[tuple[str, str]]] = defaultdict(set)  # By each of their ends.

    def add(links: Iterable[tuple[str, str]]) -> None:
        for link in links:
            for end in link:
                made[end].add(link)

    for file in (*sorted((folder / "journal").glob("*.jsonl")), folder / "journal.jsonl"):
        for line, entry in source.rows(file):
            with source.attempt(file, line):
                if entry.get("op") == "link":
                    add([(entry["id"], entry["other"])])
                elif entry.get("op") == "correct":
                    old, new = entry["old_id"], entry["new_id"]
                    add([(new, b) if a == old else (a, new) for a, b in made[old]])
    return {link for links in made.values() for link in links}


def _link(
    items: dict[str, Item], edges: dict[str, Any], made: set[tuple[str, str]], names_reverses: bool
) -> None:
    """Add each edge once; mind stores it in both directions."""
    for start in edges.keys() & items.keys():
        for end, edge in edges[start].items():
            relation = edge.get("relation") or "related"
            is_named = relation == SUPERSEDES or (names_reverses and edge.get("directed"))
            if relation == _GUESS or (
                relation in _REVERSES and (names_reverses or "sup" in relation)
            ):
                continue
            if is_named or (start, end) in made:
                items[start].links.append(Link(relation, end))
            elif (end, start) not in made and start < end:  # Nothing says which way it points.
                items[start].links.append(Link(RELATES_TO, end))


def _archive(source: Source, file: Path) -> Iterator[Item]:
    lines: list[str] = []
    with source.attempt(file):
        lines = source.lines(file)
    day: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if heading := re.match(r"## forgotten on (\S+)", line):
            day = {"archived_on": heading[1]}
        elif bullet := re.match(r"- (?:\[superseded\] )?(.+)", line):
            text = bullet[1].strip()
            digest = md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()
            key = digest[:12]  # As its node had.
            item = Item(text=text, file=file, line=number, key=key, state="archived")
            yield describe(source, item, day | {"date": day.get("archived_on")})
