"""A small invented project, a bike-hire service, and what its team has learned."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from somna import NewMemory, SomnaError

FILES = {
    "pedal/fares.py": '''\
UNLOCK_FEE_CENTS = 100
FREE_MINUTES = 10


def ride_fare(minutes: int, cents_per_minute: int) -> int:
    """What a ride costs."""
    return UNLOCK_FEE_CENTS + max(minutes - FREE_MINUTES, 0) * cents_per_minute
''',
    "pedal/docks.py": """\
class DockClient:
    def __init__(self, radio):
        self.radio = radio

    def release_bike(self, slot: int) -> bool:
        for _ in range(3):
            if self.radio.send("open", slot):
                return True
        return False
""",
    "Makefile": "check:\n\tpytest -q\n\nship:\n\t./scripts/rollout.sh\n",
}

MEMORIES = (
    NewMemory(
        "Fares are integers, in cents. Floats once cost us a day of refunds.",
        "convention",
        ["billing"],
        pinned=True,
        valid_from="9 months ago",
    ),
    NewMemory("Background jobs are queued in Redis.", "decision", valid_from="8 months ago"),
    NewMemory(
        "The first 10 minutes of a ride cost only the unlock fee; see `FREE_MINUTES`.",
        tags=["billing"],
        valid_from="7 months ago",
    ),
    NewMemory(
        "`DockClient.release_bike` tries three times, because dock radios drop packets.",
        "gotcha",
        ["docks"],
        valid_from="6 months ago",
    ),
    NewMemory(
        "`make ship` deploys to production. Run it from main only.",
        "command",
        valid_from="5 months ago",
    ),
    NewMemory(
        "Riders sign in with a one-time code sent by SMS; we hold no passwords.",
        "decision",
        valid_from="5 months ago",
    ),
    NewMemory(
        "The tests need TZ=UTC, or the night tariff cases fail.",
        "gotcha",
        ["testing"],
        valid_from="4 months ago",
    ),
    NewMemory(
        "GPS traces are deleted 30 days after a ride ends, as the city's contract demands.",
        "convention",
        valid_from="3 months ago",
    ),
    NewMemory(
        "The map shows dock occupancy up to a minute late, because tiles are cached.",
        tags=["docks"],
        valid_from="2 months ago",
    ),
)


def make_project(folder: Path) -> None:
    """Write the sample as a git repository, so the search for a store stops there."""
    if folder.exists() and any(folder.iterdir()):
        raise SomnaError("refused", f"{folder} is not empty. Name a new folder.")
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    environment = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
    with suppress(FileNotFoundError):
        subprocess.run(["git", "init", "-q", folder], env=environment, capture_output=True)
    if not (folder / ".git").is_dir():
        raise SomnaError("refused", "The demo needs git, and `git init` did not work.")


def edit(file: Path, old: str, new: str) -> None:
    file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
