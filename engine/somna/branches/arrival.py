"""Whether work that a checkout's files do not show was ever in its history."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from somna.branches.fitting import UNCLEAR, fit_of_change, telling
from somna.code import git, refs, trees
from somna.code.checkout import Checkout
from somna.code.source import Source
from somna.store import gitfiles
from somna.store.events import Work

MOST_VERSIONS = 30  # Of one file in one search: half of them the first, and half the last.


def search(root: Path, works: Mapping[str, Work], *revisions: str) -> Iterator[tuple[str, str]]:
    """For each work that a commit of the range has, its key and the first such commit."""
    paths = {change.path for work in works.values() for change in telling(work)}
    half, waiting = MOST_VERSIONS // 2, dict(works)
    closed = trees.Absent(root).submodules if paths and gitfiles.submodules(root) else ()
    for path, versions in refs.versions(root, paths, *revisions).items() if paths else ():
        versions[half:-half] = []
        changes = [(k, c) for k, work in waiting.items() for c in telling(work) if c.path == path]
        contents = git.blobs(root, [blob for _, blob in versions] if changes else [])
        # Where a submodule cannot be looked into, any move of it may have brought the work.
        is_unseen = trees.holder(closed, path)
        for (commit, _), content in zip(versions, contents, strict=False):
            source = None if content is None else Source(path, content)
            for key, change in changes:
                if key in waiting and (is_unseen or fit_of_change(change, source) > UNCLEAR):
                    del waiting[key]
                    yield key, commit


def brings(root: Path, work: Work, files: Mapping[str, Sequence[str]]) -> bool:
    """Whether a commit is the one that brings some work. `files` has its blobs before and after."""
    for change in (each for each in telling(work) if each.path in files):
        contents = git.blobs(root, files[change.path])
        before, after = (
            fit_of_change(change, None if content is None else Source(change.path, content))
            for content in contents
        )
        if after > max(before, UNCLEAR):
            return True
    return False


def has_reached(checkout: Checkout, work: Work, tips: Sequence[str]) -> bool:
    """Whether the history of any of these refs or commits has some work."""
    commits = [work.commit] if work.commit and git.is_hash(work.commit) else []
    if any(checkout.reached(commits, tip) for tip in tips):
        return True
    return git.is_hash(work.fork) and any(search(checkout.root, {"": work}, *tips, f"^{work.fork}"))
