"""Remake everything that is derived, from the log or from the code."""

from somna.api.results import IndexResult, RebuildResult
from somna.api.writes import Nothing
from somna.errors import SomnaError
from somna.reading.view import View
from somna.store import catalog, log, projection, soundness
from somna.workspace import Workspace
from somna.writing.encoding import catch_up


def rebuild(ws: Workspace, request: Nothing) -> RebuildResult:
    stores = ws.stores()
    if not stores:
        raise SomnaError("not_found", "There is no store here. `somna init` makes one.")
    for store in stores:
        with store.reading():
            soundness.check_file(store.db)  # The tables may hold the last sound copy of a memory.
        with store.locked():
            projection.rebuild(store.db, ws.progress("Rebuilding"))
        catch_up(ws, store)
    return RebuildResult(
        events=sum(log.size(store.db) for store in stores),
        memories=sum(catalog.size(store.db) for store in stores),
    )


def index(view: View, request: Nothing) -> IndexResult:
    files, symbols = view.checkout.index.size()
    return IndexResult(files=files, symbols=symbols, parsed=view.checkout.index.parsed)
