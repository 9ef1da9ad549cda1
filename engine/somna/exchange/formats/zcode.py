"""ZCode's memory: Claude Code's files, in a folder named after a hash of the project's path."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from somna.exchange.formats import claude_code
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.homes import home_of

NAME = "ZCode"

_KEY = re.compile(r"([a-z0-9._][a-z0-9._-]*)-([0-9a-f]{16})")


def usual_place() -> str:
    return home_of("zcode", "cli", "memories")


def holds(folder: Path) -> bool:
    return bool(_memories(folder))


def read(source: Source, folder: Path) -> Iterator[Item]:
    paths = {_hash(path): path for path in source.checkouts}
    for memory in _memories(folder):
        name, _, digest = memory.parent.name.rpartition("-")
        for item in claude_code.read_memory(source, memory):
            source.label(item, name, paths.get(digest, ""))
            yield item


def _memories(folder: Path) -> list[Path]:
    above = {".zcode": "cli/memories/", "cli": "memories/"}.get(folder.name, "")
    found = [folder] if folder.name == "memory" else folder.glob(f"{above}projects/*/memory")
    return sorted(each for each in found if _KEY.fullmatch(each.parent.name))


def _hash(path: str) -> str:
    return hashlib.sha256(os.fsencode(os.path.normcase(path))).hexdigest()[:16]
