"""Add to and remove from JSON that may have comments and trailing commas, as text.

Removing what was added gives back the same characters.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from somna.documents import newline_of

MOST_VALUES = 2_000_000  # Each takes some 400 bytes to hold with its place.

_COMMENT = r"//[^\r\n]*|/\*.*?\*/"
_GAP = re.compile(rf"(?:[ \t\r\n]+|{_COMMENT})*", re.S)
_SCALAR = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\w]+')


class Node(NamedTuple):
    start: int
    end: int
    value: Any
    items: "Sequence[Item]" = ()


class Item(NamedTuple):
    """A member of an object, or an element of an array."""

    start: int
    key: str | None
    node: Node
    comma: int | None  # The offset of the comma after it.


def parse(text: str) -> Node:
    """Raises `ValueError` unless the whole text is one object."""
    if sum(map(text.count, ",[{")) > MOST_VALUES:
        raise ValueError(f"it has more than {MOST_VALUES:,} values")
    try:
        root = _node(text, _skip(text, 0))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if _skip(text, root.end) < len(text):
        raise _fault(text, _skip(text, root.end))
    if not isinstance(root.value, dict):
        raise ValueError("it is not a JSON object")
    return root


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def find(root: Node, keys: Sequence[str]) -> Node | None:
    """Of a key that is given twice, the last counts."""
    for key in keys:
        found = [item.node for item in root.items if item.key == key]
        if not found:
            return None
        root = found[-1]
    return root


def add(text: str, container: Node, key: str | None, value: object) -> str:
    """Append a member, or with no key an element."""
    newline, last = newline_of(text), container.items[-1] if container.items else None
    step = (re.findall(r'(?m)^([ \t]+)"', text) or ["  "])[0]
    outer = _indent_at(text, container.start)
    inner = _indent_at(text, last.start) if last else outer + step
    name = f"{json.dumps(key)}: " if key else ""
    if last and "\n" not in text[container.start : container.end]:
        entry = f" {name}{json.dumps(value, ensure_ascii=False)}"
    else:
        lines = (name + json.dumps(value, indent=step, ensure_ascii=False)).split("\n")
        entry = "".join(newline + inner + line for line in lines)
    at = len(text[: container.end - 1].rstrip(" \t\r\n"))
    before, after = text[:at], text[at:]
    if last is None:
        is_bare = not interior(text, container).strip(" \t")
        closing = newline + outer if is_bare else ""
        return before + entry + closing + after
    if last.comma is not None:
        return f"{before}{entry},{after}"
    return f"{text[: last.node.end]},{text[last.node.end : at]}{entry}{after}"


def remove(text: str, container: Node, item: Item) -> str:
    start, end = len(text[: item.start].rstrip(" \t\r\n")), item.node.end
    earlier = [each.comma for each in container.items if each.comma and each.comma < item.start]
    comments = re.findall(_COMMENT, text[earlier[-1] if earlier else container.start : start], re.S)
    if comments and comments[-1].startswith("//") and not re.match(r"[ \t,]*\r?\n", text[end:]):
        start = item.start  # What follows on its line must not land in a comment above.
    if item.comma is not None:
        return text[:start] + text[end : item.comma] + text[item.comma + 1 :]
    if not earlier:
        return text[:start] + text[end:]
    return text[: earlier[-1]] + text[earlier[-1] + 1 : start] + text[end:]


def interior(text: str, container: Node) -> str:
    return text[container.start + 1 : container.end - 1]


def with_interior(text: str, container: Node, content: str) -> str:
    return text[: container.start + 1] + content + text[container.end - 1 :]


def _node(text: str, start: int) -> Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        scalar = _SCALAR.match(text, start)
        try:
            return Node(start, scalar.end(), json.loads(scalar[0]))  # type: ignore[union-attr,index]
        except (AttributeError, ValueError):
            raise _fault(text, start) from None
    items: list[Item] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if items and items[-1].comma is None:
            raise _fault(text, at)
        items.append(_item(text, at, has_key=closer == "}"))
        comma = items[-1].comma
        at = _skip(text, items[-1].node.end if comma is None else comma + 1)
    values = [item.node.value for item in items]
    value = {i.key: i.node.value for i in items} if closer == "}" else values
    return Node(start, at + 1, value, items)


def _item(text: str, start: int, *, has_key: bool) -> Item:
    key, node = None, _node(text, start)
    if has_key:
        colon = _skip(text, node.end)
        if not isinstance(node.value, str) or not text.startswith(":", colon):
            raise _fault(text, start)
        key, node = node.value, _node(text, _skip(text, colon + 1))
    after = _skip(text, node.end)
    return Item(start, key, node, after if text.startswith(",", after) else None)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _fault(text: str, at: int) -> ValueError:
    line = text.count("\n", 0, at) + 1
    return ValueError(f"line {line} is not valid JSON")
