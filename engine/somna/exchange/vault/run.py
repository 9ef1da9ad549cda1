"""One pass over a vault: first take in what changed in its files, then write what changed here."""

from pathlib import Path

from somna.api.exchange import Vault
from somna.api.results import VaultResult
from somna.errors import SomnaError
from somna.exchange.locks import alone
from somna.exchange.vault import writing
from somna.exchange.vault.folder import Folder
from somna.exchange.vault.reading import Reading
from somna.store import vaults
from somna.store.database import Store
from somna.workspace import Workspace


def vault(ws: Workspace, request: Vault) -> VaultResult:
    path = ws.file(request.path)
    if path.exists() and not path.is_dir():
        raise SomnaError("refused", f"{path} is a file. Name a folder.")
    if ws.project.root.is_relative_to(path) and ws.project.git_dir and not request.user:
        raise SomnaError(
            "refused", f"{path} holds the project. Give the vault a folder of its own."
        )
    store = ws.store_for_writing("user" if request.user else "project")
    for other in ws.stores():
        if other is not store and path in vaults.folders(other.db):
            raise SomnaError("refused", f"{path} is the vault of the {other.scope}'s store.")
    with alone(store.path, "vault"):
        _follow_move(store, path)
        is_gone = not path.exists()
        path.mkdir(parents=True, exist_ok=True)
        folder = Folder(ws.view, path, store)
        if is_gone or (len(folder.entries) > 1 and not folder.contents and not folder.frozen):
            folder.entries.clear()  # To empty the folder is to start again, not to forget it all.
        try:
            Reading(ws, folder).run(adopt=request.adopt)
            folder.save()
            count = writing.write(ws, folder)
        finally:
            folder.entries[:] = [entry for entry in folder.entries if entry.path]
            folder.save()
    return VaultResult(folder=str(path), files=count, changes=folder.changes)


def _follow_move(store: Store, path: Path) -> None:
    """A vault that is gone, and most of whose files are in this new one, was moved."""
    known = vaults.folders(store.db)
    for old in () if path in known else (folder for folder in known if not folder.exists()):
        found = [(path / entry.path).exists() for entry in vaults.entries(store.db, old)]
        if 2 * sum(found) > len(found):
            with store.locked():
                vaults.move(store.db, old, path)
            return
