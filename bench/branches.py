"""Treat real commits as branches, and count which version of a memory each checkout is served.

    python bench/branches.py CLONES [--sets NAME ...] [--log FILE]

CLONES is as for truth.py. Each commit that made a fact false becomes a branch off its parent, and
the fact is corrected there. Facts that stay true, about files that the commit changes, are first
written there too, and an invented lesson is corrected. The branch is then squashed into main and
deleted.
"""

import argparse
import json
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from scratch import git, line, rows, scratch_brain
from somna import Brain, Memory, SomnaError
from truth import SETS

LESSONS = SETS.parent / "pairs" / "heldout.jsonl"


class Outcome(NamedTuple):
    measure: str
    is_right: bool
    text: str


def outcomes(folder: Path, brain: Brain) -> Iterator[Outcome]:
    root = Path(brain.revision().root)
    start, end = (folder / "commits.txt").read_text("utf-8").split()
    order = _lines(root, "rev-list", "--first-parent", "--reverse", f"{start}..{end}")
    facts = {fact["id"]: fact for fact in rows(folder / "facts.jsonl")}
    labels = [label for label in rows(folder / "labels.jsonl") if "id" in label]
    lasting = {name: facts[name] for name in facts if all(x["id"] != name for x in labels)}
    by_commit = defaultdict(list)
    for label in (each for each in labels if each["commit"] in order and each.get("now")):
        by_commit[label["commit"]].append(label)
    git(root, "remote", "remove", "origin")  # Its default branch has every commit already.
    git(root, "checkout", "-q", "-B", "main", start)
    old = {x["id"]: _write(brain, facts[x["id"]]) for each in by_commit.values() for x in each}
    unrelated = (pair for pair in rows(LESSONS) if pair["label"] == "conflict")
    pairs = []

    def is_served(memory: Memory) -> bool:
        return brain.show(memory.id).memory.state == "live"

    def each_pair(measure: str, among: list[tuple[Memory, Memory]], side: int) -> list[Outcome]:
        return [
            Outcome(measure, is_served(p[side]) > is_served(p[1 - side]), p[1].text) for p in among
        ]

    for commit in sorted(by_commit, key=order.index):
        git(root, "checkout", "-q", "-B", "main", f"{commit}^")
        git(root, "checkout", "-q", "-b", "work", commit)
        changed = set(_lines(root, "diff", "--name-only", "main"))
        near = [n for n, f in lasting.items() if changed & {c.split("::")[0] for c in f["cites"]}]
        true_facts = []
        for name in near:
            with suppress(SomnaError):  # What it cites may have a new name by now.
                true_facts.append(_write(brain, lasting.pop(name)).id)
        new = [
            (old[x["id"]], brain.correct(old[x["id"]].id, x["now"]).memory)
            for x in by_commit[commit]
        ]
        pair = next(unrelated)
        rule = brain.correct(brain.remember(pair["a"]).memory.id, pair["b"]).memory
        yield from each_pair("new on its branch", new, 1)
        git(root, "checkout", "-q", "main")
        yield from each_pair("old on main", new, 0)
        for _, correction in new:
            shown = brain.show(correction.id).memory
            yield Outcome("old, or marked", shown.state != "live" or shown.unmerged, shown.text)
        yield Outcome("lesson shared", is_served(rule), rule.text)
        for fact in (brain.show(each).memory for each in true_facts):
            yield Outcome("true fact shared", fact.state == "live", fact.text)
        git(root, "merge", "-q", "--squash", "work")
        git(root, "-c", "user.name=bench", "-c", "user.email=", "commit", "-qm", "Squashed")
        git(root, "branch", "-q", "-D", "work")
        yield from each_pair("new after a squash", new, 1)
        pairs += new
    git(root, "checkout", "-q", "-B", "main", end)
    yield from each_pair("new at the end", pairs, 1)
    git(root, "checkout", "-q", "--detach", start)
    yield from each_pair("old at the start", pairs, 0)


def _write(brain: Brain, fact: dict[str, Any]) -> Memory:
    return brain.remember(fact["text"], kind=fact["kind"], cites=fact["cites"]).memory


def _lines(root: Path, *arguments: str) -> list[str]:
    return subprocess.check_output(["git", *arguments], cwd=root, text=True).splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    known = sorted(folder.name for folder in SETS.iterdir() if folder.is_dir())
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("--sets", nargs="+", choices=known, default=known)
    parser.add_argument("--log", type=Path, metavar="FILE", help="write what went wrong")
    given = parser.parse_args()
    found = {}
    for name in given.sets:
        start = (SETS / name / "commits.txt").read_text("utf-8").split()[0]
        with scratch_brain("none", (given.clones / name, start)) as brain:
            found[name] = list(outcomes(SETS / name, brain))
    found["all"] = [each for name in given.sets for each in found[name]]
    print(line("", *(name[:11] for name in found)))
    for measure in dict.fromkeys(each.measure for each in found["all"]):
        counts = [
            Counter(o.is_right for o in each if o.measure == measure) for each in found.values()
        ]
        print(line(measure, *(f"{count[True]}/{count.total()}" for count in counts)))
    if given.log:
        wrong = [[name, *o] for name in given.sets for o in found[name] if not o.is_right]
        given.log.write_text("".join(f"{json.dumps(each)}\n" for each in wrong), "utf-8")


if __name__ == "__main__":
    main()
