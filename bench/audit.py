"""Score `somna audit` against labelled dead references, and time it beside a first `somna index`.

    python bench/audit.py CLONES [--sets NAME ...] [--verbose]

CLONES holds a git clone for each set in bench/data/rot, under the set's name.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from scratch import git, line, rows

SETS = Path(__file__).parent / "data" / "rot"
MEASURES = ("findings", "right", "labelled", "found", "sure", "sure and found")


def is_same(finding: dict[str, Any], label: dict[str, Any]) -> bool:
    one, other = (each.get("reference", "").strip("./()") for each in (finding, label))
    is_here = (finding["file"], finding["line"]) == (label["file"], label["line"])
    return is_here and (one in other or other in one)


def timed(folder: Path, command: str) -> tuple[float, Any]:
    start = time.perf_counter()
    printed = subprocess.check_output(
        [sys.executable, "-m", "somna_cli", command, "--json"], cwd=folder
    )
    return time.perf_counter() - start, json.loads(printed)


def check_out(clone: Path, commit: str, folder: Path) -> None:
    """A partial clone may lack some large files."""
    git(folder, "clone", "-q", "--shared", "--no-checkout", str(clone.resolve()), ".")
    git(folder, "update-ref", "--no-deref", "HEAD", commit)
    git(folder, "read-tree", "HEAD")
    subprocess.run(["git", "checkout-index", "-au"], cwd=folder, capture_output=True)


def score(name: str, clones: Path, verbose: bool) -> Counter[str]:
    header, *labels = rows(SETS / f"{name}.jsonl")
    with tempfile.TemporaryDirectory() as scratch:
        check_out(clones / name, header["commit"], Path(scratch))
        (index, _), (seconds, result) = (timed(Path(scratch), each) for each in ("index", "audit"))
    findings = [each for each in result["findings"] if each["kind"] != "size"]
    others = [f for f in findings if not any(is_same(f, label) for label in labels)]
    missed = [label for label in labels if not any(is_same(f, label) for f in findings)]
    sure, sure_missed = (sum(each["sure"] for each in among) for among in (labels, missed))
    counts = (
        len(findings),
        len(findings) - len(others),
        len(labels),
        len(labels) - len(missed),
        sure,
        sure - sure_missed,
    )
    print(line(name, *counts, f"{seconds / index:.1f}x"))
    for what, listed in (("unlabelled", others), ("missed", missed)) if verbose else ():
        for each in listed:
            print(
                f"  {what} {each['file']}:{each['line']} {each.get('message', each['reference'])}"
            )
    return Counter(dict(zip(MEASURES, counts, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    known = sorted(file.stem for file in SETS.glob("*.jsonl"))
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("--sets", nargs="+", choices=known, default=known)
    parser.add_argument("--verbose", action="store_true", help="list the disagreements")
    given = parser.parse_args()
    print(line("", *MEASURES, "time"))
    total = sum((score(name, given.clones, given.verbose) for name in given.sets), Counter[str]())
    print(line("all", *(total[measure] for measure in MEASURES)))


if __name__ == "__main__":
    main()
