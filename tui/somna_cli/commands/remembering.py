"""Commands that add to what is known."""

import sys
from collections.abc import Iterator
from typing import Any

from somna import Memory, SomnaError, operations
from somna.api import limits
from somna.api.lines import binding_note
from somna.api.results import IdsResult, MemoriesResult, MemoryResult, RememberResult
from somna_cli import inputs
from somna_cli.command import Call, Command, option, switch
from somna_cli.commands.agents import rule_files
from somna_cli.display import INDENT, anchor_rows, done, gist, handle, outdated_rows
from somna_cli.output import Row, Span, dim, row
from somna_tui import desktop
from somna_tui.phrases import counted, day, listed


def _remember(call: Call) -> Any:
    return _remember_batch(call) if call.options.get("batch") else call.operate_on_text()


def _remember_batch(call: Call) -> Any:
    from somna.api.batch import Batch

    if call.params.pop("text", "-") != "-" or sys.stdin.isatty():
        message = "--batch reads stdin, and takes no TEXT: somna remember --batch < FILE"
        raise SomnaError("invalid_params", message)
    batch = Batch(inputs.read_stdin(limits.BATCH_BYTES, f"{limits.BATCH_BYTES >> 20} MiB"))
    memories = [_with_flags(item, call.params) for item in batch.items]
    try:
        return call.brain.call(operations.REMEMBER_MANY.name, {"memories": memories})
    except SomnaError as error:
        raise batch.locate(error) from error


def _with_flags(item: dict[str, Any], flags: dict[str, Any]) -> dict[str, Any]:
    """Flags fill in what a line leaves out, and add to its lists."""
    merged = flags | {name: value for name, value in item.items() if value is not None}
    for name, value in flags.items():
        if isinstance(value, list) and isinstance(item.get(name), list):
            merged[name] = item[name] + value
    return merged


def _remembered(result: RememberResult | IdsResult, call: Call) -> Iterator[Row]:
    if isinstance(result, RememberResult):
        verb = "Remembered" if result.created else "Reinforced"
        yield done("Proposed" if result.memory.state == "pending" else verb, result.memory)
        yield from _replaced(result.memory, call) if "replaces" in call.params else ()
        yield from _consequences(result.memory, call)
        yield from _similar(result, call)
        if result.memory.status and "status" not in call.params:
            call.tell(f"It is a task: `somna task {result.memory.id} done` closes it.")
        return
    known = f", and reinforced {result.reinforced:,} already known" if result.reinforced else ""
    yield row(Span("Remembered ", "green"), counted(len(result.ids) - result.reinforced), known)
    waiting = {"in conflict": result.conflicting, "waiting for approval": result.pending}
    if any(waiting.values()):
        call.tell(f"{listed(waiting)}: see `somna review`.")


def _consequences(memory: Memory, call: Call) -> Iterator[Row]:
    yield from anchor_rows(memory)
    if not memory.anchors and memory.scope == "project" and not memory.status:
        yield row(dim("no anchor (--cite PLACE ties it to code)"), lead=[dim(f"{INDENT}@ ")])
    for other in memory.conflicts:
        lead = [Span("  conflicts with ", "red"), handle(other), Span("  ")]
        yield row(gist(call.brain.show(other).memory), lead=lead, fit="clip")
    if note := binding_note(memory):
        call.tell(f"{note} `somna update {memory.id} --everywhere` changes that.")
    if memory.state == "pending":
        call.tell("It is not recalled until a person approves it in `somna review`.")
    elif len(memory.conflicts) == 1:
        choices = f"`somna review accept {memory.id}`; if both hold, `keep-both`"
        call.tell(f"Both are kept. If this one replaces that, {choices}.")
    elif memory.conflicts:
        call.tell("All are kept. `somna review` settles it.")


