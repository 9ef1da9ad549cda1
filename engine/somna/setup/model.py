"""Get an encoder, and bring the stores' vectors up to date with it."""

import os
from contextlib import suppress
from pathlib import Path

from somna import settings
from somna.api.results import ModelResult
from somna.api.writes import PullModel
from somna.encoder import files
from somna.encoder.choice import full_name
from somna.encoder.download import download
from somna.encoder.files import ModelFiles
from somna.encoder.preparing import prepare
from somna.encoder.profiles import ALIASES, DEFAULT_MODEL
from somna.errors import SomnaError, bad_field
from somna.store import vectors
from somna.workspace import Workspace
from somna.writing.encoding import catch_up

PATIENCE_SECONDS = 30  # With a silent hub.


def pull_model(ws: Workspace, request: PullModel) -> ModelResult:
    name = full_name(request.name or ws.model.wanted or DEFAULT_MODEL)
    if name is None:
        raise bad_field(
            "invalid_params", "name", "is no model. To use none, run `somna init --no-model`."
        )
    if not files.is_hub_name(name):
        name = str(Path(os.path.expanduser(name)).absolute())
    found = fetch(ws, name, PATIENCE_SECONDS)
    if request.name or not ws.model.override:
        _choose(ws, name)
    if name != ws.model.wanted:
        ws.notice(f"SOMNA_MODEL is set, so {name} is not used until that changes.")
    # From a project, the user's store keeps its other vectors, for projects with other encoders.
    for store in ws.stores()[:1] if not ws.model.override else ():
        if store.writable:
            with store.locked():
                vectors.keep_only(store.db, found.vector_key)
    return ModelResult(model=name, encoded=sum(catch_up(ws, store) for store in ws.stores()))


def fetch(ws: Workspace, name: str, patience: float) -> ModelFiles:
    """Download a model unless a sound copy is here, and prove that it loads."""
    try:
        if found := _load(name):
            return found
    except SomnaError:
        if not files.is_hub_name(name):
            raise
    advance = ws.progress(f"Downloading {name}")
    download(name, advance, patience=patience, again=False)
    with suppress(SomnaError):  # The client takes what its cache still holds on trust.
        return _prepare(ws, name)
    download(name, advance, patience=patience, again=True)
    return _prepare(ws, name)


def _prepare(ws: Workspace, name: str) -> ModelFiles:
    (advance := ws.progress("Preparing the encoder"))(0, 1)
    prepare(name)
    if (found := _load(name)) is None:
        raise SomnaError("model_unavailable", f"{name} did not arrive in {files.hub_cache()}.")
    advance(1, 1)
    return found


def _load(name: str) -> ModelFiles | None:
    """`None` if it is not here. Raises if it is broken."""
    if (found := files.find(name)) is None:
        return None
    from somna.encoder.model import load

    return load(found).files


def _choose(ws: Workspace, name: str) -> None:
    """Record the choice beside the project's store or, outside a project, the user's."""
    if name != full_name(ws.settings.model or DEFAULT_MODEL):
        folder = ws.project.folder if ws.stores("project") else ws.home
        folder.mkdir(0o700, parents=True, exist_ok=True)
        settings.save(folder, "model", next((a for a in ALIASES if ALIASES[a] == name), name))
        ws.refresh()
