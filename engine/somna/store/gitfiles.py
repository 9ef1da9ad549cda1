"""Read the files in which git keeps a checkout's layout, without starting git."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_MODULE_PATH = re.compile(r'(?im)^[ \t]*(?:\[.*?\][ \t]*)?path[ \t]*=((?:"[^"\n]*"|[^"#;\n])*)')


def own_dir(root: Path) -> Path:
    """The git folder of one worktree or submodule. It may not exist."""
    return _pointer(root / ".git", "gitdir:") or root / ".git"


def common_dir(root: Path) -> Path | None:
    """The git folder that all worktrees share; `None` unless `root` is the top of a checkout."""
    git_dir = own_dir(root)
    if not os.path.exists(git_dir / "HEAD"):
        return None
    return _pointer(git_dir / "commondir") or git_dir


def worktrees(git_dir: Path) -> Iterator[Path]:
    if git_dir.name == ".git":
        yield git_dir.parent
    if (git_dir / "worktrees").is_dir():
        for worktree in sorted((git_dir / "worktrees").iterdir()):
            if dot_git := _pointer(worktree / "gitdir"):
                yield dot_git.parent


def submodules(root: Path) -> list[str]:
    """The paths that `.gitmodules` names, checked out or not. None leads out of the checkout."""
    found = _MODULE_PATH.findall(read(root / ".gitmodules").removeprefix("\ufeff"))
    paths = (each.strip().replace('"', "").rstrip("/") for each in found)
    inside = (p for p in paths if {"", ".", ".."}.isdisjoint(p.split("/")) and "\0" not in p)
    top = os.path.realpath(root) if found else ""
    return [p for p in dict.fromkeys(inside) if Path(os.path.realpath(root / p)) == Path(top, p)]


def superproject(root: Path) -> Path | None:
    """The top of the checkout that has this one as a submodule."""
    outer = next(filter(common_dir, root.parents), None)
    return outer if outer and root.relative_to(outer).as_posix() in submodules(outer) else None


def read(file: Path) -> str:
    """Empty unless it is a regular file that can be read."""
    try:
        return os.fsdecode(file.read_bytes()).strip() if os.path.isfile(file) else ""
    except (OSError, ValueError):
        return ""


def _pointer(file: Path, label: str = "") -> Path | None:
    """Follow a file that holds a path, which may be relative to the file."""
    try:
        target = read(file).removeprefix(label).strip()
        return (file.parent / target).resolve() if target else None
    except (OSError, ValueError):
        return None
