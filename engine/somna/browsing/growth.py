"""Count what was learned, confirmed, corrected and let go."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from somna import clock, dates
from somna.api.reads import Growth
from somna.api.results import GrowthResult, Period, Tally
from somna.reading import current
from somna.reading.view import View
from somna.store import events, log
from somna.store.connection import Connection
from somna.store.events import Event

_COUNTED = {
    events.MemoryRecorded.type: "learned",
    events.MemoryConfirmed.type: "confirmed",
    events.MemorySuperseded.type: "corrected",
    events.MemoryFaded.type: "faded",
    events.MemoryForgotten.type: "forgotten",
}
LONGEST_BY_DAY = 21
LONGEST_BY_WEEK = 180


def growth(view: View, request: Growth) -> GrowthResult:
    since = dates.parse(request.since, "start", "since", view.now)
    stores = view.stores()[:1]  # The project's; outside any project, the user's.
    found = [
        each
        for store in stores
        for each in happenings(store.db, log.select(store.db, "WHERE time >= ?", since))
    ]
    first = min((time for time, _ in found), default=view.now)
    span = (view.now - first) // clock.DAY
    unit = "day" if span <= LONGEST_BY_DAY else "week" if span <= LONGEST_BY_WEEK else "month"
    periods: dict[date, Counter[str]] = defaultdict(Counter)
    for time, what in found:
        periods[_start_of(unit, clock.to_datetime(time).astimezone().date())][what] += 1
    return GrowthResult(
        unit=unit,
        periods=[
            Period(start=day.isoformat(), tally=Tally(**periods[day])) for day in sorted(periods)
        ],
        total=Tally(**Counter(what for _, what in found)),
        states=current.count_by_state(view, stores[0]) if stores else {},
    )


def happenings(db: Connection, logged: Sequence[Event]) -> Iterator[tuple[int, str]]:
    """The time of each thing that counts, and the field of `Tally` that it counts for."""
    undone = log.undone(db)
    successors = {(e.change, e.other) for e in logged if e.type == events.MemorySuperseded.type}
    counted = set()
    for event in logged:
        what = _COUNTED.get(event.type)
        if what == "corrected" or event.type == events.DreamActed.type:
            match events.read_payload(event):
                case events.MemorySuperseded(merged=True):
                    what = "merged"
                case events.DreamActed(action="expire"):
                    what = "expired"
        elif (event.change, event.subject) in successors:
            continue  # A correction is not also something learned, nor a merge a confirmation.
        # Two copies of a store may each have dreamed the same.
        if (
            what
            and event.change not in undone
            and (event.change, event.subject, what) not in counted
        ):
            counted.add((event.change, event.subject, what))
            yield event.time, what


def _start_of(unit: str, day: date) -> date:
    return day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[unit])