def _similar(result: RememberResult, call: Call) -> Iterator[Row]:
    similar = [each for each in result.similar if each.id not in result.memory.conflicts]
    for other in similar:
        yield row(gist(other), lead=[dim("  similar to "), handle(other.id), "  "], fit="clip")
    if similar:
        call.tell("If one of those says the same or is now wrong, repeat this with --replaces ID.")


def _replaced(memory: Memory, call: Call) -> Iterator[Row]:
    for old in memory.supersedes:
        was = dim(gist(call.brain.show(old).memory))
        yield row(was, lead=[dim(" replaces "), handle(old), "  "], fit="clip")
    yield from outdated_rows(memory)
    if memory.outdates and call.is_asked and call.agrees("Change it there too?"):
        yield from rule_files(call.brain.export(correction=memory.id).files)
    elif memory.outdates:
        call.tell(f"`somna export --correction {memory.id}` changes it there too.")


def _confirmed(result: MemoriesResult, call: Call) -> Iterator[Row]:
    for memory in result.memories:
        yield done("Reported wrong" if memory.disputed else "Confirmed", memory)
    if call.params.get("wrong"):
        call.tell("If you know what is true, `somna correct`; if nothing is, `somna forget`.")


def _corrected(result: MemoryResult, call: Call) -> Iterator[Row]:
    if call.options.get("unchanged"):
        yield done("Unchanged", result.memory)
        return
    yield done("Proposed" if result.memory.state == "pending" else "Corrected", result.memory)
    yield from _replaced(result.memory, call)
    yield from _consequences(result.memory, call)
    if expiry := result.memory.expires_at:
        undo = f"somna update {result.memory.id} --expires never"
        call.tell(f"It still expires on {day(expiry)}; `{undo}` changes that.")


def _edit(call: Call) -> MemoryResult:
    shown = call.brain.show(call.options["id"])
    if shown.memory.state not in (
        "live",
        "dormant",
        "expired",
        "elsewhere",
    ):  # Fail before editing.
        return call.brain.correct(shown.memory.id, shown.memory.text)
    with desktop.edited(shown.memory.text) as text:
        if text == shown.memory.text:
            call.options["unchanged"] = True
            return shown
        return call.brain.correct(
            shown.memory.id, text, not_secret=bool(call.options.get("not_secret"))
        )


REMEMBER = Command(
    "remember",
    operations.REMEMBER,
    _remembered,
    arguments=["text?"],
    options=[
        option("--pin", "Keep it at full strength.", dest="pinned", action="store_true"),
        option(
            "--user",
            "Keep it in your own store, which follows you into every project.",
            dest="scope",
            action="store_const",
            const="user",
        ),
        switch("--batch", "Read JSON Lines from stdin. The other flags apply to every line."),
    ],
    run=_remember,
    examples=[
        'somna remember "Prices are stored in cents." --kind convention --tag billing',
        'somna remember "Rounds half up." --cite src/cart.py::Cart.total',
        'somna remember "The freeze is on." --expires "in 2 weeks"',
        'somna remember --title "Release steps" --kind note < release.md',
        "somna remember --batch < facts.jsonl",
    ],
)
CONFIRM = Command(
    "confirm",
    operations.CONFIRM,
    _confirmed,
    arguments=["ids"],
    examples=["somna confirm 4kq 7b2", 'somna confirm 4kq --wrong --reason "The port is closed."'],
)
CORRECT = Command(
    "correct",
    operations.CORRECT,
    _corrected,
    arguments=["id", "text?"],
    run=Call.operate_on_text,
    examples=[
        'somna correct 4kq "The queue runs on NATS."',
        'somna correct "queue redis" "The queue runs on NATS." --valid-from 2026-03-14',
    ],
)
EDIT = Command(
    "edit",
    None,
    _corrected,
    options=[
        option("id", "A memory's id, or a unique prefix of it.", metavar="ID"),
        switch("--not-secret", "Let in what only looks like a credential. Not for agents."),
    ],
    run=_edit,
    about="Correct a memory in your editor (VISUAL, or else EDITOR).",
)
