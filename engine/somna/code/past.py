"""A project's files as they were at a commit. Only those that differ now are read from git."""

import errno
from collections.abc import Collection
from functools import cached_property

from somna.code import git, listing, trees
from somna.code.checkout import Checkout
from somna.code.index import Index
from somna.code.scanning import scan_of
from somna.code.source import Source


class PastCheckout(Checkout):
    """It serves to judge anchors, and knows nothing of branches."""

    is_past = True

    def __init__(self, present: Checkout, commit: str, changed: Collection[str]) -> None:
        super().__init__(present.project, present.start, lambda done, total: None, {})
        self._present, self._commit, self._changed = present, commit, changed

    def source(self, path: str) -> Source | None:
        if path not in self._changed:
            return self._present.source(path)
        if path not in self._sources:
            [content] = git.blobs(self.root, [f"{self._commit}:./{path}"])
            if content is None and path in self.files:
                raise OSError(errno.ENOENT, "this clone has not fetched it")
            self._sources[path] = None if content is None else Source(path, content)
        return self._sources[path]

    def entries(self, path: str) -> list[str] | None:
        if not self._differs_in(path):
            return self._present.entries(path)
        inside = (
            each.removeprefix(f"{path}/") for each in self.files if each.startswith(f"{path}/")
        )
        return sorted({each.partition("/")[0] for each in inside}) or None

    def exists(self, path: str) -> bool:
        if path in self._changed or self._differs_in(path):
            return path in self.folders or path in self.files
        return self._present.exists(path)

    def absence(self, path: str) -> str | None:
        if trees.holder(self._changed, path.rpartition("/")[0]):
            return "is in a submodule whose commit this clone lacks"
        return None if path in self._changed else self._present.absence(path)

    def renamed(self, path: str) -> str | None:
        return None

    def is_edited(self, path: str) -> bool:
        return False

    @cached_property
    def files(self) -> list[str]:
        return trees.files_at(self.root, self._commit)

    @cached_property
    def index(self) -> Index:
        paths = [path for path in self._changed if not listing.is_foreign(path)]
        contents = git.blobs(self.root, [f"{self._commit}:./{path}" for path in paths])
        largest = listing.LARGEST_INDEXED_BYTES
        return self._present.index.with_other_files(
            scan_of(path, Source(path, blob) if blob and len(blob) <= largest else None)
            for path, blob in zip(paths, contents, strict=True)
        )

    def _differs_in(self, folder: str) -> bool:
        return any(path.startswith(f"{folder}/") for path in self._changed)
