"""Commands for history: past sessions and commits."""

import shlex
from collections.abc import Iterator, Sequence

from somna import operations
from somna.api.quoting import notes_on, short_ref, to_distil
from somna.api.results import DistilResult, HistoryResult, ModelUse, Passage, ScanResult
from somna.text.orders import DISTIL_ORDERS
from somna_cli.command import Call, Command
from somna_cli.display import INDENT, card, labelled, line, page
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import counted, day, history_note


def passage_rows(passages: Sequence[Passage], *, after: bool = False) -> Iterator[Row]:
    """`after`: other rows come before these."""
    for place, passage in enumerate(passages):
        yield from [row()] if place or after else []
        notes = [part for note in notes_on(passage) for part in (dim(" · "), Span(note, "yellow"))]
        ref = Span(short_ref(passage.ref), "cyan")
        yield row(dim(day(passage.at)), *notes, lead=[ref, "  "], fit="wrap")
        for quote in passage.outcome:
            yield row(quote.text, lead=[dim(f"{INDENT}{quote.who:<8}")], fit="wrap")


def _found(result: HistoryResult, call: Call) -> Iterator[Row]:
    yield from passage_rows(result.passages)
    if not result.passages:
        call.tell("Nothing found.")


def _scanned(result: ScanResult, call: Call) -> Iterator[Row]:
    if call.params.get("erase"):
        yield row("The history is deleted. No transcript is read until the next `somna scan`.")
        return
    held = history_note(result.sessions | {"git": result.commits})
    yield labelled("history", held, dim(f" ({counted(result.added, 'new passage')})"), fit="wrap")
    if result.excluded:
        yield labelled("excluded", ", ".join(result.excluded), fit="wrap")
    if not result.is_whole:
        yield labelled("", Span("The time ran out. `somna scan` goes on.", "yellow"))
    elif result.unencoded:
        waiting = f"{counted(result.unencoded, 'passage')} found by words alone for now"
        yield labelled("", Span(waiting, "yellow"), dim(" (`somna scan` goes on)"), fit="wrap")


def _distilled(result: DistilResult, call: Call) -> Iterator[Row]:
    if result.stretch:
        yield from page(f"{DISTIL_ORDERS}\n{to_distil(result.stretch)}", wrap=False)
        call.tell(f"{result.left:,} more to read.")
    elif call.params.get("next"):
        call.tell("Every stretch has been read.")
    elif call.params.get("review") or call.params.get("synonyms"):
        yield from _suggested(result, call)
    elif not (result.proposed or call.failed):
        call.tell("Nothing new to propose.")
    for memory in result.proposed:
        yield from card(memory)
        yield row(dim(", ".join((memory.fields or {}).values())), lead=[INDENT])
    if result.proposed:
        call.tell("They wait for you in `somna review`.")
    if result.use:
        _tell_use(result.use, result.left, call)


def _suggested(result: DistilResult, call: Call) -> Iterator[Row]:
    for each in result.decisions:
        yield from map(line, each.question.memories)
        yield row(Span(each.question.choices[each.decision], "bold"), lead=[INDENT], fit="wrap")
        yield row(each.reason, lead=[INDENT], fit="wrap")
        yield row(Span(each.command, "cyan"), lead=[INDENT])
    for group in result.synonyms:
        yield row(Span(shlex.join(["somna", "synonyms", "add", *group.words]), "cyan"))
        yield row(group.reason, lead=[INDENT], fit="wrap")
    if result.decisions or result.synonyms:
        call.tell("Nothing was applied. Run the commands that you agree with.")
    elif not call.failed:
        call.tell("Nothing to suggest.")


def _tell_use(use: ModelUse, left: int, call: Call) -> None:
    tokens = f"{'about ' if use.estimated else ''}{counted(use.tokens, 'token')}"
    dropped = f"{counted(use.dropped, 'answer')} dropped"
    call.tell(f"{use.model}: {counted(use.calls, 'call')}, {tokens}, {dropped}.")
    if use.limited:
        call.tell("It stopped at the limit of --calls or --tokens.")
    if left:
        call.tell(f"{left:,} more to read. The next run goes on from here.")
    if use.failure:
        call.complain(use.failure)


def _distil(call: Call) -> DistilResult:
    result: DistilResult = call.operate()
    call.failed = bool(result.use and result.use.failure)
    return result


SCAN = Command(
    "scan",
    operations.SCAN,
    _scanned,
    examples=["somna scan", "somna scan --exclude codex --exclude claude:1f0c9a2e"],
)
HISTORY = Command(
    "history",
    operations.HISTORY,
    _found,
    arguments=["query..."],
    examples=['somna history "why did we drop the retry queue?"', "somna history git:fa7fe6be"],
)
DISTIL = Command(
    "distil",
    operations.DISTIL,
    _distilled,
    run=_distil,
    examples=[
        "somna distil",
        "somna distil --model claude:haiku --calls 5",
        "somna distil --model qwen3 --url http://localhost:8080/v1 --review",
    ],
)
