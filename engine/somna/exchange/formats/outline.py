"""A Markdown text as a tree of sections, each with its own blocks."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from markdown_it import MarkdownIt
from markdown_it.token import Token

from somna.text.spaces import plain_spaces


class Block(NamedTuple):
    type: str  # Such as `paragraph`, `bullet_list` or `fence`.
    rows: range
    entries: list[range]  # Of a list.


class Section(msgspec.Struct):
    heading: str
    level: int
    row: int  # Of its heading, counting from 0.
    start: int  # The row after its heading.
    end: int  # The row after its last subsection.
    blocks: list[Block] = []  # Those before its first subsection.
    children: list["Section"] = []

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Outline:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        parser = MarkdownIt().disable(["inline", "reference"])
        tokens = parser.parse(plain_spaces(text))
        # Among `##` headings, a `---` under a line was meant as a rule, and not to underline it.
        if any(token.markup.startswith("##") for token in tokens):
            tokens = parser.disable("lheading").parse(plain_spaces(text))
        self.root = _tree(tokens, len(self._lines))

    def text(self, start: int, end: int) -> str:
        """These rows, without the blank lines and rules around them."""
        while start < end and _is_filler(self._lines[start]):
            start += 1
        while start < end and _is_filler(self._lines[end - 1]):
            end -= 1
        return "\n".join(self._lines[start:end]).rstrip()

    def body(self, section: Section) -> str:
        return self.text(section.start, section.end)

    def lead(self, section: Section) -> str:
        """What stands before its first subsection."""
        return self.text(
            section.start, section.children[0].row if section.children else section.end
        )

    def entry(self, rows: range) -> str:
        """An entry of a list, without its bullet."""
        first, _, rest = self.text(rows.start, rows.stop).partition("\n")
        words = "".join(first.split(None, 1)[1:])
        return f"{words}\n{textwrap.dedent(rest)}".strip()


def _tree(tokens: list[Token], rows: int) -> Section:
    path = [Section("", 0, 0, 0, rows)]
    for place, token in enumerate(tokens):
        if token.map is None:
            continue
        if token.type == "heading_open" and token.level == 0:
            level, (row, start) = int(token.tag[1]), token.map
            while path[-1].level >= level:
                path.pop().end = row
            section = Section(" ".join(tokens[place + 1].content.split()), level, row, start, rows)
            path[-1].children.append(section)
            path.append(section)
        elif token.level == 0 and token.type != "hr":
            path[-1].blocks.append(Block(token.type.removesuffix("_open"), range(*token.map), []))
        elif token.type == "list_item_open" and token.level == 1:
            path[-1].blocks[-1].entries.append(range(*token.map))
    return path[0]


def _is_filler(line: str) -> bool:
    return line.strip() in ("", "---", "***", "___")
