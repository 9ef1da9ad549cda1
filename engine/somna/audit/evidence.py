"""What the checks share: the project's words as they are now, its history, and a verdict's form."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from somna.audit.history import Edit, History
from somna.code import git, listing
from somna.code.checkout import Checkout
from somna.rulefiles import names
from somna.text.places import Place

_BREAKS = bytes(n for n in range(256) if not (chr(n).isalnum() and n < 128) and n != ord("_"))
_BREAKS_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))
_RECORDS = (".jsonl", ".ndjson", ".log", ".patch", ".diff", ".cast", ".svg")


class Dead(NamedTuple):
    """The verdict on a reference."""

    place: Place  # It lives again once this path is there, and holds this word.
    removal: Edit | None = None
    successor: str | None = None
    lack: str = "does not exist"  # For when the history does not have it.


class Evidence:
    def __init__(
        self, checkout: Checkout, words: Collection[str], advance: Callable[[int, int], None]
    ) -> None:
        """Only `words` can be looked up."""
        self.checkout, self.history = checkout, History(checkout)
        self.code_bytes = 0
        self._holders: dict[bytes, list[str]] = defaultdict(list)
        wanted = {word.encode() for word in words}
        for done, path in enumerate(checkout.files if wanted else (), 1):
            if is_code(path) and (content := self.content(path)):
                self.code_bytes += len(content)
                for word in words_among(wanted, content):
                    self._holders[word].append(path)
            advance(done, len(checkout.files))

    @cached_property
    def unopened(self) -> set[str]:
        """Submodules, whose history is not read, and the files outside a sparse checkout."""
        absent = self.checkout.absent
        return {*git.open_submodules(self.checkout.root), *absent.submodules, *absent.files}

    def may_be_in_submodule(self, dead: Dead) -> bool:
        """Whether the commit that removed it also moved a submodule that is not checked out."""
        edits = (self.history.by_path.get(each, ()) for each in self.checkout.absent.submodules)
        commits = {edit.commit for each in edits for edit in each}
        return dead.removal is not None and dead.removal.commit in commits

    def files_with(self, word: str) -> list[str]:
        return self._holders.get(word.encode(), [])

    def contents_with(self, *words: str) -> Iterator[tuple[str, bytes]]:
        first, *others = sorted(map(self.files_with, words), key=len)
        return ((path, self.content(path)) for path in sorted(set(first).intersection(*others)))

    def content(self, path: str) -> bytes:
        """Empty unless it is a text file of a usual size."""
        with suppress(OSError, ValueError):
            file = os.path.join(self.checkout.root, path)
            if os.path.isfile(file) and os.lstat(file).st_size <= listing.LARGEST_INDEXED_BYTES:
                with open(file, "rb") as stream:
                    start = stream.read(4096)
                    return b"" if b"\0" in start else start + stream.read()
        return b""


def is_code(path: str) -> bool:
    """Documents and logs go on naming what is gone, so they are no sign of life."""
    is_rules = path.endswith("rules") and names.identify(path)
    is_prose = listing.is_prose(path) and not path.endswith((".html", "CMakeLists.txt"))
    return not (is_prose or is_rules or path.endswith(_RECORDS))


def words_among(wanted: set[bytes], content: bytes) -> set[bytes]:
    return wanted.intersection(content.translate(_BREAKS_TO_SPACES).split())
