"""Read commits: how they descend from each other, and what each says and changes."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from somna.code import git, listing
from somna.code.words import mark
from somna.text.markdown import FACT_LINE

MOST_COMMITS = 20_000
PATCH_BYTES = 3_000_000
MOST_CHANGES = 200  # Files.
FILE_CHARACTERS = 200_000
LINE_CHARACTERS = 300

# Whatever the user's configuration says.
_PATCH = (
    *("diff-tree", "-p", "-r", "-U0", "-M", "-w", "--full-index", "--always"),
    *("--no-ext-diff", "--no-textconv", "--encoding=UTF-8", "--format=%b%x00"),
)


class Entry(NamedTuple):
    hash: str
    time: int  # Of its committing, in seconds.
    parents: list[str]
    subject: str


class Hunk(NamedTuple):
    heading: str  # Usually the line that opens the function around it.
    removed: list[str]
    added: list[str]


class FileChange(NamedTuple):
    old_path: str
    path: str
    blobs: tuple[str, str]  # Before and after. Empty where there was no file.
    hunks: list[Hunk]


class Ancestry:
    """The latest commits that lead to some tips, each with the tips that it leads to."""

    def __init__(self, root: Path, tips: Collection[str]) -> None:
        options = ("--ignore-missing", "--stdin", f"--max-count={MOST_COMMITS}", "--encoding=UTF-8")
        listed = git.run(root, "rev-list", *options, "--format=%ct %P%x00%s", given="\n".join(tips))
        pattern = r"^commit (\w+)\n(\d+) ([\w ]*)\0(.*)"
        self.entries = {
            name: Entry(name, int(time), parents.split(), subject)
            for name, time, parents, subject in re.findall(
                pattern, (listed or b"").decode(errors="replace"), re.M
            )
        }
        self._bits = {tip: 1 << n for n, tip in enumerate(t for t in tips if t in self.entries)}
        self._leads_to = dict(self._bits)
        children = Counter(parent for each in self.entries.values() for parent in each.parents)
        ready = [name for name in self.entries if not children[name]]
        while ready:
            name = ready.pop()
            for parent in filter(self.entries.__contains__, self.entries[name].parents):
                self._leads_to[parent] = self._leads_to.get(parent, 0) | self._leads_to[name]
                children[parent] -= 1
                if not children[parent]:
                    ready.append(parent)

    def knows(self, tip: str) -> bool:
        """False for a commit that this clone lacks, or that is older than all that was read."""
        return tip in self._bits

    def group(self, tips: Collection[str]) -> int:
        """Several tips, as `leads_to_all` takes them."""
        return sum(self._bits[tip] for tip in set(tips))

    def leads_to_all(self, commit: str, group: int) -> bool:
        return self._leads_to[commit] & group == group

    def leads_to(self, commit: str, tip: str) -> bool:
        return self.leads_to_all(commit, self._bits[tip])


def read_commit(root: Path, commit: str) -> tuple[str, list[FileChange]]:
    """The body of its message, and its changes. Of a huge commit, only the start is read.

    Dependencies and generated files are left out, and so are lines that were only moved.
    """
    body, _, diff = _patch(root, commit).partition("\0")
    own = (change for change in _changes(root, diff) if not listing.is_foreign(change.path))
    changes = list(islice(own, MOST_CHANGES))
    hunks = [hunk for change in changes for hunk in change.hunks]
    moved = {line for h in hunks for line in h.removed} & {line for h in hunks for line in h.added}
    for hunk in hunks:
        for lines in (hunk.removed, hunk.added):
            lines[:] = [line for line in lines if line not in moved]
    return body, changes


def mark_of(subject: str, changes: list[FileChange]) -> int:
    """Names a commit by what it says and does, which a rebase, cherry-pick or lone squash keeps."""
    lines = (line for change in changes for h in change.hunks for line in (*h.removed, *h.added))
    return mark("\0".join([re.sub(r" \(#\d+\)$", "", subject), *lines]))


def _changes(root: Path, diff: str, prefix: str = "") -> Iterator[FileChange]:
    """A submodule that moved to another commit is followed by the changes in it."""
    modules = git.open_submodules(root)
    for part in re.split(r"^diff --git ", diff, flags=re.M)[1:]:
        change = _read(part[:FILE_CHARACTERS])
        yield change._replace(old_path=prefix + change.old_path, path=prefix + change.path)
        inside = f"{prefix}{change.path}/"
        if change.path in modules and all(change.blobs) and not listing.is_foreign(inside):
            module = root / change.path
            yield from _changes(module, _patch(module, *change.blobs), inside)


def _patch(root: Path, *commits: str) -> str:
    arguments = ("-c", "core.quotePath=false", *_PATCH, *commits)
    return git.start_of(root, PATCH_BYTES, *arguments).decode(errors="replace")


def _read(part: str) -> FileChange:
    """A header names one path twice, as in `a/x b/x`, unless later lines tell of a rename."""
    header, *hunks = re.split(r"^@@ .*? @@", part, flags=re.M)
    both = header.partition("\n")[0]
    renamed = re.findall(r'^rename (?:from|to) "?(.*?)"?$', header, re.M)
    old_path, path = renamed if len(renamed) == 2 else [both[: len(both) // 2].strip('"')[2:]] * 2
    index = re.search(r"^index (\w+)\.\.(\w+)", header, re.M)
    old, new = (blob if blob.strip("0") else "" for blob in (index.groups() if index else "00"))
    return FileChange(old_path, path, (old, new), list(map(_hunk, hunks)))


def _hunk(text: str) -> Hunk:
    """The facts that Somna itself wrote into a rule file are no news."""
    heading, *lines = (line[:LINE_CHARACTERS] for line in text.split("\n"))
    lines = [line for line in lines if not re.match(FACT_LINE, line[1:])]
    return Hunk(heading, *([x[1:].strip() for x in lines if x[:1] == sign] for sign in "-+"))
