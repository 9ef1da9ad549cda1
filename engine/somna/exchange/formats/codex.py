"""Codex's memories: a handbook of task groups for all projects, and a summary of the user."""

import re
from collections.abc import Iterator
from pathlib import Path

from somna.api.base import Scope
from somna.errors import SomnaError
from somna.exchange import files
from somna.exchange.formats import privacy
from somna.exchange.formats.item import Item
from somna.exchange.formats.outline import Outline, Section
from somna.exchange.formats.source import Source
from somna.exchange.formats.vocabulary import hashtags, prose_of

NAME = "Codex"
HANDBOOK, SUMMARY = "MEMORY.md", "memory_summary.md"
LONGEST_PLACES = 2000

_GROUP = "Task Group:"
_KINDS = {"user preferences": "preference", "failures and how to do differently": "gotcha"}
_OF_THE_USER = ("user profile", "user preferences", "general tips")
_APPLIES = re.compile(r"(?m)^\W{0,4}applies_to\W{0,4}:(.*)")
_FOLDER = re.compile(
    r"(?<![\w./\\])(?:~|[A-Za-z]:)?[/\\](?:(?! (?:and|or|plus|with|\+) )[^;,`()])*"
)
_ANYWHERE = re.compile(r"(?i)cwd=\W*(?:any|all|global|\*)")
_CITATIONS = re.compile(r" ?\[(?:Task \d+|ad-hoc note)\]")


def holds(folder: Path) -> bool:
    handbook = folder / HANDBOOK
    is_summed_up = (folder / SUMMARY).is_file() and folder.name == "memories"
    if is_summed_up or (folder.name, folder.parent.name) == ("memories", ".codex"):
        return True
    return handbook.is_file() and f"# {_GROUP}".encode() in files.start_of(handbook, 2000)


def read(source: Source, folder: Path) -> Iterator[Item]:
    """The raw memories and the summaries of sessions are what these two were distilled from."""
    for file in sorted(folder.glob("*.md")):
        if file.name not in (HANDBOOK, SUMMARY, "raw_memories.md"):
            source.skip(file, None, "Nothing says which project it is about. Import it by name.")
    others: set[str] = set()
    if (folder / HANDBOOK).exists():
        with source.attempt(folder / HANDBOOK):
            items = list(_handbook(source, _Page(source, folder / HANDBOOK)))
            if not items:
                raise SomnaError("invalid_input", "It has no task group with anything to keep.")
            others = {item.project for item in items if item.foreign and item.project}
            yield from items
    if (folder / SUMMARY).exists():
        with source.attempt(folder / SUMMARY):
            yield from _summary(_Page(source, folder / SUMMARY), others)


class _Page:
    def __init__(self, source: Source, file: Path) -> None:
        self._note = source.note(file)
        self._is_private = privacy.in_fields(self._note.properties)
        self.outline = Outline(self._note.body)

    def items(self, section: Section, title: str | None) -> Iterator[Item]:
        """One for each bullet or paragraph."""
        file, kind = self._note.file, _KINDS.get(section.heading.lower())
        for block in section.blocks:
            found = [(rows, self.outline.entry(rows)) for rows in block.entries]
            if block.type != "bullet_list":
                found = [(block.rows, self.outline.text(block.rows.start, block.rows.stop))]
            for rows, text in found:
                item = Item(text=_CITATIONS.sub("", text), file=file, within=file, title=title)
                item.line, item.kind = self._note.line + rows.start, kind
                item.private = self._is_private or privacy.in_tags(hashtags(prose_of(text)))
                yield item


def _handbook(source: Source, page: _Page) -> Iterator[Item]:
    for group in page.outline.root.children:
        applies = _APPLIES.search(page.outline.lead(group))
        owner = _owner(source, applies[1].partition("reuse_rule")[0] if applies else "")
        title = group.heading.removeprefix(_GROUP).strip()
        for section in group.children:
            for item in () if re.match(r"Task \d", section.heading) else page.items(section, title):
                item.scope, item.project, item.foreign = owner
                item.private |= item.kind == "preference" and item.scope == "project"
                yield item


def _owner(source: Source, where: str) -> tuple[Scope, str | None, bool]:
    """The scope, the project and whether it is another, which it may be if no folder is named."""
    folders = [found.strip().rstrip("./\\") for found in _FOLDER.findall(where[:LONGEST_PLACES])]
    paths = [Path(re.sub("^~", lambda _: str(Path.home()), folder)) for folder in folders]
    if any(str(above) in source.marks for path in paths for above in (path, *path.parents)):
        return "project", source.name, False
    if paths == [Path.home()] or (_ANYWHERE.search(where) and not paths):
        return "user", None, False
    return "project", re.split(r"[/\\]", folders[0])[-1] if folders else None, True


def _summary(page: _Page, other_projects: set[str]) -> Iterator[Item]:
    names = {name.casefold() for name in other_projects}
    top = page.outline.root
    for section in (each for each in top.walk() if each.level <= 2):
        if section.heading.lower() in _OF_THE_USER:
            for item in page.items(section, None):
                item.foreign = not names.isdisjoint(re.findall(r"[\w-]+", item.text.casefold()))
                item.scope = "project" if item.foreign else "user"
                yield item
