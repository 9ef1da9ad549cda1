"""Two months in the life of the sample project, lived on a simulated clock."""

import os
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from unittest.mock import patch

from somna import Brain, NewMemory, clock, settings
from somna.api.base import Status
from somna_cli.demo import sample

DAYS = 58
NIGHTS = (2, 14, 27, 40, 52, DAYS)

# What an agent learned, by day.
LEARNED = {
    3: NewMemory("The staging database was slow all afternoon.", "observation"),
    6: NewMemory("Refunds go back to the card that paid for the ride.", "convention", ["billing"]),
    9: NewMemory("Paired on the dock firmware update, which took all day.", "episode"),
    12: NewMemory("A dock reports a jammed slot after two failed releases.", tags=["docks"]),
    16: NewMemory("`ride_fare` never rounds: partial minutes are dropped before it.", "gotcha"),
    19: NewMemory("Invoices are numbered per city, and a number is never reused.", "convention"),
    22: NewMemory("A refund of a ride's fare needs a reason code.", tags=["billing"]),
    25: NewMemory("Dock radios sleep at night, and take 4 seconds to wake.", "gotcha", ["docks"]),
    28: NewMemory("Refunds of fares above 50 euros need a second approval.", tags=["billing"]),
    33: NewMemory("Cut the time from scan to unlock to under two seconds.", "goal"),
    37: NewMemory(
        "1. Run `make check` on main.\n2. Tag the commit, such as `v2.4.0`.\n"
        "3. Run `make ship`, and **watch the dock error rate** for ten minutes.",
        "note",
        title="Release steps",
    ),
    43: NewMemory("Most failed unlocks come from three docks by the river.", "insight", ["docks"]),
    47: NewMemory("The night tariff runs from 22:00 to 06:00.", tags=["billing"]),
    50: NewMemory("The support inbox is emptied every Friday."),
    55: NewMemory("GPS traces are deleted 14 days after a ride ends.", "convention"),
    56: NewMemory("The night tariff runs from 22:00 until 06:00", tags=["billing"]),
}
RFC = """\
Riders cannot unlock a bike while a dock has no signal.

- The app gets a signed pass that lasts ten minutes.
- The dock checks it without the network, and reports the ride later.

Roll it out by the [[Release steps]]."""
CHAIN = (
    "Choose the format of the signed pass.",
    "Check passes in the dock firmware.",
    "Hand out passes in the app.",
    "Try offline unlock at the three river docks.",
)
# What the team keeps confirming, one a day.
IN_USE = (
    *("integers cents", "release_bike", "deploys production", "one-time code", "TZ=UTC"),
    *("FREE_MINUTES", "queued", "contract demands", "occupancy"),
)


def live(folder: Path) -> None:
    """Play the story, so that every screen has something to show."""
    start = clock.to_datetime(clock.now()) - timedelta(DAYS + 1, hours=-1)
    with (
        patch.dict(os.environ, SOMNA_AUTO_DREAM="0"),
        Brain(folder, surface="cli") as person,
        Brain(folder, by="coding-agent", agent=True, surface="mcp") as agent,
    ):
        events = _events(folder, person, agent)
        for day in range(1, DAYS + 1):
            os.environ["SOMNA_NOW"] = (start + timedelta(day)).isoformat()
            if day in LEARNED:
                agent.remember_many([LEARNED[day]])
            if day in events:
                events[day]()
            person.confirm([_find(person, IN_USE[day % len(IN_USE)])])
            if day in NIGHTS:
                person.dream()
        agent.remember("a refund of a ride's fare needs a reason code")  # For the next dream.
        person.remember("I prefer small commits with plain messages.", "preference", scope="user")
        _plan(person, agent, start + timedelta(DAYS))
        person.remember("Dock radios in the old town share one gateway.", tags=["docks"])


def _events(folder: Path, person: Brain, agent: Brain) -> dict[int, Callable[[], object]]:
    def link(source: str, relation: str, target: str) -> None:
        person.link(_find(person, source), _find(person, target), relation)

    def organise() -> None:
        link("Release steps", "depends_on", "deploys production")
        link("TZ=UTC", "context_for", "Release steps")
        link("radios sleep", "context_for", "release_bike")
        link("scan to unlock", "depends_on", "release_bike")
        link("release_bike", "explains", "jammed slot")
        link("never rounds", "depends_on", "integers cents")

    def propose() -> None:
        store = Path(person.status().store or "")
        settings.save(store, "review_agents", True)
        agent.correct("occupancy", "The map shows dock occupancy live, because tiles are pushed.")
        settings.save(store, "review_agents", None)

    return {
        1: lambda: person.remember_many(sample.MEMORIES),
        30: lambda: person.correct("queued Redis", "Background jobs are queued in NATS."),
        38: organise,
        53: propose,
        54: lambda: agent.confirm(
            [_find(person, "support inbox")], wrong=True, reason="It had mail from last month."
        ),
        DAYS: lambda: sample.edit(folder / "pedal/fares.py", "MINUTES = 10", "MINUTES = 5"),
    }


def _plan(person: Brain, agent: Brain, today: datetime) -> None:
    """An RFC with a chain of tasks, of which one is done and the next is under way."""
    rfc = person.remember(RFC, "rfc", title="Offline unlock").memory.id
    chain = [person.remember(text, "goal", status="todo").memory.id for text in CHAIN]
    for earlier, later in pairwise(chain):
        person.link(later, earlier, "depends_on")
    for task in chain:
        person.link(rfc, task, "context_for")
    person.remember("Renew the SMS contract.", "goal", status="todo", due="2 days ago")
    person.remember("Write up the [[Release steps]] for docks.", "goal", status="todo")
    steps: list[tuple[Brain, str, Status, int]] = [
        (person, chain[0], "doing", 0),
        (person, chain[0], "done", 95),
        (agent, chain[1], "doing", 100),
        (agent, chain[1], "todo", 140),
        (agent, chain[1], "doing", 1350),
    ]
    for worker, task, status, minutes in steps:
        os.environ["SOMNA_NOW"] = (today + timedelta(minutes=minutes)).isoformat()
        worker.task(task, status)


def _find(brain: Brain, words: str) -> str:
    return brain.entity(words).current[0].id
