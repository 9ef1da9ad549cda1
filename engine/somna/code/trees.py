"""List and compare the files of a checkout together with those of its submodules.

A submodule that cannot be looked into, since it or the commit is not here, stands for its files.
"""

from collections.abc import Container
from pathlib import Path

from somna.code import git
from somna.store import gitfiles

_DIFF = ("diff", "--name-only", "--no-renames", "--relative", "-z", "--ignore-submodules=dirty")


def changed(root: Path, old: str, new: str | None = None) -> set[str] | None:
    """From one commit to another, or to the working tree. `None` if git cannot tell."""
    listed = git.paths(root, *_DIFF, *filter(None, (old, new)), "--")
    others = [] if new else untracked(root)
    if listed is None or others is None:
        return None
    found = {*listed, *others}
    for module in git.open_submodules(root):
        if new and module not in found:
            continue
        before, after = (end and git.object_at(root, end, module) for end in (old, new))
        if before and after != "":
            inside = changed(root / module, before, after)
        else:  # It was added or removed.
            inside = changed(root / module, _empty_tree(root / module), before or after or None)
        if inside is not None:
            found.discard(module)
            found.update(f"{module}/{path}" for path in inside)
    return found


def untracked(root: Path) -> list[str] | None:
    """Without those that git ignores, and those inside submodules."""
    return git.paths(root, "ls-files", "-z", "--others", "--exclude-standard")


def files_at(root: Path, commit: str) -> list[str]:
    found = git.paths(root, "ls-tree", "-r", "-z", "--name-only", commit) or []
    for module in filter(found.__contains__, git.open_submodules(root)):
        if inside := files_at(root / module, git.object_at(root, commit, module)):
            found.remove(module)
            found += (f"{module}/{path}" for path in inside)
    return found


def holder(paths: Container[str], path: str) -> str | None:
    """The one of `paths` that is this path, or a folder above it."""
    while path and path not in paths:
        path = path.rpartition("/")[0]
    return path or None


class Absent:
    """What git has, and has not checked out. It is asked only if there can be any such thing."""

    def __init__(self, root: Path) -> None:
        self.files: set[str] = set()  # Outside a sparse checkout.
        self.submodules: set[str] = set()
        self._folders: set[str] = set()
        self._look_in(root, "")

    def reason(self, path: str) -> str | None:
        """It goes after the path, which must be one that is not on the disk."""
        if module := holder(self.submodules, path):
            place = (
                "is a submodule that" if module == path else f"is in the submodule {module}, which"
            )
            return f"{place} is not checked out"
        is_left_out = path in self.files or path in self._folders
        return "is outside the sparse checkout" if is_left_out else None

    def _look_in(self, root: Path, prefix: str) -> None:
        opened = git.open_submodules(root)
        closed = [f":(literal){each}" for each in gitfiles.submodules(root) if each not in opened]
        is_sparse = (gitfiles.own_dir(root) / "info" / "sparse-checkout").exists()
        listing = ("ls-files", "-z", "-t", "--stage", "--", *(() if is_sparse else closed))
        for entry in (git.paths(root, *listing) or ()) if is_sparse or closed else ():
            path = entry.partition("\t")[2]
            if entry[2:8] == git.SUBMODULE_MODE and path not in opened:
                self.submodules.add(prefix + path)
            elif entry[0] == "S":
                self.files.add(prefix + path)
            else:
                continue
            path = prefix + path
            while (path := path.rpartition("/")[0]) and path not in self._folders:
                self._folders.add(path)
        for module in opened:
            self._look_in(root / module, f"{prefix}{module}/")


def _empty_tree(root: Path) -> str:
    return (git.run(root, "hash-object", "-t", "tree", "--stdin") or b"").decode().strip()
