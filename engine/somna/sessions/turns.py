"""When an agent's turn ends: read on in its transcript, and note which memories it cited."""

from contextlib import suppress

from somna.api.agents import EndTurn
from somna.api.results import EndTurnResult
from somna.history.wording import letters
from somna.reading import lookup
from somna.sessions import holding, past
from somna.store import log
from somna.store.database import Store
from somna.store.notebook import Notebook
from somna.workspace import Workspace

READING_SECONDS = 1.5
QUOTED_WORDS = 6  # So many of a memory's words in a row cite it.
RECENT_EVENTS = 500


def end_turn(ws: Workspace, request: EndTurn) -> EndTurnResult:
    if not (stores := ws.stores("project")):
        return EndTurnResult(cited=[])
    session = request.session
    with Notebook.beside(stores) as notebook:
        cited = _cited(ws, notebook.given(session), request.answer)
        with notebook.together():
            holding.drop(notebook, session)
            if request.transcript:
                notebook.note(session, "transcript", request.transcript, ws.now)
            notebook.strike(session, "just cited")
            for memory_id in cited:
                notebook.note(session, "just cited", memory_id, ws.now)
                notebook.mark(session, memory_id, "cited")
        with suppress(*past.FAULTS), past.opened(ws) as index:
            from somna.history import scanning, stretches
            from somna.transcripts.hosts import transcript_of

            last = index.last_id()
            transcript = transcript_of(ws.author().name, request.transcript)
            scanning.read_on(ws, index, session, transcript, READING_SECONDS)
            found = (s for s in stretches.stretches(index, last) if s.said.name == session)
            if (stretch := next(found, None)) and not _has_saved(stores[0], stretch.said.at):
                notebook.note(session, "unsaved", stretch.reason, ws.now)
    return EndTurnResult(cited=cited)


def _cited(ws: Workspace, given: list[str], answer: str) -> list[str]:
    said = letters(answer)

    def is_quoted(text: str) -> bool:
        words = letters(text).split()
        runs = (
            words[start : start + QUOTED_WORDS] for start in range(len(words) - QUOTED_WORDS + 1)
        )
        return any(f" {' '.join(run)} " in said for run in runs)

    memories = lookup.with_ids(ws.view, given) if answer else {}
    return [i for i, memory in memories.items() if i in answer or is_quoted(memory.record.text)]


def _has_saved(store: Store, since: int) -> bool:
    recent = log.newest(store.db, RECENT_EVENTS, since, None, dreams=False)
    return any(event.type == "memory.recorded" and event.actor == "agent" for event in recent)
