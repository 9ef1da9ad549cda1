"""How a memory looks at a glance: a shape for its kind, and a colour and marks for its state."""

import os
from collections.abc import Callable, Iterator
from datetime import datetime

from textual.content import Content

from somna import Memory, clock
from somna.api.lines import from_passage, is_foreign, is_from_branch
from somna_tui.drawing.inline import inline
from somna_tui.drawing.lines import (
    ACCENT,
    BAD,
    FAINT,
    GOOD,
    MUTED,
    SECONDARY,
    WARNING,
    joined,
    one_line,
    pad,
    spread,
    text,
)

Marker = Callable[[Content], Content]  # Makes some words of a text stand out.

SHAPES = {
    "fact": "●",
    "decision": "◆",
    "convention": "■",
    "preference": "◈",
    "command": "►",
    "gotcha": "▲",
    "insight": "✦",
    "goal": "◎",
    "episode": "◷",
    "relationship": "◐",
    "observation": "○",
    "note": "▤",
    "rfc": "▣",
    "reference": "§",
}
# In order of precedence: the first that applies colours the shape.
MARKS = {
    "conflict": (BAD, "Another memory contradicts it."),
    "disputed": (BAD, "Someone reported it wrong."),
    "stale": (WARNING, "Its code has gone, or changed in a way that bears on it."),
    "doubted": (SECONDARY, "A later commit is about the same matter."),
    "pending": (SECONDARY, "It waits for approval."),
    "dormant": (MUTED, "It faded from disuse. Confirming wakes it."),
    "superseded": (MUTED, "A later version replaced it."),
    "elsewhere": (MUTED, "It holds with code or rules that are not here."),
    "expired": (MUTED, "Its time ran out."),
    "forgotten": (MUTED, "It is hidden until it is restored."),
    "archived": (MUTED, "It was put away, and can be restored."),
    "pinned": (ACCENT, "It never fades."),
}
LIVE = "$text-primary"
STRENGTH_CELLS = 4
_AGES = ((365 * 86400, "y"), (30 * 86400, "mo"), (86400, "d"), (3600, "h"), (60, "m"))


def unmarked(line: Content) -> Content:
    return line


def shape(memory: Memory) -> Content:
    colour = next((MARKS[name][0] for name in _states(memory)), LIVE)
    return text(SHAPES.get(memory.kind, "●"), colour)


def marks(memory: Memory) -> list[Content]:
    reach = {"user": memory.scope == "user", "private": memory.private, "unvetted": memory.unvetted}
    origin = {
        f"by {memory.by}": memory.remote,
        f"from {memory.source_project}": is_foreign(memory),
        f"from the branch {memory.branch}": is_from_branch(memory),
    }
    return [
        *(text(name, f"bold {MARKS[name][0]}") for name in _states(memory)),
        *(text(name, SECONDARY) for name, applies in reach.items() if applies),
        *(one_line(name, SECONDARY) for name, applies in origin.items() if applies),
        *filter(None, (text(memory.status or "", f"bold {GOOD}"), project_of(memory))),
    ]


def project_of(memory: Memory) -> Content:
    return one_line(f"{os.path.basename(memory.project)}/" if memory.project else "", SECONDARY)


def gist(memory: Memory, passage: str | None = None) -> Content:
    title = one_line(f"{memory.title}: ", "bold") + " " if memory.title else Content()
    line = title + inline(one_line(from_passage(passage, memory.text)).plain)
    return line if memory.state == "live" else line.stylize_before(MUTED)


def label(memory: Memory) -> Content:
    return joined(shape(memory), *marks(memory), gist(memory), by=" ")


def entry(
    memory: Memory,
    width: int,
    *,
    tall: bool,
    weak: bool = False,
    marker: Marker = unmarked,
    passage: str | None = None,
) -> Iterator[Content]:
    """A row of results, on two lines if `tall`."""
    words = gist(memory, passage)
    words = marker(words.stylize_before(f"italic {MUTED}") if weak else words)
    flags = [*marks(memory), text("weak" if weak else "", f"italic {MUTED}")]
    kind, since = text(memory.kind, MUTED), text(f"{age(memory.valid_from):>4}", MUTED)
    gauge = joined(strength(memory), since, by=" ")
    if tall:
        yield joined(shape(memory), words, by=" ")
        facts = joined(kind, *flags, tags(memory), by=" · ")
        yield spread(facts.pad_left(2), gauge, width)
    else:
        left = joined(shape(memory), *flags, words, by=" ")
        yield spread(left, joined(pad(kind, 10), gauge, by=" "), width)


def tags(memory: Memory) -> Content:
    return one_line(" ".join(f"#{tag}" for tag in memory.tags), SECONDARY)


def strength(memory: Memory) -> Content:
    full = round(memory.strength * STRENGTH_CELLS)
    return text("▰" * full, LIVE) + text("▱" * (STRENGTH_CELLS - full), FAINT)


def age(moment: datetime) -> str:
    seconds = (clock.to_datetime(clock.now()) - moment).total_seconds()
    spans = (f"{seconds // length:.0f}{unit}" for length, unit in _AGES if seconds >= length)
    return next(spans, "now" if seconds > -60 else "soon")


def _states(memory: Memory) -> list[str]:
    applying = {
        "conflict": bool(memory.conflicts),
        "disputed": memory.disputed,
        "stale": memory.stale,
        "doubted": bool(memory.doubts) and not memory.stale,
        "pinned": memory.pinned,
        memory.state: True,
    }
    return [name for name in MARKS if applying.get(name)]
