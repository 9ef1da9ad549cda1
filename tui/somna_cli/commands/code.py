"""Commands about memories and their code."""

from collections.abc import Iterable, Iterator
from typing import Any

from somna import Memory, SomnaError, operations
from somna.api.results import (
    CheckResult,
    IndexResult,
    IngestResult,
    MemoriesResult,
    MemoryResult,
)
from somna.text.inert import excerpt
from somna_cli.annotations import FORMAT, annotation
from somna_cli.command import Call, Command, option, switch
from somna_cli.commands.past import passage_rows
from somna_cli.display import INDENT, anchor_rows, card, done
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import counted

ANNOTATED_CHARACTERS = 600


def _cards(
    memories: Iterable[Memory], *, diffs: bool = False, drift: bool = False
) -> Iterator[Row]:
    for number, memory in enumerate(memories):
        yield from [row()] if number else []
        yield from card(memory, diffs=diffs, drift=drift)


def _about(result: MemoriesResult, call: Call) -> Iterator[Row]:
    yield from _cards(result.memories)
    yield from passage_rows(result.history, after=bool(result.memories))
    if not result.memories:
        call.tell("No memory is anchored there.")


def _affected(result: MemoriesResult, call: Call) -> Iterator[Row]:
    yield from _cards(result.memories, diffs=True, drift=True)
    if not result.memories:
        call.tell("The diff touches no memory's code.")


def _check(call: Call) -> Any:
    if call.options.get("strict") and call.brain.status().store is None:
        raise SomnaError(
            "not_found",
            "There is no store here, so nothing could be checked. "
            "In a new clone, `somna sync --receive-only` gets the team's.",
        )
    result = call.operate()
    call.failed = bool(call.options.get("strict") and result.memories)
    return result


def _checked(result: CheckResult, call: Call) -> Iterator[Row]:
    listed = [*result.memories, *result.doubted, *result.drifted, *result.unchecked]
    once = {memory.id: memory for memory in listed}.values()
    if call.options.get("format") == "github":
        yield from _annotations(result)
    else:
        yield from _cards(once, diffs=True, drift=bool(call.params.get("all")))
    gap = "\n" if listed else ""
    total = counted(result.checked, "anchored memory")
    if result.memories:
        call.tell(
            f"{gap}Stale: {len(result.memories):,} of {total}. "
            "If one still holds, `somna verify ID`; if not, `somna correct` or `somna forget`."
        )
    elif call.params.get("since"):
        call.tell(f"{gap}These changes made nothing stale among {total}.")
    else:
        call.tell(f"{gap}Nothing is stale among {total}.")
    if result.already_stale:
        call.tell(f"Stale before these changes: {result.already_stale:,}. `somna check` lists all.")
    if result.doubted:
        call.tell(
            f"Doubted: {len(result.doubted):,}. These are only questions. "
            "`somna verify --commit REV` answers all that one commit raised."
        )
    if result.drifted:
        call.tell(f"Drift: {len(result.drifted):,}. The code changed, but not what they say of it.")
    if result.unread:
        call.tell(f"Too many commits are new, so {result.unread:,} of them were not read.")
    if result.unchecked:
        call.tell(f"{counted(len(result.unchecked))} could not be checked.")


def _annotations(result: CheckResult) -> Iterator[Row]:
    for memory in result.memories:
        advice = (
            f"Run `somna correct {memory.id}`, or `somna verify {memory.id}` if it still holds. "
            "Then `somna sync`."
        )
        for anchor in (each for each in memory.anchors if each.is_stale):
            message = f"{excerpt(memory.text, ANNOTATED_CHARACTERS)}\n{anchor.reason}\n{advice}"
            line = anchor.changed_line or anchor.line
            yield annotation("error", f"Memory {memory.id} is stale", message, anchor.path, line)
    for memory in result.doubted:
        message = f"{excerpt(memory.text, ANNOTATED_CHARACTERS)}\n{memory.doubts[0].reason}"
        path, line = next(((each.path, each.line) for each in memory.anchors), (None, None))
        yield annotation("notice", f"Does memory {memory.id} still hold?", message, path, line)
    for memory in result.unchecked:
        for anchor in (each for each in memory.anchors if each.state == "unknown"):
            title = f"Memory {memory.id} was not checked"
            yield annotation("warning", title, anchor.reason or "", anchor.path, None)


def _verified(result: MemoriesResult, call: Call) -> Iterator[Row]:
    yield from (done("Verified", memory) for memory in result.memories)
    if left := sum(bool(memory.stale or memory.doubts) for memory in result.memories):
        call.tell(f"Something else is still against {left:,} of them: see `somna check`.")
    if not result.memories:
        call.tell("That raised nothing which can be verified.")


def _anchored(result: MemoryResult, call: Call) -> Iterator[Row]:
    yield done("Anchors of", result.memory)
    yield from anchor_rows(result.memory) if result.memory.anchors else [row(dim(f"{INDENT}none"))]


def _ingested(result: IngestResult, call: Call) -> Iterator[Row]:
    for proposal in result.proposals:
        style = "dim" if proposal.action == "known" else "green"
        text = (proposal.text, dim(f"\n{proposal.anchor}"))
        yield row(*text, lead=[Span(f"{proposal.action:<10}", style)], fit="wrap")
    news = [each for each in result.proposals if each.action != "known"]
    waiting = counted(len(news), "fact")
    if not result.proposals:
        call.tell("Nothing in the project's manifests, task runners or CI is worth storing.")
    elif result.applied:
        call.tell(f"Stored {waiting}.")
    elif news:
        call.tell(f"Nothing was stored. `somna ingest --apply` stores {waiting}.")


def _indexed(result: IndexResult, call: Call) -> Iterator[Row]:
    size = f"{counted(result.symbols, 'symbol')} in {counted(result.files, 'file')}"
    yield row(Span("Indexed ", "green"), size, dim(f" ({result.parsed:,} read anew)"))


INDEX = Command("index", operations.INDEX, _indexed)
CHECK = Command(
    "check",
    operations.CHECK,
    _checked,
    options=[
        option(
            "--since",
            "Only what the changes since the merge base with this revision did.",
            dest="since",
            metavar="REV",
        ),
        switch("--strict", "Exit with 1 if any is stale, or if there is no store."),
        FORMAT,
    ],
    run=_check,
    examples=["somna check", "somna check --strict --since origin/main --format github"],
)
COMMANDS = (
    Command(
        "about",
        operations.ABOUT,
        _about,
        arguments=["target"],
        examples=["somna about src/billing", "somna about src/billing/cart.py::Cart.total"],
    ),
    Command(
        "affected",
        operations.AFFECTED,
        _affected,
        arguments=["revision?"],
        examples=["somna affected", "somna affected main...HEAD"],
    ),
    Command(
        "verify",
        operations.VERIFY,
        _verified,
        arguments=["ids?"],
        examples=[
            "somna verify 4kq 7b2",
            "somna verify --commit 9f3c2e1",
            "somna verify --place Cart.total",
        ],
    ),
    Command(
        "anchor",
        operations.ANCHOR,
        _anchored,
        arguments=["id", "targets"],
        examples=["somna anchor 4kq pyproject.toml::project.requires-python"],
    ),
    Command("unanchor", operations.UNANCHOR, _anchored, arguments=["id", "targets"]),
    Command("ingest", operations.INGEST, _ingested),
)
