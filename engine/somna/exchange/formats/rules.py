"""Hand-written rule files, such as AGENTS.md: one memory for each rule."""

import os
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from somna.api.limits import NOTE_BYTES
from somna.exchange import values
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.rulefiles.block import outside_block
from somna.text import frontmatter
from somna.text.inert import excerpt
from somna.writing import gate

NAME = "rule file"
FILE_NAME = re.compile(
    r"(?:AGENTS?|CLAUDE|CRUSH|GEMINI|agents|claude)(?:\.local|\.override)?\.md"
    r"|copilot-instructions\.md|\.(?:cursor|windsurf|cline)rules"
)
LONGEST_LEAD = 160

_USER_FOLDERS = {"CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex", "": ".gemini"}
_CODE = ("fence", "code_block")
_ONLY_IMPORTS = re.compile(r"(?:@\S++\s*+)+")
_ONLY_MARKUP = re.compile(
    r"(?s)(?>\s+|<!--.*?-->|<summary>(?:(?!<summary>).)*?</summary>|<(?!!--)[^>]*>)*"
)
_BOILERPLATE = re.compile(r"This file provides guidance to [^\n]*? in this repository\.")
_COPY = re.compile(r"(?:(?:old|my|copy of)[._ -])?(?:AGENTS|CLAUDE)\b.*\.md\b.*")
_NEGATION = re.compile(
    r"(?i)n['’]ts?\b|\b(?:not?|never|avoid|forbidden|banned|prohibited|bad|anti)\b"
)
_STEPS = re.compile(
    r"(?i)\b(?:steps?|how to|to \w+|workflow|process|procedure|set ?up|order|checklist"
    r"|(?:install|releas|deploy)\w*)\b"
)


def fits(file: Path, start: str) -> bool:
    is_headed = re.match(r"\s*# (?:AGENTS|CLAUDE)\.md\b", start) and file.suffix != ".mdc"
    return bool(is_loaded(file) or _COPY.fullmatch(file.name) or is_headed)


def is_loaded(file: Path) -> bool:
    """Whether agents load a file of this name. They do not load an old copy."""
    in_folder = file.suffix == ".md" and "/.claude/rules/" in file.as_posix()
    return in_folder or bool(FILE_NAME.fullmatch(file.name))


def user_folders() -> list[Path]:
    """The folders whose rules hold in every project."""
    return [
        Path(os.environ.get(variable) or Path.home() / name).expanduser().resolve()
        for variable, name in _USER_FOLDERS.items()
    ]


def read(source: Source, file: Path) -> Iterator[Item]:
    is_own = any(folder in (file.parent, file.parent.parent) for folder in user_folders())
    folder = file.parent
    while any(part.startswith(".") for part in folder.parts[-2:]) and folder != source.root:
        folder = folder.parent
    text = source.text(file, NOTE_BYTES)
    said = frontmatter.split(text)[0]
    gate.admit_fields(said)  # Each rule gets a copy.
    places = values.places_of_globs(said.get("paths"))
    for item in split(file, text):
        if _ONLY_IMPORTS.fullmatch(item.text):
            for other in (
                n for n in item.text.split() if not FILE_NAME.fullmatch(Path(n[1:]).name)
            ):
                source.warn(file, item.line, f"It loads {excerpt(other[1:])}. Import that by name.")
            continue
        item.format, item.kind = NAME, item.kind or "convention"
        item.private = ".local." in file.name
        item.fields = dict(said)
        if is_own:
            item.scope = "user"
        else:
            item.is_rule = True
            item.anchors += places
            source.label_by_place(item, folder)
            item.project = None if item.private and not item.foreign else item.project
            if folder != source.root and folder.is_relative_to(source.root):
                item.anchors.append(folder.relative_to(source.root).as_posix())
        yield item


def split(file: Path, text: str) -> Iterator[Item]:
    """Each bullet and paragraph, with its headings as the title, and never Somna's own block.

    A lead-in such as "Never:" stays with what follows it, and steps stay together.
    """
    body = frontmatter.split(text)[1]
    text = outside_block("\n" * (text.count("\n") - body.count("\n")) + body)
    lines = text.split("\n")
    blocks = SyntaxTreeNode(MarkdownIt().enable("table").disable("inline").parse(text)).children
    title, lead = None, None
    headings: dict[str, str] = {}
    is_titled = [b for b in blocks if b.tag == "h1"] == blocks[:1]

    def cut(first: SyntaxTreeNode, last: SyntaxTreeNode) -> str:
        assert first.map
        assert last.map
        return "\n".join(lines[first.map[0] : last.map[1]]).strip("\n").rstrip()

    def rule(node: SyntaxTreeNode, words: str, kind: str | None = None) -> Item:
        line = node.map[0] + 1 if node.map else None
        return Item(text=words, file=file, line=line, within=file, title=title, kind=kind)

    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.type == "heading":
            name = block.children[0].content.rstrip(":")
            headings = {tag: above for tag, above in headings.items() if tag < block.tag}
            if not (is_titled and block is blocks[0]) or _NEGATION.search(name):
                headings[block.tag] = excerpt(name, 80)
            title = " > ".join(headings.values()) or None
        elif block.type == "paragraph" and after and _introduces(cut(block, block), after):
            lead = block
            continue
        elif _is_list_of_rules(block, cut(lead, lead) if lead else "", title):
            opening = f"{cut(lead, lead)} " if lead else ""
            yield from (
                rule(each, opening + _unbulleted(cut(each, each))) for each in block.children
            )
        elif block.type != "hr" and not _ONLY_MARKUP.fullmatch(cut(block, block)):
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
    is_open = not paragraph.rstrip("*_").endswith((".", "!", "?", "。"))
    points_on = re.search(r"(?i)\b(?:following|these|below)\b", paragraph)
    is_lead = is_open or points_on or re.fullmatch(r"\*\*[^*]+\*\*", paragraph)
    is_imports = _ONLY_IMPORTS.fullmatch(paragraph)
    return bool(is_lead and not is_imports) and after.type.endswith(
        ("_list", "table", "blockquote")
    )


def _is_list_of_rules(block: SyntaxTreeNode, lead: str, title: str | None) -> bool:
    """Whether each item is a rule, rather than a step or part of a long sentence."""
    if block.type == "ordered_list":
        words = (node.content for node in block.walk() if node.type == "inline")
        if _STEPS.search(f"{title} {lead}") or any(
            w.startswith(("Then", "Finally")) for w in words
        ):
            return False
    return block.type.endswith("_list") and len(lead) <= LONGEST_LEAD


def _unbulleted(entry: str) -> str:
    first, _, rest = entry.partition("\n")
    first = re.sub(r"^\s*(?:[-*+]|\d+[.)])(?:\s+|$)", "", first)
    return f"{first}\n{textwrap.dedent(rest)}".strip()
