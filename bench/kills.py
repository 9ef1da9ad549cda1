"""Kill a process in the middle of its work, again and again, and look at what it leaves.

    python bench/kills.py [KILLS] [--seed N] [--only WORK ...]

A forked process does one kind of work over and over, and says when each turn begins and what it
has been told is stored. It gets SIGKILL at a random moment of a turn. A kill that falls between
two turns is checked too, but not counted. The seed fixes the work and the delays.
"""

import argparse
import json
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from scratch import git, line
from somna import Brain, NewMemory, SomnaError
from somna.store import migrations
from somna.store.connection import Connection
from states import all_texts, faults_of, files_holding

KILLS_PER_PROJECT = 8
OWN_RULES = b"# Rules\r\n\r\nOur own words.\r\n"
THINGS = ("queue", "cache", "mailer", "gateway", "ledger", "indexer")


class Work:
    """`prepare` and `act` run in the victim, and `check` in the process that killed it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.root = folder, folder / "repo"
        self.file = self.root / ".git" / "somna" / "project.db"
        self.promised: set[str] = set()
        self.say: Callable[[str, str], None] = self.hear
        git(folder, "init", "-q", "--template=", "repo")
        (self.root / "AGENTS.md").write_bytes(OWN_RULES)
        (self.root / "fares.py").write_text("def ride_fare(minutes):\n    return minutes * 25\n")
        with self.open() as brain:
            self.store(brain, "start", 30)
            brain.init(no_model=True)
            self.set_up(brain)

    def open(self) -> Brain:
        return Brain(self.root, home=self.folder / "home", model="none", by="bench")

    def hear(self, what: str, text: str) -> None:
        (self.promised.add if what == "stored" else self.promised.discard)(text)

    def store(self, brain: Brain, tag: str, many: int) -> list[str]:
        texts = [f"The {random.choice(THINGS)} of {tag}x{n} retries {n} times" for n in range(many)]
        ids = brain.remember_many([NewMemory(text) for text in texts]).ids
        for text in texts:
            self.say("stored", text)
        return ids

    def set_up(self, brain: Brain) -> None:
        pass

    def prepare(self, brain: Brain, tag: str) -> None:
        self.store(brain, tag, 3)

    def act(self, brain: Brain, tag: str) -> None:
        raise NotImplementedError

    def check(self, brain: Brain, tag: str) -> Iterator[str]:
        yield from faults_of(brain, self.promised)
        if not (self.root / "AGENTS.md").read_bytes().startswith(OWN_RULES):
            yield "The user's rules are changed."


class Write(Work):
    def prepare(self, brain: Brain, tag: str) -> None:
        pass

    def act(self, brain: Brain, tag: str) -> None:
        first, second, *_ = self.store(brain, tag, 5)
        brain.confirm([first, second])
        self.say("stored", brain.correct(first, f"`ride_fare` is what {tag} calls").memory.text)
        self.say("stored", brain.remember(f"I prefer {tag}", scope="user").memory.text)
        brain.forget(second)

    def check(self, brain: Brain, tag: str) -> Iterator[str]:
        yield from super().check(brain, tag)
        if sum(f" {tag}x" in text for text in all_texts(brain)) not in (0, 5):
            yield "Part of a batch is stored."


class Dream(Work):
    def prepare(self, brain: Brain, tag: str) -> None:
        os.environ["SOMNA_NOW"] = _day(len(brain.list(all=True, limit=10**6).memories))
        self.store(brain, tag, 8)
        brain.remember_many([NewMemory(f"Team {tag} uses {x}") for x in ("redis", "redis.")])

    def act(self, brain: Brain, tag: str) -> None:
        brain.dream()

    def check(self, brain: Brain, tag: str) -> Iterator[str]:
        yield from super().check(brain, tag)
        brain.dream()
        if sum(f"Team {tag} " in each.text for each in brain.list(limit=10**6).memories) > 1:
            yield "The next dream did not finish the work."


class Migration(Work):
    """Each turn plays a later Somna, whose step rewrites the whole log."""

    def act(self, brain: Brain, tag: str) -> None:
        self._upgrade()
        brain.close()
        brain.status()

    def check(self, brain: Brain, tag: str) -> Iterator[str]:
        self._upgrade()
        yield from super().check(brain, tag)

    def _upgrade(self) -> None:
        def step(db: Connection) -> None:
            db.script(
                """CREATE TABLE moved AS SELECT * FROM events; DELETE FROM events;
                   INSERT INTO events SELECT * FROM moved; DROP TABLE moved"""
            )

        with closing(Connection(self.file)) as db:
            due = db.value("PRAGMA user_version") + 1 - len(migrations.STEPS)
        migrations.STEPS += [step] * due


class Import(Work):
    ITEMS = 40

    def prepare(self, brain: Brain, tag: str) -> None:
        items = [{"text": f"Rule {n} of {tag} is about `ride_fare`"} for n in range(self.ITEMS)]
        (self.folder / f"{tag}.json").write_text(json.dumps(items))

    def act(self, brain: Brain, tag: str) -> None:
        brain.import_(str(self.folder / f"{tag}.json"), apply=True)
        self.say("stored", f"Rule 0 of {tag} is about `ride_fare`")

    def check(self, brain: Brain, tag: str) -> Iterator[str]:
        yield from super().check(brain, tag)
        self.act(brain, tag)
        if sum(f" of {tag} " in text for text in all_texts(brain)) != self.ITEMS:
            yield "The import, run again, did not store each item once."


class Purge(Work):
    def prepare(self, brain: Brain, tag: str) -> None:
        self.doomed = brain.remember(f"The code word is zq{tag}zq", pinned=True).memory.id
        brain.backup()
        brain.export()

    def act(self, brain: Brain, tag: str) -> None:
        brain.purge(self.doomed)

    def check(self, brain: Brain, tag: str) -> Iterator[str]:
        yield from super().check(brain, tag)
        waiting = [m.id for m in brain.list(pinned=True).memories if f"zq{tag}zq" in m.text]
        waiting += [str(c.fix).split()[2] for c in brain.doctor().checks if c.name == "purge"]
        for memory_id in waiting:
            brain.purge(memory_id)
        yield from (f"Purged words in {f}" for f in files_holding(self.folder, f"zq{tag}zq"))


class Export(Work):
    """Rule files, a dump, a snapshot and the vault."""

    def prepare(self, brain: Brain, tag: str) -> None:
        brain.pin(self.store(brain, tag, 3)[0])

    def act(self, brain: Brain, tag: str) -> None:
        brain.export()
        brain.dump(str(self.folder / "dump.jsonl"))
        brain.backup()
        brain.vault(str(self.folder / "vault"))

    def check(self, brain: Brain, tag: str) -> Iterator[str]:
        yield from super().check(brain, tag)
        before = all_texts(brain)
        for copy in (self.folder / "dump.jsonl", *(self.folder / "home").rglob("0*.db")):
            if (loaded := brain.load(str(copy))).missing or loaded.quarantined or loaded.added:
                yield f"{copy} is not whole."
        changes = brain.vault(str(self.folder / "vault")).changes
        if odd := [change for change in changes if change.action != "written"]:
            yield f"The vault, run again, did more than write: {odd[0]}"
        if brain.export().files[0].reason or all_texts(brain) != before:
            yield "The exports, run again, failed or changed the memory."


class Sync(Work):
    def set_up(self, brain: Brain) -> None:
        git(self.folder, "init", "-q", "--bare", "--template=", "remote")
        git(self.folder, "init", "-q", "--template=", "other")

    def prepare(self, brain: Brain, tag: str) -> None:
        super().prepare(brain, tag)
        with self._other() as other:
            other.remember(f"A teammate knows {tag}")
            self.act(other, tag)

    def act(self, brain: Brain, tag: str) -> None:
        brain.sync(str(self.folder / "remote"))

    def check(self, brain: Brain, tag: str) -> Iterator[str]:
        yield from super().check(brain, tag)
        try:
            self.act(brain, tag)
        except SomnaError as error:  # The remote's git died too, and may have held a lock.
            if not (lock := re.search(r"delete (\S+\.lock)", error.message)):
                raise
            (self.folder / "remote" / lock[1]).unlink()
            print("A lock on the remote was deleted, as its error said.", file=sys.stderr)
        with self._other() as other:
            for each in (other, brain, other):
                self.act(each, tag)
            if sorted(all_texts(other)) != sorted(all_texts(brain)):
                yield "The next syncs did not bring the copies together."

    def _other(self) -> Brain:
        return Brain(self.folder / "other", home=self.folder / "home", model="none", by="other")


class Recover(Work):
    def prepare(self, brain: Brain, tag: str) -> None:
        brain.backup()
        super().prepare(brain, tag)
        brain.close()
        with self.file.open("r+b") as file:
            file.write(bytes(4096))

    def act(self, brain: Brain, tag: str) -> None:
        brain.recover()

    def check(self, brain: Brain, tag: str) -> Iterator[str]:
        brain.recover()
        yield from super().check(brain, tag)


WORKS = {work.__name__.lower(): work for work in Work.__subclasses__()}


def kill_once(work: Work, name: str) -> tuple[bool, list[str]]:
    """Whether the kill fell inside a turn, and the faults that it left."""
    reader, writer = os.pipe()
    if (victim := os.fork()) == 0:
        _work_for_ever(work, name, writer)
    os.close(writer)
    with open(reader, encoding="utf-8") as said:
        began, tags, is_inside, faults = 0.0, [], False, []
        for what, text in map(json.loads, said):
            if what == "begin":
                tags.append(text)
                if len(tags) == 2:  # The first turn showed how long one takes.
                    time.sleep(random.uniform(0, 1.1 * began))
                    os.killpg(victim, signal.SIGKILL)
                began = time.perf_counter()
            elif what == "end":
                began = time.perf_counter() - began
            elif what == "failed":
                faults.append(text)
            else:
                work.hear(what, text)
            is_inside = {"begin": True, "end": False}.get(what, is_inside)
    os.waitpid(victim, 0)
    try:
        with work.open() as brain:
            return is_inside, faults or list(work.check(brain, tags[-1]))
    except SomnaError as error:
        return is_inside, [error.message]


def _work_for_ever(work: Work, name: str, pipe: int) -> None:
    def say(what: str, text: str) -> None:
        os.write(pipe, json.dumps([what, text]).encode() + b"\n")

    try:
        os.setpgrp()
        work.say, brain = say, work.open()
        for turn in count():
            work.prepare(brain, tag := f"{name}t{turn}")
            say("begin", tag)
            work.act(brain, tag)
            say("end", tag)
    except BaseException:
        say("failed", traceback.format_exc())
    os._exit(1)


def _day(number: int) -> str:
    return (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(number)).isoformat()


def run(kind: type[Work], kills: int) -> tuple[int, Counter[str]]:
    """How many processes were killed in all, and the faults."""
    landed, tries, steps = 0, 0, list(migrations.STEPS)
    faults: Counter[str] = Counter()
    while landed < kills and not faults:
        migrations.STEPS[:] = steps
        with tempfile.TemporaryDirectory() as scratch:
            work = kind(Path(scratch).resolve())
            for _ in range(KILLS_PER_PROJECT):
                tries += 1
                is_inside, found = kill_once(work, f"k{tries}")
                landed += is_inside
                faults.update(found)
                if landed == kills or faults:
                    break
    migrations.STEPS[:] = steps
    return tries, faults


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kills", nargs="?", type=int, default=85, help="for each kind of work")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=WORKS, default=list(WORKS))
    options = parser.parse_args()
    os.environ["SOMNA_AUTO_DREAM"] = "0"
    print(line("", "mid-turn", "all kills", "faults"))
    is_sound = True
    for name in options.only:
        random.seed(f"{options.seed} {name}")
        tries, faults = run(WORKS[name], options.kills)
        print(line(name, None if faults else options.kills, tries, faults.total()), flush=True)
        print(*(f"  {fault}\n" for fault in faults), sep="", end="", flush=True)
        is_sound &= not faults
    return int(not is_sound)


if __name__ == "__main__":
    sys.exit(main())
