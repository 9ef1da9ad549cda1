"""Take back an import. What it added is forgotten, and what it changed is as before.

Its rule files are no longer followed, since that would bring it all back.
"""

from collections import defaultdict

from somna import clock
from somna.api.exchange import Rollback
from somna.api.results import RollbackResult
from somna.errors import SomnaError
from somna.reading.versions import lineage
from somna.reading.view import View
from somna.store import catalog, events, log, rule_lines
from somna.store.connection import Connection
from somna.store.database import Store, Writer
from somna.store.events import Event
from somna.text.inert import excerpt
from somna.workspace import Workspace
from somna.writing.undo import obstacle_to


def rollback(ws: Workspace, request: Rollback) -> RollbackResult:
    change = _run(ws.view, request.id)
    undone: list[str] = []
    kept: dict[str, str] = {}
    with ws.writing(*ws.stores()) as writers:
        for store, writer in writers.items():
            files = _rule_files(store.db, change)
            followings = _followings(store.db, change, files)
            spared = _spared(ws.view, store, change, followings) if followings else set()
            for later in followings:
                _take_back(store, writer, later, {}, spared)
            undone += _take_back(store, writer, change, kept, set())
            lines = (row for row in rule_lines.rows(store.db) if row.follows and row.file in files)
            for memory_id, file in dict.fromkeys((row.memory, row.file) for row in lines):
                writer.emit(events.MemoryUnfollowed(file=file), memory_id)
    return RollbackResult(id=change, undone=undone, kept=kept)


def _take_back(
    store: Store, writer: Writer, change: str, kept: dict[str, str], spared: set[str]
) -> list[str]:
    undone = []
    done, retracted = log.undone(store.db), log.retractions(store.db)
    logged = [e for e in log.of_change(store.db, change) if (e.subject, change) not in retracted]
    bystanders = _bystanders(logged)
    for group in _lineages([event for event in logged if event.subject not in bystanders]):
        subjects = list(dict.fromkeys(event.subject for event in group))
        own = [event for event in group if not event.is_link]
        if not spared.isdisjoint(subjects):
            continue
        if reason := obstacle_to(store, own or group, done):
            kept |= dict.fromkeys(subjects, reason)
            continue
        for subject in subjects:
            writer.emit(events.ChangeUndone(change=change), subject)
        undone += subjects
    for subject in sorted(bystanders - {e.subject for e in logged if e.other in kept}):
        writer.emit(events.ChangeUndone(change=change), subject)
    return undone


def _spared(view: View, store: Store, change: str, followings: list[str]) -> set[str]:
    """All versions of the rules that someone has built on. They keep their latest wording."""
    done, spared = log.undone(store.db) | {change, *followings}, set[str]()
    logged = [e for each in (change, *followings) for e in log.of_change(store.db, each)]
    for birth in (event for event in logged if event.type == events.MemoryRecorded.type):
        if obstacle_to(store, [birth], done):
            for record in catalog.by_ids(store.db, [birth.subject]).values():
                spared.update(version.record.id for version in lineage(view, record))
    return spared


def _rule_files(db: Connection, change: str) -> set[str]:
    payloads = map(events.read_payload, log.of_change(db, change))
    return {p.file for p in payloads if isinstance(p, events.MemoryImported) and p.follows}


def _followings(db: Connection, change: str, files: set[str]) -> list[str]:
    """The changes that kept an import up with its rule files, the newest first.

    `files` gains those that they found besides.
    """
    imports = list(log.imports(db)) if files else []
    start = min((event.counter for event in imports if event.change == change), default=0)
    found = []
    for later in dict.fromkeys(
        e.change for e in imports if e.actor == events.FILE and e.counter > start
    ):
        payloads = map(events.read_payload, log.of_change(db, later))
        origins = [p for p in payloads if isinstance(p, events.MemoryImported)]
        if any(origin.file in files or origin.finds_more for origin in origins):
            found.append(later)
            files.update(origin.file for origin in origins)
    return found[::-1]


def _run(view: View, given: str | None) -> str:
    """Within a store the log says which was last. Only between two does the clock."""
    runs: dict[str, None] = {}
    latest: dict[Connection, Event] = {}
    for db in (store.db for store in view.stores()):
        replica, retracted = log.replica(db), log.retractions(db)
        tried = log.undone(db)
        for event in log.imports(db):
            if given is not None:
                is_meant = bool(given.strip()) and event.change.startswith(given.strip().lower())
            else:
                is_meant = event.replica == replica and event.change not in tried
                is_meant &= event.actor != events.FILE
            if is_meant and (event.subject, event.change) not in retracted:
                runs[event.change], latest[db] = None, event
    if given is not None and len(runs) > 1:
        raise SomnaError("ambiguous", f"Several imports start with {given!r}: {', '.join(runs)}.")
    if not runs:
        which = f"with the id {excerpt(given, 40)!r} " if given is not None else ""
        raise SomnaError("not_found", f"There is no import {which}to roll back.")
    return max(latest.values(), key=lambda event: clock.recency(event.time, view.now)).change


def _bystanders(logged: list[Event]) -> set[str]:
    """A link is filed under one of its ends, which can be a memory that the import left alone.

    Such a link stays or goes with the imported memory at its other end.
    """
    written = {event.subject for event in logged if not event.is_link}
    linked = {event.subject for event in logged} - written
    return linked - {event.subject for event in logged if event.other not in written}


def _lineages(logged: list[Event]) -> list[list[Event]]:
    """The versions of one memory stay or go together."""
    successor = {e.subject: e.other for e in logged if e.type == events.MemorySuperseded.type}
    groups = defaultdict(list)
    for event in logged:
        head, seen = event.subject, set()
        while (later := successor.get(head)) and head not in seen:
            seen.add(head)
            head = later
        groups[head].append(event)
    return list(groups.values())
