"""The review queue, and a command for each decision."""

import sys
from collections.abc import Iterator
from typing import Any

from somna import Memory, operations
from somna.api.results import DecideResult, Question, ReviewResult
from somna_cli import inputs
from somna_cli.command import Call, Command, Option, option
from somna_cli.display import INDENT, anchor_rows, gist, handle
from somna_cli.output import Row, Span, dim, row
from somna_tui import desktop
from somna_tui.phrases import day

_STYLES = {
    "conflict": "bold red",
    "disputed": "bold red",
    "stale": "bold yellow",
    "doubted": "bold cyan",
}
_ID = option("id", "A question's id, or that of a memory with only one question.", metavar="ID")


def _review(result: ReviewResult, call: Call) -> Iterator[Row]:
    kind = None
    for question in result.questions:
        if question.kind != kind:
            yield from [row()] if kind else []
            kind = question.kind
            yield from _legend(question)
        yield row()
        yield from _question(question, call)
    if not result.total:
        call.tell("Nothing waits for a decision.")
        return
    hidden = result.total - len(result.questions)
    more = f"{hidden:,} more; add --limit {result.total}. " if hidden else ""
    call.tell(f"\n{more}Decide with `somna review accept ID`, `reject`, `edit` or `keep-both`.")


def _legend(question: Question) -> Iterator[Row]:
    yield row(Span(question.kind.capitalize(), _STYLES.get(question.kind, "bold")))
    for decision, effect in question.choices.items():
        yield row(dim(effect), lead=[dim(f"{INDENT}{decision.replace('_', '-'):<11}")], fit="wrap")


def _question(question: Question, call: Call) -> Iterator[Row]:
    yield row(question.reason, lead=[Span(question.id, "cyan"), "  "], fit="wrap")
    for memory in question.memories:
        yield _memory(memory, day(memory.valid_from))
        if memory.would_replace:
            yield _memory(call.brain.show(memory.would_replace).memory, "replaces")
        if question.kind == "pending":
            yield from (_memory(call.brain.show(i).memory, "conflicts") for i in memory.conflicts)
        if question.kind == "stale":
            yield from anchor_rows(memory, diffs=True, reasons=False)


def _memory(memory: Memory, note: str) -> Row:
    marks = {"pinned": memory.pinned, "private": memory.private}
    marks |= {f"expires {day(memory.expires_at)}": True} if memory.expires_at else {}
    said = "".join(f"[{mark}] " for mark, applies in marks.items() if applies)
    return row(
        Span(said, "magenta"),
        gist(memory),
        lead=[INDENT, handle(memory.id), dim(f"  {note:<10}  ")],
        fit="wrap",
    )


def _decided(result: DecideResult, call: Call) -> Iterator[Row]:
    if not result.memories:
        call.tell("The text is unchanged, so nothing was decided.")
        return
    reach = "on this machine only" if result.local else "`somna undo` takes it back"
    yield row(Span("Decided", "green"), dim(f" ({reach})"))
    yield from (_memory(memory, memory.state) for memory in result.memories)


def _edit(call: Call) -> Any:
    given = call.options["id"]
    if "text" in call.options or not sys.stdin.isatty():
        return call.brain.decide(given, "edit", text=inputs.text_or_stdin(call.options.get("text")))
    [question] = call.brain.review(id=given).questions
    draft = question.memories[-1].text
    with desktop.edited(draft) as text:
        if text == draft:
            return DecideResult(kind=question.kind, memories=[])
        return call.brain.decide(given, "edit", text=text)


def _deciding(decision: str, about: str, *options: Option) -> Command:
    def run(call: Call) -> Any:
        params = {name: call.options.get(name) for name in ("id", "keep")}
        return call.brain.call(operations.DECIDE.name, {**params, "decision": decision})

    name = f"review {decision.replace('_', '-')}"
    return Command(name, None, _decided, options=[_ID, *options], run=run, about=about)


REVIEW = Command("review", operations.REVIEW, _review, arguments=["id?"])
COMMANDS = (
    _deciding(
        "accept",
        "Accept a review question. `somna review` shows the effect.",
        option("--keep", "Of two memories, the one that stays.", metavar="ID"),
    ),
    _deciding("reject", "Reject a review question."),
    _deciding("keep_both", "Keep two memories as they are, and never ask again."),
    Command(
        "review edit",
        None,
        _decided,
        options=[_ID, option("text", "By default, opens your editor.", metavar="TEXT", nargs="?")],
        run=_edit,
        about="Settle a question with a new text.",
    ),
)
