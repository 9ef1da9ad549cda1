"""What the project's commits removed. Git's log is read once, and old files only on demand."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from somna.code import git
from somna.code.checkout import Checkout

MOST_COMMITS = 20_000
MOST_LOG_BYTES = 48 << 20
MOST_VERSIONS = 300  # Of one file, in one search.
LONG = 10  # Commits.
MOST_MOVES = 5
BATCH = 60

_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative")
_ENTRY = re.compile(r"\x01([0-9a-f]+)\0|:\d+ \d+ (\w+) (\w+) (\w)\0([^\0]*)\0")


class Edit(NamedTuple):
    age: int  # How many commits are newer.
    commit: str  # Empty if it is not committed.
    path: str
    before: str | None  # The blobs.
    after: str | None


class History:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._renames: dict[str, dict[str, str]] = {}

    @cached_property
    def edits(self) -> list[Edit]:
        """The newest first, beginning with what is not committed."""
        root = self._checkout.root
        if not self._checkout.head:
            return []
        options = ("--no-merges", "--format=%x01%H", f"--max-count={MOST_COMMITS}")
        log = git.run(root, "diff", *_RAW, "HEAD", "--") or b""
        log += git.start_of(
            root, MOST_LOG_BYTES, "-c", "log.showSignature=false", "log", *_RAW, *options, "--"
        )
        found, age, commit = [], 0, ""
        for new_commit, before, after, status, path in _ENTRY.findall(log.decode(errors="replace")):
            if new_commit:
                age, commit = age + 1, new_commit
            else:
                sides = (None if status == "A" else before, None if status == "D" else after)
                found.append(Edit(age, commit, path, *sides))
        return found

    @property
    def is_long(self) -> bool:
        """Then a folder that it never had is not likely to be this project's."""
        return bool(self.edits) and self.edits[-1].age > LONG

    @cached_property
    def by_path(self) -> dict[str, list[Edit]]:
        found = defaultdict(list)
        for edit in self.edits:
            found[edit.path].append(edit)
        return dict(found)

    @cached_property
    def deletions(self) -> dict[str, Edit]:
        """The last one of each file that is gone, and of each folder that had such a file."""
        found: dict[str, Edit] = {}
        for edit in (each for each in self.edits if each.after is None):
            path = edit.path
            while path and path not in found:
                found[path], path = edit, path.rpartition("/")[0]
        return found

    def contents(self, blobs: Sequence[str | None]) -> Iterator[bytes]:
        for start in range(0, len(blobs), BATCH):
            names = [blob or "-" for blob in blobs[start : start + BATCH]]
            yield from (each or b"" for each in git.blobs(self._checkout.root, names))

    def sides(self, edit: Edit) -> tuple[bytes, bytes]:
        before, after = self.contents([edit.before, edit.after])
        source = None if edit.commit else self._checkout.source(edit.path)
        return before, source.text.encode(errors="replace") if source else after

    def removal(self, paths: Iterable[str], holds: Callable[[str, bytes], bool]) -> Edit | None:
        """The last edit that took something out of these files, or out of their later names."""
        found, waiting = None, list(paths)
        for _ in range(MOST_MOVES):
            edits = sorted(e for path in waiting for e in self.by_path.get(path, ()) if e.before)
            edits = [edit for edit in edits if not found or edit.age < found.age][:MOST_VERSIONS]
            olds = zip(edits, self.contents([edit.before for edit in edits]), strict=True)
            had = (edit for edit, old in olds if holds(edit.path, old))
            later = next((e for e in had if not holds(e.path, self.sides(e)[1])), None)
            found = later or found
            moved = later and later.after is None and self.renames(later).get(later.path)
            if not moved:
                break
            waiting = [moved]
        return found

    def renames(self, edit: Edit) -> dict[str, str]:
        """The files that an edit's commit moved, as git sees it."""
        if edit.commit not in self._renames:
            sides = (f"{edit.commit}^", edit.commit) if edit.commit else ("HEAD",)
            options = ("-M40%", "-l400", "--diff-filter=R", "--name-status", "--relative", "-z")
            printed = git.run(self._checkout.root, "diff", *options, *sides, "--") or b""
            words = printed.decode(errors="replace").split("\0")
            self._renames[edit.commit] = dict(zip(words[1::3], words[2::3], strict=False))
        return self._renames[edit.commit]

    def subjects(self, commits: Iterable[str]) -> dict[str, str]:
        given = "".join(f"{commit}\n" for commit in set(commits) if commit)
        options = ("--no-walk", "--stdin", "--format=%H %s", "--no-show-signature")
        printed = git.run(self._checkout.root, "log", *options, given=given) if given else None
        lines = (printed or b"").decode(errors="replace").split("\n")
        return {line.partition(" ")[0]: line.partition(" ")[2] for line in lines}
