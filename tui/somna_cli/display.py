"""How memories look on the command line.

A memory's own text is always indented or kept to one line, so it cannot pose as another memory.
"""

import os
import re
from collections.abc import Iterable, Iterator

from somna import Memory
from somna.api.lines import (
    around,
    doubt_note,
    from_passage,
    is_foreign,
    is_from_branch,
    rule_note,
    scope_note,
    task_note,
)
from somna.text.inert import excerpt
from somna.text.places import Place
from somna_cli.output import Fit, Row, Span, dim, row
from somna_tui.phrases import day

LINE_CHARACTERS = 240  # A terminal clips a line to its own width.
CARD_CHARACTERS = 1500
CARD_LINES = 20
MOST_DOUBTS = 3
INDENT = "  "


def handle(memory_id: str) -> Span:
    return Span(memory_id, "yellow")


def scope_mark(scope: str) -> Span:
    return Span("[user] " if scope == "user" else "", "blue")


def heading(text: str) -> Row:
    return row(Span(text, "bold"))


def labelled(label: str, *value: Span | str, fit: Fit = "free") -> Row:
    return row(*value, lead=[dim(f"{label:<12}")], fit=fit)


def done(verb: str, memory: Memory) -> Row:
    """Acknowledge a write."""
    lead = [Span(f"{verb} ", "green"), handle(memory.id), Span("  ")]
    return row(scope_mark(memory.scope), gist(memory), lead=lead, fit="clip")


def gist(memory: Memory, passage: str | None = None) -> str:
    text = from_passage(passage, memory.text)
    return excerpt(f"{memory.title}: {text}" if memory.title else text, LINE_CHARACTERS)


def line(memory: Memory, *columns: Span, style: str = "", passage: str | None = None) -> Row:
    """A memory on one line, with only the marks that a reader must not miss."""
    lead = [part for column in (handle(memory.id), *columns) for part in (column, Span("  "))]
    marks = [Span(f"[{mark.text}] ", mark.style) for mark in _marks(memory)]
    return row(*marks, Span(gist(memory, passage), style), lead=lead, fit="clip")


def dated(memories: Iterable[Memory]) -> Iterator[Row]:
    """Memories on a line each, with the interval in which they were true."""
    for memory in memories:
        until = f"to {day(memory.valid_to)}" if memory.valid_to else "onward"
        yield line(memory, dim(f"{day(memory.valid_from)} {until:<13}"))


def card(
    memory: Memory,
    *,
    whole: bool = False,
    diffs: bool = False,
    drift: bool = False,
    passage: str | None = None,
) -> Iterator[Row]:
    """A header, then the text. Unless `whole`, a long one is cut to its `passage` or its start."""
    until = f" to {day(memory.valid_to)}" if memory.valid_to else ""
    facts = [dim(memory.kind), dim(day(memory.valid_from) + until), *_marks(memory)]
    facts += [
        Span(excerpt(note), "blue") for note in (rule_note(memory), scope_note(memory)) if note
    ]
    if memory.tags:
        facts.append(Span(tag_list(memory), "cyan"))
    parted = [part for fact in facts for part in (dim(" · "), fact)][1:]
    yield row(*parted, lead=[handle(memory.id), "  "], fit="wrap")
    if memory.title:
        yield row(Span(memory.title, "bold"), lead=[INDENT], fit="wrap")
    text = memory.text.strip("\r\n")
    shown = text if whole else "\n".join(text[:CARD_CHARACTERS].split("\n")[:CARD_LINES])
    if shown != text and passage:
        shown = around(passage, text).removesuffix(" …")
    yield row(shown, lead=[INDENT], fit="free" if "\n" in shown else "wrap")
    if shown != text:
        yield row(dim(f"… `somna show {memory.id}` has the rest."), lead=[INDENT])
    yield from outdated_rows(memory)
    yield from anchor_rows(memory, diffs=diffs, drift=drift or whole)
    reasons = [doubt.reason for doubt in memory.doubts] if whole or diffs else [doubt_note(memory)]
    for reason in filter(None, reasons[: None if whole else MOST_DOUBTS]):
        yield row(Span(reason, "cyan"), lead=[dim(f"{INDENT}? ")], fit="wrap")


def outdated_rows(memory: Memory) -> Iterator[Row]:
    for spot in memory.outdates:
        yield row(
            Span(f"{spot} still has the earlier version.", "yellow"), lead=[dim(f"{INDENT}! ")]
        )


def page(markdown: str, *, wrap: bool = True) -> Iterator[Row]:
    """Markdown as it is, so that it can be saved, with its headings in bold on a terminal."""
    for text in markdown.removesuffix("\n").split("\n") if markdown else ():
        item = re.match(r" *- ", text)
        lead = item[0] if item else ""
        style = "bold" if text.startswith("#") else ""
        yield row(Span(text[len(lead) :], style), lead=[lead], fit="wrap" if wrap else "free")


def anchor_rows(
    memory: Memory, *, diffs: bool = False, reasons: bool = True, drift: bool = False
) -> Iterator[Row]:
    """Drift is no alarm, so it is shown only if it is asked for."""
    for anchor in memory.anchors:
        place = excerpt(str(Place(anchor.path, anchor.symbol)), LINE_CHARACTERS)
        is_quiet = anchor.state == "fresh" or (anchor.drift and not drift)
        style = "yellow" if anchor.is_stale else "dim"
        state = [] if is_quiet else [Span(f"  {'drift' if anchor.drift else anchor.state}", style)]
        yield row(Span(place, "blue"), *state, lead=[dim(f"{INDENT}@ ")])
        if anchor.reason and reasons and not is_quiet:
            yield row(Span(anchor.reason, style), lead=[INDENT * 2], fit="wrap")
        for change in anchor.diff.split("\n") if diffs and anchor.diff and not is_quiet else ():
            colour = {"-": "red", "+": "green"}.get(change[0], "dim")
            yield row(Span(change.expandtabs(4), colour), lead=[INDENT * 2], fit="clip")


def tag_list(memory: Memory) -> str:
    return " ".join(f"#{tag}" for tag in memory.tags)


def _marks(memory: Memory) -> list[Span]:
    state_style = (
        "blue" if memory.state in ("dormant", "pending", "archived", "elsewhere") else "red"
    )
    marks = {
        Span(memory.state, state_style): memory.state != "live",
        Span(f"conflicts with {', '.join(memory.conflicts)}", "red"): memory.conflicts,
        Span(task_note(memory).removeprefix("task: "), "green"): memory.status is not None,
        Span("stale", "bold yellow"): memory.stale,
        Span("doubted", "cyan"): memory.doubts and not memory.stale,
        Span("reported wrong", "red"): memory.disputed,
        Span("pinned", "magenta"): memory.pinned,
        Span("private", "blue"): memory.private,
        Span("user", "blue"): memory.scope == "user",
        Span(f"from {excerpt(memory.source_project or '')}", "blue"): is_foreign(memory),
        Span(f"by {excerpt(memory.by)}", "cyan"): memory.remote is not None,
        Span(f"from the branch {excerpt(memory.branch or '')}", "blue"): is_from_branch(memory),
        Span("unvetted", "yellow"): memory.unvetted,
        Span(excerpt(os.path.basename(memory.project or "")), "blue"): memory.project is not None,
    }
    return [mark for mark, applies in marks.items() if applies]
