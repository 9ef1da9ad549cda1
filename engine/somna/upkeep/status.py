"""Report on the stores and the encoder, without loading the encoder."""

from somna.api.results import RevisionResult, StatusResult, StoreStatus
from somna.api.writes import Nothing
from somna.encoder import files
from somna.encoder.files import ModelFiles
from somna.errors import SomnaError
from somna.store import location, log, migrations, selection, vectors
from somna.store.database import Store
from somna.workspace import Workspace


def status(ws: Workspace, request: Nothing) -> StatusResult:
    model, note = model_status(ws)
    if outer := location.hidden_by(ws.project):
        ws.notice(f"This folder has a store of its own, so that of {outer.root} is not used here.")
    return StatusResult(
        store=str(ws.project.folder) if ws.stores("project") else None,
        model=model.name if model else None,
        model_note=note,
        root=str(ws.project.root),
        stores=[_store_status(ws, store, model) for store in ws.stores()],
    )


def model_status(ws: Workspace) -> tuple[ModelFiles | None, str | None]:
    """The encoder's files, or else why there are none."""
    if ws.model_name is None:
        if ws.model_override:
            return None, "SOMNA_MODEL turns the encoder off."
        return None, "The settings turn the encoder off; `somna model pull` turns it on."
    try:
        found = files.find(ws.model_name)
    except SomnaError as error:
        return None, error.message
    return found, None if found else f"{ws.model_name} is not downloaded; run `somna model pull`."


def _store_status(ws: Workspace, store: Store, model: ModelFiles | None) -> StoreStatus:
    return StoreStatus(
        scope=store.scope,
        folder=str(store.path.parent),
        format=migrations.format_of(store.db),
        read_only=not store.writable,
        bytes=store.db.value("PRAGMA page_count") * store.db.value("PRAGMA page_size"),
        events=log.size(store.db),
        memories=selection.count_by_state(store.db, ws.now),
        disputed=selection.Selection(now=ws.now, disputed=True).count(store.db),
        unencoded=vectors.count_missing(store.db, model.fingerprint) if model else 0,
    )


def revision(ws: Workspace, request: Nothing) -> RevisionResult:
    marks = (
        f"{log.replica(store.db)[:6]}.{log.last_position(store.db)}.{log.local_changes(store.db)}"
        for store in ws.stores()
    )
    return RevisionResult(
        revision="-".join(marks),
        root=str(ws.project.root),
        is_project=bool(ws.project.git_dir or ws.stores("project")),
    )
