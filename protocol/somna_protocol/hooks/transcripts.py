"""Read what the user typed, and which files were edited, from Claude Code's or Codex's transcript.

Most lines that claim to be the user's are not: tool results, summaries, and what hooks added.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from somna.api import limits
from somna_protocol.hooks.payload import is_edit, paths_in, whole_characters

END_BYTES = 8 << 20  # How much to read from each end of a long transcript.
_NOT_TYPED = ("<command-", "<local-command-", "<task-notification>", "[Request interrupted")
_NOT_A_TURN = ("isMeta", "isSidechain", "isCompactSummary")
_TELLTALES = (b'"user', b"UserMessage", b'"tool_use"', b"queued_command")


def read(path: str) -> tuple[list[str], list[str]]:
    typed: dict[str, None] = {}
    edited: dict[str, None] = {}
    for line in _lines(path):
        if any(telltale in line for telltale in _TELLTALES):
            with suppress(ValueError, RecursionError):  # The last line may be half written.
                entry = msgspec.json.decode(line)
                texts = (text for text in _typed(entry) if not text.lstrip().startswith(_NOT_TYPED))
                typed |= dict.fromkeys(map(whole_characters, texts))
                edited |= dict.fromkeys(_edited(entry))
    return list(typed)[: limits.LIST_ITEMS], list(edited)[: limits.LIST_ITEMS]


def _lines(path: str) -> Iterator[bytes]:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                is_long = os.path.getsize(path) > 2 * END_BYTES
                yield from stream.read(END_BYTES if is_long else -1).split(b"\n")
                if is_long:
                    stream.seek(-END_BYTES, os.SEEK_END)
                    yield from stream.read(END_BYTES).split(b"\n")


def _typed(entry: Any) -> Iterator[str]:
    match entry:
        case {"type": "user", "message": {"content": content}}:
            yield from () if any(map(entry.get, _NOT_A_TURN)) else _texts(content)
        case {"attachment": {"type": "queued_command", "prompt": content}}:
            yield from _texts(content)
        case {"type": "event_msg", "payload": {"type": "user_message", "message": content}}:
            yield from _texts(content)
        case {
            "type": "event_msg",
            "payload": {"item": {"type": "UserMessage", "content": content}},
        }:
            yield from _texts(content)


def _texts(content: Any) -> Iterator[str]:
    for block in content if isinstance(content, list) else [content]:
        match block:
            case str(text) | {"type": "text", "text": str(text)}:
                yield text


def _edited(entry: Any) -> Iterator[str]:
    match entry:
        case {"type": "assistant", "message": {"content": list(blocks)}}:
            for block in blocks:
                match block:
                    case {"type": "tool_use", "name": str(name), "input": given} if is_edit(name):
                        yield from paths_in(given)
