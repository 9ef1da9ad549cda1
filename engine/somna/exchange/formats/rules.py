"""Hand-written rule files, such as AGENTS.md: one memory for each rule."""

import os
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from somna.briefing.rules import outside_block
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.text import frontmatter
from somna.text.inert import excerpt

NAME = "rule file"
FILE_NAME = re.compile(
    r"(?:.*[._ -])?(?:AGENTS?|CLAUDE|GEMINI)(?:[._ -].*)?\.(?i:md)(?:\.\w+)?"
    r"|(?i:agents|claude)\.md|copilot-instructions\.md|\.(?:cursor|windsurf|cline)rules"
)
LONGEST_LEAD = 160

_USER_FOLDERS = {"CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex", "": ".gemini"}
_CODE = ("fence", "code_block")
_ONLY_IMPORTS = re.compile(r"(?:@\S+\s*)+")
_BOILERPLATE = re.compile(r"This file provides guidance to [^\n]*? in this repository\.")


def fits(file: Path, start: str) -> bool:
    is_headed = re.match(r"\s*# (?:AGENTS|CLAUDE)\.md\b", start) and file.suffix != ".mdc"
    in_folder = file.suffix == ".md" and "/.claude/rules/" in file.as_posix()
    return bool(FILE_NAME.fullmatch(file.name) or is_headed or in_folder)


def user_folders() -> list[Path]:
    """Those whose rules hold in every project."""
    return [
        Path(os.environ.get(variable) or Path.home() / name).expanduser().resolve()
        for variable, name in _USER_FOLDERS.items()
    ]


def read(source: Source, file: Path) -> Iterator[Item]:
    is_own = any(folder in (file.parent, file.parent.parent) for folder in user_folders())
    folder = file.parent
    while any(part.startswith(".") for part in folder.parts[-2:]) and folder != source.root:
        folder = folder.parent
    for item in split(file, source.text(file)):
        if _ONLY_IMPORTS.fullmatch(item.text):
            for other in (
                n for n in item.text.split() if not FILE_NAME.fullmatch(Path(n[1:]).name)
            ):
                source.warn(file, item.line, f"It loads {excerpt(other[1:])}. Import that by name.")
            continue
        item.format, item.kind = NAME, item.kind or "convention"
        item.private = ".local." in file.name
        if is_own:
            item.scope = "user"
        else:
            item.is_rule = True
            source.label_by_place(item, folder)
            if folder != source.root and folder.is_relative_to(source.root):
                item.anchors.append(folder.relative_to(source.root).as_posix())
        yield item


def split(file: Path, text: str) -> Iterator[Item]:
    """Each bullet and paragraph, with its heading as the title, and never Somna's own block.

    A line that ends in a colon stays with what it introduces, and steps stay together.
    """
    body = frontmatter.split(text)[1]
    text = outside_block("\n" * (text.count("\n") - body.count("\n")) + body)
    lines = text.split("\n")
    blocks = SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).children
    title, lead = None, None

    def cut(first: SyntaxTreeNode, last: SyntaxTreeNode) -> str:
        assert first.map
        assert last.map
        return "\n".join(lines[first.map[0] : last.map[1]]).strip("\n").rstrip()

    def rule(node: SyntaxTreeNode, words: str, kind: str | None = None) -> Item:
        line = node.map[0] + 1 if node.map else None
        return Item(text=words, file=file, line=line, within=file, title=title, kind=kind)

    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.type == "heading":
            is_the_files = block is blocks[0] and block.tag == "h1"
            title = None if is_the_files else excerpt(block.children[0].content.rstrip(":"), 120)
        elif block.type == "paragraph" and after and _introduces(cut(block, block), after):
            lead = block
            continue
        elif block.type == "bullet_list" or _is_list_of_rules(block, lead, title):
            opening = f"{cut(lead, lead)} " if lead else ""
            yield from (
                rule(each, opening + _unbulleted(cut(each, each))) for each in block.children
            )
        elif block.type != "hr" and not re.fullmatch(r"\s*<!--.*-->", cut(block, block), re.S):
            words = cut(lead or block, block)
            if not _BOILERPLATE.fullmatch(words):
                is_command = block.type == "fence" and block.info.endswith(
                    ("sh", "shell", "console")
                )
                yield rule(lead or block, words, "command" if is_command else None)
        lead = None


def _introduces(paragraph: str, after: SyntaxTreeNode) -> bool:
    if after.type in _CODE:
        return True
    is_lead = paragraph.rstrip("*_").endswith(":") or re.fullmatch(r"\*\*[^*.]+\*\*", paragraph)
    is_short = after.type != "bullet_list" or len(paragraph) <= LONGEST_LEAD
    return bool(is_lead) and is_short and after.type.endswith(("_list", "table", "blockquote"))


def _is_list_of_rules(
    block: SyntaxTreeNode, lead: SyntaxTreeNode | None, title: str | None
) -> bool:
    """Numbers mean steps, if what stands above them says so."""
    about = f"{title} {lead.children[0].content if lead else ''}"
    steps = r"(?i)\b(?:steps?|how to|to \w+|workflow|process|procedure|set ?up|install\w*|order)\b"
    return block.type == "ordered_list" and not re.search(steps, about)


def _unbulleted(entry: str) -> str:
    first, _, rest = entry.partition("\n")
    first = re.sub(r"^\s*(?:[-*+]|\d+[.)])(?:\s+|$)", "", first)
    return f"{first}\n{textwrap.dedent(rest)}".strip()
