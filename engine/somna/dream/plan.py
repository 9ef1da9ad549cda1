"""Work out what a dream would do. State goes in and steps come out; nothing is written."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from somna.api.base import COMPARING
from somna.browsing.growth import happenings
from somna.clock import DAY
from somna.dream import clustering, pairs
from somna.dream.fading import deep_sleep
from somna.dream.neighbourhood import Neighbourhood
from somna.dream.steps import Step
from somna.encoder.files import ModelFiles
from somna.places.finding import anchored
from somna.reading.selection import Selection
from somna.reading.view import View
from somna.store import catalog, dreams, events, log, projection
from somna.store.connection import Connection
from somna.store.database import Store
from somna.workspace import Workspace

# A dream that nobody asked for merges no newer copy, whose writer may still be using its id.
SETTLING = DAY // 2
# After one of these, a memory may stand beside others that it has not been compared with.
_ARRIVALS = (
    events.MemoryRecorded.type,
    events.MemoryRestored.type,
    events.MemoryApproved.type,
    events.MemoryReinstated.type,
    events.MemoryUpdated.type,
    events.ChangeUndone.type,
)


class Plan(NamedTuple):
    stock: dict[str, int]
    steps: list[Step]
    end: events.DreamEnded
    has_news: bool


def plan(
    ws: Workspace, store: Store, model: ModelFiles | None, *, full: bool, unasked: bool
) -> Plan:
    """Without a `model`, memories are compared by words."""
    db = store.db
    last, frontier = dreams.last_end(db), log.frontier(db)
    seen = {by: last.seen.get(by, 0) for by, at in frontier.items() if at > last.seen.get(by, 0)}
    stock = _light_sleep(db, seen)
    # Read anew: ids taken from those events would keep their memory from being freed.
    arrived = set(log.subjects_after(db, seen, _ARRIVALS))
    key = model.vector_key if model else None
    is_new_model = key not in (None, last.model)
    full = full or is_new_model
    copies = _untaken(db, pairs.copies(ws.view, db, SETTLING if unasked else 0))
    merged = {memory_id for step in copies if step.action == "merge" for memory_id in step.ids}
    deep = [s for s in deep_sleep(ws.view, db) if s.action != "fade" or s.ids[0] not in merged]
    steps = deep + copies
    if arrived or full:
        steps += _rem(ws, db, None if full else arrived, model, steps)
    if store.scope == "project" and catalog.has_anchors(db):
        steps += _stale(ws.view)
    end = events.DreamEnded(seen=frontier, used_days=len(projection.used_days(db)), model=key)
    has_news = stock is not None or is_new_model
    return Plan(stock or {}, _untaken(db, steps), end, has_news)


def _light_sleep(db: Connection, seen: dict[str, int]) -> dict[str, int] | None:
    """Count what people and agents did since the last dream."""
    news = [
        event
        for replica, counter in seen.items()
        for event in log.after(db, replica, counter)
        if event.actor != events.DREAM
    ]
    return dict(Counter(what for _, what in happenings(db, news))) if news else None


def _rem(
    ws: Workspace,
    db: Connection,
    arrived: set[str] | None,
    model: ModelFiles | None,
    earlier: list[Step],
) -> list[Step]:
    """It sees the memories as the earlier steps will leave them."""
    advance = ws.progress(COMPARING)
    advance(0, 1)
    current = Selection(ws.view).keys(db)
    for step in earlier:
        if step.action == "merge":
            del current[step.ids[1]]
    hood = Neighbourhood(
        db, current, current.keys() if arrived is None else arrived & current.keys(), model
    )
    for step in earlier:
        if step.action == "fade" and step.ids[0] in hood.records:
            hood.records[step.ids[0]].dormant = True
    judged = list(pairs.verdicts(db, hood, advance))
    gathered, theme_of = clustering.gather(db, hood)
    return [*judged, *gathered, *pairs.links(db, hood, theme_of, judged)]


def _stale(view: View) -> Iterator[Step]:
    """A stale memory is noted once, and again only after it has been verified anew."""
    for (_, record), drifts in anchored(view):
        if states := Counter(found.state for found in drifts if found.stale):
            held = [each.digest for sightings in record.sightings.values() for each in sightings]
            yield Step("stale", (record.id,), dict(states), held)


def _untaken(db: Connection, steps: list[Step]) -> list[Step]:
    by_key = {step.key: step for step in steps}
    taken = dreams.taken(db, by_key)
    return [step for key, step in by_key.items() if key not in taken]
