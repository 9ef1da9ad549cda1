"""Lay out one question of the review."""

from collections.abc import Iterator
from typing import NamedTuple

from textual.content import Content

from somna import Memory
from somna.api.results import Question, QuestionGroup
from somna.text.places import Place
from somna_tui.drawing import code
from somna_tui.drawing.emphasis import COMPARED_CHARACTERS, differences
from somna_tui.drawing.lines import (
    BAD,
    BLANK,
    GOOD,
    HEADING,
    KEY,
    MUTED,
    SECONDARY,
    WARNING,
    Draw,
    joined,
    one_line,
    side_by_side,
    text,
    wrapped,
)
from somna_tui.drawing.memories import gist, marks, shape
from somna_tui.drawing.prose import prose
from somna_tui.phrases import day, group_note, written_note

DECISION_KEYS = {"accept": "a", "reject": "r", "keep_both": "b", "edit": "e"}
SYNCED = ("incoming", "contested")
_SWAPPED = {"conflict": "The first supersedes the second.", "merge": "Merge into the first."}
_COLOURS = {"contested": BAD, "conflict": BAD, "disputed": BAD, "stale": WARNING, "fading": MUTED}


class Case(NamedTuple):
    question: Question
    rival: Memory | None  # What a pending memory would replace, or contradicts.


def summary(question: Question, *, is_marked: bool) -> Content:
    kind = text(f"{question.kind:<9}", f"bold {_COLOURS.get(question.kind, SECONDARY)}")
    mark = text("✓" if is_marked else "", f"bold {GOOD}")
    return joined(mark, kind, gist(question.memories[-1]), by=" ")


def heading(group: QuestionGroup, width: int) -> list[Content]:
    return [one_line(f"{group.count:,} {group.kind} {group_note(group)}", HEADING)]


def has_sides(question: Question) -> bool:
    """Whether either of two memories may be the one that stays."""
    return question.kind in _SWAPPED


def evidence(case: Case, width: int) -> Iterator[Content]:
    question, rival = case
    first, last = question.memories[0], question.memories[-1]
    yield from wrapped(text(question.reason, "bold"), width)
    yield BLANK
    if rival or first is not last:
        old = rival or first
        is_even = rival is None and has_sides(question)
        names = ("First", "Second") if is_even else ("Known", "Proposed")
        before, after = differences(old.text, last.text)
        yield from side_by_side(_side(names[0], old, before), _side(names[1], last, after), width)
    elif question.kind == "stale":
        yield from side_by_side(_side("Memory", last), lambda half: _changes(last, half), width)
    else:
        yield from _side("Memory", last)(width)
    for found in question.code:
        yield BLANK
        yield from wrapped(code.place(found.anchor), width)
        yield from code.listing(found, None)


def cause_of(question: Question) -> dict[str, str]:
    """The commit or the code that raised a question, as `verify` takes it."""
    memory = question.memories[0]
    if question.kind == "doubted":
        return {"commit": memory.doubts[0].commit}
    if question.kind == "stale" and (anchor := memory.anchors[0]).state == "changed":
        return {"place": str(Place(anchor.path, anchor.symbol))}
    return {}


def choices(question: Question, width: int) -> Iterator[Content]:
    effects = [(DECISION_KEYS[name], effect) for name, effect in question.choices.items()]
    if question.kind in _SWAPPED:
        effects.insert(1, ("s", _SWAPPED[question.kind]))
    if cause := cause_of(question):
        what = f"commit {cause['commit'][:7]}" if "commit" in cause else cause["place"]
        effects.insert(1, ("A", f"All that {what} raised is still true."))
    if question.kind in SYNCED:
        effects.insert(1, ("v", "Accept, and trust the author from now on."))
    line = Content()
    for key, effect in effects:
        choice = joined(text(key, KEY), effect, by=" ")
        if line and line.cell_length + choice.cell_length + 3 > width:
            yield from wrapped(line, width)
            line = Content()
        line = joined(line, choice, by="   ")
    yield from wrapped(line, width)


def _side(name: str, memory: Memory, words: Content | None = None) -> Draw:
    def draw(width: int) -> Iterator[Content]:
        facts = one_line(f"{day(memory.valid_from)} · {written_note(memory)}", MUTED)
        yield joined(text(name, HEADING), facts, by="  ")
        if memory.title:
            yield from wrapped(one_line(memory.title, "bold"), width)
        start = memory.text[:COMPARED_CHARACTERS]
        yield from prose(start, width) if words is None else wrapped(words, width)
        kind = joined(shape(memory), text(memory.kind, MUTED), by=" ")
        yield from wrapped(joined(kind, *marks(memory), by=" · "), width)
        yield from _citation(memory, width)

    return draw


def _citation(memory: Memory, width: int) -> Iterator[Content]:
    """The passage of history that a memory was drawn from, and why that was picked."""
    fields = memory.fields or {}
    if ref := fields.get("passage"):
        source = text("from ", MUTED) + one_line(ref, SECONDARY)
        yield from wrapped(joined(source, one_line(fields.get("reason", "")), by=" · "), width)


def _changes(memory: Memory, width: int) -> Iterator[Content]:
    yield text("Its code", HEADING)
    for anchor in memory.anchors:
        if anchor.is_stale:
            yield from wrapped(code.place(anchor), width)
            yield from code.change(anchor, width)
