"""One store on disk: creating it, opening it, and writing events to it."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from somna.api.base import Scope
from somna.documents import draft_beside, overwrite
from somna.store import arrivals, backups, edges, log, losses, migrations, projection
from somna.store.connection import PAGE_BYTES, Connection, busy, damaged, read_only, wal_of
from somna.store.events import (
    EVENT_FORMAT,
    EdgeFound,
    EdgeLinked,
    EdgeUnlinked,
    Event,
    MemoryConfirmed,
    MemoryPurged,
    MemoryRecorded,
    MemoryUpdated,
    MemoryVerified,
    Payload,
    is_journal,
    new_event_id,
)

C = TypeVar("C")

_COPY_ATTEMPTS = 5


class Author(msgspec.Struct, frozen=True, kw_only=True):
    """Who is writing, and through what."""

    name: str
    actor: str
    session: str | None
    surface: str


def file_in(folder: Path, scope: Scope) -> Path:
    """The names differ, so that a user's folder is never taken for a project's."""
    return folder / f"{scope}.db"


def exists(path: Path) -> bool:
    """Whether there is a store, sound or not. A lone write-ahead log is a store that is damaged."""
    return path.exists() or wal_of(path).exists()


def create(path: Path) -> bool:
    """Make an empty store appear whole or not at all; false if another process was first."""
    draft = draft_beside(path)
    try:
        replica = lay_out(draft, path)
        if is_first := publish(draft, path):
            with suppress(OSError):
                note_replica(path, replica)
        return is_first
    finally:
        draft.unlink(missing_ok=True)


def lay_out(draft: Path, path: Path, replica: str | None = None) -> str:
    """Return its replica. The write-ahead log is turned on last, so that the draft holds it all."""
    draft.touch(0o600)
    with closing(Connection(draft, shown_as=path)) as db:
        db.script(f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA journal_mode = OFF")
        migrations.run_steps(db)
        db.rows("INSERT INTO meta VALUES ('scope', ?)", [path.stem])
        db.rows("UPDATE meta SET value = coalesce(?, value) WHERE name = 'replica'", [replica])
        replica = log.replica(db)
        db.rows("PRAGMA journal_mode = WAL")
    return replica


def note_replica(path: Path, replica: str) -> None:
    """Beside the store, so that it can be told from others when it cannot be read."""
    if noted_replica(path) != replica:
        overwrite(path.with_suffix(".replica"), replica.encode())


def noted_replica(path: Path) -> str | None:
    with suppress(OSError), path.with_suffix(".replica").open("rb") as file:
        if re.fullmatch(rb"[0-9a-f]{16}", noted := file.read(17)):
            return noted.decode()
    return None


def require_content(path: Path) -> None:
    """Call it before opening: SQLite deletes the -wal file of an empty one."""
    if not path.is_file():
        raise damaged(path, "the file is missing, and only its -wal file is left")
    if not path.stat().st_size:
        raise damaged(path, "it is empty")


def publish(draft: Path, path: Path) -> bool:
    """Give a finished file its name, unless that is taken."""
    try:
        os.link(draft, path)
    except FileExistsError:
        return False
    except OSError:  # A file system without hard links.
        if path.exists():
            return False
        draft.replace(path)
    return True


class Store:
    def __init__(self, path: Path, scope: Scope) -> None:
        require_content(path)
        self.path = path
        self.scope: Scope = scope
        self.writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
        self._caches: dict[type, Any] = {}
        self._identity = self._identify()
        self._wal: int | None = None
        notes = losses.read(path)
        with ExitStack() as resources:
            self.db = Connection(path) if self.writable else self._open_copy(resources)
            resources.callback(self.db.close)
            self._upgrade()
            if self.writable and self.db.value("PRAGMA journal_mode") != "wal":
                self.db.rows("PRAGMA journal_mode = WAL")  # A backup that was copied into place.
            self.loss = losses.find(self.db, path, notes)
            self._wal = _inode(wal_of(path)) if self.writable else None
            self._resources = resources.pop_all()

    @property
    def backup_folder(self) -> Path:
        return self.path.parent / backups.FOLDER

    def cache(self, kind: type[C]) -> C:
        """The one instance of a class that readers keep from one operation to the next.

        Each checks for itself whether it still holds. docs/architecture.md lists them.
        """
        if kind not in self._caches:
            self._caches[kind] = kind()
        return cast("C", self._caches[kind])

    def is_outdated(self) -> bool:
        """Whether the file was moved or replaced, or changed under the copy that is being read."""
        return self._identify() != self._identity or (
            self._wal is not None and _inode(wal_of(self.path)) != self._wal
        )

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self.db.transaction(write=False):
            migrations.format_of(self.db)  # A later Somna may have migrated it since it was opened.
            yield

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A write transaction."""
        if not self.writable:
            raise read_only(self.path)
        with self.db.transaction(write=True):
            migrations.format_of(self.db)
            if self.is_outdated():  # Moved while this process waited for the lock.
                raise busy(self.path)
            before = log.last_position(self.db)
            yield
            last = losses.last_of(self.db) if log.last_position(self.db) != before else None
        if last:
            losses.note(self.path, last)

    @contextmanager
    def writing(self, author: Author, now: int, change: str) -> Iterator["Writer"]:
        with self.locked():
            yield Writer(self, author, now, change)

    def close(self) -> None:
        self._resources.close()

    def _upgrade(self) -> None:
        """To the current format, after a backup if a step is due."""
        version = migrations.format_of(self.db)
        is_due = version < len(migrations.STEPS)
        if is_due and self.writable:
            backups.take(self.db, self.backup_folder, f"format-{version}")
        if is_due or projection.generation(self.db) is None:
            migrations.run_steps(self.db)

    def _identify(self) -> object:
        if self.writable:
            return _inode(self.path, unless_empty=True)
        stats = [file.stat() for file in (self.path, wal_of(self.path)) if file.exists()]
        return [(stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats]

    def _open_copy(self, resources: ExitStack) -> Connection:
        """SQLite cannot open a WAL database where it may not create files, even to read."""
        import shutil
        import tempfile

        copy = Path(resources.enter_context(tempfile.TemporaryDirectory()), self.path.name)
        for _ in range(_COPY_ATTEMPTS):
            self._identity = self._identify()
            shutil.copyfile(self.path, copy)
            try:
                shutil.copyfile(wal_of(self.path), wal_of(copy))
            except FileNotFoundError:
                wal_of(copy).unlink(missing_ok=True)
            if not self.is_outdated():
                return Connection(copy, shown_as=self.path)
        raise busy(self.path)


class Writer:
    """Appends events inside one transaction. Each takes effect before the next is written."""

    def __init__(self, store: Store, author: Author, now: int, change: str) -> None:
        self.store = store
        self.now = now
        self.change = change
        self.has_written = False
        self.has_withdrawn = False  # Made a memory private, or purged it.
        self._author = author
        self._replica = log.replica(store.db)
        self._counter = log.last_counter(store.db)

    def emit(
        self, payload: Payload, subject: str, other: str | None = None, session: str | None = None
    ) -> None:
        assert not isinstance(payload, MemoryRecorded), "A new memory goes through admission.py."
        self.emit_admitted(payload, subject, other, session)

    def emit_admitted(
        self, payload: Payload, subject: str, other: str | None, session: str | None
    ) -> None:
        self._counter += 1
        event = Event(
            id=new_event_id(),
            replica=self._replica,
            counter=self._counter,
            time=self.now,
            format=EVENT_FORMAT,
            author=self._author.name,
            actor=self._author.actor,
            session=session or self._author.session,
            surface=self._author.surface,
            change=self.change,
            type=payload.type,
            subject=subject,
            other=other,
            payload=msgspec.json.encode(payload),
        )
        log.append(self.store.db, [event])
        if not self.has_written:
            projection.mark_days(self.store.db, [event])
        self.has_written = True
        if isinstance(payload, MemoryPurged | MemoryUpdated):
            self.has_withdrawn |= getattr(payload, "private", True) is True
        if isinstance(payload, MemoryConfirmed | MemoryVerified) and event.actor == "person":
            arrivals.judge(self.store.db, subject, accepted=True, change=self.change)
        if not is_journal(event):
            projection.project(self.store.db, subject)

    def emit_edge(
        self, event: EdgeFound | EdgeLinked | EdgeUnlinked, source: str, target: str
    ) -> None:
        self.emit(event, *edges.ends(source, target, event.relation))


def _inode(file: Path, *, unless_empty: bool = False) -> int | None:
    try:
        found = file.stat()
    except FileNotFoundError:
        return None
    return None if unless_empty and not found.st_size else found.st_ino
