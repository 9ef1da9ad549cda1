"""When an agent's context is new: the brief, and a day of use."""

import zlib
from contextlib import closing, suppress

from msgspec.structs import replace

from somna.api.agents import Advise, BeginSession, Brief
from somna.api.results import Briefing
from somna.clock import DAY
from somna.errors import SomnaError
from somna.sessions import holding, syncing
from somna.store import events, projection
from somna.store.notebook import Notebook
from somna.text.tokens import estimate_tokens
from somna.workspace import Workspace
from somna.writing import gate

NOTHING = Briefing(markdown="", ids=[], omitted=0)
PATIENCE_MILLISECONDS = 300
READING_SECONDS = 1.0
MOST_OF_SYMBOLS = 2  # The other hooks give the rest, when work gets there.
SAME_MOMENT = 10_000_000  # Microseconds, for which a host lets a hook run.


def begin_session(ws: Workspace, request: BeginSession) -> Briefing:
    if not request.heard:
        if request.compacted or ws.stores("project"):
            with Notebook.beside(ws.stores()) as notebook:
                holding.owe_brief(notebook, request, ws.now, compacted=request.compacted)
        return NOTHING
    found = _briefed(ws, request)
    _count_the_day(ws)
    syncing.start(ws)
    return found


def owed_brief(ws: Workspace, notebook: Notebook, request: Advise) -> Briefing:
    """For a host that starts no session after a compaction."""
    session, compacted = request.session, holding.owed_brief(notebook, request)
    if request.transcript and not request.call:
        from somna.transcripts.latest import last_compaction

        found = last_compaction(request.transcript)
        if found and notebook.note(session, "compaction", found, ws.now):
            compacted = True
    if compacted is None:
        return NOTHING
    start = BeginSession(
        not compacted,
        compacted,
        request.transcript,
        session=session,
        reader=request.reader,
        host=request.host,
    )
    return begin_session(ws, start)


def _briefed(ws: Workspace, request: BeginSession) -> Briefing:
    from somna.briefing.brief import LAST_SESSION, compose

    found, known = compose(ws, Brief(host=request.host), MOST_OF_SYMBOLS)
    if request.compacted and not request.reader:
        found = replace(found, markdown=found.markdown + _settled(ws, request))
    with Notebook.beside(ws.stores()) as notebook, notebook.together():
        notebook.note(request.session, "began", "", ws.now)
        holding.note_if_late(ws, notebook, request)
        if not request.resumed:
            if _is_echo(notebook, request, ws.now):
                return NOTHING
            notebook.strike(request.session, holding.told(request))
        # The last session may be this very one, resumed.
        lasting = found.markdown.partition(f"\n{LAST_SESSION}")[0].rstrip()
        mark = f"brief {zlib.crc32(lasting.encode())}"
        is_new = notebook.note(request.session, holding.told(request), mark, ws.now)
        for each in (each for memory in known for each in holding.marks(memory)):
            notebook.note(request.session, holding.told(request), each, ws.now)
        if is_new:
            notebook.give(request.session, found.ids, [], estimate_tokens(found.markdown), ws.now)
    return found if is_new else NOTHING


def _is_echo(notebook: Notebook, request: BeginSession, now: int) -> bool:
    """Whether another hook has just reported this start, as when a plugin is there too."""
    if not request.wiring:
        return False
    kind = f"started {request.compacted} {request.reader}"
    for then, _, wiring in (note.partition(" ") for note in notebook.notes(request.session, kind)):
        if wiring != request.wiring and abs(now - int(then)) < SAME_MOMENT:
            return True
    notebook.note(request.session, kind, f"{now} {request.wiring}", now)
    return False


def _settled(ws: Workspace, request: BeginSession) -> str:
    from somna.history.scanning import read_on
    from somna.sessions import past
    from somna.transcripts.hosts import transcript_of

    with suppress(*past.FAULTS), past.opened(ws) as index:
        transcript = transcript_of(ws.author().name, request.transcript)
        read_on(ws, index, request.session, transcript, READING_SECONDS)
        return past.of_session(index, request.session)
    return ""


def _count_the_day(ws: Workspace) -> None:
    """Count today as a day of use, unless that would keep the agent waiting for the write lock."""
    today = ws.now // DAY
    if idle := [s.scope for s in ws.stores() if s.writable and not projection.is_used(s.db, today)]:
        with (
            suppress(SomnaError),
            closing(ws.elsewhere(ws.start)) as other,
            other.operation(writes=True),
        ):
            gate.admit(other.author(), stored=True, path="author.")
            for store in (store for store in other.stores() if store.scope in idle):
                store.db.rows(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS}")
                with other.writing(store) as writers:
                    writers[store].emit(events.SessionBegan(), events.new_id())
