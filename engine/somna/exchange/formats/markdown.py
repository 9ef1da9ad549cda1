"""Any Markdown or text note, and basic-memory's, whose lines carry tags and typed relations."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import asdict

from somna.exchange import values
from somna.exchange.files import NOTES
from somna.exchange.formats.item import Item, Link
from somna.exchange.formats.sections import Divisible, names_lessons
from somna.exchange.formats.source import Note, Source
from somna.exchange.formats.vocabulary import from_note, hashtags, prose_of
from somna.rulefiles.block import outside_block

NAME = "Markdown"
BASIC_MEMORY = "basic-memory"
SHORTEST_UNIQUE_ID = 10

_OBSERVATION = re.compile(r"^ *[-*] \[(?![ xX]\]|\[)[^\]\n]+\](?!\() ", re.M)
_RELATION = re.compile(r'^ *[-*] (?:"([^"\n]+)"|([\w-]+)) (\[\[[^\]\n]+\]\])(?: \(.*\))? *$', re.M)
_PLAN_FOLDER = re.compile(r"(?i)(?:plan|rfc|proposal|spec)s?")
_PLAN_NAME = re.compile(
    r"(?i:^(?:rfc|plan|proposal|design doc)(?![a-z])|(?<![a-z])(?:plan|proposal)(?::|$))"
    r"|^[A-Z]{1,4}P[ -]\d"  # As in PEP 8.
)


def fits(file: Path, start: str) -> bool:
    return file.suffix.lower() in NOTES


def read(source: Source, file: Path) -> Iterator[Item]:
    note = source.note(file)
    item = whole(source, note)
    has_kind, item.kind = item.kind is not None, item.kind or values.kind_of_note(item.text)
    if _is_one_memory(item):
        yield item
    else:
        below = note.body.rstrip().count("\n") - item.text.count("\n")
        yield Divisible(**asdict(item), first_line=note.line + below, has_kind=has_kind)


def whole(source: Source, note: Note) -> Item:
    file = note.file
    item = from_note(source, note._replace(body=outside_block(note.body)))
    if item.title is None and item.text not in item.aliases and "source_id" not in item.fields:
        item.title = file.stem
    if "source_project" not in note.properties:  # Among notes, a project is just a subject.
        item.project, item.foreign = item.project and values.link_target(item.project), False
    if item.key and len(item.key) < SHORTEST_UNIQUE_ID:
        item.names.append(item.key)
        item.key, item.within = "", file
    prose = prose_of(item.text)
    item.tags += hashtags(prose)
    relations = _RELATION.findall(prose)
    permalink = note.properties.get("permalink")
    if (
        permalink
        or (_OBSERVATION.search(prose) and not names_lessons(file))
        or any("_" in r or r == "supersedes" for _, r, _ in relations)
    ):
        item.format = BASIC_MEMORY
        item.names += [str(permalink)] if permalink else []
        item.links += [Link(a or b, values.link_target(target)) for a, b, target in relations]
    return item


def _is_one_memory(item: Item) -> bool:
    """It is one in another tool's store, or it is a task, a decision or a plan."""
    if "source_id" in item.fields or item.format == BASIC_MEMORY:
        return True
    if item.status or item.kind in ("decision", "rfc"):
        return True
    is_plan = _PLAN_FOLDER.fullmatch(item.file.parent.name) or any(
        _PLAN_NAME.search(name) for name in (item.file.stem, item.title or "")
    )
    return bool(is_plan) and not names_lessons(item.file)
