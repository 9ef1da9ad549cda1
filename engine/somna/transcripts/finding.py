"""Which sessions belong to a project, found without opening a file twice."""

import os
import re
from collections.abc import Callable, MutableMapping, Sequence
from pathlib import Path

from somna.errors import SomnaError

SUBAGENT = "-"  # Stands for the folder of a subagent's log, and is in no project.

_UNKNOWN = "?"
_LONGEST_SLUG = 100  # Hosts cut a longer name and add a hash.


class Project:
    def __init__(self, roots: Sequence[Path], folders: MutableMapping[str, str]) -> None:
        spellings = (os.path.abspath, os.path.realpath)
        self.roots = list(dict.fromkeys(spell(root) for root in roots for spell in spellings))
        self._roots = {os.path.normcase(root) for root in self.roots}
        # Hosts differ in how they spell unusual characters, so only what comes before counts.
        self._slugs = tuple(_slug(re.split(r"[^A-Za-z0-9_./\\:-]", root)[0]) for root in self.roots)
        self._folders = folders
        self._verdicts: dict[str, bool] = {}

    def holds(self, folder: str) -> bool:
        """Whether it lies in one of the roots, and not in another repository inside that."""
        if folder not in self._verdicts:
            is_path = os.path.isabs(folder) and "\0" not in folder
            self._verdicts[folder] = is_path and self._holds(os.path.realpath(folder))
        return self._verdicts[folder]

    def _holds(self, folder: str) -> bool:
        between = []
        while os.path.normcase(folder) not in self._roots:
            between.append(folder)
            folder = os.path.dirname(folder)
            if folder == between[-1]:
                return False
        tops = [Path(step) for step in between if os.path.lexists(os.path.join(step, ".git"))]
        if not tops:
            return True
        from somna.store.location import locate

        return all(locate(top).root in top.parents for top in tops)  # As for a submodule.

    def places(self, home: Path) -> list[str]:
        """The folders in `home` that a host may have named after a folder of the project."""
        return [place.path for place in listing(home) if _slug(place.name).startswith(self._slugs)]

    def recorded(self, path: str, look: Callable[[Path], str], what: str = "") -> str:
        """What `look` finds in a file, cached. If nothing, it looks again once the file changes."""
        known = self._folders.get(path + what, _UNKNOWN)
        if not known.startswith(_UNKNOWN):
            return known
        stamp = stamp_of(path)
        if not stamp or known == _UNKNOWN + stamp:
            return ""
        try:
            found = look(Path(path))
        except (OSError, SomnaError):
            return ""
        self._folders[path + what] = found or _UNKNOWN + stamp
        return found

    def folder_of(self, path: str, look: Callable[[Path], str]) -> str:
        """The folder that a file records, if that is in the project."""
        folder = self.recorded(path, look)
        return folder if self.holds(folder) else ""


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())[:_LONGEST_SLUG]


def listing(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def stamp_of(path: str | Path) -> str:
    """Stamps sort by time. It is empty if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_mtime_ns:020}:{status.st_size}"
