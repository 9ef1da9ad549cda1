"""The list of a user's projects: one small file for each, so that no writer waits for another."""

import os
from contextlib import suppress
from pathlib import Path

from somna.documents import name_for, overwrite
from somna.store import gitfiles, location
from somna.store.location import Project

FOLDER = "projects"

_GIT_DIR = ".git-dir"  # Beside the entry of a repository that has worktrees and no main checkout.


def note(home: Path, project: Project) -> None:
    """Never fails: a home that cannot be written, as in a sandbox, must not cost a write."""
    entry = home / FOLDER / name_for(project.folder)
    with suppress(OSError):
        if not entry.exists() or not _noted(entry).is_dir():
            location.prepare(home)
            location.prepare(entry.parent)
            draft = entry.with_suffix(f".{os.urandom(4).hex()}")
            draft.write_bytes(os.fsencode(location.main_checkout(project) or project.root))
            draft.replace(entry)
        beside = entry.with_suffix(_GIT_DIR)
        if project.git_dir and not location.main_checkout(project) and not beside.exists():
            overwrite(beside, os.fsencode(project.git_dir), durable=False)


def roots(home: Path) -> list[Path]:
    return sorted(set(map(_root, _entries(home))))


def remove(home: Path, root: Path) -> None:
    for entry in _entries(home):
        if _root(entry) == root:
            entry.unlink(missing_ok=True)
            entry.with_suffix(_GIT_DIR).unlink(missing_ok=True)


def _entries(home: Path) -> list[Path]:
    return [entry for entry in (home / FOLDER).glob("*") if not entry.suffix]


def _root(entry: Path) -> Path:
    """If a bare repository's worktree is gone, another one; failing that, the repository."""
    root, beside = _noted(entry), entry.with_suffix(_GIT_DIR)
    if os.path.isdir(root) or not beside.exists():
        return root
    git_dir = _noted(beside)
    return next(filter(os.path.isdir, [*gitfiles.worktrees(git_dir), git_dir]), root)


def _noted(entry: Path) -> Path:
    return Path(os.fsdecode(entry.read_bytes()))
