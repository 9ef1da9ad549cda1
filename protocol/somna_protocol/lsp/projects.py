"""The projects that a client works in, each with a pool of `Brain`s."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from somna import Brain, SomnaError


class Projects:
    def __init__(self, open_brain: Callable[[Path], Brain]) -> None:
        self.folders: list[Path] = []
        self._open_brain = open_brain
        self._idle: dict[Path, list[Brain]] = defaultdict(list)
        self._watching: dict[Path, Brain] = {}
        self._roots: dict[Path, Path | None] = {}
        self._revisions: dict[Path, str] = {}
        self._lock = threading.RLock()

    @contextmanager
    def brain(self, root: Path) -> Iterator[Brain]:
        """Borrow an idle `Brain`, the most recently used first, for its caches."""
        with self._lock:
            brain = self._idle[root].pop() if self._idle[root] else self._open_brain(root)
        try:
            yield brain
        finally:
            with self._lock:
                self._idle[root].append(brain)

    def root_of(self, path: Path) -> Path | None:
        """The project that holds a path, or else the workspace folder. It is then watched."""
        with self._lock:
            if path not in self._roots:
                root = self._roots[path] = self._locate(path)
                if root and root not in self._revisions:
                    self._revisions[root] = self._revision(root)
            return self._roots[path]

    def changed(self) -> Iterator[tuple[Path, str]]:
        """The projects whose stores have changed since the last call, each with its revision."""
        with self._lock:
            known = dict(self._revisions)
        for root, before in known.items():
            if (revision := self._revision(root)) != before:
                self._revisions[root] = revision
                self.rearrange(self.folders)  # A new store may lie above a folder.
                yield root, revision

    def rearrange(self, folders: list[Path]) -> None:
        with self._lock:
            self.folders = folders
            self._roots.clear()
            for folder in folders:
                self.root_of(folder)

    def close(self) -> None:
        with self._lock:
            for brain in chain(self._watching.values(), *self._idle.values()):
                brain.close()

    def _locate(self, path: Path) -> Path | None:
        start = next((each for each in (path, *path.parents) if os.path.isdir(each)), path)
        holding = [folder for folder in self.folders if path.is_relative_to(folder)]
        folder = max(holding, key=lambda each: len(each.parts), default=None)
        try:
            with self._open_brain(start) as brain:
                found = brain.revision()
        except SomnaError:  # A later request to that project reports the error.
            return folder
        is_gone = folder and not os.path.isdir(folder)
        return Path(found.root) if found.is_project and not is_gone else folder

    def _revision(self, root: Path) -> str:
        """Poll with a separate `Brain`, so that the warm one stays free for requests."""
        with self._lock:
            if root not in self._watching:
                self._watching[root] = self._open_brain(root)
        try:
            return self._watching[root].revision().revision
        except SomnaError as error:
            return error.code
