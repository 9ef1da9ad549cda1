"""Add to a YAML file and take from it, and leave the rest of its text as it is.

What is added is written as JSON, on one line, and first in its container. Keys lead through
mappings; in a list, a key is the `id` of a row that an item inserts, as in DSH's patch files.
"""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import yaml
from yaml import CollectionNode, MappingNode, Node, ScalarNode, SequenceNode

from somna.documents import newline_of

Keys = Sequence[str]
_DEEPEST = 5
_COMMENTS_ABOVE = re.compile(r"(?:^[ \t]*#.*\n)*\Z", re.M)


def standing(text: str, keys: Keys) -> Any:
    """What stands at the keys, with every scalar as a text. Raises `ValueError` if it is broken."""
    path = _path(text, keys)
    return _plain(path[-1][1]) if len(path) > len(keys) else None


def add(text: str, keys: Keys, value: object) -> tuple[str, bool]:
    """The new text, and whether the container had to be made. One key means an item of a list."""
    path, newline = _path(text, keys), newline_of(text)
    spelled = json.dumps(value, ensure_ascii=False)
    is_item, is_made = len(keys) == 1, len(keys) > 1 and len(path) < 2
    flow = spelled if is_item else f"{keys[-1]}: {spelled}"
    lines = [f"- {flow}" if is_item else flow]
    if is_made:
        flow, lines = f"{keys[0]}: {{{flow}}}", [f"{keys[0]}:", f"  {flow}"]
    holder = path[-1][1] if path else None
    at, indent, before, after = 0, 0, "", newline
    if isinstance(holder, CollectionNode) and holder.flow_style:
        at, lines, after = _start(holder) + 1, [flow], ", " if holder.value else ""
    elif isinstance(holder, CollectionNode):
        above = text[: text.rfind("\n", 0, _start(holder)) + 1]
        indent = _start(holder) - len(above)
        at = len(_COMMENTS_ABOVE.sub("", above, 1))
    elif holder:  # A key with nothing after it.
        at, indent, before, after = _end_of_line(text, _start(holder)), 2, newline, ""
    added = text[:at] + before + newline.join(" " * indent + line for line in lines) + after
    added += text[at:]
    try:
        if standing(added, keys) == value and _rest(added, keys) == _rest(text, keys):
            return added, is_made
    except ValueError:
        pass
    raise ValueError(f"it is written so that `{'.'.join(keys)}` must be added by hand")


def remove(text: str, keys: Keys, *, with_container: bool) -> str:
    path = _path(text, keys)
    is_shared = len(keys) == 1 and len(_ids(path[-1][1])) > 1
    if with_container and len(path[-2][1].value) == 1:
        path.pop()
    (_, holder), (first, last) = path[-2:]
    start, end = _start(first), _end(last)
    if isinstance(holder, CollectionNode) and holder.flow_style:
        left = text[:start] + re.sub(r"\A\s*, ?", "", text[end:])
    elif start := text.rfind("\n", 0, start) + 1:
        left = re.sub(r"\r?\n\Z", "", text[:start]) + text[_end_of_line(text, end) :]
    else:
        left = text[end:].partition("\n")[2]
    try:
        if not is_shared and _rest(left, keys) == _rest(text, keys):
            return left
    except ValueError:
        pass
    raise ValueError(f"it is written so that `{'.'.join(keys)}` must be removed by hand")


def _path(text: str, keys: Keys) -> list[tuple[Node, Node]]:
    """The root, and each key and value on the way, as far as they are there."""
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError("it is not YAML" + (f" at line {mark.line + 1}" if mark else "")) from None
    path = [(root, root)] if root else []
    kind, name = (SequenceNode, "list") if len(keys) == 1 else (MappingNode, "mapping")
    for depth, key in enumerate(keys):
        if len(path) <= depth or path[-1][1].value == "":
            break
        if not isinstance(node := path[-1][1], kind):
            raise ValueError(f"{f'`{keys[0]}`' if depth else 'it'} is not a {name}")
        path += _named(node, key)[-1:]
    return path


def _named(node: Node, key: str) -> list[tuple[Node, Node]]:
    if isinstance(node, SequenceNode):
        return [(item, item) for item in node.value if key in _ids(item)]
    pairs = node.value if isinstance(node, MappingNode) else []
    return [(name, value) for name, value in pairs if name.value == key]


def _ids(item: Node) -> list[object]:
    lists = (rows for _, rows in _named(item, "insert") if isinstance(rows, SequenceNode))
    named = (_named(row, "id") for rows in lists for row in rows.value)
    return [found[-1][1].value if found else None for found in named]


def _plain(node: Node, depth: int = 0) -> Any:
    """Only as deep as any entry goes, since aliases can make a small file endless."""
    if isinstance(node, ScalarNode):
        return node.value
    if depth > _DEEPEST:
        return None
    if isinstance(node, SequenceNode):
        return [_plain(item, depth + 1) for item in node.value]
    return {str(_plain(key, _DEEPEST + 1)): _plain(value, depth + 1) for key, value in node.value}


def _rest(text: str, keys: Keys) -> Any:
    """All but the entry, to check that an edit changed nothing else."""
    path = _path(text, keys)
    entry = path[-1][1] if len(path) > len(keys) else None
    for (_, holder), (first, last) in reversed(list(pairwise(path))):
        if last is entry or not last.value:
            holder.value = [each for each in holder.value if each not in (last, (first, last))]
    return (_plain(path[0][1]) if path else None) or None


def _start(node: Node) -> int:
    return int(node.start_mark.index)


def _end(node: Node) -> int:
    """A block ends, for the parser, only after the comments that follow it."""
    while isinstance(node, CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _end_of_line(text: str, index: int) -> int:
    return index + len(text[index:].partition("\n")[0].removesuffix("\r"))
