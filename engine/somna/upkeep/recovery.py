"""Bring back each store in reach that is damaged or gone."""

from collections.abc import Iterator
from contextlib import closing

from somna import clock
from somna.api.base import Scope
from somna.api.results import RecoverResult, Recovery
from somna.api.writes import Nothing
from somna.errors import SomnaError, refusal_by_system
from somna.exchange.locks import alone
from somna.store import database, location, log, registry, snapshots, soundness
from somna.store.connection import Connection
from somna.store.repair import repair
from somna.workspace import Workspace
from somna.writing.encoding import catch_up


def recover(ws: Workspace, request: Nothing) -> RecoverResult:
    ws.refresh()
    recoveries = list(_recover_all(ws))
    if not recoveries:
        raise SomnaError("not_found", "There is no store here, and no snapshot of one.")
    for store in ws.stores():
        if any(each.scope == store.scope and each.state == "recovered" for each in recoveries):
            catch_up(ws, store)
    return RecoverResult(stores=recoveries)


def is_lost(ws: Workspace, scope: Scope) -> bool:
    """Whether a store has gone from its place, and left a snapshot."""
    path = ws.store_file(scope)
    return not database.exists(path) and bool(snapshots.of_place(ws.home, path))


def fault_in(ws: Workspace, scope: Scope) -> SomnaError | None:
    try:
        for store in ws.stores(scope):
            with store.reading():
                soundness.check_file(store.db)
                soundness.check_tables(store.db)
    except SomnaError as error:
        return error
    except OSError as error:
        return refusal_by_system(error)
    return None


def _recover_all(ws: Workspace) -> Iterator[Recovery]:
    for scope in ws.scopes:
        path = ws.store_file(scope)
        if database.exists(path) or is_lost(ws, scope):
            location.prepare(path.parent)
            with alone(path, "recover"):
                yield _recover(ws, scope)


def _recover(ws: Workspace, scope: Scope) -> Recovery:
    path, fault = ws.store_file(scope), fault_in(ws, scope)
    if fault and fault.code != "store_damaged":
        raise fault
    for store in () if fault else ws.stores(scope):
        return Recovery(scope=scope, path=str(path), state="sound", events=log.size(store.db))
    ws.close()
    done = repair(path, ws.home, ws.progress("Recovering"))
    if scope == "project":
        registry.note(ws.home, ws.project)
    reaches = None
    if done.snapshot:
        with closing(Connection(done.snapshot)) as db:
            reaches = last.time if (last := log.last(db)) else None
    return Recovery(
        scope=scope,
        path=str(path),
        state="recovered",
        events=done.events,
        snapshot=str(done.snapshot) if done.snapshot else None,
        snapshot_reaches=clock.to_datetime(reaches),
        salvaged=done.salvaged,
        missing=done.missing,
        kept_in=str(done.kept_in) if done.kept_in else None,
    )
