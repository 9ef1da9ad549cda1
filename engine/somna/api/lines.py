"""How a memory reads to an agent: one line, which nothing in its text can break out of."""

import os

from somna.api.base import STALE
from somna.api.results import Memory
from somna.text.markdown import for_agents
from somna.text.places import Place

LINE_CHARACTERS = 300
NOTE_CHARACTERS = 200
MOST_PLACES = 2


def fact_line(memory_id: str, title: str | None, text: str, length: int = LINE_CHARACTERS) -> str:
    return f"- [{memory_id}] {for_agents(f'{title}: {text}' if title else text, length)}"


def memory_line(memory: Memory, length: int = LINE_CHARACTERS, *, places: bool = False) -> str:
    """Format a memory, with the warnings that an agent needs before relying on it."""
    reasons = (anchor.reason for anchor in memory.anchors if anchor.state in STALE)
    notes = {
        f"STALE: {next(reasons, '')}": memory.stale,
        f"CONFLICTS with {', '.join(memory.conflicts[:3])}": memory.conflicts,
        move_note(memory): True,
        "reported wrong": memory.disputed,
        **dict.fromkeys(standing_notes(memory), True),
        ", ".join(str(Place(a.path, a.symbol)) for a in memory.anchors[:MOST_PLACES]): (
            places and not move_note(memory)
        ),
    }
    shown = (for_agents(note, NOTE_CHARACTERS) for note, holds in notes.items() if holds and note)
    return fact_line(memory.id, memory.title, memory.text, length) + "".join(
        f" ({n})" for n in shown
    )


def standing_notes(memory: Memory) -> list[str]:
    """Notes on a memory's state and origin."""
    notes = {
        task_note(memory): memory.status,
        memory.state: memory.state != "live",
        f"in {os.path.basename(memory.project or '')}": memory.project,
        f"from {memory.source_project}": is_foreign(memory),
        f"by {memory.by}": memory.remote,
        "not vetted by anyone here": memory.unvetted,
        "the user's own": memory.scope == "user",
    }
    return [note for note, holds in notes.items() if holds]


def move_note(memory: Memory) -> str:
    """Say where a memory's code moved, unless its text has the new name."""
    moved = (Place(a.path, a.symbol) for a in memory.anchors if a.state == "moved")
    unnamed = [p for p in moved if (p.name if p.symbol else p.path) not in memory.text]
    return f"since moved to {', '.join(map(str, unnamed[:MOST_PLACES]))}" if unnamed else ""


def is_foreign(memory: Memory) -> bool:
    """Whether a memory was imported from another project, and is still private."""
    return memory.private and memory.source_project is not None


def task_note(memory: Memory) -> str:
    parts = (
        memory.status and f"task: {memory.status}",
        memory.claimed_by and f"claimed by {memory.claimed_by}",
        memory.blocked_by and f"blocked by {' '.join(memory.blocked_by[:5])}",
        memory.due and f"due {memory.due.astimezone():%Y-%m-%d}",
        memory.assignee and f"for {memory.assignee}",
    )
    return ", ".join(part for part in parts if isinstance(part, str))
