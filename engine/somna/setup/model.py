"""Get an encoder, and bring the stores' vectors up to date with it."""

import os
from contextlib import suppress
from pathlib import Path

from somna import settings
from somna.api.results import ModelResult
from somna.api.writes import PullModel
from somna.encoder import files
from somna.encoder.download import download
from somna.encoder.profiles import DEFAULT_MODEL
from somna.errors import SomnaError
from somna.workspace import Workspace
from somna.writing.encoding import catch_up

PATIENCE_SECONDS = 30  # With a silent hub.


def pull_model(ws: Workspace, request: PullModel) -> ModelResult:
    name = request.name or ws.model.name or DEFAULT_MODEL
    if not files.is_hub_name(name):
        name = str(Path(os.path.expanduser(name)).absolute())
    fetch(ws, name, PATIENCE_SECONDS)
    if ws.model.override and name != ws.model.name:
        ws.notice(f"SOMNA_MODEL is set, so {name} is not used until that changes.")
    if request.name or not ws.model.override:
        _choose(ws, name)
    return ModelResult(model=name, encoded=sum(catch_up(ws, store) for store in ws.stores()))


def fetch(ws: Workspace, name: str, patience: float) -> None:
    """Download a model unless a sound copy is here, and prove that it loads."""
    advance = ws.progress(f"Downloading {name}")
    try:
        if _loads(name):
            return
    except SomnaError:
        if not files.is_hub_name(name):
            raise
    else:
        download(name, advance, patience=patience, again=False)
        with suppress(SomnaError):  # The client takes what its cache still holds on trust.
            if _loads(name):
                return
    download(name, advance, patience=patience, again=True)
    if not _loads(name):
        raise SomnaError("model_unavailable", f"{name} did not arrive in {files.hub_cache()}.")


def _loads(name: str) -> bool:
    """False if it is not here. Raises if it is broken."""
    if (found := files.find(name)) is None:
        return False
    from somna.encoder.model import load

    load(found)
    return True


def _choose(ws: Workspace, name: str) -> None:
    """Record the choice beside the project's store or, outside a project, the user's."""
    if name != (ws.settings.model or DEFAULT_MODEL):
        folder = ws.project.folder if ws.stores("project") else ws.home
        folder.mkdir(0o700, parents=True, exist_ok=True)
        settings.save(folder, "model", name)
        ws.refresh()
