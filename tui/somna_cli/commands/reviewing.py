"""The review queue, and a command for each decision."""

import sys
from collections.abc import Iterator
from textwrap import dedent
from typing import Any

from somna import Memory, SomnaError, operations
from somna.api.results import DecideResult, Question, QuestionGroup, ReviewResult
from somna.text.inert import excerpt
from somna.text.places import Place
from somna_cli import inputs
from somna_cli.command import Call, Command, Option, option, switch
from somna_cli.display import INDENT, LINE_CHARACTERS, anchor_rows, gist, handle, heading
from somna_cli.output import Row, Span, dim, row
from somna_tui import desktop
from somna_tui.phrases import counted, day, group_note, written_note

MOST_GROUPS = 12
MOST_DECIDED = 10

_STYLES = {
    "contested": "bold red",
    "conflict": "bold red",
    "disputed": "bold red",
    "stale": "bold yellow",
    "doubted": "bold cyan",
}
_ID = option("id", "A question's id, or that of a memory with only one question.", metavar="ID")
_IDS = option(
    "id", "Questions, groups, or memories with only one question.", metavar="ID", nargs="+"
)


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
    groups = [group for group in result.groups if group.count > 1]
    yield from [row(), heading("Groups"), *map(_group, groups[:MOST_GROUPS])] if groups else []
    if groups[MOST_GROUPS:]:
        yield row(dim(f"… {len(groups) - MOST_GROUPS:,} more; --json has them all."))
    hidden = result.total - len(result.questions)
    more = f"{hidden:,} more; add --limit {result.total}. " if hidden else ""
    call.tell(f"\n{more}Decide with `somna review accept ID`, `reject`, `edit` or `keep-both`.")
    if groups:
        trust = " Add --trust to trust its author too." if "incoming" in result.counts else ""
        call.tell(f"A group's id stands for all its questions.{trust}")


def _group(group: QuestionGroup) -> Row:
    lead = [Span(group.id, "cyan"), Span(f"  {group.count:>5,} {group.kind} ")]
    return row(dim(group_note(group)), lead=lead, fit="wrap")


def _legend(question: Question) -> Iterator[Row]:
    yield row(Span(question.kind.capitalize(), _STYLES.get(question.kind, "bold")))
    for decision, effect in question.choices.items():
        yield row(dim(effect), lead=[dim(f"{INDENT}{decision.replace('_', '-'):<11}")], fit="wrap")


def _question(question: Question, call: Call) -> Iterator[Row]:
    yield row(question.reason, lead=[Span(question.id, "cyan"), "  "], fit="wrap")
    for memory in question.memories:
        yield _memory(memory, day(memory.valid_from))
        if question.kind in ("conflict", "contested"):
            yield row(dim(f"by {written_note(memory)}"), lead=[" " * 26])
        if memory.would_replace:
            yield _memory(call.brain.show(memory.would_replace).memory, "replaces")
        if question.kind == "pending":
            yield from (_memory(call.brain.show(i).memory, "conflicts") for i in memory.conflicts)
        if question.kind == "stale":
            yield from anchor_rows(memory, diffs=True, reasons=False)
    for found in question.code:
        place = excerpt(str(Place(found.anchor.path, found.anchor.symbol)), LINE_CHARACTERS)
        yield row(Span(place, "blue"), dim(", as it is here"), lead=[dim(f"{INDENT}@ ")])
        for number, text in enumerate(dedent(found.code.expandtabs(4)).split("\n"), found.line):
            yield row(text, lead=[dim(f"{INDENT}{number:>6} │ ")], fit="clip")


def _memory(memory: Memory, note: str) -> Row:
    marks = {"stale": memory.stale, "pinned": memory.pinned, "private": memory.private}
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
    many = f" {counted(result.decided, 'question')}" if result.decided > 1 else ""
    yield row(Span("Decided", "green"), many, dim(f" ({reach})"))
    yield from (_memory(memory, memory.state) for memory in result.memories[:MOST_DECIDED])
    if result.memories[MOST_DECIDED:]:
        yield row(dim(f"{INDENT}… and {len(result.memories) - MOST_DECIDED:,} more"))
    if result.trusted:
        names = excerpt(", ".join(result.trusted), LINE_CHARACTERS)
        call.tell(f"Trusted from now on: {names}. `somna sync --no-trust --author NAME` ends that.")


def _edit(call: Call) -> Any:
    given = call.options["id"]
    if "text" in call.options or not sys.stdin.isatty():
        return call.brain.decide(given, "edit", text=inputs.text_or_stdin(call.options.get("text")))
    question, *others = call.brain.review(id=given).questions
    if others:
        raise SomnaError("invalid_params", "That is a group. Edit one question at a time.")
    draft = question.memories[-1].text
    with desktop.edited(draft) as text:
        if text == draft:
            return DecideResult(kind=question.kind, memories=[])
        return call.brain.decide(given, "edit", text=text)


def _deciding(decision: str, about: str, *options: Option) -> Command:
    def run(call: Call) -> Any:
        first, *others = call.options["id"]
        params = {name: call.options.get(name) for name in ("keep", "trust")}
        params |= {"id": first, "others": others}
        return call.brain.call(operations.DECIDE.name, {**params, "decision": decision})

    name = f"review {decision.replace('_', '-')}"
    return Command(name, None, _decided, options=[_IDS, *options], run=run, about=about)


REVIEW = Command("review", operations.REVIEW, _review, arguments=["id?"])
COMMANDS = (
    _deciding(
        "accept",
        "Accept review questions. `somna review` shows the effect.",
        option("--keep", "Of two memories, the one that stays.", metavar="ID"),
        switch("--trust", "Also trust the authors of what came by sync, from now on."),
    ),
    _deciding("reject", "Reject review questions."),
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
