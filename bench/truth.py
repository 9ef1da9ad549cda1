"""Replay real history under facts written at an old commit, and score the alarms and doubts.

    python bench/truth.py CLONES [--sets NAME ...] [--model MODEL] [--log FILE]

CLONES holds a git clone for each set in bench/data/histories, under the set's name. After each
commit the script does what an agent would: it forgets a flagged memory that has become false, and
verifies one that is still true.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scratch import RULE_FILES, git, line, rows, scratch_brain
from somna import Brain, Memory, NewMemory
from somna.api.lines import move_note

SETS = Path(__file__).parent / "data" / "histories"
AT_START = 0


class Flag(NamedTuple):
    """One thing that Somna said."""

    level: str  # `alarm`, `doubt`, or `move` for the note that code has a new name or path.
    name: str
    step: int
    false_since: int | None
    text: str
    reason: str

    @property
    def is_true(self) -> bool:
        return self.false_since is not None and self.false_since <= self.step


class Replay:
    def __init__(self, folder: Path, brain: Brain) -> None:
        self.brain, self.root = brain, Path(brain.revision().root)
        start, end = (folder / "commits.txt").read_text("utf-8").split()
        later = _git_lines(self.root, "rev-list", "--first-parent", "--reverse", f"{start}..{end}")
        self.commits = ["start", *later]
        facts = rows(folder / "facts.jsonl")
        new = [NewMemory(f["text"], kind=f["kind"], cites=f["cites"]) for f in facts]
        ids = brain.remember_many(new).ids
        self.names = {memory_id: fact["id"] for memory_id, fact in zip(ids, facts, strict=True)}
        self.rules: dict[Path, bytes] = {}
        for path in filter(RULE_FILES.fullmatch, _git_lines(self.root, "ls-files")):
            if not (self.root / path).is_symlink():
                self.rules[self.root / path] = (self.root / path).read_bytes()
                for item in brain.import_(path, apply=True).items:
                    self.names.setdefault(item.id or "", f"{path}:{item.line}")
        self.memories = brain.list(limit=10**6).memories
        self.false_since: dict[str, int] = {}
        for label in rows(folder / "labels.jsonl"):
            step = self.commits.index(label["commit"])
            for memory in self._labelled(label):
                self.false_since[memory.id] = min(step, self.false_since.get(memory.id, step))

    def flags(self) -> Iterator[Flag]:
        for step, commit in enumerate(self.commits):
            if step != AT_START:
                git(self.root, "checkout", "-qf", "--detach", commit)
                self._keep_rules()
            result = self.brain.check()
            flagged = {memory.id for memory in (*result.memories, *result.doubted)}
            for memory_id in self.false_since.keys() - flagged:
                if self.false_since[memory_id] == step:
                    memory = self.brain.show(memory_id).memory
                    if note := move_note(memory):
                        yield self._settle("move", memory, step, note)
            for memory in result.memories:
                yield self._settle("alarm", memory, step, memory.anchors[0].reason or "")
            for memory in result.doubted:
                yield self._settle("doubt", memory, step, memory.doubts[0].reason)

    def _keep_rules(self) -> None:
        """The labels are of the rules as they were, and Somna would follow their edits."""
        for file, content in self.rules.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            file.write_bytes(content)

    def _settle(self, level: str, memory: Memory, step: int, reason: str) -> Flag:
        since = self.false_since.get(memory.id)
        flag = Flag(level, self.names[memory.id], step, since, memory.text, reason)
        if flag.is_true:
            self.brain.forget(memory.id)
        elif gone := [each for each in memory.anchors if each.state == "missing"]:
            places = ["::".join(filter(None, (each.path, each.symbol))) for each in gone]
            self.brain.unanchor(memory.id, places)
        if not flag.is_true:
            self.brain.verify([memory.id])
        return flag

    def _labelled(self, label: dict[str, Any]) -> list[Memory]:
        if "id" in label:
            return [memory for memory in self.memories if self.names[memory.id] == label["id"]]
        written = (self.root / label["file"]).read_text("utf-8").split("\n")[label["line"] - 1]
        said = re.sub(r"^\s*(?:[-*+]|\d+\.)\s+", "", written).strip()
        own = (m for m in self.memories if self.names[m.id].startswith(f"{label['file']}:"))
        return [memory for memory in own if said in memory.text]


def tally(replay: Replay, flags: list[Flag]) -> Counter[str]:
    counts = Counter(memories=len(replay.memories), commits=len(replay.commits) - 1)
    counts["became false"] = sum(step != AT_START for step in replay.false_since.values())
    for flag in flags:
        if flag.level != "move":
            counts[f"{flag.level}s"] += 1
            counts[f"true {flag.level}s"] += flag.is_true
        if flag.is_true and flag.false_since != AT_START:
            counts[f"caught by {'an' if flag.level == 'alarm' else 'a'} {flag.level}"] += 1
            counts["caught at that commit"] += flag.step == flag.false_since
    return counts


def _git_lines(root: Path, *arguments: str) -> list[str]:
    return subprocess.check_output(["git", *arguments], cwd=root, text=True).splitlines()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    known = sorted(folder.name for folder in SETS.iterdir() if folder.is_dir())
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("--sets", nargs="+", choices=known, default=known)
    parser.add_argument("--model", default="default", help="as for SOMNA_MODEL")
    parser.add_argument("--log", type=Path, metavar="FILE", help="write all that was said")
    given = parser.parse_args()
    tallies, log = [], []
    for name in given.sets:
        start = (SETS / name / "commits.txt").read_text("utf-8").split()[0]
        with scratch_brain(given.model, (given.clones / name, start)) as brain:
            replay = Replay(SETS / name, brain)
            flags = list(replay.flags())
        tallies.append(tally(replay, flags))
        log += [{"set": name, "commit": replay.commits[f.step], **f._asdict()} for f in flags]
    print(line("", *(name[:11] for name in given.sets), "all"))
    for measure in (
        *("memories", "commits", "alarms", "true alarms", "doubts", "true doubts", "became false"),
        *("caught by an alarm", "caught by a doubt", "caught by a move", "caught at that commit"),
    ):
        counts = [each[measure] for each in tallies]
        print(line(measure, *counts, sum(counts)))
    if given.log:
        given.log.write_text("".join(f"{json.dumps(each)}\n" for each in log), "utf-8")


if __name__ == "__main__":
    main()
