"""One thing to put into a host's file, in each of the formats that such files have."""

import json
import re
import tomllib
from typing import Any, Literal

import msgspec

from somna.documents import newline_of
from somna_protocol.wiring import jsonc, yamlfile

_OUR_HOOK = r"somna[^\s/\\]*\W* (?:\S+ )*(?:\[?\")?hook\b"


class Entry(msgspec.Struct, frozen=True):
    """A `member` stands at its keys, and a `hook` in the list there. A `file` is the whole text."""

    form: Literal["member", "hook", "table", "file", "yaml"]
    keys: tuple[str, ...]
    value: Any

    def __str__(self) -> str:
        if self.form == "file":
            return "the whole file"
        return f"{'.'.join(self.keys)}: {json.dumps(self.value, ensure_ascii=False)}"


class Scaffold(msgspec.Struct):
    """The containers that were made or filled for entries, so that removal can revert them."""

    made: list[tuple[str, ...]] = []  # Containers that were not there.
    filled: list[tuple[tuple[str, ...], str]] = []  # Empty ones, with the space that was in them.


def standing(text: str, entry: Entry) -> Any:
    """What the file has in the entry's place, if anything. Raises `ValueError` if it is broken."""
    if entry.form == "file":
        return text or None
    if entry.form == "yaml":
        return yamlfile.standing(text, entry.keys)
    if entry.form != "table" and jsonc.is_blank(text):
        return None
    found = tomllib.loads(text) if entry.form == "table" else jsonc.parse(text).value
    for depth, key in enumerate(entry.keys):
        if not isinstance(found, dict):
            raise ValueError(f"`{'.'.join(entry.keys[:depth])}` is not an object")
        if key not in found:
            return None
        found = found[key]
    if entry.form != "hook":
        return {} if found is None else found
    if not isinstance(found, list):
        raise ValueError(f"`{'.'.join(entry.keys)}` is not a list")
    ours = list(filter(_is_our_hook, found))
    return entry.value if entry.value in ours else next(iter(ours), None)


def is_as_added(there: Any, entry: Entry) -> bool:
    """Whether `there` equals the entry, ignoring empty fields that a host added."""
    filled = {k: v for k, v in there.items() if v} if isinstance(there, dict) else there
    return bool(filled == entry.value)


def is_earlier_hook(there: Any, entry: Entry) -> bool:
    """Whether it is the same hook for fewer tools, as an earlier release wrote it."""
    if entry.form != "hook" or not isinstance(there, dict) or "matcher" not in entry.value:
        return False
    matcher = entry.value["matcher"]
    is_start = matcher.startswith(f"{there.get('matcher')}|")
    return is_start and is_as_added({**there, "matcher": matcher}, entry)


def add(text: str, entry: Entry, scaffold: Scaffold) -> str:
    if entry.form == "file":
        return str(entry.value)
    if entry.form == "yaml":
        text, is_made = yamlfile.add(text, entry.keys, entry.value)
        scaffold.made += [entry.keys[:-1]] if is_made else []
        return text
    if entry.form == "table":
        return _add_table(text, entry)
    if jsonc.is_blank(text):
        newline = newline_of(text)
        text = (text.rstrip() + newline if text.strip() else "") + "{}" + newline
    root = jsonc.parse(text)
    depth = max(n for n in range(len(entry.keys) + 1) if jsonc.find(root, entry.keys[:n]))
    present, missing = entry.keys[:depth], entry.keys[depth:]
    container = jsonc.find(root, present)
    assert container
    value = [entry.value] if missing and entry.form == "hook" else entry.value
    for key in missing[:0:-1]:
        value = {key: value}
    containers = len(entry.keys) + 1 if entry.form == "hook" else len(entry.keys)
    scaffold.made += [entry.keys[:n] for n in range(depth + 1, containers)]
    if not jsonc.interior(text, container).strip():
        scaffold.filled.append((present, jsonc.interior(text, container)))
    return jsonc.add(text, container, missing[0] if missing else None, value)


def remove(text: str, entry: Entry, scaffold: Scaffold) -> str:
    """The entry must be there."""
    if entry.form == "file":
        return ""
    if entry.form == "yaml":
        return yamlfile.remove(text, entry.keys, with_container=entry.keys[:-1] in scaffold.made)
    if entry.form == "table":
        return _remove_table(text, entry)
    keys = entry.keys
    if entry.form == "hook":
        text = _without_hook(text, entry)
    else:
        text, keys = _without_member(text, keys), keys[:-1]
    while (left := jsonc.find(jsonc.parse(text), keys)) and not jsonc.interior(text, left).strip():
        if keys not in scaffold.made:
            return jsonc.with_interior(text, left, dict(scaffold.filled).get(keys, ""))
        text, keys = _without_member(text, keys), keys[:-1]
    return text


def _without_hook(text: str, entry: Entry) -> str:
    """If the user has put hooks of their own into Somna's group, the group stays for those."""
    listed = jsonc.find(jsonc.parse(text), entry.keys)
    assert listed
    group = next(item for item in listed.items if item.node.value == entry.value)
    inner = jsonc.find(group.node, ["hooks"])
    if inner and len(inner.items) > 1:
        ours = next(item for item in inner.items if _is_our_hook(item.node.value))
        return jsonc.remove(text, inner, ours)
    return jsonc.remove(text, listed, group)


def _is_our_hook(value: Any) -> bool:
    return bool(re.search(_OUR_HOOK, json.dumps(value)))


def _without_member(text: str, keys: tuple[str, ...]) -> str:
    container = jsonc.find(jsonc.parse(text), keys[:-1])
    assert container
    return jsonc.remove(text, container, [i for i in container.items if i.key == keys[-1]][-1])


def _add_table(text: str, entry: Entry) -> str:
    """Strings and lists of them are spelled in TOML as they are in JSON."""
    newline = newline_of(text)
    pairs = (f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in entry.value.items())
    table = newline.join([f"[{'.'.join(entry.keys)}]", *pairs])
    if text.endswith("\n"):
        added = text + newline + table + newline
    else:
        added = text + 2 * newline + table if text else table + newline
    try:
        tomllib.loads(added)
    except tomllib.TOMLDecodeError:
        raise ValueError(f"`{entry.keys[0]}` is written so that no table can be added") from None
    return added


def _remove_table(text: str, entry: Entry) -> str:
    """Remove a table and its subtables, but not the comments that follow them."""
    name = re.escape(".".join(entry.keys))
    lines = r"(?:(?:\r?\n[ \t]*(?:#[^\r\n]*)?)*\r?\n[ \t]*[^\s\[#][^\r\n]*)*"
    table = rf"[ \t]*\[{name}(?:\.[^\]\n]+)?\][^\r\n]*{lines}"
    left = re.sub(rf"\A{table}(?:\r?\n)?|(?:\r?\n){{1,2}}{table}", "", text)
    before, after = tomllib.loads(text), tomllib.loads(left)
    del before[entry.keys[0]][entry.keys[1]]
    if before != {entry.keys[0]: {}} | after:
        raise ValueError(f"`{'.'.join(entry.keys)}` is written so that it must be removed by hand")
    return left
