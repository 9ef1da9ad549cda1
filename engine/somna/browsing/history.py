"""Where a memory came from, and how things stood at other times."""

import heapq
from collections.abc import Sequence
from itertools import islice
from math import inf
from typing import Any

import msgspec

from somna import clock, dates
from somna.api.reads import AsOf, Entity, Log
from somna.api.results import (
    AsOfResult,
    EntityResult,
    LogEntry,
    LogResult,
    Retention,
    WhyResult,
)
from somna.api.writes import OneMemory
from somna.errors import bad_field
from somna.graph.neighbours import linked
from somna.reading import lookup
from somna.reading.excerpts import first_lines
from somna.reading.presenting import present, present_one
from somna.reading.selection import Selection
from somna.reading.strength import Calendar
from somna.reading.versions import chronological, lineage
from somna.reading.view import Located, View
from somna.store import held, log
from somna.store.database import Store
from somna.store.edges import SUPERSEDES
from somna.store.events import TIME_FIELDS, Event, MemoryBound, MemoryRecorded, read_payload
from somna.text.inert import excerpt
from somna.text.places import Place

_SET_ASIDE = ("forgotten", "pending", "archived", "elsewhere")


def why(view: View, request: OneMemory) -> WhyResult:
    memory = lookup.resolve(view, request.id)
    memory_id = memory.record.id
    logs = [[(store, e) for e in log.mentioning(store.db, memory_id)] for store in view.stores()]
    events = _entries(view, list(heapq.merge(*logs, key=lambda logged: logged[1].time)))
    shown = present_one(view, memory)
    return WhyResult(
        memory=shown,
        origin=next(event for event in events if event.type == MemoryRecorded.type),
        lineage=present(view, lineage(view, memory.record)),
        neighbours=[each for each in linked(view, memory) if each.link.relation != SUPERSEDES],
        events=events,
        retention=_retention(view, memory),
        code=[found for anchor in shown.anchors if (found := first_lines(view.checkout, anchor))],
    )


def entity(view: View, request: Entity) -> EntityResult:
    if not request.term.strip():
        raise bad_field("invalid_input", "term", "is empty. Give a name, identifier or path.")
    found = chronological(lookup.holding(view, request.term))
    kept = [memory for memory in found if view.state(memory.record) not in _SET_ASIDE]
    return EntityResult(
        current=present(view, [m for m in kept if view.shows(m.record)]),
        past=present(view, [m for m in kept if not view.shows(m.record)]),
    )


def as_of(view: View, request: AsOf) -> AsOfResult:
    at = dates.parse(request.at, "end", "at", view.now)
    since = dates.parse(request.since, "start", "since", view.now)
    if since is not None and since > at:
        raise bad_field("invalid_params", "since", "is later than the date to look at.")
    ended = []
    if since is not None:
        over = chronological(Selection(view, states=("superseded", "expired")).memories())
        ended = [memory for memory in over if since <= (view.valid_to(memory.record) or 0) <= at]
    return AsOfResult(
        at=clock.to_datetime(at),
        since=clock.to_datetime(since),
        memories=present(view, chronological(Selection(view, at=at, since=since).memories())),
        ended=present(view, ended),
    )


def read_log(view: View, request: Log) -> LogResult:
    since = dates.parse(request.since, "start", "since", view.now)
    end = request.offset + request.limit
    logs = [
        [(s, event) for event in log.newest(s.db, end, since, request.by, dreams=request.dreams)]
        for s in view.stores()
    ]
    merged = heapq.merge(*logs, key=lambda logged: -logged[1].time)
    return LogResult(events=_entries(view, list(islice(merged, request.offset, end))))


def _retention(view: View, memory: Located) -> Retention | None:
    curve = Calendar(memory.store.db, view.now).curve(memory.record)
    if curve.stability == inf or not view.shows(memory.record):
        return None
    return Retention(
        idle_days=curve.idle,
        stability=round(curve.stability, 1),
        days_left=max(int(curve.days_left), 0),
    )


def _entries(view: View, events: Sequence[tuple[Store, Event]]) -> list[LogEntry]:
    subjects = lookup.with_ids(view, {event.subject for _, event in events})
    excerpts = {key: excerpt(memory.record.text) for key, memory in subjects.items()}
    purged = {memory_id for store in view.stores() for memory_id in log.purged(store.db)}
    waits = {key: each for s in view.stores() for key, each in held.listed(s.db).items()}
    notes = {
        key: {"here": "refused" if each else "waits for review"} for key, each in waits.items()
    }
    return [
        LogEntry(
            id=event.id,
            type=event.type,
            time=clock.to_datetime(event.time),
            by=event.author,
            actor=event.actor,
            session=event.session,
            surface=event.surface,
            scope=store.scope,
            memory=event.subject,
            other=event.other,
            excerpt=excerpts.get(event.subject),
            details={} if event.subject in purged else _details(event) | notes.get(event.id, {}),
        )
        for store, event in events
    ]


def _details(event: Event) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(read_payload(event)) or {}
    if sighting := fields.pop("sighting", None):
        fields["anchor"] = str(Place(sighting["path"], sighting.get("symbol")))
    if event.type == MemoryBound.type:
        work = fields.pop("work", None) or {}
        places = (str(Place(each["path"], each.get("symbol"))) for each in work.get("changes", ()))
        fields["holds"] = (
            f"with the changes to {', '.join(dict.fromkeys(places))}"
            if work.get("binds")
            else "everywhere"
        )
    for name in fields.keys() & TIME_FIELDS:
        fields[name] = msgspec.to_builtins(clock.to_datetime(fields[name]))
    return fields
