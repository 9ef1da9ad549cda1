"""What counts as told, and what waits for a hook whose answer reaches the model."""

import zlib

import msgspec

from somna.api.agents import InSession
from somna.api.lines import WHOLE_CHARACTERS
from somna.api.results import Memory
from somna.store.notebook import Notebook
from somna.workspace import Workspace

LATE = "late"  # The kind of note for a session that was told memories unchecked.


class Held(msgspec.Struct):
    """Memories are held by id, since they may be corrected or forgotten while they wait."""

    sections: dict[str, list[str]]
    passages: dict[str, str | None]
    quotations: str
    refs: list[str]


def told(request: InSession) -> str:
    """The kind of note for what did reach the model."""
    return f"told {request.reader}"


def marks(memory: Memory, passage: str | None = None) -> set[str]:
    """What to note as told. It is told again when newly stale or doubted, or for a new passage."""
    found = {memory.id}
    if memory.stale:
        found.add(f"{memory.id} stale {memory.verifications}")
    elif memory.doubts:
        found.add(f"{memory.id} doubted {memory.verifications}")
    if passage and len(memory.text) > WHOLE_CHARACTERS:
        found.add(f"{memory.id} passage {zlib.crc32(passage.encode())}")
    return found


def note_if_late(ws: Workspace, notebook: Notebook, request: InSession) -> None:
    if ws.is_late:
        notebook.note(request.session, LATE, "", ws.now)


def hold(notebook: Notebook, request: InSession, held: Held, now: int) -> None:
    if held.quotations or any(held.sections.values()):
        value = msgspec.json.encode(held).decode()
        notebook.note(request.session, _held(request.reader), value, now)


def release(notebook: Notebook, request: InSession) -> list[Held]:
    values = _take(notebook, request.session, _held(request.reader))
    return [msgspec.json.decode(value, type=Held) for value in values]


def drop(notebook: Notebook, session: str) -> None:
    """What was held for a turn is of no use after it."""
    notebook.strike(session, _held(""))


def owe_brief(notebook: Notebook, request: InSession, now: int, *, compacted: bool) -> None:
    notebook.note(request.session, f"owed {request.reader}", "compacted" if compacted else "", now)


def owed_brief(notebook: Notebook, request: InSession) -> bool | None:
    """If a brief is owed, whether for a compaction. Only one caller is told of it."""
    reasons = _take(notebook, request.session, f"owed {request.reader}")
    return any(reasons) if reasons else None


def _held(reader: str) -> str:
    return f"held {reader}"


def _take(notebook: Notebook, session: str, kind: str) -> list[str]:
    if not notebook.notes(session, kind):
        return []
    with notebook.together():
        values = notebook.notes(session, kind)
        notebook.strike(session, kind)
    return values
