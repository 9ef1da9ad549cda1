"""Get an encoder, and bring the stores' vectors up to date with it."""

from pathlib import Path

from somna import settings
from somna.api.results import ModelResult
from somna.api.writes import PullModel
from somna.encoder import files
from somna.errors import SomnaError
from somna.workspace import Workspace
from somna.writing.encoding import catch_up


def pull_model(ws: Workspace, request: PullModel) -> ModelResult:
    name = request.name or ws.model_name or files.DEFAULT_MODEL
    if not files.is_hub_name(name):
        name = str(Path(name).expanduser().absolute())
    fetch(ws, name)
    if ws.model_override and (not ws.model_name or files.find(name) != files.find(ws.model_name)):
        ws.notice(f"SOMNA_MODEL is set, so {name} is not used until that changes.")
    if request.name or not ws.model_override:
        _choose(ws, name)
    return ModelResult(model=name, encoded=sum(catch_up(ws, store) for store in ws.stores()))


def fetch(ws: Workspace, name: str) -> None:
    """Download a model unless a sound copy is here, and prove that it loads."""
    from somna.encoder.model import load

    damaged = False
    try:
        if found := files.find(name):
            load(found)
            return
    except SomnaError:
        if not files.is_hub_name(name):
            raise
        damaged = True
    from somna.encoder.download import download

    download(name, ws.progress(f"Downloading {name}"), again=damaged)
    found = files.find(name)
    if found is None:
        raise SomnaError("model_unavailable", f"{name} did not arrive in {files.hub_cache()}.")
    load(found)


def _choose(ws: Workspace, name: str) -> None:
    """Record the choice beside the project's store or, outside a project, the user's."""
    if name != (ws.settings.model or files.DEFAULT_MODEL):
        folder = ws.project.folder if ws.stores("project") else ws.home
        folder.mkdir(0o700, parents=True, exist_ok=True)
        settings.save(folder, "model", name)
        ws.refresh()
