"""What a host has loaded by itself, and so need not be told."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from somna.code.checkout import Checkout
from somna.rulefiles import names
from somna.rulefiles.finding import imported_by, real_path
from somna.rulefiles.stated import Spot

CODEX_BYTES = 32 << 10  # Of all its files together, from the root down.
WINDSURF_CHARACTERS = 12_000

_IMPORTING = ("claude", "gemini", "hook")
_MAIN_FILES = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
# These hosts read the first of their files that the root has.
_FIRST_OF = {
    "zed": ".rules .cursorrules .windsurfrules .clinerules .github/copilot-instructions.md "
    "AGENT.md AGENTS.md CLAUDE.md GEMINI.md",
    "zcode": "AGENTS.md",
}
# These read the first of their files that each folder has.
_FIRST_IN_FOLDER = {
    "codex": (names.OVERRIDE, "AGENTS.md"),
    "pi": (names.OVERRIDE, "AGENTS.md", "CLAUDE.md"),
    "opencode": ("AGENTS.md", "CLAUDE.md"),
}


class Cut(NamedTuple):
    host: str
    line: int  # The first that the host does not read whole.
    reason: str


class Loaded:
    def __init__(self, checkout: Checkout, host: str) -> None:
        self._checkout, self._host = checkout, host
        self._names_of, self._cut_of = (
            cache(self._names),
            cache(lambda path: cut_of(checkout, path)),
        )

    def has(self, spot: Spot, scope: Sequence[str] | None, *, at_work: bool) -> bool:
        """`at_work`: the agent has just opened a file in the rule's scope."""
        if spot.file.startswith("~"):
            is_own = spot.file.startswith(f"~{'claude' if self._host == 'hook' else self._host}/")
            return is_own and (scope is None or at_work)
        for path in self._names_of(spot.file):
            cut = self._cut_of(path)
            is_cut = cut and cut.host == self._host and spot.line >= cut.line
            if not is_cut and self._loads(path, scope, at_work):
                return True
        return False

    def _loads(self, path: str, scope: Sequence[str] | None, at_work: bool) -> bool:
        checkout, host = self._checkout, self._host
        folder, name = names.identify(path) or ("", names.Name(""))
        if host in _FIRST_OF:
            is_there = (each for each in _FIRST_OF[host].split() if checkout.source(each))
            return path == next(is_there, None)
        if host in _FIRST_IN_FOLDER and path != _first_in(checkout, folder, host):
            return False
        is_in_folder = f"{checkout.current_folder}/".startswith(folder)
        is_always = is_in_folder and (scope is None or list(scope) == [folder])
        return (is_always and host in name.hosts.split()) or (
            at_work and bool(scope) and host in name.on_demand.split()
        )

    def _names(self, file: str) -> list[str]:
        """The file, and the main files of the folders above it that link to it or import it."""
        folders = {"", *folders_above(file)}
        others = (folder + name for folder in folders for name in _MAIN_FILES)
        return [file, *(path for path in others if path != file and file in self._reach(path))]

    def _reach(self, path: str) -> Iterator[str]:
        if real := real_path(self._checkout, path):
            yield real
            if self._host in _IMPORTING:
                yield from imported_by(self._checkout, real, by_block=True)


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
    return _first_in(checkout, folder, "codex")


def _first_in(checkout: Checkout, folder: str, host: str) -> str:
    paths = [folder + name for name in _FIRST_IN_FOLDER[host]]
    return next(filter(checkout.exists, paths), paths[-1])


def _content(checkout: Checkout, path: str) -> bytes:
    with suppress(OSError):
        if checkout.source(path):
            return (checkout.root / path).read_bytes()
    return b""
