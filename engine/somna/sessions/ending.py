"""When a session ends: a summary, the user's standing instructions as proposals, and a dream."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from somna import clock
from somna.aftermath import after_session
from somna.api.agents import EndSession
from somna.api.results import EndSessionResult, Session, SessionsResult
from somna.api.writes import Nothing
from somna.browsing.growth import happenings
from somna.reading.view import View
from somna.sessions import past, prompts, syncing
from somna.sessions.advice import project_paths
from somna.store import log
from somna.store.database import Store
from somna.store.notebook import Notebook
from somna.text.instructions import kind_of
from somna.workspace import Workspace
from somna.writing.proposing import Offer, propose

MOST_PROPOSALS = 5
READING_SECONDS = 0.5
MOST_FILES_NAMED = 5
RECENT_EVENTS = 2000


def end_session(ws: Workspace, request: EndSession) -> EndSessionResult:
    """Safe to repeat. A project that has no store keeps nothing."""
    deadline, session = time.monotonic() + request.seconds, request.session
    if not (stores := ws.stores("project")):
        return EndSessionResult(summary=None, proposed=[], dreamed=False)
    with Notebook.beside(stores) as notebook:
        with notebook.together():
            prompts.take_notes(ws.view, notebook, session, request.typed)
            for path in project_paths(ws.view.checkout, request.edited):
                notebook.note(session, "edited", path, ws.now)
            if summary := " ".join(_summary(stores[0], notebook, session)):
                notebook.summarise(session, summary, ws.now)
            notebook.drop_old_notes(ws.now)
        offers = [Offer(text, kind_of(text)) for text in notebook.notes(session, "instruction")]
        # The file may have lagged at the last turn's end, and some hosts name it only then.
        transcript = request.transcript or "".join(notebook.notes(session, "transcript")[-1:])
        proposed = _distil(ws, session, transcript) + propose(
            ws, stores[0], offers[::-1], session, MOST_PROPOSALS
        )
        notebook.strike(session, "instruction")
    syncing.start(ws)  # Before the dream, since the host may not wait for that.
    dreamed = after_session(ws, deadline)
    return EndSessionResult(summary=summary or None, proposed=proposed, dreamed=dreamed)


def _distil(ws: Workspace, session: str, transcript: str) -> list[str]:
    ids = []
    with suppress(*past.FAULTS), past.opened(ws) as index:
        from somna.distilling.run import by_rule
        from somna.history.scanning import read_on

        read_on(ws, index, session, transcript, READING_SECONDS)
        for source in index.sources_named(session):
            ids += by_rule(ws, index, source)
        if ws.settings.distil_at_end and ws.settings.distil_model:
            syncing.in_background(ws, "distil")
    return ids


def sessions(view: View, request: Nothing) -> SessionsResult:
    with Notebook.beside(view.stores("project"), create=False) as notebook:
        return SessionsResult(
            sessions=[
                Session(id=session, ended_at=clock.to_datetime(ended), summary=summary)
                for session, ended, summary in notebook.summaries()
            ]
        )


def _summary(store: Store, notebook: Notebook, session: str) -> Iterator[str]:
    for topic in notebook.notes(session, "topic"):
        yield f'It began with "{topic}"' + ("" if topic[-1] in ".!?…" else ".")
    if edited := notebook.notes(session, "edited"):
        more = f" and {len(edited) - MOST_FILES_NAMED} more" if edited[MOST_FILES_NAMED:] else ""
        yield f"Edited {', '.join(edited[:MOST_FILES_NAMED])}{more}."
    if (began := notebook.began(session)) is not None:
        recent = log.newest(store.db, RECENT_EVENTS, began, None, dreams=False)
        by_agents = [e for e in recent if e.actor == "agent" and e.surface != "hook"]
        counts = Counter(what for _, what in happenings(store.db, by_agents[::-1]))
        if counts:
            yield f"Memories: {', '.join(f'{count} {what}' for what, count in counts.items())}."
