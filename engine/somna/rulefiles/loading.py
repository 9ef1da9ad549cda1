"""What a host has loaded by itself, and so need not be told."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from somna.code.checkout import Checkout
from somna.rulefiles import names

CODEX_BYTES = 32 << 10  # Of all its files together, from the root down.
WINDSURF_CHARACTERS = 12_000


class Cut(NamedTuple):
    host: str
    line: int  # The first that the host does not read whole.
    reason: str


def cut_of(checkout: Checkout, path: str) -> Cut | None:
    """Where a host stops reading a rule file."""
    folder, name = names.identify(path) or ("", None)
    if name and "codex" in name.hosts and path == _codex_file(checkout, folder):
        above = (_codex_file(checkout, each) for each in folders_above(folder)[:-1])
        room = max(CODEX_BYTES - sum(len(_content(checkout, each)) for each in above), 0)
        if (content := _content(checkout, path))[room:].strip():
            files = "AGENTS.md, counting those in the folders above" if folder else "AGENTS.md"
            reason = f"By default Codex reads {CODEX_BYTES >> 10} KiB of {files}."
            return Cut("codex", content.count(b"\n", 0, room) + 1, reason)
    elif name and name.hosts == "windsurf":
        text = _content(checkout, path).decode(errors="replace")
        if text[WINDSURF_CHARACTERS:].strip():
            reason = f"Windsurf reads {WINDSURF_CHARACTERS:,} characters of a rule file."
            return Cut("windsurf", text.count("\n", 0, WINDSURF_CHARACTERS) + 1, reason)
    return None


def folders_above(path: str) -> list[str]:
    """From the root down, each with its final slash."""
    return ["", *(path[: at + 1] for at, letter in enumerate(path) if letter == "/")]


def _codex_file(checkout: Checkout, folder: str) -> str:
    return folder + (names.OVERRIDE if checkout.exists(folder + names.OVERRIDE) else "AGENTS.md")


def _content(checkout: Checkout, path: str) -> bytes:
    with suppress(OSError):
        if checkout.source(path):
            return (checkout.root / path).read_bytes()
    return b""
