"""Give a project its store."""

import os
import shutil
from contextlib import closing, nullcontext, suppress
from pathlib import Path

from somna import settings, snapshots
from somna.api.agents import Export
from somna.api.results import InitResult
from somna.api.writes import Init
from somna.briefing.rules import export
from somna.code import git
from somna.documents import draft_beside
from somna.encoder.files import NO_MODEL
from somna.errors import SomnaError
from somna.exchange.sharing.standing import standing
from somna.history import index as history_file
from somna.setup.model import fetch
from somna.store import backups, database, location, log, notebook, registry, salvage
from somna.store.connection import Connection
from somna.store.database import Store
from somna.workspace import Workspace
from somna.writing.encoding import catch_up

PATIENCE_SECONDS = 5  # With a silent hub. It is short, since words alone will do for now.


def init(ws: Workspace, request: Init) -> InitResult:
    moved_from = _settle_here(ws) if request.here else None
    created = ws.create_store("project")
    [store] = ws.stores("project")
    if created:
        snapshots.tell_of_earlier(ws, store)
    registry.note(ws.home, ws.project)
    failure = None
    if request.no_model:
        settings.save(ws.project.folder, "model", NO_MODEL)
        ws.refresh()
    elif ws.model.wanted:
        try:
            fetch(ws, ws.model.wanted, PATIENCE_SECONDS)
        except SomnaError as error:
            has_advice = "`somna model pull`" in error.message
            failure = error.message + ("" if has_advice else " `somna model pull` tries again.")
        else:
            for each in ws.stores():
                catch_up(ws, each)
    model, note = (None, failure) if failure else ws.model.status()
    return InitResult(
        store=str(ws.project.folder),
        created=created,
        moved_from=str(moved_from) if moved_from else None,
        model=model.name if model else None,
        model_note=note,
        rule_files=[] if request.no_rules else export(ws, Export()).files,
        sharing=standing(ws),
    )


def _settle_here(ws: Workspace) -> Path | None:
    """Make `.somna` the project's store folder, and return the folder that it was moved from."""
    project = ws.project = location.locate(ws.start, joins=False)
    if project.git_dir is None or project.folder.name == location.LOCAL_FOLDER:
        return None
    existing = ws.stores("project")
    checkout = location.main_checkout(project)
    if checkout is None or not os.access(checkout, os.W_OK):
        checkout = project.root
        if existing and existing[0].writable:
            message = "Removing this worktree would delete the store, so it stays where it is."
            raise SomnaError("refused", message)
        ws.notice("This is a worktree: removing it deletes what is stored from now on.")
    folder = checkout / location.LOCAL_FOLDER
    location.prepare(folder)
    ws.project = location.Project(project.root, folder, project.git_dir)
    ws.notice(f"`git clean -x` deletes {folder}, and all its memories. Add `-e .somna` to it.")
    if not existing:
        return None
    _move(existing[0], ws.project.file)
    ws.close()
    if existing[0].writable:
        git.remove_folder(project.folder)
    if project.folder.exists():
        ws.notice(f"Could not remove {project.folder}. It is no longer used; delete it.")
    return project.folder


def _move(store: Store, file: Path) -> None:
    """Hold the write lock until the new file is in place, so that no write lands in the old one."""
    old_folder = store.path.parent
    location.copy_own_files(old_folder, file.parent, replace=False)
    database.note_replica(file, log.replica(store.db))
    with suppress(OSError):
        shutil.copy(old_folder / notebook.FILE_NAME, file.parent)
    if (history := old_folder / history_file.FILE_NAME).exists():
        with closing(Connection(history)) as db:
            (file.parent / history.name).unlink(missing_ok=True)
            db.copy_to(file.parent / history.name)
    for name in (backups.FOLDER, salvage.FOLDER):
        if (old_folder / name).exists():
            shutil.copytree(old_folder / name, file.parent / name, dirs_exist_ok=True)
    draft = draft_beside(file)
    try:
        with store.locked() if store.writable else nullcontext():
            # A connection cannot copy itself from inside a transaction.
            with closing(Connection(store.path)) if store.writable else nullcontext(store.db) as db:
                db.copy_to(draft)
            if not database.publish(draft, file):
                raise SomnaError("refused", f"{file} appeared meanwhile, so nothing was moved.")
            if store.writable:
                with suppress(OSError):  # Windows keeps an open file; it goes with its folder.
                    store.path.unlink()
    finally:
        draft.unlink(missing_ok=True)
