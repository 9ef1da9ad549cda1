"""Cut a note that holds several matters into one part for each."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict

from somna.api.lines import WHOLE_CHARACTERS
from somna.exchange import values
from somna.exchange.formats import privacy, statuses
from somna.exchange.formats.item import Item
from somna.exchange.formats.outline import Outline, Section
from somna.exchange.formats.vocabulary import hashtags, prose_of
from somna.text.inert import excerpt

MANY = 5  # With so many sections or entries, even a short note is a collection.
SENTENCE_WORDS = 4
HEADING_CHARACTERS = 300

_LESSONS = re.compile(r"(?i)(?<![a-z])(?:learnings|lessons|gotchas|pitfalls|til)(?![a-z])")
# What the sides of one matter are called.
_ASPECT = re.compile(
    r"(?i)[\W_]*+(?:the )?(?:problem|issue|symptoms?|(?:root )?cause|solution|fix|resolution"
    r"|workaround|prevention|context|background|decision|consequences|status|rationale|why|impact"
    r"|examples?|evidence|lesson|takeaway|trigger|pattern|action|result|details|before|after"
    r"|what happened|timeline|error|date)[*_ ]*+(?::|$)"
)
_STEP = re.compile(r"(?i)\W*+(?:step|phase|schritt|[ée]tape|paso|passo|шаг|步骤|ステップ) ?\d")
_PROCEDURE = re.compile(r"(?i)\b(?:steps|how to|procedure|checklist|walkthrough)\b")
_NEGATION = re.compile(r"(?i)n['’]ts?\b|\b(?:not|never|avoid|forbidden|anti)\b")
_OBSOLETE = re.compile(r"(?i)[\[(](?:obsolete|outdated|deprecated|superseded)[\])]|^~~[^~]+~~$")
_COMMENTS = re.compile(r"(?s)(?>\s+|<!--.*?-->)*")


class Divisible(Item, kw_only=True):
    """A note that no other tool counts as one memory."""

    first_line: int = 1  # Of its text.
    has_kind: bool = False  # Its front matter gives one.


class Part(Item, kw_only=True):
    whole_key: str  # What its note is known by when it is imported whole.
    is_section: bool  # It has a heading to itself, unlike an entry of a list.


class _Piece(NamedTuple):
    row: int
    headings: tuple[str, ...]
    text: str
    is_section: bool = True


def names_lessons(file: Path) -> bool:
    return bool(_LESSONS.search(file.stem))


def parts_of(note: Divisible, whole_key: str, *, always: bool) -> list[Part]:
    """None if it reads best whole, unless `always`."""
    is_lessons = names_lessons(note.file) or bool(_LESSONS.search(note.title or ""))
    pieces = list(_Cutter(note, is_lessons).pieces())
    count = sum(bool(piece.headings) or not piece.is_section for piece in pieces)
    is_long = is_lessons or len(note.text) > WHOLE_CHARACTERS
    if not always and count < (2 if is_long else MANY):
        return []
    own = set(hashtags(prose_of(note.text)))
    tags = [tag for tag in note.tags if tag not in own]
    parts = [_part(note, piece, tags, whole_key) for piece in pieces]
    for part in parts[:1]:
        part.names, part.links = note.names, note.links
    return parts


def _part(note: Divisible, piece: _Piece, tags: list[str], whole_key: str) -> Part:
    said = {name: value for name, value in asdict(note).items() if name in Item.__struct_fields__}
    part = Part(**said, whole_key=whole_key, is_section=piece.is_section)
    headings = [excerpt(heading, HEADING_CHARACTERS) for heading in piece.headings]
    if headings and note.title and _NEGATION.search(note.title):
        headings.insert(0, note.title)
    part.key, part.names, part.links = None, [], []
    part.text, part.line = piece.text or piece.headings[-1], note.first_line + piece.row
    part.title = (" > ".join(headings if piece.text else headings[:-1])) or note.title
    part.kind = note.kind if note.has_kind else values.kind_of_note(part.text)
    part.aliases = [*note.aliases, *filter(None, [note.title]), note.file.stem]
    part.tags = [*tags, *hashtags(prose_of(" ".join([*piece.headings, "\n", piece.text])))]
    part.private |= any(map(privacy.in_heading, [*headings, piece.text[:40]]))
    is_over = any(map(_OBSOLETE.search, headings)) or _OBSOLETE.match(piece.text)
    if part.state == "live" and (is_over or statuses.has_ended(piece.text)):
        part.state = "archived"
    return part


class _Cutter:
    def __init__(self, note: Divisible, is_lessons: bool) -> None:
        self._outline = Outline(note.text)
        self._title, self._is_lessons = note.title or "", is_lessons
        self._uses = Counter(each.heading.casefold() for each in self._outline.root.walk())

    def pieces(self) -> Iterator[_Piece]:
        top = self._outline.root
        if not top.blocks and len(top.children) == 1 and top.children[0].level == 1:
            top = top.children[0]  # A title.
        return self._cut(top, ())

    def _cut(self, section: Section, headings: tuple[str, ...]) -> Iterator[_Piece]:
        is_divided = self._has_matters(section, is_top=not headings)
        text = self._outline.lead(section) if is_divided else self._outline.body(section)
        if (is_divided or not section.children) and self._is_list(section, text, headings):
            yield from self._entries(section, headings)
        elif not _COMMENTS.fullmatch(text):
            yield _Piece(section.row, headings, text)
        elif headings and not is_divided and _is_sentence(section.heading):
            yield _Piece(section.row, headings, "")
        for child in section.children if is_divided else ():
            yield from self._cut(child, (*headings, child.heading))

    def _has_matters(self, section: Section, *, is_top: bool) -> bool:
        """Whether its subsections stand alone, unlike steps or `Problem` and `Fix`."""
        names = [child.heading for child in section.children]
        bound = [n for n in names if _ASPECT.fullmatch(n) or _STEP.match(n) or self._repeats(n)]
        if len(bound) * 2 >= len(names) and not (is_top and names and self._are_entries(names)):
            return False
        if self._is_procedure(section) and all(name[:1].isdigit() for name in names):
            return False
        is_long = len(self._outline.body(section)) > WHOLE_CHARACTERS
        return is_top or is_long or not section.blocks

    def _repeats(self, heading: str) -> bool:
        return self._uses[heading.casefold()] > 1

    def _are_entries(self, headings: list[str]) -> bool:
        """A log may have the same heading over each entry."""
        are_alike = len(headings) > 1 and len(set(headings)) == 1
        return are_alike or not any(_ASPECT.fullmatch(h) or _STEP.match(h) for h in headings)

    def _is_procedure(self, section: Section) -> bool:
        return bool(_PROCEDURE.search(section.heading or self._title))

    def _is_list(self, section: Section, text: str, headings: tuple[str, ...]) -> bool:
        """Whether it is only a list of statements, after at most an introduction."""
        kinds = ("bullet_list", "ordered_list") if self._is_lessons else ("bullet_list",)
        lists = [block for block in section.blocks if block.type in kinds]
        lead = section.blocks[: len(section.blocks) - len(lists)]
        if not lists or any(block.entries for block in lead) or self._is_procedure(section):
            return False
        is_all = not headings and not section.children
        if not is_all and not (self._is_lessons and len(text) > WHOLE_CHARACTERS):
            return False
        opening = self._outline.text(section.start, lists[0].rows.start)
        is_introduced = opening.rstrip("*_").endswith((":", "："))
        if _NEGATION.search(opening) and is_introduced:
            return False
        if opening and (headings or (is_introduced and not self._is_lessons)):
            return False
        entries = [self._outline.entry(rows) for block in lists for rows in block.entries]
        if any(_ASPECT.match(e) or re.match(r"\[[ xX]\]|(?:Then|Finally)\b", e) for e in entries):
            return False
        return sum(map(_is_sentence, entries)) * 2 > len(entries)

    def _entries(self, section: Section, headings: tuple[str, ...]) -> Iterator[_Piece]:
        entries = [rows for block in section.blocks for rows in block.entries]
        opening = self._outline.text(section.start, entries[0].start)
        if not _COMMENTS.fullmatch(opening):
            yield _Piece(section.row, headings, opening)
        for rows in entries:
            if text := self._outline.entry(rows):
                yield _Piece(rows.start, headings, text, is_section=False)


def _is_sentence(text: str) -> bool:
    """Scripts without spaces take about two characters for a word."""
    return len(text.split()) + len(re.findall("[\u0e00-\u9fff]", text)) // 2 >= SENTENCE_WORDS
