"""Ask git about branches, and about what a range of commits did to some files."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from somna.code import git, trees
from somna.store import gitfiles

USUAL_NAMES = ("main", "master", "trunk", "develop")
MOST_COMMITS = 5000


def default_branch(root: Path) -> list[str]:
    """Its refs: the local one and the remotes'. Empty if no branch is known to be the default."""
    names = [*_named_by_remotes(root), *USUAL_NAMES]
    wanted = [f"refs/{place}/{name}" for name in names for place in ("heads", "remotes/*")]
    refs = _lines(root, "for-each-ref", "--format=%(refname)", *wanted)
    by_name = ([r for r in refs if re.fullmatch(_pattern(name), r)] for name in names)
    return next(filter(None, by_name), [])


def fork_point(root: Path, default: Sequence[str]) -> str | None:
    """The latest commit that the checkout has in common with any of these refs."""
    return next(iter(_lines(root, "merge-base", "HEAD", *default)), None) if default else None


def branch_names(root: Path) -> set[str]:
    """Those of this clone, and of its remotes as they were last fetched."""
    refs = _lines(root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes")
    return {re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", ref) for ref in refs}


def is_on_a_branch(root: Path, commit: str) -> bool:
    arguments = ("--count=1", "--contains", commit, "refs/heads", "refs/remotes")
    return git.is_hash(commit) and bool(_lines(root, "for-each-ref", *arguments))


def versions(
    root: Path, paths: Collection[str], *revisions: str
) -> dict[str, list[tuple[str, str]]]:
    """For each file, the commits of a range that changed it, oldest first, each with its new blob.

    A deletion's blob is all zeros. A revision that this clone lacks is passed over. For a file in
    a submodule, they are the commits that moved the submodule, and the blob is named by its path.
    """
    modules = gitfiles.submodules(root)
    holders = {path: trees.holder(modules, path) or path for path in paths}
    found = _versions(root, {*holders.values()}, revisions)
    return {
        path: [(c, blob if path == holder else f"{c}:./{path}") for c, blob in found[holder]]
        for path, holder in holders.items()
    }


def _versions(
    root: Path, paths: Collection[str], revisions: Sequence[str]
) -> dict[str, list[tuple[str, str]]]:
    options = ("--raw", "-z", "--no-abbrev", "--no-renames", "--diff-merges=first-parent")
    given = "\n".join([*revisions, "--", *(f":(literal){p}" for p in paths if "\n" not in p)])
    log = git.run(
        root,
        *("-c", "log.showSignature=false", "-c", "log.follow=false", "log", *options),
        "--ignore-submodules=none",
        *("--format=%H", f"--max-count={MOST_COMMITS}", "--ignore-missing", "--stdin"),
        given=f"{given}\n",
    )
    found: dict[str, list[tuple[str, str]]] = {path: [] for path in paths}
    words, commit = iter((log or b"").decode(errors="replace").split("\0")), ""
    for word in map(str.strip, words):
        if word.startswith(":"):
            found.get(next(words), []).insert(0, (commit, word.split()[3]))
        elif word:
            commit = word
    return found


def _named_by_remotes(root: Path) -> list[str]:
    """What each remote calls its default branch, `origin` first."""
    targets = _lines(root, "for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD")
    targets.sort(key=lambda target: not target.startswith("refs/remotes/origin/"))
    return [target.split("/", 3)[-1] for target in targets]


def _pattern(name: str) -> str:
    return rf"refs/(?:heads|remotes/[^/]+)/{re.escape(name)}"


def _lines(root: Path, *arguments: str) -> list[str]:
    return (git.run(root, *arguments) or b"").decode(errors="replace").split()
