"""Write the parts of a bundle as Markdown, in which no memory can pose as another."""

import re
from collections.abc import Iterator, Sequence

from somna.api.lines import doubt_note, standing_notes
from somna.api.results import Gap, Memory
from somna.text.inert import excerpt, inert
from somna.text.markdown import for_agents
from somna.text.places import Place

INLINE_CHARACTERS = 600
NOTE_CHARACTERS = 240
MOST_PLACES = 4


def heading(topic: str) -> str:
    return f"# Context: {for_agents(topic, 100)}\n"


def section(memory: Memory, why: str, length: int | None = None) -> str:
    """With a `length`, only so many characters of its text."""
    name = f": {for_agents(memory.title, 120)}" if memory.title else ""
    facts = (why, *(excerpt(note, 120) for note in standing_notes(memory)))
    lines = [
        f"## [{memory.id}] {memory.kind}{name}",
        f"({for_agents('; '.join(filter(None, facts)), 4 * NOTE_CHARACTERS)})",
        *_notes(memory),
        _body(memory.text[:length]),
        *([] if length is None else ["(Cut here, to fit the budget.)"]),
    ]
    return "\n" + "".join(f"{line}\n" for line in lines)


def left_out(names: Sequence[tuple[str, str]], more: int) -> str:
    """The ids and first words of what did not fit, and how many more there are."""
    lines = [f"- [{memory_id}] {for_agents(words, 48)}" for memory_id, words in names]
    return _list("Did not fit", lines, more)


def doubts(gaps: Sequence[Gap], more: int) -> str:
    lines = [
        f"- [{', '.join(gap.ids[:5])}] {for_agents(gap.detail, NOTE_CHARACTERS)}" for gap in gaps
    ]
    return _list("Gaps", lines, more)


def _list(title: str, lines: list[str], more: int) -> str:
    lines = [*lines, f"- {more:,} more"] if more else lines
    return f"\n## {title}\n" + "".join(f"{line}\n" for line in lines) if lines else ""


def _notes(memory: Memory) -> Iterator[str]:
    for anchor in memory.anchors[:MOST_PLACES]:
        line = f", line {anchor.line}" if anchor.line else ""
        yield f"- Code: {for_agents(str(Place(anchor.path, anchor.symbol)), NOTE_CHARACTERS)}{line}"
        if anchor.is_stale:
            yield f"- STALE: {for_agents(anchor.reason or '', NOTE_CHARACTERS)}"
        elif anchor.drift:
            yield "- That code has changed since, but not where this speaks of it."
    if memory.doubts:
        yield f"- DOUBTED: {for_agents(doubt_note(memory), NOTE_CHARACTERS)}"
    if memory.conflicts:
        yield f"- CONFLICTS with {', '.join(memory.conflicts[:5])}."
    if memory.disputed:
        yield "- Reported wrong."
    if memory.anchors or memory.doubts or memory.conflicts or memory.disputed:
        yield ""


def _body(text: str) -> str:
    """A plain line stands as it is. Anything else goes in a fence that it cannot close."""
    body = inert(text).strip("\n")
    if body[:1].isalpha() and for_agents(body, INLINE_CHARACTERS) == body:
        return body
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}markdown\n{body}\n{fence}"
