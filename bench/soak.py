"""Live through many days on an injected clock, with a dream each night, and check what is left.

    python bench/soak.py [DAYS ...]

Core facts are confirmed daily, weekly or monthly, and one quarterly. Each working day adds junk of
the same kind that nobody confirms. Nothing is pinned. A holiday of 60 days, on which only the
dreams go on, starts after a third of the time; it is added to DAYS.
"""

import argparse
import os
import random
import sysconfig
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from scratch import rows, scratch_brain, sentences
from somna import Brain
from somna.text.secrets import find_secret

GRACE = 45
HOLIDAY = 60
JUNK_PER_DAY = 3
PERIODS = (1, 7, 30) * 4
QUARTER = 91
QUARTERLY = "The TLS certificate of the payment gateway is renewed by hand with certbot."
QUESTION = "how do we renew the gateway's certificate?"
START = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass
class Outcome:
    """Faults are counted on every day, and not only at the end."""

    faults: dict[str, int] = field(default_factory=dict)
    most_live: int = 0
    written: int = 0

    def note(self, fault: str, count: int) -> None:
        self.faults[fault] = self.faults.get(fault, 0) + count


class Soak:
    def __init__(self, brain: Brain, junk: list[str]) -> None:
        self.brain, self.junk, self.outcome = brain, junk, Outcome()
        self.date = 0
        self.born: dict[str, int] = {}
        self.set_clock(9)
        facts = [row["text"] for row in rows(Path(__file__).parent / "data/devmem/memories.jsonl")]
        self.core = {brain.remember(t).memory.id: p for t, p in zip(facts, PERIODS, strict=False)}
        self.quarterly = brain.remember(QUARTERLY).memory.id

    def set_clock(self, hour: int) -> None:
        os.environ["SOMNA_NOW"] = (START + timedelta(self.date, hours=hour)).isoformat()

    def work(self, day: int) -> None:
        self.set_clock(10)
        for _ in range(JUNK_PER_DAY):
            self.born[self.brain.remember(self.junk.pop()).memory.id] = day
        due = [memory for memory, period in self.core.items() if day and day % period == 0]
        for memory in due + [self.quarterly] * (day > 0 and day % QUARTER == 0):
            self.brain.confirm([memory])

    def sleep(self) -> None:
        self.date += 1
        self.set_clock(3)
        self.brain.dream()

    def check(self, day: int) -> None:
        live = {memory.id for memory in self.brain.list().memories}
        found = [hit.memory.id for hit in self.brain.recall(QUESTION, limit=1).hits]
        working = {m.id for m in self.brain.list(working=True, limit=len(self.core) + 1).memories}
        note = self.outcome.note
        note("core facts not live", len(self.core.keys() - live))
        note("the quarterly fact not found first", found[:1] != [self.quarterly])
        note("it not live once confirmed", day >= QUARTER and self.quarterly not in live)
        ages = {memory: day - born for memory, born in self.born.items()}
        note("junk live past the grace", sum(ages.get(memory, 0) > GRACE for memory in live))
        young = {memory for memory, age in ages.items() if age < GRACE}
        dormant = self.brain.list(states=["dormant"], limit=GRACE * JUNK_PER_DAY).memories
        note("junk dormant within it", sum(memory.id in young for memory in dormant))
        if day >= max(PERIODS):  # Until its first confirmation, nothing tells a fact from junk.
            note("core facts outranked by junk", len(self.core.keys() - working))
        self.outcome.most_live = max(self.outcome.most_live, len(live))
        self.outcome.written = len(self.born) + len(self.core) + 1


def soak(days: int, model: str | None) -> Outcome:
    library = Path(sysconfig.get_path("stdlib"))
    packages = ("asyncio", "email", "http", "idlelib", "logging", "tkinter", "unittest", "xml")
    junk = [s for s in sentences([library / name for name in packages]) if not find_secret(s)]
    junk += [f"Scratch {n}: {text}" for n, text in enumerate(junk * (days // 500))]
    random.Random(1).shuffle(junk)
    with patch.dict(os.environ), scratch_brain(model) as brain:
        run = Soak(brain, junk)
        for day in range(days):
            run.work(day)
            for _ in range(1 + HOLIDAY * (day == days // 3)):
                run.sleep()
            run.check(day)
    return run.outcome


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("days", type=int, nargs="*", default=[180, 1826])
    for days in parser.parse_args().days:
        outcome = soak(days, None)
        print(f"{days:,} days: {outcome.written:,} written, at most {outcome.most_live} live")
        print(*(f"  {fault}: {count}" for fault, count in outcome.faults.items()), sep="\n")


if __name__ == "__main__":
    main()
