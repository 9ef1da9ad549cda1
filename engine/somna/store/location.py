"""Find a project and its store from any folder inside it, without starting git."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from somna import settings
from somna.documents import overwrite
from somna.errors import SomnaError
from somna.store import database, gitfiles

LOCAL_FOLDER = ".somna"
SYNONYMS = "synonyms.txt"
HISTORY_EXCLUDED = "history-excluded.txt"
OWN_FILES = (settings.FILE_NAME, SYNONYMS, HISTORY_EXCLUDED)  # The user may edit these.


class Project(msgspec.Struct, frozen=True):
    root: Path  # Of the checkout that was asked from.
    folder: Path  # Where the store is, or would be made.
    git_dir: Path | None  # The one that all worktrees share.

    @property
    def file(self) -> Path:
        return database.file_in(self.folder, "project")


def locate(start: Path, *, joins: bool = True) -> Project:
    """Walk up to the nearest `.somna` or repository; failing both, the start is the project.

    A submodule `joins` the project around it, unless Somna keeps something in it already.
    """
    for folder in (start, *start.parents):
        git_dir = gitfiles.common_dir(folder)
        checkouts = [folder, *gitfiles.worktrees(git_dir)] if git_dir else [folder]
        for checkout in checkouts:
            if _holds_store(checkout / LOCAL_FOLDER):
                return Project(folder, checkout / LOCAL_FOLDER, git_dir)
        if git_dir:
            may_join = joins and not os.path.lexists(git_dir / "somna")
            outer = gitfiles.superproject(folder) if may_join else None
            return locate(outer) if outer else Project(folder, git_dir / "somna", git_dir)
    return Project(start, start / LOCAL_FOLDER, None)


def main_checkout(project: Project) -> Path | None:
    """The checkout that outlasts the repository's worktrees; a bare repository has none."""
    if project.git_dir in (None, gitfiles.own_dir(project.root)):
        return project.root
    return project.git_dir.parent if project.git_dir and project.git_dir.name == ".git" else None


def checkouts(project: Project) -> list[Path]:
    """This one, and the repository's other worktrees."""
    others = gitfiles.worktrees(project.git_dir) if project.git_dir else ()
    return [root for root in dict.fromkeys([project.root, *others]) if os.path.isdir(root)]


def places(project: Project) -> list[Path]:
    """Wherever its store may have been."""
    folders = [project.folder, *(root / LOCAL_FOLDER for root in checkouts(project))]
    folders += [project.git_dir / "somna"] if project.git_dir else []
    return [database.file_in(folder, "project") for folder in folders]


def copy_own_files(source: Path, target: Path, *, replace: bool = True) -> None:
    for name in OWN_FILES:
        if (source / name).is_file() and (replace or not (target / name).exists()):
            overwrite(target / name, (source / name).read_bytes())
        elif replace:
            (target / name).unlink(missing_ok=True)


def hidden_by(project: Project) -> Project | None:
    """The project with a store of its own that this one lies in, and so keeps out of reach."""
    is_apart = project.git_dir and not gitfiles.superproject(project.root)
    if is_apart or project.root == project.root.parent:
        return None
    outer = locate(project.root.parent)
    return outer if _holds_store(outer.folder) else None


def require_no_links(folder: Path) -> None:
    """A link in a project's store would lead writes out of it. A clone can bring a `.somna`."""
    is_in_checkout = folder.name == LOCAL_FOLDER
    links = [str(folder)] if is_in_checkout and os.path.islink(folder) else []
    with suppress(OSError), os.scandir(folder) as entries:
        links += [
            entry.path
            for entry in entries
            if entry.is_symlink() and (is_in_checkout or entry.name not in OWN_FILES)
        ]
    if links:
        message = f"{links[0]} is a symbolic link, which Somna does not follow in a store."
        raise SomnaError("refused", f"{message} Delete it, or move what it leads to there.")


def prepare(folder: Path) -> None:
    """Make a store's folder: private, and invisible to git if it lies in a work tree."""
    if folder.name == LOCAL_FOLDER:
        require_no_links(folder)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if folder.name == LOCAL_FOLDER and not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_bytes(b"*\n")


def _holds_store(folder: Path) -> bool:
    try:
        return database.exists(database.file_in(folder, "project"))
    except PermissionError:  # Someone else's store: say so on opening, and do not pass it by.
        return os.path.isdir(folder)
