"""Report on the stores and the encoder."""

from zlib import crc32

from somna.api.results import RevisionResult, StatusResult, StoreStatus, Usage
from somna.api.writes import Nothing
from somna.encoder.files import ModelFiles
from somna.errors import SomnaError
from somna.exchange.sharing.standing import standing
from somna.history import index as history_file
from somna.reading import current
from somna.reading.selection import Selection
from somna.reading.view import View
from somna.store import catalog, location, log, migrations, vectors
from somna.store.database import Store
from somna.store.notebook import Notebook
from somna.workspace import Workspace


def status(ws: Workspace, request: Nothing) -> StatusResult:
    model, note = ws.model.status()
    if outer := location.hidden_by(ws.project):
        ws.notice(f"This folder has a store of its own, so that of {outer.root} is not used here.")
    if refusal := ws.view.checkout.refusal:
        ws.notice(refusal)
    return StatusResult(
        store=str(ws.project.folder) if ws.stores("project") else None,
        model=model.name if model else None,
        model_note=note,
        root=str(ws.project.root),
        stores=[_store_status(ws.view, store, model) for store in ws.stores()],
        sharing=standing(ws),
        history=_history(ws),
        usage=_usage(ws),
    )


def _history(ws: Workspace) -> dict[str, int] | None:
    try:
        with history_file.opened(ws.project) as index:
            return index.counts()
    except SomnaError as error:
        if error.code != "not_found":
            ws.notice(error.message)
        return None


def _usage(ws: Workspace) -> Usage | None:
    with Notebook.beside(ws.stores(), create=False) as notebook:
        totals = dict(zip(Usage.__struct_fields__, notebook.totals(ws.now), strict=True))
    return Usage(**totals) if totals["sessions"] else None


def _store_status(view: View, store: Store, model: ModelFiles | None) -> StoreStatus:
    return StoreStatus(
        scope=store.scope,
        folder=str(store.path.parent),
        format=migrations.format_of(store.db),
        read_only=not store.writable,
        bytes=store.db.value("PRAGMA page_count") * store.db.value("PRAGMA page_size"),
        events=log.size(store.db),
        memories=current.count_by_state(view, store),
        disputed=Selection(view, disputed=True).count(store.db),
        unencoded=vectors.count_missing(store.db, model.vector_key) if model else 0,
        unvetted=len(current.undecided(view, store)),
    )


def revision(ws: Workspace, request: Nothing) -> RevisionResult:
    marks = (
        f"{log.replica(store.db)[:6]}.{log.last_position(store.db)}.{log.local_changes(store.db)}"
        for store in ws.stores()
    )
    has_branches = any(catalog.has_works(store.db) for store in ws.stores("project"))
    head = [ws.view.checkout.head or ""] if has_branches else []
    stated = [each for each in map(ws.view.stated, ws.stores()) if each.absent or each.reworded]
    rules = [f"{crc32(repr((sorted(s.absent), s.reworded)).encode()):x}" for s in stated]
    return RevisionResult(
        revision="-".join([*marks, *head, *rules]),
        root=str(ws.project.root),
        is_project=bool(ws.project.git_dir or ws.stores("project")),
    )
