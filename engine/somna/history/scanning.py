"""`scan`, and the reading on that follows each turn once the user has run it."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from somna.api.past import Scan
from somna.api.quoting import GIT
from somna.api.results import ScanResult
from somna.errors import SomnaError
from somna.history import excluding
from somna.history import index as history_file
from somna.history.excluding import Excluded
from somna.history.index import Index
from somna.history.intake import Intake
from somna.store import location
from somna.transcripts import hosts
from somna.workspace import Workspace


def scan(ws: Workspace, request: Scan) -> ScanResult:
    names, has_time = excluding.checked(request.exclude), timer(request.seconds)
    if ws.is_agent and (request.erase or not history_file.is_on(ws.project)):
        raise SomnaError("refused", "Only a person may turn history on or off, with `somna scan`.")
    if request.erase:
        history_file.erase(ws.project)
        return ScanResult(sessions={}, commits=0, added=0)
    ws.store_for_writing("project")
    history_file.file_of(ws.project).touch(0o600)
    (excluded := Excluded(ws.project)).add(names)
    for word in excluded.misspelled[:3]:
        ws.notice(f"{location.HISTORY_EXCLUDED} has {word[:60]!r}, which is no ref and no source.")
    with history_file.opened(ws.project) as index:
        for name in (name for name in names if ":" in name):
            if not index.select(*excluding.condition(name), "entries.id LIMIT 1"):
                ws.notice(f"History has nothing at {name}. If you meant another ref, check it.")
        if (applied := index.note("excluded", [])) != excluded.names:
            excluding.drop(index, set(excluded.names) - set(applied))
            index.set_note("excluded", excluded.names)
        intake = Intake(index, location.checkouts(ws.project), excluded, ws.now)
        _read_sessions(ws, index, intake, excluded, has_time)
        intake.read_commits(has_time)
        is_whole = has_time()
        unencoded = _encode(ws, index, (lambda: False) if request.words_only else has_time)
        counts = index.counts()
    return ScanResult(
        commits=counts.pop(GIT, 0),
        sessions=counts,
        added=intake.added,
        unencoded=unencoded,
        is_whole=is_whole,
        excluded=excluded.names,
    )


def read_on(ws: Workspace, index: Index, session: str, transcript: str, seconds: float) -> None:
    """Read the rest of one session, if it ran in this project, and any new commits."""
    roots, has_time = location.checkouts(ws.project), timer(seconds)
    intake = Intake(index, roots, Excluded(ws.project), ws.now)
    log = hosts.log_at(Path(transcript), session) if transcript else None
    if log and intake.is_new(log) and hosts.ran_in(log, roots):
        intake.read_session(log, has_time)
    intake.read_commits(has_time)


def purge(ws: Workspace, text: str, labels: Sequence[str]) -> tuple[list[str], list[str]]:
    """What is not read yet is read first, or it would bring the text back."""
    if not history_file.is_on(ws.project):
        return [], []
    with history_file.opened(ws.project) as index:
        excluded, has_time = Excluded(ws.project), timer(None)
        intake = Intake(index, location.checkouts(ws.project), excluded, ws.now)
        _read_sessions(ws, index, intake, excluded, has_time)
        intake.read_commits(has_time)
        return excluding.exclude_holders(index, excluded, text, labels)


def timer(seconds: float | None) -> Callable[[], bool]:
    """Tells whether there is time left."""
    start = time.monotonic()
    return lambda: seconds is None or time.monotonic() - start < seconds


def _read_sessions(
    ws: Workspace, index: Index, intake: Intake, excluded: Excluded, has_time: Callable[[], bool]
) -> None:
    folders = dict(known := index.note("folders", {}))
    wanted = [host for host in hosts.HOSTS if not excluded.has(host)]
    logs = list(filter(intake.is_new, hosts.logs(location.checkouts(ws.project), wanted, folders)))
    if folders != known:
        index.set_note("folders", folders)
    for done, log in enumerate(logs):
        if not has_time():
            return
        ws.progress("Reading sessions")(done, len(logs))
        try:
            intake.read_session(log, has_time)
        except (OSError, SomnaError) as error:
            if isinstance(error, SomnaError) and str(index.db.path) in error.message:
                raise
            ws.notice(f"Skipped {log.path}: {getattr(error, 'message', error)}")


def _encode(ws: Workspace, index: Index, has_time: Callable[[], bool]) -> int:
    """The encoder's files are read only if there is work for it."""
    from somna.history import meaning

    key = stored[0] if (stored := ws.model.stored()) else None
    if not key and (files := ws.model.files()):
        key = files.vector_key
    left = len(meaning.waiting(index, key)) if key else 0
    if left and has_time() and (encoder := ws.model.encoder()):
        return meaning.encode(index, encoder, has_time, ws.progress("Encoding history"))
    return left
