"""Check the stores, the encoder and the rule files, and name the fix for whatever is wrong."""

import os
import shlex
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from somna import clock, lateness, snapshots
from somna.api.agents import Export
from somna.api.base import Scope
from somna.api.lines import sharing_note
from somna.api.results import Check, DoctorResult
from somna.api.writes import Nothing
from somna.briefing.rules import export
from somna.code import git
from somna.distilling import failure
from somna.errors import SomnaError
from somna.exchange.sharing import findings
from somna.exchange.sharing.standing import standing
from somna.health import recovery
from somna.reading import current
from somna.reading.selection import Selection
from somna.reading.view import View
from somna.recall import advice
from somna.rulefiles.names import identify
from somna.store import (
    catalog,
    connection,
    erasure,
    held,
    log,
    losses,
    remotes,
    rule_lines,
    vectors,
)
from somna.store.database import Store
from somna.workspace import Workspace

MOST_LISTED = 10


def doctor(ws: Workspace, request: Nothing) -> DoctorResult:
    try:
        ws.refresh()
    except SomnaError as error:
        if error.code == "invalid_params":
            raise
        name = "settings" if error.code == "invalid_settings" else "store"
        return DoctorResult(checks=[Check(name=name, state="failure", detail=error.message)])
    checks = [check for scope in ws.scopes for check in _store(ws, scope)]
    if all(check.state != "failure" for check in checks):
        with ws.operation(writes=False):
            checks += _git(ws.project.root) if ws.project.git_dir else ()
            checks += [_encoder(ws), *(_rule_files(ws) if ws.stores("project") else ())]
            checks += [*_sqlite(), *_sharing(ws), *_distilling(ws), *_deadlines(ws)]
            for store in ws.stores():
                checks += [
                    *_leftovers(ws, store),
                    *_clock(ws.view, store),
                    *_merges(ws.view, store),
                ]
    return DoctorResult(checks=checks)


def _store(ws: Workspace, scope: Scope) -> Iterator[Check]:
    name = "store" if scope == "project" else "user store"
    if fault := recovery.fault_in(ws.view, scope):
        yield Check(name=name, state="failure", detail=fault.message)
    elif snapshots.is_lost(ws, scope):
        detail = f"{ws.store_file(scope)} is gone, and there is a snapshot of it."
        yield Check(name=name, state="warning", detail=detail, fix="somna recover")
    elif stores := ws.stores(scope):
        yield _access(name, stores[0])
    elif scope == "project":
        detail = f"{ws.project.root} has none."
        yield Check(name=name, state="warning", detail=detail, fix="somna init")


def _access(name: str, store: Store) -> Check:
    if not store.writable:
        return Check(name=name, state="warning", detail=connection.read_only(store.path).message)
    modes = (each.stat().st_mode for each in (store.path, store.path.parent))
    if os.name == "posix" and all(mode & 0o077 for mode in modes):
        detail, fix = f"Other users can read {store.path}.", ["chmod", "600", str(store.path)]
        return Check(name=name, state="warning", detail=detail, fix=shlex.join(fix))
    return Check(name=name, state="ok", detail=f"{store.path} is sound.")


def _git(root: Path) -> Iterator[Check]:
    if refusal := git.refusal(root):
        detail = f"{refusal} Until then Somna sees no commits, branches or remotes there."
        yield Check(name="git", state="warning", detail=detail)
    else:
        for module in git.open_submodules(root):
            yield from _git(root / module)


def _deadlines(ws: Workspace) -> Iterator[Check]:
    if misses := lateness.recent(ws.home, ws.project.root):
        silent, last = sum(miss.gave_up for miss in misses), time.localtime(misses[-1].at)
        detail = (
            f"Hooks that ran out of time this week: {len(misses):,}, the last on "
            f"{time.strftime('%Y-%m-%d %H:%M', last)}. Of those, {silent:,} gave up, and the "
            "rest left memories unchecked. After a large change, one full check does their work."
        )
        yield Check(name="deadlines", state="warning", detail=detail, fix="somna check")


def _sqlite() -> Iterator[Check]:
    if connection.has_wal_race():
        detail = (
            f"{sqlite3.sqlite_version} can lose data if a checkpoint overlaps a write (mended in "
            "3.51.3), so Somna keeps the two apart. Open a store in other programs read-only."
        )
        yield Check(name="sqlite", state="ok", detail=detail)


def _leftovers(ws: Workspace, store: Store) -> Iterator[Check]:
    for memory_id in erasure.unfinished(store.db):
        detail = f"The purge of {memory_id} was cut short, so its words may still be on the disk."
        fix = f"somna purge {memory_id} --yes"
        yield Check(name="purge", state="warning", detail=detail, fix=fix)
    if store.loss and not log.contains(store.db, store.loss.event):
        detail = f"{losses.describe(store.path, store.loss)} To accept the loss:"
        fix = shlex.join(["rm", "-f", *map(str, losses.files_of(store.path))])
        yield Check(name="lost writes", state="warning", detail=detail, fix=fix)
    for snapshot in snapshots.with_more_than(ws, store):
        detail = (
            f"{store.path} lacks events that a snapshot has: it is an old copy, or was begun "
            f"anew. If that is meant, delete {snapshot.parent}."
        )
        fix = shlex.join(["somna", "load", str(snapshot)])
        yield Check(name="snapshots", state="warning", detail=detail, fix=fix)


