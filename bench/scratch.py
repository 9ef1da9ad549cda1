"""What the benchmarks share: a throwaway project, and sentences to fill it with."""

import json
import os
import random
import re
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from somna import Brain
from somna.text.secrets import find_secret

RULE_FILES = re.compile(
    r"(?:.*/)?(?:(?:AGENTS|CLAUDE|CRUSH|GEMINI|copilot-instructions)\.md|\.(?:cursor|claude)/rules/.*)"
)


@contextmanager
def scratch_brain(model: str | None, code: tuple[Path, str] | None = None) -> Iterator[Brain]:
    """Nothing dreams in it unasked. `code` is a clone, and the commit of it to work in."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, SOMNA_AUTO_DREAM="0"):
        if code:
            git(
                Path(scratch),
                "clone",
                "-q",
                "--shared",
                "--no-checkout",
                str(code[0].resolve()),
                ".",
            )
            git(Path(scratch), "checkout", "-q", "--detach", code[1])
        else:
            (Path(scratch) / ".git").mkdir()  # Keeps the search for a store inside the folder.
            (Path(scratch) / ".git" / "HEAD").touch()
        with Brain(scratch, home=Path(scratch, "home"), model=model, by="bench") as brain:
            if model != "none":
                brain.pull_model()
            yield brain


def git(folder: Path, *arguments: str) -> None:
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def race(count: int, **contestants: Callable[[int], object]) -> dict[str, list[float]]:
    """Each one's times, in milliseconds. They take turns, so that noise falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for turn in range(count):
        for name, work in contestants.items():
            start = time.perf_counter()
            work(turn)
            times[name].append(1000 * (time.perf_counter() - start))
    return times


def line(name: str, *cells: object) -> str:
    """A row of a table. A float is a share."""
    shown = ("-" if c is None else f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells)
    return f"{name:<26}" + "".join(f"{cell:>12}" for cell in shown)


def installed_sentences() -> list[str]:
    """Those of the standard library and the installed packages, in a fixed, mixed order."""
    found = sentences([Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")])
    random.Random(1).shuffle(found)
    return [text for text in found if not find_secret(text)]


def rows(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]


def sentences(folders: Sequence[Path]) -> list[str]:
    """The distinct plain sentences in the docstrings and comments of Python files."""
    found: dict[str, None] = {}
    for file in sorted(file for folder in folders for file in folder.rglob("*.py")):
        source = file.read_text("utf-8", errors="replace")
        comments = re.findall(r"(?:^ *# .*\n)+", source, re.M)
        for prose in (*source.split('"""')[1::2], *comments):
            for sentence in re.split(r"(?<=\.) ", " ".join(prose.replace("# ", " ").split())):
                if re.fullmatch(r"[A-Z][\w ,'`().-]{35,200}\.", sentence):
                    found[sentence] = None
    return list(found)
