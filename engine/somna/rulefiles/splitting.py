"""Cut a rule file's Markdown into rules, as its author meant them."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from somna.text.inert import excerpt
from somna.text.spaces import plain_spaces

LONGEST_LEAD = 160
MOST_UNCLOSED = 3
SHORTEST_GLOSSARY = 4
LONGEST_PROCEDURE = 40  # Lines. Longer numbered sections are chapters, and not steps.

_CODE = ("fence", "code_block")
_ONLY_IMPORTS = re.compile(r"(?:@\S++\s*+)+")
_ONLY_MARKUP = re.compile(
    r"(?s)(?>\s+|<!--.*?-->|<summary>(?:(?!<summary>).)*?</summary>|<(?!!--)[^>]*>)*"
)
_BOILERPLATE = re.compile(
    r"(?i)This (?:file|document) (?:provides|contains|gives) "
    r"(?:\w+ ){0,2}(?:guidance|instructions|guidelines|context) (?:to|for) (?:[^\n.]|\.\w){,200}\."
)
_NEGATION = re.compile(
    r"(?i)n['’]ts?\b|\b(?:not?|never|avoid|forbidden|banned|prohibited|bad|anti)\b"
)
_RULES = re.compile(
    r"(?i)\b(?:rules|principles|guidelines|conventions|gotchas|pitfalls|practices|notes|tips)\b"
)
_NEXT_STEP = re.compile(r"(?i)[*_]*(?:(?:then|next|finally|afterwards)[ ,]|\w+ [2-9][*_]*[:.)]\W)")
_NUMBERED = re.compile(r"(?:\w+ )?(\d+)[.:)]? ")
# An entry of a glossary: a piece of code or a path, alone or before its description.
_TERM = re.compile(
    r"(?:[*\[]{0,2}`[^`\n]+`[*\]]{0,2}|[*\[]{0,2}[\w@.-]*[/.]\w[^\s*\]]*[*\]]{0,2})(?:\(\S*\))?"
    r"(?: ?[-–—:(/]|$)"
)
_ODD_SPACE = re.compile(r"(?m)^[^\w\n]{1,40}|^\d+[.)][^\w\n]")


class Rule(NamedTuple):
    text: str
    title: str | None
    line: int  # From 1. A lead-in that it shares with other rules is not counted.
    last_line: int
    lead: str = ""  # Such a lead-in, with which its text begins.


def split(text: str) -> Iterator[Rule]:
    """Each bullet and paragraph, with its headings as the title.

    A lead-in such as "Never:" stays with what follows it, and steps stay together.
    """
    lines, tokens = parse(text)
    blocks = SyntaxTreeNode(tokens).children
    headings: dict[str, str] = {}
    is_titled = [block for block in blocks if block.tag == "h1"] == blocks[:1]

    def cut(first: SyntaxTreeNode, last: SyntaxTreeNode) -> Rule:
        assert first.map
        assert last.map
        words = "\n".join(lines[first.map[0] : last.map[1]]).rstrip()
        title = " > ".join(headings.values()) or None
        return Rule(words, title, first.map[0] + 1, first.map[0] + 1 + words.count("\n"))

    for group in _join_numbered_sections(_groups(blocks)):
        block, whole = group[-1], cut(group[0], group[-1])
        if block.type == "heading":
            name = block.children[0].content.rstrip(":")
            headings = {tag: above for tag, above in headings.items() if tag < block.tag}
            if not (is_titled and block is blocks[0]) or _NEGATION.search(name):
                headings[block.tag] = excerpt(name, 80)
            continue
        if group[0].type == "heading":
            headings = {tag: above for tag, above in headings.items() if tag < group[0].tag}
            yield cut(group[0], block)
            continue
        lead = cut(group[0], group[0]).text if group[1:] else ""
        items = [cut(item, item) for item in block.children if item.type == "list_item"]
        is_plain = len(group) == 1 or (len(group) == 2 and group[0].type == "paragraph")
        if is_plain and _are_rules(block, items, lead, headings):
            opening = f"{lead} " if lead else ""
            for item in items:
                if words := _unbulleted(item.text):
                    yield item._replace(text=opening + words, lead=opening)
        elif block.type != "hr" and not any(
            each.fullmatch(whole.text) for each in (_ONLY_MARKUP, _BOILERPLATE, _ONLY_IMPORTS)
        ):
            yield whole


@lru_cache(maxsize=2)  # An audit wants both the rules and the references of a file.
def parse(text: str) -> tuple[list[str], list[Token]]:
    """The lines and their blocks. A fence or comment that is never closed costs only its line."""
    lines = _ODD_SPACE.sub(lambda start: plain_spaces(start[0]), text).split("\n")
    parser = MarkdownIt().enable("table").disable("inline")
    for _ in range(MOST_UNCLOSED):
        tokens = parser.parse("\n".join(lines))
        if not (tokens and tokens[-1].map and _is_unclosed(tokens[-1], lines)):
            break
        lines[tokens[-1].map[0]] = ""
    return lines, tokens


def _is_unclosed(last: Token, lines: Sequence[str]) -> bool:
    assert last.map
    if last.type == "fence":
        return not any(last.markup in line for line in lines[last.map[0] + 1 : last.map[1]])
    return last.content.lstrip().startswith("<!--") and "-->" not in last.content


def _groups(blocks: Sequence[SyntaxTreeNode]) -> list[list[SyntaxTreeNode]]:
    """The blocks that make sense only together."""
    groups: list[list[SyntaxTreeNode]] = []
    steps: int | None = None  # The group with the last numbered list under this heading.
    for block in blocks:
        before = groups[-1][-1] if groups else None
        if steps is not None and block.type == "ordered_list" and block.attrs.get("start"):
            groups[steps] += [*(each for group in groups[steps + 1 :] for each in group), block]
            del groups[steps + 1 :]
        elif before and _leads_to(before, block):
            groups[-1].append(block)
        else:
            groups.append([block])
        if block.type in ("ordered_list", "heading"):
            steps = len(groups) - 1 if block.type == "ordered_list" else None
    return groups


def _join_numbered_sections(groups: list[list[SyntaxTreeNode]]) -> Iterator[list[SyntaxTreeNode]]:
    """Short sections under one heading, which count from 1, are steps too."""
    at = 0
    while at < len(groups):
        first, end = groups[at][0], at + 1
        if _number(first) == 1 and first.tag > "h2":
            following = range(end, min(at + LONGEST_PROCEDURE, len(groups)))
            end = next((n for n in following if _ends_steps(groups[n][0], first)), following.stop)
        blocks = [block for group in groups[at:end] for block in group]
        length = (blocks[-1].map or (0, 0))[1] - (first.map or (0, 0))[0]
        is_steps = 2 in map(_number, blocks) and blocks[-1].type != "heading"
        is_steps = is_steps and length <= LONGEST_PROCEDURE
        yield blocks if is_steps else groups[at]
        at = end if is_steps else at + 1


def _number(block: SyntaxTreeNode) -> int | None:
    numbered = _NUMBERED.match(block.children[0].content) if block.type == "heading" else None
    return int(numbered[1][:9]) if numbered else None


def _ends_steps(block: SyntaxTreeNode, first: SyntaxTreeNode) -> bool:
    is_step = block.tag == first.tag and _number(block)
    return block.type == "heading" and block.tag <= first.tag and not is_step


def _leads_to(before: SyntaxTreeNode, block: SyntaxTreeNode) -> bool:
    if block.type == "paragraph" and _NEXT_STEP.match(block.children[0].content):
        return before.type in ("paragraph", "ordered_list", *_CODE)
    if before.type == "ordered_list":
        return block.type in (*_CODE, "bullet_list")
    paragraph = before.children[0].content if before.type == "paragraph" else None
    if paragraph is None or _ONLY_IMPORTS.fullmatch(paragraph):
        return False
    if block.type in _CODE:
        return True
    is_open = not paragraph.rstrip("*_").endswith((".", "!", "?", "。"))
    points_on = re.search(r"(?i)\b(?:following|these|below)\b", paragraph)
    is_lead = is_open or points_on or re.fullmatch(r"\*\*[^*]+\*\*", paragraph)
    if block.type == "paragraph":
        return paragraph.rstrip("*_").endswith((":", "\uff1a")) and len(paragraph) <= LONGEST_LEAD
    return bool(is_lead) and block.type.endswith(("_list", "table", "blockquote"))


def _are_rules(
    block: SyntaxTreeNode, items: Sequence[Rule], lead: str, headings: dict[str, str]
) -> bool:
    """Whether each item stands alone. Numbered ones are steps, unless they are called rules."""
    if not items or len(lead) > LONGEST_LEAD:
        return False
    if any(_NEXT_STEP.match(_unbulleted(item.text)) for item in items[1:]):
        return False
    if block.type == "ordered_list":
        return bool(_RULES.search(lead or next(reversed(headings.values()), "")))
    terms = sum(bool(_TERM.match(_unbulleted(item.text))) for item in items)
    return terms < max(SHORTEST_GLOSSARY, 0.7 * len(items))


def _unbulleted(entry: str) -> str:
    first, _, rest = entry.partition("\n")
    first = re.sub(r"^\s*(?:[-*+]|\d+[.)])(?:\s+|$)", "", first)
    return f"{first}\n{textwrap.dedent(rest)}".strip()
