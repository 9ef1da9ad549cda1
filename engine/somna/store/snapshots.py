"""A store's last few backups. They lie in the user's home, so that they outlive a clone."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from somna.clock import DAY
from somna.documents import overwrite
from somna.store import backups, database, location, log
from somna.store.database import Store

FOLDER = "snapshots"
KEPT = 5
GROWTH = 1.1  # Within a day, a snapshot is worth its cost once the log has grown so much.

_LABEL = "source.json"


class _Source(msgspec.Struct):
    """Whose snapshots a folder holds, and how far the last one reaches."""

    path: bytes
    replica: str
    day: int
    position: int = 0
    last_event: str | None = None

    @property
    def is_gone(self) -> bool:
        return not database.exists(Path(os.fsdecode(self.path)))


def take(home: Path, store: Store, root: Path, now: int) -> Path:
    name = root.name if store.scope == "project" else store.scope
    source = _source_of(store, now)
    folder, _ = _current(home, store)
    if folder is None:
        folder = home / FOLDER / f"{name[:80]}-{os.urandom(4).hex()}"
        for each in (home, folder.parent, folder):
            location.prepare(each)
        _label(folder, _Source(source.path, source.replica, source.day))
    file = backups.take(store.db, folder, store.scope, KEPT)
    _label(folder, source)
    if store.writable:
        overwrite(_tag_of(store.path), source.replica.encode())
    return file


def is_due(home: Path, store: Store, now: int, *, sparing: bool) -> bool:
    """Whether the log has news, and if `sparing`, enough to be worth a copy of all of it."""
    present = _source_of(store, now)
    folder, last = _current(home, store)
    if folder is None or last is None or last.path != present.path or not backups.listed(folder):
        return present.position > 0
    if store.writable and not _tag_of(store.path).exists():
        return True
    if sparing and last.day == present.day:
        return present.position > last.position * GROWTH
    return present.position != last.position


def ahead_of(home: Path, store: Store) -> list[Path]:
    """Snapshots with events that the store has lost, as when an old copy was put in its place."""
    folders = (folder for folder, source in _own(home, store) if not _has_all(store, source))
    return [file for folder in folders for file in backups.listed(folder)[-1:]]


def of_place(home: Path, path: Path, replicas: Collection[str] = ()) -> list[Path]:
    """Those of a store that may be unreadable or gone, the newest first.

    `replicas` are those that wrote what is left of it. They tell it from an earlier store in
    the same place.
    """
    ranked = []
    with suppress(OSError):
        replicas = {*replicas, _tag_of(path).read_text("ascii", "replace")}
    for folder, source in _folders(home):
        is_here, is_kin = source.path == os.fsencode(path), source.replica in replicas
        if (is_here or (is_kin and source.is_gone)) and backups.listed(folder):
            ranked.append((is_kin, is_here, source.day, source.position, folder))
    return backups.listed(max(ranked)[-1])[::-1] if ranked else []


def own_folders(home: Path, store: Store) -> list[Path]:
    return [folder for folder, _ in _own(home, store)]


def all_folders(home: Path) -> list[Path]:
    return sorted((home / FOLDER).glob("*/"))


def _current(home: Path, store: Store) -> tuple[Path, _Source] | tuple[None, None]:
    """Never one that is ahead of the store, whose snapshots would be pushed out."""
    found = [each for each in _own(home, store) if _has_all(store, each[1])]
    return max(found, key=lambda each: each[1].position) if found else (None, None)


def _own(home: Path, store: Store) -> Iterator[tuple[Path, _Source]]:
    """A store that was moved keeps its snapshots. One that was copied gets its own."""
    replica, path = log.replica(store.db), os.fsencode(store.path)
    for folder, source in _folders(home):
        if source.replica == replica and (source.path == path or source.is_gone):
            yield folder, source


def _has_all(store: Store, source: _Source) -> bool:
    return source.last_event is None or log.contains(store.db, source.last_event)


def _folders(home: Path) -> Iterator[tuple[Path, _Source]]:
    for folder in all_folders(home):
        with suppress(OSError, ValueError):
            yield folder, msgspec.json.decode((folder / _LABEL).read_bytes(), type=_Source)


def _source_of(store: Store, now: int) -> _Source:
    db, path = store.db, os.fsencode(store.path)
    last = log.last(db)
    last_id = last.id if last else None
    return _Source(path, log.replica(db), now // DAY, log.last_position(db), last_id)


def _tag_of(path: Path) -> Path:
    """It names the store's replica, for when the store has moved and cannot be read."""
    return path.with_suffix(".replica")


def _label(folder: Path, source: _Source) -> None:
    overwrite(folder / _LABEL, msgspec.json.encode(source))
