"""Any Markdown note, and basic-memory's, whose lines carry tags and typed relations."""

import re
from collections.abc import Iterator
from pathlib import Path

from somna.exchange import values
from somna.exchange.files import MARKDOWN
from somna.exchange.formats.item import Item, Link
from somna.exchange.formats.source import Source
from somna.exchange.formats.vocabulary import from_note
from somna.rulefiles.block import outside_block

NAME = "Markdown"
BASIC_MEMORY = "basic-memory"
SHORTEST_UNIQUE_ID = 10

_CODE = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|`[^`\n]+`", re.S | re.M)
_OBSERVATION = re.compile(r"^ *[-*] \[(?![ xX]\]|\[)[^\]\n]+\](?!\() ", re.M)
_RELATION = re.compile(r'^ *[-*] (?:"([^"\n]+)"|([\w-]+)) (\[\[[^\]\n]+\]\])(?: \(.*\))? *$', re.M)
_HASHTAG = re.compile(r"(?<!\S)#(?![a-fA-F]*\d[\da-fA-F]*\b)([^\W\d][\w/-]*)")


def fits(file: Path, start: str) -> bool:
    return file.suffix.lower() in MARKDOWN


def read(source: Source, file: Path) -> Iterator[Item]:
    note = source.note(file)
    item = from_note(source, note._replace(body=outside_block(note.body)))
    if item.title is None and item.text not in item.aliases and "source_id" not in item.fields:
        item.title = file.stem
    if "source_project" not in note.properties:  # Among notes, a project is just a subject.
        item.project, item.foreign = item.project and values.link_target(item.project), False
    item.kind = item.kind or values.kind_of_note(item.text)
    if item.key and len(item.key) < SHORTEST_UNIQUE_ID:
        item.names.append(item.key)
        item.key, item.within = "", file
    prose = _CODE.sub(" ", item.text)
    item.tags += _HASHTAG.findall(prose)
    relations = _RELATION.findall(prose)
    permalink = note.properties.get("permalink")
    if (
        permalink
        or _OBSERVATION.search(prose)
        or any("_" in r or r == "supersedes" for _, r, _ in relations)
    ):
        item.format = BASIC_MEMORY
        item.names += [str(permalink)] if permalink else []
        item.links += [Link(a or b, values.link_target(target)) for a, b, target in relations]
    yield item
