"""A store's last few backups. They lie in the user's home, so that they outlive a clone."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from somna.api.base import Scope
from somna.clock import DAY
from somna.code import git
from somna.documents import overwrite
from somna.errors import SomnaError
from somna.store import backups, database, location, log
from somna.store.database import Store
from somna.workspace import Workspace

FOLDER = "snapshots"
KEPT = 5
LOST = "This project's store is gone. `somna recover` brings back its last snapshot."
GROWTH = 1.1  # Within a day, a snapshot is worth its cost once the log has grown so much.

_LABEL = "source.json"


class _Source(msgspec.Struct, kw_only=True):
    """Whose snapshots a folder holds, and how far the last one reaches."""

    path: bytes
    replica: str
    root_commit: str | None = None  # Tells the project from a later one in the same place.
    day: int = 0
    position: int = 0
    last_event: str | None = None

    @property
    def file(self) -> Path:
        return Path(os.fsdecode(self.path))

    @property
    def is_gone(self) -> bool:
        is_replaced = database.noted_replica(self.file) not in (None, self.replica)
        return is_replaced or not database.exists(self.file)


_Shelf = tuple[Path, _Source]


def take(ws: Workspace, store: Store) -> Path:
    last, position = log.last(store.db), log.last_position(store.db)
    folder, source = _current(ws, store) or _begin(ws, store)
    file = backups.take(store.db, folder, store.scope, KEPT)
    location.copy_own_files(store.path.parent, folder)
    source.path, source.day = os.fsencode(store.path), ws.now // DAY
    source.position, source.last_event = position, last.id if last else None
    source.root_commit = source.root_commit or _root_commit(ws, store.scope)
    overwrite(folder / _LABEL, msgspec.json.encode(source))
    if store.writable:
        database.note_replica(store.path, source.replica)
    return file


def take_if_due(ws: Workspace, store: Store, *, unasked: bool) -> None:
    """Unasked, it says nothing of a home that it may not write to, as in a sandbox."""
    try:
        if _is_due(ws, store, sparing=unasked):
            take(ws, store)
    except (SomnaError, OSError) as error:
        is_damage = isinstance(error, SomnaError) and error.code == "store_damaged"
        if is_damage and not unasked:
            raise
        if is_damage or not unasked:
            ws.notice(f"No snapshot was taken: {error}")


def renew(ws: Workspace, store: Store) -> None:
    """After a write that no recovery may take back, such as making a memory private."""
    if _current(ws, store):
        take(ws, store)


def to_recover_from(ws: Workspace, scope: Scope) -> list[Path]:
    """Those of a store that may be unreadable or gone, the newest first."""
    file = ws.store_file(scope)
    if replica := database.noted_replica(file):
        shelves = [shelf for shelf in _shelves(ws) if shelf[1].replica == replica]
    else:
        shelves = list(_left_here(ws, scope))
    ranked = [
        (source.file == file, source.is_gone, source.day, source.position, folder)
        for folder, source in shelves
        if backups.listed(folder)
    ]
    return backups.listed(max(ranked)[-1])[::-1] if ranked else []


def is_lost(ws: Workspace, scope: Scope) -> bool:
    """Whether a store has gone from its place, and left a snapshot."""
    return not database.exists(ws.store_file(scope)) and bool(to_recover_from(ws, scope))


def tell_if_lost(ws: Workspace) -> None:
    """So that a read does not pass for that of an empty store."""
    if is_lost(ws, "project"):
        ws.notice(LOST)


def with_more_than(ws: Workspace, store: Store) -> list[Path]:
    """Snapshots with events that the store lacks: it is an old copy, or was begun anew."""
    shelves = dict([*_own(ws, store), *_left_here(ws, store.scope)])
    folders = (folder for folder, source in shelves.items() if not _has_all(store, source))
    return [file for folder in folders for file in backups.listed(folder)[-1:]]


def tell_of_earlier(ws: Workspace, store: Store) -> None:
    for snapshot in with_more_than(ws, store):
        ws.notice(f"A snapshot has memories that this store lacks: `somna load {snapshot}`.")


def folders_to_purge(ws: Workspace, store: Store) -> dict[Path, bool]:
    """Each with whether it is the store's own. Those of another store that lives are its affair."""
    labelled, own = dict(_shelves(ws)), dict(_own(ws, store))
    return {
        folder: folder in own
        for folder in sorted((ws.home / FOLDER).glob("*/"))
        if folder in own or folder not in labelled or labelled[folder].is_gone
    }


def _is_due(ws: Workspace, store: Store, *, sparing: bool) -> bool:
    """Whether the log has news, and if `sparing`, enough to be worth a copy of all of it."""
    position = log.last_position(store.db)
    folder, last = _current(ws, store) or (None, None)
    if folder is None or last is None or last.file != store.path or not backups.listed(folder):
        return position > 0
    if sparing and last.day == ws.now // DAY:
        return position > last.position * GROWTH
    return position != last.position


def _begin(ws: Workspace, store: Store) -> _Shelf:
    """It is labelled first, so that no snapshot is ever nobody's."""
    name = ws.project.root.name[:80] if store.scope == "project" else store.scope
    folder = ws.home / FOLDER / f"{name}-{os.urandom(4).hex()}"
    for each in (ws.home, folder.parent, folder):
        location.prepare(each)
    source = _Source(path=os.fsencode(store.path), replica=log.replica(store.db))
    overwrite(folder / _LABEL, msgspec.json.encode(source))
    return folder, source


def _current(ws: Workspace, store: Store) -> _Shelf | None:
    """Never one that is ahead of the store, whose snapshots would be pushed out."""
    behind = (shelf for shelf in _own(ws, store) if _has_all(store, shelf[1]))
    return max(behind, key=lambda shelf: shelf[1].position, default=None)


def _own(ws: Workspace, store: Store) -> Iterator[_Shelf]:
    """A store that was moved keeps its snapshots. One that was copied gets its own."""
    replica = log.replica(store.db)
    for folder, source in _shelves(ws):
        if source.replica == replica and (source.file == store.path or source.is_gone):
            yield folder, source


def _left_here(ws: Workspace, scope: Scope) -> Iterator[_Shelf]:
    """Those of any store that this project has had, in `.git` or in `.somna`."""
    places = location.places(ws.project) if scope == "project" else [ws.store_file(scope)]
    for folder, source in _shelves(ws):
        if source.file in places and _may_have(ws.project, source.root_commit):
            yield folder, source


def _may_have(project: location.Project, commit: str | None) -> bool:
    """True also if git cannot tell, so that a lost store does not pass for an empty one."""
    if commit is None or git.run(project.root, "cat-file", "-t", commit):
        return True
    return project.git_dir is not None and git.refusal(project.root) is not None


def _has_all(store: Store, source: _Source) -> bool:
    return source.last_event is None or log.contains(store.db, source.last_event)


def _shelves(ws: Workspace) -> Iterator[_Shelf]:
    for label in sorted((ws.home / FOLDER).glob(f"*/{_LABEL}")):
        with suppress(OSError, ValueError):
            yield label.parent, msgspec.json.decode(label.read_bytes(), type=_Source)


def _root_commit(ws: Workspace, scope: Scope) -> str | None:
    if scope != "project" or ws.project.git_dir is None:
        return None
    roots = git.run(ws.project.root, "rev-list", "--first-parent", "--max-parents=0", "HEAD")
    return roots.decode().strip() if roots else None
