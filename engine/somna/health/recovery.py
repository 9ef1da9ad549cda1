"""Bring back each store in reach that is damaged or gone."""

from somna import clock, snapshots
from somna.api.base import Scope
from somna.api.results import RecoverResult, Recovery
from somna.api.writes import Nothing
from somna.errors import SomnaError, refusal_by_system
from somna.exchange.locks import alone
from somna.reading import current
from somna.reading.view import View
from somna.store import database, location, log, registry, soundness
from somna.store.repair import repair
from somna.workspace import Workspace
from somna.writing.encoding import catch_up


def recover(ws: Workspace, request: Nothing) -> RecoverResult:
    """One store's failure does not keep the other from its recovery."""
    ws.refresh()
    done, failures = [], []
    for scope in ws.scopes:
        if database.exists(path := ws.store_file(scope)) or snapshots.is_lost(ws, scope):
            try:
                location.prepare(path.parent)
                with alone(path, "recover"):
                    done.append(_recover(ws, scope))
            except SomnaError as error:
                failures.append(error)
    if failures:
        for each in (each for each in done if each.state == "recovered"):
            ws.notice(f"Recovered {each.path}.")
        raise failures[0]
    if not done:
        advice = f"`somna load` takes any that is in {ws.home / snapshots.FOLDER}."
        raise SomnaError("not_found", f"There is no store here, and no snapshot of one. {advice}")
    return RecoverResult(stores=done)


def fault_in(view: View, scope: Scope, *, tries_writing: bool = False) -> SomnaError | None:
    try:
        for store in view.stores(scope):
            with soundness.suspecting(store.db), store.reading():
                soundness.check_file(store.db)
                soundness.check_tables(store.db)
            if tries_writing and store.writable:
                store.db.rows("DELETE FROM meta WHERE 0")  # A damaged header may forbid only that.
    except SomnaError as error:
        return error
    except OSError as error:
        return refusal_by_system(error)
    return None


def _recover(ws: Workspace, scope: Scope) -> Recovery:
    path, fault = ws.store_file(scope), fault_in(ws.view, scope, tries_writing=True)
    if fault and fault.code != "store_damaged":
        raise fault
    for store in () if fault else ws.stores(scope):
        snapshots.tell_of_earlier(ws, store)
        return Recovery(scope=scope, path=str(path), state="sound", events=log.size(store.db))
    ws.close()
    done = repair(path, snapshots.to_recover_from(ws, scope), ws.progress("Recovering"))
    if done.snapshot and not done.kept_in:
        location.copy_own_files(done.snapshot.parent, path.parent, replace=False)
    if scope == "project":
        registry.note(ws.home, ws.project)
    [store] = ws.stores(scope)
    catch_up(ws, store)
    last = None if done.was_whole else log.last(store.db)
    return Recovery(
        scope=scope,
        path=str(path),
        state="recovered",
        events=log.size(store.db),
        snapshot=str(done.snapshot) if done.snapshot else None,
        salvaged=done.salvaged,
        missing=done.missing,
        reaches=clock.to_datetime(last.time) if last else None,
        unvetted=len(current.undecided(ws.view, store)),
        kept_in=str(done.kept_in) if done.kept_in else None,
    )
