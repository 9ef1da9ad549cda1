"""Which rule files a project has or needs, so that each host loads the block once."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from somna.documents import Document
from somna.errors import SomnaError
from somna.rulefiles.block import CURSOR_HEADER, IMPORTS
from somna.rulefiles.names import is_installed

MAIN = "AGENTS.md"

_ADOPTED_FILES = (
    "AGENTS.override.md",
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
)
_ADOPTED_FOLDERS = {
    ".cursor/rules": "somna.mdc",
    ".clinerules": "somna.md",
    ".roo/rules": "somna.md",
}
# Other ways in which a host may come to load the main file.
_ELSEWHERE = {
    "CLAUDE.md": (".claude/CLAUDE.md", r"(?<!\S)@\.\./AGENTS\.md"),
    "GEMINI.md": (".gemini/settings.json", r'"(context)?[fF]ileName"\s*:\s*(\[[^]]*)?"AGENTS\.md"'),
}


class Target(NamedTuple):
    path: str
    imports: str | None = None  # The line that stands in its block, in place of the content.
    header: str = ""  # What a new file begins with.
    adopted: bool = False  # Somna never makes it.


def targets(root: Path) -> Iterator[Target]:
    """Of several names for one file, only the first."""
    wanted = [
        Target(MAIN),
        *(Target(name, adopted=True) for name in _ADOPTED_FILES if os.path.isfile(root / name)),
        *(
            Target(f"{folder}/{name}", header=CURSOR_HEADER * name.endswith(".mdc"))
            for folder, name in _ADOPTED_FOLDERS.items()
            if os.path.isdir(root / folder)
        ),
        *(Target(name, line) for name, line in IMPORTS.items() if is_read(root, name)),
    ]
    seen: set[object] = set()
    for target in wanted:
        identity: object = os.path.realpath(root / target.path)
        with suppress(OSError):
            found = os.stat(root / target.path)
            identity = (found.st_dev, found.st_ino)
        names = {identity, os.path.realpath(root / target.path)}
        if seen.isdisjoint(names):
            yield target
        seen |= names


def is_read(root: Path, name: str) -> bool:
    """Whether the project has this host's file or folder already, or this machine has the host."""
    host = name.removesuffix(".md").lower()
    return os.path.lexists(root / name) or os.path.isdir(root / f".{host}") or is_installed(host)


def loads_main(root: Path, target: Target, prose: str) -> bool:
    """Whether the user has already seen to it that this host reads the main file."""
    other, pattern = _ELSEWHERE[target.path]
    with suppress(OSError, SomnaError):
        if re.search(pattern, Document.read(root / other).text):
            return True
    return bool(re.search(r"(?<!\S)@(\./)?AGENTS\.md(?![\w/-]|\.\w)", prose))
