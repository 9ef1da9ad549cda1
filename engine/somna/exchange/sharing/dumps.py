"""Write a whole log as JSON Lines, take snapshots, and merge either back."""

import io
import os
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import msgspec

from somna import snapshots
from somna.aftermath import after_merge
from somna.api.exchange import Backup, Dump, Load
from somna.api.limits import DUMP_BYTES
from somna.api.results import BackupResult, LoadResult, Snapshot
from somna.documents import draft_beside
from somna.errors import SomnaError
from somna.exchange.files import copy_database
from somna.exchange.sharing import copies, findings, intake, lines
from somna.exchange.sharing.inspection import inspect
from somna.exchange.sharing.lines import DUMP_FORMAT, Header
from somna.store import arrivals, backups, held, log, merging, migrations
from somna.store.connection import Connection, is_database
from somna.store.events import Event, MemoryRecorded
from somna.store.remotes import Refusal
from somna.text.decoding import decode
from somna.workspace import Workspace

_START = b'{"somna":'


def dump(ws: Workspace, request: Dump) -> Snapshot:
    store, path = ws.existing_store("user" if request.user else "project"), ws.file(request.path)
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_dump(path))):
        raise SomnaError("refused", f"{path} is there already, and is no dump. Name a new file.")
    logged = log.as_erased(store.db, log.everything(store.db))
    header = Header.of(store.db, len(logged))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = draft_beside(path)
    try:
        draft.touch(0o600)
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(header) + b"\n")
            file.writelines(map(lines.encode, logged))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    copies.note(ws, store, path)
    return Snapshot(scope=store.scope, path=str(path), events=len(logged))


def backup(ws: Workspace, request: Backup) -> BackupResult:
    taken = []
    for store in ws.stores() or [ws.existing_store("project")]:
        if request.path is None:
            file = snapshots.take(ws, store)
        else:
            file = backups.take(store.db, ws.file(request.path), store.scope, None)
            copies.note(ws, store, file)
        with closing(Connection(file)) as copy:
            taken.append(Snapshot(scope=store.scope, path=str(file), events=log.size(copy)))
    return BackupResult(snapshots=taken)


def load(ws: Workspace, request: Load) -> LoadResult:
    path = ws.file(request.path)
    if not path.is_file():
        example = "".join(f", such as {file}" for file in backups.listed(path)[-1:])
        raise SomnaError("not_found", f"{path} is no file. Name a dump, or one snapshot{example}.")
    try:
        header, found = _read_snapshot(path) if is_database(path) else _read_dump(path)
    except SomnaError as error:
        if error.code != "store_damaged":
            raise
        message = f"{path} is damaged, or no snapshot of Somna's. Try an earlier one."
        raise SomnaError(error.code, message) from error
    store = ws.store_for_writing(header.scope)
    passed, refused = inspect(store.db, found)
    added: list[Event] = []
    for turn in intake.turns(ws, passed):
        with store.locked():
            added += (new := merging.merge(store.db, turn))
            born = {event.subject for event in new if event.type == MemoryRecorded.type}
            arrivals.note(store.db, born & header.unvetted.keys(), None, trusted=False)
            for memory_id in filter(header.unvetted.get, born):
                arrivals.judge(store.db, memory_id, accepted=False)
            held.hold(store.db, [event for event in new if event.id in header.held], None)
            held.refuse(store.db, [event.id for event in new if header.held.get(event.id)])
    theirs = {event.id for event in passed}
    left = findings.find(ws, store, added, lambda event: event.id not in theirs)
    after_merge(ws, store, added)
    return LoadResult(
        scope=store.scope,
        added=len(added),
        known=len(theirs) - len(added),
        missing=max(header.events - len(found), 0),
        quarantined=intake.present(refused),
        findings=left,
    )


def is_dump(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_START)) == _START


def _read_dump(path: Path) -> tuple[Header, Sequence[Event | Refusal]]:
    if path.stat().st_size > DUMP_BYTES:
        message = f"A dump may have {DUMP_BYTES >> 30} GiB. `somna backup` copies a larger store."
        raise SomnaError("too_large", message)
    content = path.read_bytes()
    if not content.startswith(b"{"):  # As a shell on Windows saves it.
        content = decode(content, str(path)).encode()
    rows = io.BytesIO(content)
    try:
        header = msgspec.json.decode(rows.readline(), type=Header)
    except (ValueError, RecursionError):
        message = f"{path} is no dump or snapshot of Somna's. `somna import` reads other formats."
        raise SomnaError("invalid_input", message) from None
    if header.somna > DUMP_FORMAT:
        raise SomnaError("store_too_new", f"A later Somna wrote {path}. Upgrade to load it.")
    return header, list(lines.decode(rows, "line", 2))


def _read_snapshot(path: Path) -> tuple[Header, Sequence[Event]]:
    """Through a copy, so that the snapshot stays as it is, whatever its format."""
    with tempfile.TemporaryDirectory() as scratch:
        copy_database(path, Path(scratch, "copy"))
        with closing(Connection(Path(scratch, "copy"), shown_as=path)) as db:
            if migrations.format_of(db) < len(migrations.STEPS):
                migrations.run_steps(db, rebuild=False)
            logged = log.everything(db)
            return Header.of(db, len(logged)), logged
