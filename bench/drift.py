"""Replay real history, and score anchors' states against what Python's `ast` says happened.

    python bench/drift.py OLD_FOLDER NEW_FOLDER
    python bench/drift.py REPOSITORY [--steps N] [--stride COMMITS]

At each step, every symbol of the Python files that are about to change gets a memory. Then the
files change. Files that stay as they are would only flatter the figures, so they are left out.
"""

import argparse
import io
import shutil
import subprocess
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import oracle
from somna import Anchor, Brain, NewMemory

Tree = dict[str, bytes]


def replay(old: Tree, new: Tree, *, show_misses: bool = False) -> Counter[tuple[str, bool]]:
    """Count the symbols by what happened to them, and by whether Somna was right."""
    fates = oracle.fates(old, new)
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch, "project")
        subprocess.run(["git", "init", "-q", project], check=True)
        _lay_out(project, old)
        with Brain(project, home=Path(scratch, "home"), model="none", by="bench") as brain:
            notes = [NewMemory(f"Note #{n}x", anchors=[place]) for n, place in enumerate(fates)]
            ids = brain.remember_many(notes).ids
            _lay_out(project, new)
            anchors = {memory.id: memory.anchors[0] for memory in brain.list().memories}
    tally: Counter[tuple[str, bool]] = Counter()
    for memory_id, (place, fate) in zip(ids, fates.items(), strict=True):
        right = _is_right(fate, anchors[memory_id])
        tally[fate.kind, right] += 1
        if show_misses and not right:
            print(place, fate, anchors[memory_id], sep="\n  ")
    return tally


def report(tally: Counter[tuple[str, bool]]) -> Iterator[str]:
    rows = {
        "changed or removed, flagged": (("changed", "removed"), True),
        "unchanged, flagged": (("unchanged",), False),
        "renamed or moved, followed": (("moved",), True),
        "trivial body under a new name, followed": (("trivial",), True),
    }
    for name, (kinds, outcome) in rows.items():
        part = sum(tally[kind, outcome] for kind in kinds)
        total = part + sum(tally[kind, not outcome] for kind in kinds)
        yield f"{name:<42}{part:>7,} of {total:<7,}" + (f"{part / total:>8.2%}" if total else "")


def _is_right(fate: oracle.Fate, anchor: Anchor) -> bool:
    if fate.kind in ("changed", "removed"):
        return anchor.state in ("changed", "missing")
    if fate.kind == "unchanged":
        return anchor.state == "fresh"
    return anchor.state == "moved" and f"{anchor.path}::{anchor.symbol}" in fate.places


def _lay_out(project: Path, tree: Tree) -> None:
    for entry in project.iterdir():
        if entry.name != ".git":
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    for path, content in tree.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_bytes(content)


def _folder(root: Path) -> Tree:
    return {
        f.relative_to(root).as_posix(): f.read_bytes() for f in root.rglob("*.py") if f.is_file()
    }


def _history(repository: Path, steps: int, stride: int) -> Iterator[Tree]:
    def git(*arguments: str) -> bytes:
        return subprocess.check_output(["git", "-C", repository, *arguments])

    commits = git("rev-list", "--first-parent", "HEAD").decode().split()[::stride][: steps + 1]
    for commit in reversed(commits):
        with tarfile.open(fileobj=io.BytesIO(git("archive", commit, "*.py"))) as archive:
            members = ((each.name, archive.extractfile(each)) for each in archive if each.isfile())
            yield {name: stream.read() for name, stream in members if stream}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("first", type=Path, help="a git repository, or the older release")
    parser.add_argument("second", type=Path, nargs="?", help="the newer release")
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--stride", type=int, default=100, help="commits in a step")
    parser.add_argument("--misses", action="store_true", help="print each one")
    given = parser.parse_args()
    releases = (given.first, given.second)
    trees = (
        map(_folder, releases) if given.second else _history(given.first, given.steps, given.stride)
    )
    tallies = (replay(old, new, show_misses=given.misses) for old, new in pairwise(trees))
    print(*report(sum(tallies, Counter())), sep="\n")


if __name__ == "__main__":
    main()
