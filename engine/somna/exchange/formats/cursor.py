"""Cursor's rules: one `.mdc` file for each."""

import re
from collections.abc import Iterator
from pathlib import Path

from somna.exchange import values
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.exchange.formats.vocabulary import from_note
from somna.rulefiles.block import outside_block

NAME = "Cursor rules"


def fits(file: Path, start: str) -> bool:
    return file.suffix.lower() == ".mdc"


def read(source: Source, file: Path) -> Iterator[Item]:
    note = source.note(file)
    body = outside_block(note.body)
    if body != note.body and not body.strip():
        return
    said = dict(note.properties)
    said = {"pinned": said.pop("alwaysApply", None), "title": said.pop("description", None)} | said
    item = from_note(source, note._replace(properties=said, body=body), kind="convention")
    item.is_rule = True
    item.anchors += values.places_of_globs(said.get("globs"))
    item.anchors += re.findall(r"^@([\w./-]+)$", body, re.M)
    rules = next((folder for folder in file.parents if folder.name == "rules"), None)
    project = rules.parent.parent if rules else file.parent
    source.label_by_place(item, project)
    if project != source.root and project.is_relative_to(source.root):
        inside = project.relative_to(source.root).as_posix()
        item.anchors = [f"{inside}/{anchor}" for anchor in item.anchors] or [inside]
    yield item
