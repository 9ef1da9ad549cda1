"""The project's files as one operation sees them. Nothing is read until it is asked for."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from somna.code import git, listing, trees
from somna.code.source import Source, blake2b
from somna.code.words import landmarks, mark
from somna.errors import SomnaError
from somna.store.doubts import DOUBTS_FILE, DoubtCache
from somna.store.events import Basis
from somna.store.location import Project
from somna.store.verdicts import VERDICTS_FILE, VerdictCache

if TYPE_CHECKING:
    from somna.code.index import Index
    from somna.code.renames import Renames

MOST_SOURCES_HELD = 256
MOST_EDITED = 100


class Checkout:
    is_past = False

    def __init__(
        self,
        project: Project,
        start: Path,
        advance: Callable[[int, int], None],
        unsaved: Mapping[Path, str],
        require_time: Callable[[], None] = lambda: None,
    ) -> None:
        """`start` is the caller's folder. An editor's `unsaved` texts override the disk.

        `require_time` is called before slow work, and may raise `OutOfTimeError`.
        """
        self.root, self.start = project.root, start
        self._unsaved = {
            file.relative_to(self.root).as_posix(): text
            for file, text in dict(unsaved).items()
            if file.is_relative_to(self.root)
        }
        self.project, self.store_folder = project, project.folder
        self._advance, self.require_time = advance, require_time
        self._sources: dict[str, Source | None] = {}
        self._landmarks: dict[str, tuple[int, ...]] = {}
        self.doubts = DoubtCache(project.folder / DOUBTS_FILE)
        self.verdicts = VerdictCache(project.folder / VERDICTS_FILE)
        self._differing: dict[str, set[str] | None] = {}
        self._reached: dict[tuple[str, str], bool] = {}

    def source(self, path: str) -> Source | None:
        """`None` if there is no such file in the project. Raises `OSError` if it is unreadable."""
        if path not in self._sources:
            if len(self._sources) == MOST_SOURCES_HELD:
                del self._sources[next(iter(self._sources))]
            if path in self._unsaved:
                self._sources[path] = Source(path, self._unsaved[path].encode(errors="replace"))
            else:
                is_there = not self.missing([path]) and self._is_inside(path)
                self._sources[path] = Source.read(self.root, path) if is_there else None
        return self._sources[path]

    def entries(self, path: str) -> list[str] | None:
        """The names in a folder; `None` if there is no such folder."""
        if not self._is_inside(path) or not os.path.isdir(self.root / path):
            return None
        return sorted(name for name in os.listdir(self.root / path) if name.isprintable())

    def folder_landmarks(self, path: str) -> tuple[int, ...]:
        if path not in self._landmarks:
            self._landmarks[path] = landmarks(self.entries(path) or ())
        return self._landmarks[path]

    def exists(self, path: str) -> bool:
        return path in self._unsaved or (self._is_inside(path) and os.path.exists(self.root / path))

    def missing(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if not os.path.lexists(f"{self.root}/{path}")]

    def renamed(self, path: str) -> str | None:
        """Where a file that is gone has probably gone."""
        return self._renames.of(path) if self.head and self.missing([path]) else None

    @cached_property
    def _renames(self) -> Renames:
        from somna.code.renames import Renames

        return Renames(self)

    def absence(self, path: str) -> str | None:
        """Why a path is not here although it is not gone, in words that follow the path."""
        return self.absent.reason(path) if self.missing([path]) else None

    @cached_property
    def absent(self) -> trees.Absent:
        return trees.Absent(self.root)

    @cached_property
    def refusal(self) -> str | None:
        """Why git will not work here, if it will not."""
        return git.refusal(self.root) if self.project.git_dir else None

    @cached_property
    def own_files(self) -> list[str]:
        """Without those of submodules."""
        modules = tuple(f"{module}/" for module in git.open_submodules(self.root))
        return [path for path in self.files if not path.startswith(modules)]

    @cached_property
    def files(self) -> list[str]:
        return listing.list_files(self.root, self.project.git_dir is not None)

    @cached_property
    def folders(self) -> set[str]:
        found: set[str] = set()
        for path in self.files:
            while (path := path.rpartition("/")[0]) and path not in found:
                found.add(path)
        return found

    def ending_with(self, tail: str) -> list[str]:
        """The files and folders whose paths end with these whole names."""
        named = self._by_name.get(tail.rpartition("/")[2], ())
        return [path for path in named if f"/{path}".endswith(f"/{tail}") and self.exists(path)]

    @cached_property
    def current_folder(self) -> str:
        """The caller's, from the root."""
        start = self.start.resolve()
        return start.relative_to(self.root).as_posix() if start.is_relative_to(self.root) else "."

    @cached_property
    def branch(self) -> str | None:
        return git.branch(self.root)

    @cached_property
    def head(self) -> str | None:
        """`None` if git refuses the checkout, so that no cache takes its silence for an answer."""
        is_readable = self.project.git_dir and not git.is_distrusted(self.root)
        return git.head(self.root) if is_readable else None

    @cached_property
    def basis(self) -> Basis | None:
        """What someone who writes a memory now can have seen of the code."""
        from somna.text.secrets import find_secret

        edited = sorted(self._edited or ())[:MOST_EDITED] if self.head else []
        branch = None if find_secret(self.branch or "") else self.branch
        return Basis(self.head, tuple(map(mark, edited)), branch) if self.head else None

    @cached_property
    def default_branch(self) -> list[str]:
        from somna.code import refs

        return refs.default_branch(self.root) if self.head else []

    @cached_property
    def fork(self) -> str | None:
        """The last commit that it has in common with the default branch, or else its own."""
        from somna.code import refs

        return refs.fork_point(self.root, self.default_branch) or self.head

    @cached_property
    def differing(self) -> set[str]:
        """The files that are not as they were at the fork."""
        if self.fork == self.head:
            return (self._edited or set()) if self.head else set()
        since_fork = trees.changed(self.root, self.fork or "")
        return {*(since_fork or ()), *(self._edited or ())}

    def differing_from(self, ref: str) -> set[str] | None:
        """The committed files that differ there; `None` if this clone has no such ref."""
        if ref not in self._differing:
            self._differing[ref] = trees.changed(self.root, ref, "HEAD")
        return self._differing[ref]

    def stamp(self, path: str) -> str:
        """It changes with a file. It is empty if the file is too new for that to be sure."""
        try:
            return "" if path in self._unsaved else listing.stamp(os.stat(f"{self.root}/{path}"))
        except (OSError, ValueError):
            return "" if self.absence(path) else "none"

    def reached(self, commits: Collection[str], tip: str = "HEAD") -> set[str]:
        """Those that are in the history of this checkout, or of another commit."""
        if new := sorted({each for each in commits if (each, tip) not in self._reached}):
            others = git.run(self.root, "rev-list", "--stdin", given="\n".join([*new, f"^{tip}"]))
            if others is None:  # This clone may lack some of them.
                kinds = git.run(self.root, "cat-file", "--batch-check", given="\n".join(new)) or b""
                known = [each for each in new if f"{each} commit".encode() in kinds]
                self._reached |= {
                    (each, tip): False for each in new if known == new or each not in known
                }
                return self.reached(commits, tip)
            unreached = set(others.decode().split())
            self._reached |= {(each, tip): each not in unreached for each in new}
        return {each for each in commits if self._reached[each, tip]}

    def is_edited(self, path: str) -> bool:
        """Whether a file differs from what is committed. Outside git, any file may."""
        if path in self._unsaved:
            shown, saved = self.source(path), Source.read(self.root, path)
            if not shown or not saved or shown.digest != saved.digest:
                return True
        return self._edited is None or path in self._edited

    @cached_property
    def _edited(self) -> set[str] | None:
        """The paths that differ from what is committed; `None` outside git."""
        return trees.changed(self.root, "HEAD")

    @cached_property
    def index(self) -> Index:
        """Up to date. A damaged one is made anew, and one that cannot be written is not kept."""
        from somna.code.index import FILE_NAME

        file = self.project.folder / FILE_NAME
        for _ in range(2):
            try:
                return self._open_index(file)
            except (OSError, SomnaError) as error:
                is_damaged = isinstance(error, SomnaError) and error.code == "store_damaged"
                if not is_damaged or not os.access(file.parent, os.W_OK):
                    break
                for part in file.parent.glob(f"{FILE_NAME}*"):
                    with suppress(OSError):  # Windows keeps what another process has open.
                        part.unlink()
        return self._open_index(None)

    @cached_property
    def state(self) -> bytes:
        """It changes with the path of any file, and with the content of one that is indexed."""
        listed = msgspec.msgpack.encode((sorted(self.files), self.index.digests()))
        return blake2b(listed, digest_size=12).digest()

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    @property
    def searches(self) -> int:
        """How often the index has been searched."""
        return self.index.searches if "index" in vars(self) else 0

    def close(self) -> None:
        self.verdicts.close()
        self.doubts.close()
        if "index" in vars(self):
            self.index.close()

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        named: dict[str, list[str]] = {}
        for path in (*self.files, *sorted(self.folders)):
            named.setdefault(path.rpartition("/")[2], []).append(path)
        return named

    def _open_index(self, file: Path | None) -> Index:
        from somna.code.index import Index

        def advance(done: int, total: int) -> None:
            self._advance(done, total)
            if done < total:
                self.require_time()

        index = Index(self.root, file)
        try:
            index.refresh(self.files, advance)
        except BaseException:
            index.close()
            raise
        return index

    def _is_inside(self, path: str) -> bool:
        """Neither `..` nor a symbolic link leads out of the project."""
        try:
            return Path(os.path.realpath(self.root / path)).is_relative_to(self.root)
        except ValueError:
            return False
