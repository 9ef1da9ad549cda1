"""All that is known of one memory."""

from collections.abc import Iterator

from textual.content import Content

from somna import Hit, Memory
from somna.api.base import OPEN
from somna.api.lines import rule_note, scope_note, task_note
from somna.api.results import Explanation, LogEntry, WhyResult
from somna.text.inert import excerpt
from somna_tui.drawing import code, plots
from somna_tui.drawing.emphasis import matched_by
from somna_tui.drawing.lines import (
    BLANK,
    MUTED,
    SECONDARY,
    WARNING,
    joined,
    one_line,
    section,
    spread,
    text,
    wrapped,
)
from somna_tui.drawing.memories import LIVE, marks, shape, tags
from somna_tui.drawing.prose import prose
from somna_tui.phrases import branch_note, counted, day, event_verb, minute, strength_note

PREVIEW_CHARACTERS = 2000
PREVIEW_CODE_LINES = 12
MOST_EVENTS = 8
BAR_CELLS = 10


def heading(memory: Memory, width: int) -> Content:
    facts = joined(shape(memory) + " " + text(memory.kind, MUTED), *marks(memory), by=" · ")
    return spread(facts, text(memory.id, MUTED), width)


def content(why: WhyResult, hit: Hit | None, width: int, *, whole: bool) -> Iterator[Content]:
    """What it says, the code that it is about, and why it was recalled."""
    memory, marker = why.memory, matched_by(hit)
    yield heading(memory, width)
    if memory.title:
        yield from wrapped(marker(one_line(memory.title, "bold")), width)
    shown = memory.text if whole else memory.text[:PREVIEW_CHARACTERS]
    yield from prose(shown, width, marker)
    if shown != memory.text:
        yield text("… Open it to read the rest.", MUTED)
    if memory.tags:
        yield from wrapped(marker(tags(memory)), width)
    if memory.anchors:
        yield from section("Code", width)
        most_lines = None if whole else PREVIEW_CODE_LINES
        yield from code.anchored(memory.anchors, why.code, width, most_lines)
    if memory.doubts:
        yield from section("Later commits", width)
        for doubt in memory.doubts:
            yield from wrapped(one_line(doubt.reason, SECONDARY), width)
    if hit and hit.explanation:
        verdict = ", a weak match" if hit.weak else ""
        yield from section("Why it ranks here", width, f"score {hit.score:.2f}{verdict}")
        yield from _ranking(hit, hit.explanation, width)


def background(why: WhyResult, width: int) -> Iterator[Content]:
    """How strong it is, and where it came from."""
    memory, origin = why.memory, why.origin
    yield from section("Strength", width, strength_note(memory))
    yield from plots.forgetting(why.retention, width) if why.retention else ()
    yield from wrapped(text(_outlook(why), MUTED), width)
    yield from section("Provenance", width)
    until = f"to {day(memory.valid_to)}" if memory.valid_to else "on"
    facts = {
        "rule": " ".join(filter(None, (rule_note(memory), scope_note(memory)))),
        "outdates": ", ".join(memory.outdates),
        "true": f"from {day(memory.valid_from)} {until}",
        "recorded": f"{minute(origin.time)} by {_author(origin)}, through {origin.surface}",
        "branch": branch_note(memory),
        "task": task_note(memory).removeprefix("task: "),
        "session": memory.session,
        "remote": memory.remote,
        "project": memory.source_project,
        "aliases": ", ".join(memory.aliases),
        "weight": f"confidence {memory.confidence:.2f}, importance {memory.importance:.2f}",
    }
    for name, fact in facts.items():
        yield from wrapped(text(fact), width, text(f"{name:<11}", MUTED)) if fact else ()
    later = [e for e in why.events if e.id != origin.id and e.type != "dream.acted"]
    yield from [BLANK] if later else ()
    for event in later[: -MOST_EVENTS - 1 : -1]:
        other = event.other if event.other != memory.id else event.memory
        verb = "replaced" if event.other == memory.id and "superseded" in event.type else None
        what = joined(verb or event_verb(event), other or "", by=" ")
        yield joined(text(day(event.time), MUTED), what, one_line(_author(event), MUTED), by=" ")


def _ranking(hit: Hit, explanation: Explanation, width: int) -> Iterator[Content]:
    notes = {
        "words": ", ".join(
            match.asked if match.how == "exact" else f"{match.asked} → {match.found}"
            for match in explanation.matches
        ),
        "graph": " → ".join(f"{hop.source} ({hop.entity or hop.via})" for hop in explanation.path),
    }
    for name, part in explanation.signals.items():
        if abs(part) >= 0.005:
            gauge = plots.bar(
                abs(part) / (hit.score or 1), BAR_CELLS, LIVE if part > 0 else WARNING
            )
            lead = joined(text(f"{name.replace('_', ' '):<11}", MUTED), gauge, f" {part:+.2f}  ")
            yield from wrapped(text(notes.get(name, ""), MUTED), width, lead)


def _outlook(why: WhyResult) -> str:
    memory, retention = why.memory, why.retention
    if memory.state == "dormant":
        return "It has faded from disuse. A confirmation wakes it."
    if retention:
        return (
            f"It goes dormant in {counted(retention.days_left, 'working day')}, unless confirmed."
        )
    if memory.rule_file and memory.state in ("live", "elsewhere"):
        return f"It holds in checkouts whose {excerpt(memory.rule_file)} has it."
    if memory.state == "elsewhere":
        return "It is recalled only in checkouts that have the code that it is about."
    if memory.state != "live":
        return f"It is {memory.state}, so it is not recalled."
    if memory.status in OPEN:
        return "An open task does not fade."
    return "It is pinned, so it does not fade." if memory.pinned else "Its kind does not fade."


def _author(event: LogEntry) -> str:
    return f"{event.by} (agent)" if event.actor == "agent" else event.by