def _clock(view: View, store: Store) -> Iterator[Check]:
    ids = [record.id for record in catalog.misdated(store.db, view.now + clock.DAY)]
    if ids:
        detail = (
            f"Memories dated by a clock that was ahead of this one: {len(ids):,} "
            f"({', '.join(ids[:MOST_LISTED])}). If the clock is right now, date each anew."
        )
        fix = f"somna update {ids[0]} --valid-from now"
        yield Check(name="clock", state="warning", detail=detail, fix=fix)


def _encoder(ws: Workspace) -> Check:
    found, note = ws.model.status()
    faults: list[str] = []
    ws.model._replace(report=faults.append).encoder()
    if faults:
        return Check(name="encoder", state="failure", detail=faults[0])
    if found is None:
        state = "warning" if ws.model.name else "ok"
        return Check(name="encoder", state=state, detail=f"Recall goes by words alone. {note}")
    if count := sum(vectors.count_missing(store.db, found.vector_key) for store in ws.stores()):
        detail = f"Memories without a vector: {count:,}."
        return Check(name="encoder", state="warning", detail=detail, fix="somna model pull")
    newest = (r.text for s in ws.stores() for r in Selection(ws.view).newest(s.db, advice.SAMPLE))
    if advice.needs_more_languages(found, list(newest)):
        return Check(name="encoder", state="warning", detail=advice.MULTILINGUAL)
    return Check(
        name="encoder", state="warning" if note else "ok", detail=note or f"{found.name} loads."
    )


def _rule_files(ws: Workspace) -> Iterator[Check]:
    rows = (row for store in ws.stores("project") for row in rule_lines.rows(store.db))
    copied = {row.file for row in rows if not (row.follows or row.joined) and identify(row.file)}
    if copied := {file for file in copied if ws.view.checkout.exists(file)}:
        detail = f"Rules were copied once, and do not follow {', '.join(sorted(copied)[:5])}."
        yield Check(
            name="rule files", state="warning", detail=detail, fix="somna import auto --apply"
        )
    files = export(ws, Export(dry_run=True)).files
    for file in files:
        if file.reason:
            yield Check(name="rule files", state="warning", detail=f"{file.path}: {file.reason}")
    if behind := [file for file in files if file.action not in ("unchanged", "skipped")]:
        detail = " ".join(
            f"{file.path} is {'missing' if file.action == 'created' else 'behind the memory'}."
            for file in behind
        )
        yield Check(name="rule files", state="warning", detail=detail, fix="somna export")
    elif current := [file.path for file in files if not file.reason]:
        yield Check(name="rule files", state="ok", detail=f"Up to date: {', '.join(current)}.")


def _sharing(ws: Workspace) -> Iterator[Check]:
    """Someone who has never synced may not want to, so that alone is no warning."""
    if found := standing(ws):
        is_behind = found.has_synced and found.unsent and not (found.automatic and found.sends)
        fix = "somna sync" if found.failure or is_behind else None
        yield Check(
            name="remote", state="warning" if fix else "ok", detail=sharing_note(found), fix=fix
        )


def _distilling(ws: Workspace) -> Iterator[Check]:
    if ws.settings.distil_model and (cause := failure.last(ws.project)):
        detail = f"Distilling failed in the background. {cause}"
        yield Check(name="distil", state="warning", detail=detail, fix="somna distil")


def _merges(view: View, store: Store) -> Iterator[Check]:
    db = store.db
    under_way = [task.id for task in current.open_tasks(view, store) if task.status == "doing"]
    left = [*findings.cycles(db), *findings.double_claims(view, db, under_way)]
    details = [finding.detail for finding in (*left, *findings.purges(db))]
    details += [
        f"Event {each.event} on {remote.name} is kept out: {each.cause}"
        for remote in remotes.known(db)
        for each in remotes.quarantined(db, remote)[:MOST_LISTED]
    ]
    yield from (Check(name="sync", state="warning", detail=detail) for detail in details)
    if count := sum(map(view.shows, catalog.by_ids(db, held.waiting(db)).values())):
        detail = f"Memories that others have corrected or ended, and that stay for now: {count:,}."
        yield Check(name="sync", state="warning", detail=detail, fix="somna review")
    if count := len(current.undecided(view, store)):
        detail = f"Memories from elsewhere that agents are not told until accepted: {count:,}."
        yield Check(name="sync", state="warning", detail=detail, fix="somna review")
