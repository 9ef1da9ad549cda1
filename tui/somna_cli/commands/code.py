"""Commands about memories and their code."""

from collections.abc import Iterable, Iterator
from typing import Any

from somna import Memory, SomnaError, operations
from somna.api.results import CheckResult, IndexResult, IngestResult, MemoriesResult, MemoryResult
from somna_cli.command import Call, Command, switch
from somna_cli.display import INDENT, anchor_rows, card, done
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import counted


def _cards(memories: Iterable[Memory], *, diffs: bool = False) -> Iterator[Row]:
    for number, memory in enumerate(memories):
        yield from [row()] if number else []
        yield from card(memory, diffs=diffs)


def _about(result: MemoriesResult, call: Call) -> Iterator[Row]:
    yield from _cards(result.memories)
    if not result.memories:
        call.tell("No memory is anchored there.")


def _affected(result: MemoriesResult, call: Call) -> Iterator[Row]:
    yield from _cards(result.memories, diffs=True)
    if not result.memories:
        call.tell("The diff touches no memory's code.")


def _check(call: Call) -> Any:
    if call.options.get("strict") and call.brain.status().store is None:
        raise SomnaError("not_found", "There is no store here, so nothing could be checked.")
    result = call.operate()
    call.failed = bool(call.options.get("strict") and result.memories)
    return result


def _checked(result: CheckResult, call: Call) -> Iterator[Row]:
    yield from _cards([*result.memories, *result.unchecked], diffs=True)
    total = counted(result.checked, "anchored memory")
    if result.memories:
        call.tell(
            f"\nStale: {len(result.memories):,} of {total}. "
            "If one still holds, `somna verify ID`; if not, `somna correct` or `somna forget`."
        )
    else:
        call.tell(f"Nothing is stale among {total}.")
    if result.unchecked:
        call.tell(f"{counted(len(result.unchecked))} could not be checked.")


def _verified(result: MemoriesResult, call: Call) -> Iterator[Row]:
    return (done("Verified", memory) for memory in result.memories)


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
        call.tell("The project's folder holds no manifest that Somna knows.")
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
    options=[switch("--strict", "Exit with 1 if any is stale, or if there is no store.")],
    run=_check,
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
    Command("verify", operations.VERIFY, _verified, arguments=["ids"]),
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
