"""When a session ends: a summary, the user's standing instructions as proposals, and a dream."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence

from somna import clock
from somna.api.agents import EndSession
from somna.api.results import EndSessionResult, Session, SessionsResult
from somna.api.writes import NewMemory, Nothing
from somna.briefing import rules
from somna.dream import schedule
from somna.memory.growth import happenings
from somna.sessions import prompts
from somna.sessions.advice import project_paths
from somna.store import catalog, events, log
from somna.store.database import Store
from somna.store.notebook import Notebook
from somna.text.instructions import kind_of
from somna.workspace import Workspace
from somna.writing import gate

MOST_PROPOSALS = 5
MOST_FILES_NAMED = 5
RECENT_EVENTS = 2000
SHORTEST_DREAM_SECONDS = 0.4


class _OutOfTimeError(Exception):
    pass


def end_session(ws: Workspace, request: EndSession) -> EndSessionResult:
    """Safe to repeat. A project that has no store keeps nothing."""
    deadline, session = time.monotonic() + request.seconds, request.session
    if not (stores := ws.stores("project")):
        return EndSessionResult(summary=None, proposed=[], dreamed=False)
    with Notebook.beside(stores) as notebook:
        with notebook.together():
            prompts.take_notes(ws, notebook, session, request.typed)
            for path in project_paths(ws, request.edited):
                notebook.note(session, "edited", path, ws.now)
            if summary := " ".join(_summary(stores[0], notebook, session)):
                notebook.summarise(session, summary, ws.now)
            notebook.drop_old_notes(ws.now)
        proposed = _propose(ws, stores[0], notebook.notes(session, "instruction"), session)
        notebook.strike(session, "instruction")
    ws.written.clear()  # The dream that follows a write would not mind the time.
    rules.withdraw(ws, earlier_too=True)
    rules.refresh_untracked(ws)
    dreamed = _dream(ws, deadline)
    return EndSessionResult(summary=summary or None, proposed=proposed, dreamed=dreamed)


def sessions(ws: Workspace, request: Nothing) -> SessionsResult:
    with Notebook.beside(ws.stores("project"), create=False) as notebook:
        return SessionsResult(
            sessions=[
                Session(id=session, ended_at=clock.to_datetime(ended), summary=summary)
                for session, ended, summary in notebook.summaries()
            ]
        )


def _summary(store: Store, notebook: Notebook, session: str) -> Iterator[str]:
    for topic in notebook.notes(session, "topic"):
        yield f'It began with "{topic}"' + "." * (topic[-1] not in ".!?…")
    if edited := notebook.notes(session, "edited"):
        more = len(edited) - MOST_FILES_NAMED
        yield f"Edited {', '.join(edited[:MOST_FILES_NAMED])}{f' and {more} more' * (more > 0)}."
    if (began := notebook.began(session)) is not None:
        recent = log.newest(store.db, RECENT_EVENTS, began, None, dreams=False)
        by_agents = [e for e in recent if e.actor == "agent" and e.surface != "hook"]
        counts = Counter(what for _, what in happenings(store.db, by_agents[::-1]))
        if counts:
            yield f"Memories: {', '.join(f'{count} {what}' for what, count in counts.items())}."


def _propose(ws: Workspace, store: Store, instructions: Sequence[str], session: str) -> list[str]:
    """What any memory says already, even a rejected one, is not proposed again."""
    ids: list[str] = []
    if instructions and store.writable:
        with ws.writing(store) as writers:
            for text in instructions[::-1]:
                is_known = any(catalog.spelled_like(each.db, text) for each in ws.stores())
                if not is_known and len(ids) < MOST_PROPOSALS:
                    gate.admit(NewMemory(text), stored=True)
                    ids.append(events.new_id())
                    proposal = events.MemoryRecorded(
                        text=text, kind=kind_of(text), valid_from=ws.now, pending=True
                    )
                    writers[store].emit(proposal, ids[-1], session=session)
    return ids


def _dream(ws: Workspace, deadline: float) -> bool:
    """One that is cut short loses nothing: the next plans the rest again."""

    def watch_the_time(activity: str, done: int, total: int) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTimeError

    if deadline - time.monotonic() < SHORTEST_DREAM_SECONDS:
        return False
    try:
        with ws.reporting_to(watch_the_time):
            return schedule.dream_if_due(ws, ws.stores())
    except _OutOfTimeError:
        return False
