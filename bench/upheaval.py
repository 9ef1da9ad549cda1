"""Time reads before and after a change to a whole repository, in processor time.

    python bench/upheaval.py [--files N] [--memories N] [--keep FOLDER]

The files are real: the standard library's, and those of the installed packages. Each memory is a
definition's own docstring, anchored to it or, one time in five, to its file. Half of the anchors
are strict and half are cited. Each read is a new process, without the encoder.
"""

import argparse
import ast
import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

from scratch import git, line
from somna.code.listing import SETTLED_SECONDS, is_foreign
from somna.text.secrets import find_secret

ROUNDS = 3
HEADER = b"# Copyright the authors. Licensed under the MIT licence.\n\n"
READS = {
    "check": ["check"],
    "dream": ["dream", "--dry-run"],
    "brief": ["brief"],
    "about": ["about", "README.md"],
    "recall": ["recall", "which function opens the connection?"],
    "session": ["hook", "SessionStart"],
    "file hook": ["hook", "PostToolUse"],
}


def real_files() -> Iterator[tuple[Path, Path]]:
    for name in ("stdlib", "purelib"):
        top = Path(sysconfig.get_path(name))
        for file in sorted(top.rglob("*.py")):
            path = file.relative_to(top)
            if not is_foreign(path.as_posix()) and not {"test", "tests"} & set(path.parts):
                yield file, Path("src", path)


def described(file: Path) -> Iterator[tuple[str, str]]:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(file.read_bytes())
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            text = " ".join((ast.get_docstring(node) or "").partition("\n\n")[0].split())
            if 30 < len(text) < 300 and not find_secret(text):
                yield node.name, text


def memories(project: Path, paths: list[Path], count: int) -> str:
    found = {text: (path, name) for path in paths for name, text in described(project / path)}
    rows = []
    for number, text in enumerate(random.Random(1).sample(sorted(found), count)):
        path, name = found[text]
        place = f"{path.as_posix()}::{name}" if number % 5 else path.as_posix()
        rows.append(json.dumps({"text": text, "anchors" if number % 2 else "cites": [place]}))
    return "\n".join(rows)


def somna(project: Path, *words: str, given: str = "") -> float:
    payload = {"tool_name": "Read", "tool_input": {"file_path": "README.md"}}
    start = sum(os.times()[:4])
    done = subprocess.run(
        [sys.executable, "-m", "somna_cli", *words],
        cwd=project,
        input=given or json.dumps(payload),
        capture_output=True,
        text=True,
    )
    if done.returncode or "gave up" in done.stderr:
        print(f"somna {' '.join(words)}: {done.stderr.strip()}")
    return sum(os.times()[:4]) - start


def commit(project: Path) -> None:
    git(project, "add", "-A")
    git(project, "-c", "user.name=b", "-c", "user.email=b@example.org", "commit", "-qm", "Change")
    time.sleep(SETTLED_SECONDS)


def rename(project: Path) -> None:
    git(project, "mv", "src", "source")


def add_header(project: Path) -> None:
    for file in project.rglob("*.py"):
        file.write_bytes(HEADER + file.read_bytes())


def both(project: Path) -> None:
    add_header(project)
    commit(project)
    rename(project)


def make(project: Path, files: int, count: int) -> float:
    """Return the time that it took to index."""
    chosen = random.Random(1).sample(list(real_files()), files)
    for file, path in chosen:
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, project / path)
    (project / "README.md").write_text("A project.\n")
    git(project, "init", "-q")
    commit(project)
    somna(project, "remember", "The project has a README.")
    for file in (project / ".git" / "somna").glob("code-*"):
        file.unlink()
    indexing = somna(project, "index")
    batch = memories(project, [path for _, path in chosen], count).splitlines()
    first = somna(project, "remember", "--batch", given="\n".join(batch[:300]))
    somna(project, "remember", "--batch", given="\n".join(batch[300:]))
    print(f"Indexing: {indexing:.1f} s. A batch of 300: {first / indexing:.2f}x that.")
    return indexing


def compare(calm: Path, indexing: float) -> None:
    print(line("", "first/index", *READS, "briefs"))
    for change in (rename, add_header, both):
        changed = Path(shutil.copytree(calm, calm.with_name(change.__name__)))
        somna(changed, "index")
        change(changed)
        commit(changed)
        cold = Path(shutil.copytree(changed, calm.with_name(f"{change.__name__} cold")))
        first, ratios = somna(changed, "check"), []
        for words in READS.values():
            times = [[somna(p, *words) for p in (calm, changed)] for _ in range(ROUNDS)]
            before, after = map(min, zip(*times, strict=True))
            ratios.append(f"{after / before:.2f}x")
        print(line(change.__name__, f"{first / indexing:.2f}x", *ratios, briefs(cold)))


def briefs(project: Path) -> str:
    """Of sessions in a row on one core, with no index and a third of the files deleted."""
    for file in [*project.glob(".git/somna/code-*"), *sorted(project.rglob("*.py"))[::3]]:
        file.unlink()
    command = ["taskset", "-c", "0", sys.executable, "-m", "somna_cli", "hook", "SessionStart"]
    said = [subprocess.check_output(command, cwd=project, input=b"{}") for _ in range(ROUNDS)]
    return f"{sum(map(bool, said))} of {ROUNDS}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--files", type=int, default=3000)
    parser.add_argument("--memories", type=int, default=3000)
    parser.add_argument("--keep", type=Path, help="Work in this new folder, and leave it there.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(arguments.keep or temporary).resolve()
        os.environ.update(SOMNA_HOME=f"{scratch}/home", SOMNA_MODEL="none", SOMNA_AUTO_DREAM="0")
        calm = scratch / "calm"
        indexing = make(calm, arguments.files, arguments.memories)
        compare(calm, indexing)


if __name__ == "__main__":
    main()
