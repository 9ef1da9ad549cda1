"""Import the rule files that have changed. Until then, `View` reads past the difference."""

import time
from contextlib import closing, suppress

from somna.api.base import Scope
from somna.api.exchange import Import
from somna.clock import OutOfTimeError
from somna.errors import SomnaError
from somna.rulefiles.stated import stated_in
from somna.store import arrivals, events, rule_lines
from somna.store.database import Store
from somna.text import vendors
from somna.workspace import Workspace

PATIENCE_MILLISECONDS = 300
MOST_NOTICES = 3


def follow(ws: Workspace, seconds: float | None = None) -> None:
    """It never fails an operation. Work that runs out of time is left to the next write."""
    deadline = None if seconds is None else time.monotonic() + seconds

    def watch_the_time(activity: str, done: int, total: int) -> None:
        if deadline and time.monotonic() > deadline and activity != "Storing":
            raise OutOfTimeError

    stores = [store for store in ws.stores() if store.writable]
    if not (due := {store.scope: files for store in stores if (files := _due(ws, store))}):
        return
    with (
        suppress(OutOfTimeError, SomnaError, OSError),
        closing(ws.acting_as("rule file", events.FILE)) as other,
        other.operation(writes=True),
        other.reporting_to(watch_the_time),
    ):
        for store in other.stores() if deadline else ():
            store.db.rows(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS}")
        for scope, files in due.items():
            _import(other, scope, files)


def _due(ws: Workspace, store: Store) -> dict[str, bool]:
    """The files to read, each with whether `auto` found it. Nobody's unvetted import counts."""
    rows = rule_lines.rows(store.db)
    unvetted = arrivals.unvetted_among(store.db, {row.memory for row in rows}) if rows else ()
    followed = {r.file: r.finds_more for r in rows if r.follows and r.memory not in unvetted}
    behind = stated_in(store, lambda: ws.view.checkout).behind if followed else ()
    due = {file: followed[file] for file in behind if file in followed}
    if store.scope == "project" and any(followed.values()):
        from somna.rulefiles.contents import Contents
        from somna.rulefiles.finding import rule_files

        contents = Contents(store, ws.project.root)
        for file in rule_files(ws.view.checkout).keys() - {row.file for row in rows}:
            if (now := contents.of(file)) and now.lines and now.followed != now.checksum:
                due[file] = True
        contents.save()
    return due


def _import(ws: Workspace, scope: Scope, files: dict[str, bool]) -> None:
    from somna.exchange.formats import rules
    from somna.exchange.formats.item import Item
    from somna.exchange.formats.source import AUTO, Source
    from somna.exchange.importing.run import import_items
    from somna.rulefiles import names
    from somna.rulefiles.finding import rule_files

    request = Import(AUTO if any(files.values()) else ".", apply=True)
    source, items = Source(ws, request), list[Item]()
    loaded = rule_files(ws.view.checkout) if scope == "project" else {}
    for label in sorted(files):
        file = names.user_file(label) if scope == "user" else ws.project.root / label
        if file and (scope == "user" or label in loaded or names.identify(label)):
            with source.attempt(file):
                items += rules.read(source, file, loaded.get(label))
    if ws.deadline is not None and any(vendors.may_hold_token(item.text) for item in items):
        raise OutOfTimeError  # Loading the vendors' rules may take longer than a hook has.
    import_items(ws, source, items, request, audits=False)
    for problem in (*source.skipped, *source.warnings)[:MOST_NOTICES]:
        ws.notice(f"{problem.file}{f':{problem.line}' if problem.line else ''}: {problem.cause}")
