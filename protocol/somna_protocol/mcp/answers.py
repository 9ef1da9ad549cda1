"""What the tools say: a few lines that a model can act on."""

from collections.abc import Sequence
from contextlib import suppress

from somna import Brain, Memory, SomnaError
from somna.api.base import OPEN
from somna.api.lines import binding_note, memory_line
from somna.api.quoting import quoted, to_distil
from somna.api.results import (
    Briefing,
    ContextResult,
    DistilResult,
    HistoryResult,
    LinkResult,
    MemoriesResult,
    MemoryResult,
    ReadyResult,
    RecallResult,
    RememberResult,
)
from somna.text.inert import excerpt, inert
from somna.text.orders import DISTIL_ORDERS

MOST_LISTED = 20


def brief(result: Briefing, brain: Brain) -> str:
    if result.markdown or result.omitted:
        return result.markdown or "The budget is too small for anything."
    return f"Nothing is known of {inert(brain.revision().root)} yet."


def hits(result: RecallResult, brain: Brain) -> str:
    if not result.hits:
        return quoted(result.history) or "Nothing is known about that."
    doubt = [] if result.confident else ["No memory is likely to answer. The closest are:"]
    lines = [
        _line(hit.memory, hit.passage) + (" (weak match)" if hit.weak else "")
        for hit in result.hits
    ]
    return f"{_listed(lines, doubt)}\n{quoted(result.history)}".strip()


def passages(result: HistoryResult, brain: Brain) -> str:
    return quoted(result.passages) or "History has nothing on that."


def stretch(result: DistilResult, brain: Brain) -> str:
    if not result.stretch:
        return "Every stretch of history has been read. There is nothing to do."
    return f"{DISTIL_ORDERS}\n{to_distil(result.stretch)}{result.left:,} more wait."


def about(result: MemoriesResult, brain: Brain) -> str:
    drifted = " (its code has changed, but elsewhere)"
    lines = [
        _line(m) + (drifted if not m.stale and any(a.drift for a in m.anchors) else "")
        for m in result.memories
    ]
    return f"{_listed(lines) or 'It has no memories.'}\n{quoted(result.history)}".strip()


def bundle(result: ContextResult, brain: Brain) -> str:
    return result.markdown or "The budget is too small for anything."


def ready(result: ReadyResult, brain: Brain) -> str:
    if result.memories:
        more = [f"And {result.omitted:,} more."] if result.omitted else []
        return "\n".join([*map(memory_line, result.memories), *more])
    others = [memory_line(task.memory) for task in brain.tasks(5).tasks[:5]]
    return _listed(others, ["No task is ready."])


def task(result: MemoryResult, brain: Brain) -> str:
    if result.memory.status in OPEN:
        return memory_line(result.memory)
    return f"{memory_line(result.memory)}\nReady now:\n{ready(brain.ready(5), brain)}"


def remembered(result: RememberResult, brain: Brain) -> str:
    verb = "Remembered" if result.created else "Known already, and now stronger"
    similar = [each for each in result.similar if each.id not in result.memory.conflicts]
    question = "Similar. If one says the same or is now wrong, remember again with `replaces`:"
    lines = [question, *map(memory_line, similar)] if similar else []
    return "\n".join([_written(verb, result.memory, brain), *lines])


def corrected(result: MemoryResult, brain: Brain) -> str:
    return _written("Corrected", result.memory, brain)


def extended(result: MemoryResult, brain: Brain) -> str:
    return _written("Extended, under a new id", result.memory, brain)


def counted(result: MemoriesResult, brain: Brain) -> str:
    return _listed([memory_line(memory, 60) for memory in result.memories], ["Noted:"])


def linked(result: LinkResult, brain: Brain) -> str:
    return f"Linked: {result.link.source} {excerpt(result.link.relation)} {result.link.target}."


def _written(verb: str, memory: Memory, brain: Brain) -> str:
    lines = [f"{verb}:", memory_line(memory, 60, places=True)]
    if not memory.anchors and memory.scope == "project":
        lines.append("It has no anchor. If it is about code, remember it again with `cites`.")
    if note := binding_note(memory):
        lines.append(f"{note} If it holds without, remember the same text with `everywhere: true`.")
    if memory.outdates:
        lines.append("Hosts load that rule file as it is, so offer the user to edit it there too.")
    if memory.state == "pending":
        lines.append("It waits for a person's approval.")
    if memory.conflicts:
        lines.append(
            "It contradicts these. Remember it again with `replaces`, or with `both_hold`:"
        )
        with suppress(SomnaError):  # The write stands, whatever has become of those.
            lines += (_line(brain.show(other).memory) for other in memory.conflicts[:3])
    return "\n".join(lines)


def _line(memory: Memory, passage: str | None = None) -> str:
    return memory_line(memory, places=True, passage=passage)


def _listed(lines: Sequence[str], heading: Sequence[str] = ()) -> str:
    more = [f"And {len(lines) - MOST_LISTED:,} more."] if len(lines) > MOST_LISTED else []
    return "\n".join([*heading, *lines[:MOST_LISTED], *more])
