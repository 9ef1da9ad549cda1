"""Draw Markdown without losing a character of what programmers write.

Textual's own widget drops `<T>`, and reads `__init__` and `*.py` as emphasis.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from textual.content import Content

from somna.text.inert import inert
from somna_tui.drawing import code
from somna_tui.drawing.inline import inline
from somna_tui.drawing.lines import BLANK, FAINT, HEADING, MUTED, text, wrapped
from somna_tui.drawing.memories import Marker, unmarked

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode as Node


def prose(markdown: str, width: int, marker: Marker = unmarked) -> Iterator[Content]:
    from markdown_it.tree import SyntaxTreeNode

    tokens = _parser().parse(inert(markdown).expandtabs(4))
    return _blocks(SyntaxTreeNode(tokens).children, width, marker)


@cache
def _parser() -> MarkdownIt:
    """Import lazily, to keep the first frame fast."""
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["heading", "list", "blockquote", "fence", "code"])


def _blocks(nodes: Sequence[Node], width: int, marker: Marker) -> Iterator[Content]:
    for number, node in enumerate(nodes):
        # A tight list's paragraphs are `hidden`.
        if number and not nodes[number - 1].hidden and nodes[number - 1].type != "heading":
            yield BLANK
        yield from _block(node, width, marker)


def _block(node: Node, width: int, marker: Marker) -> Iterator[Content]:
    if node.type == "fence" and node.info == "markdown" and width > 30:
        yield from (text("▎ ", FAINT) + line for line in prose(node.content, width - 2, marker))
    elif node.type in ("fence", "code_block"):
        for line in code.highlighted(node.content, language=node.info.strip()):
            yield from wrapped(line, width, Content("  "), text("↳ ", FAINT))
    elif node.type == "blockquote":
        bar = text("▎ ", FAINT)
        yield from (bar + line for line in _blocks(node.children, width - 2, marker))
    elif node.type.endswith("_list"):
        for item in node.children:
            bullet = text(f"{item.info}{item.markup} " if item.info else "• ", MUTED)
            lines = list(_blocks(item.children, width - len(bullet), marker)) or [BLANK]
            yield bullet + lines[0]
            yield from (line.pad_left(len(bullet)) for line in lines[1:])
    else:
        words = marker(inline(node.children[0].content))
        yield from wrapped(words.stylize_before(HEADING if node.type == "heading" else ""), width)
