"""The list of a user's projects: one small file for each, so that no writer waits for another."""

import os
from contextlib import suppress
from pathlib import Path

from somna.documents import name_for
from somna.store import location
from somna.store.location import Project

FOLDER = "projects"


def note(home: Path, project: Project) -> None:
    """Never fails: a home that cannot be written, as in a sandbox, must not cost a write."""
    entry = home / FOLDER / name_for(project.folder)
    with suppress(OSError):
        if not entry.exists() or not _root(entry).is_dir():
            location.prepare(home)
            location.prepare(entry.parent)
            draft = entry.with_suffix(f".{os.urandom(4).hex()}")
            draft.write_bytes(os.fsencode(location.main_checkout(project) or project.root))
            draft.replace(entry)


def roots(home: Path) -> list[Path]:
    return sorted(set(map(_root, _entries(home))))


def remove(home: Path, root: Path) -> None:
    for entry in _entries(home):
        if _root(entry) == root:
            entry.unlink(missing_ok=True)


def _entries(home: Path) -> list[Path]:
    return [entry for entry in (home / FOLDER).glob("*") if not entry.suffix]


def _root(entry: Path) -> Path:
    return Path(os.fsdecode(entry.read_bytes()))
