"""The tour of `somna demo`: real commands, run on the sample project."""

import shlex
import sys
from pathlib import Path
from typing import Any

from somna import Brain
from somna_cli import output, runner
from somna_cli.catalogue import COMMANDS
from somna_cli.demo import sample
from somna_cli.output import Span, dim, row


def give(folder: Path) -> None:
    _say("Make a store in a sample project. The first time, this downloads a 99 MB encoder.")
    has_encoder = _do("init", "--no-offers").model is not None
    with Brain(folder, surface="cli") as brain:
        brain.remember_many(sample.MEMORIES)
    _say(f"The team has stored {len(sample.MEMORIES)} memories. Add one more.")
    _do("remember", "Never restart the dock gateway during the morning rush.", "--kind", "gotcha")

    if has_encoder:
        _say("Ask in other words than the memory uses.")
        _do("recall", "how long do we keep location data?", "--limit", "1")
    _say("Typos and other spellings of a name do no harm.")
    _do("recall", "releaseBike pakcets", "--limit", "1")
    _say("When it does not know, it says so.")
    _do("recall", "What is the capital of Peru?")

    _say("When a fact changes, correct it. Recall gives the new one, and the old one is history.")
    _do("correct", "Redis", "Background jobs are queued in NATS.")
    _do("recall", "job queue", "--limit", "1")
    _do("recall", "job queue", "--limit", "1", "--at", "3 months ago")

    _say("A memory that names code is tied to it. Someone renames a method, and changes a value.")
    sample.edit(folder / "pedal/docks.py", "release_bike", "unlock_bike")
    sample.edit(folder / "pedal/fares.py", "FREE_MINUTES = 10", "FREE_MINUTES = 5")
    _do("about", "pedal/docks.py")
    _do("check")

    _say("A contradiction is reported as it is written, and waits for a decision.")
    newer = _do("remember", "GPS traces are deleted 14 days after a ride ends.").memory
    _do("review", "--limit", "1")
    _do("review accept", newer.id)


def _say(text: str) -> None:
    output.write([row(), row(Span(f"# {text}", "bold"), fit="wrap")], sys.stdout)


def _do(name: str, *arguments: str) -> Any:
    output.write(
        [row(dim("$ "), Span(shlex.join(["somna", *name.split(), *arguments]), "cyan"))], sys.stdout
    )
    return runner.run(COMMANDS[name], arguments).result
