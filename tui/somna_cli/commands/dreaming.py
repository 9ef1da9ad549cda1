"""Commands about dreams, and what they leave."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict

from somna import operations
from somna.api.base import NEEDING_REVIEW
from somna.api.results import (
    Action,
    DreamResult,
    GrowthResult,
    JournalResult,
    Tally,
    ThemesResult,
    Undoing,
    UndoResult,
)
from somna_cli.command import Call, Command, switch
from somna_cli.display import INDENT, gist, handle, heading, page, scope_mark
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import LET_GO, counted, growth_of, listed, minute

MOST_SHOWN = 10  # Actions of each kind, on a terminal.
MOST_LISTED = 3  # Memories for each action.

_STYLES = {"conflict": "red", "stale": "yellow", "propose_merge": "yellow"}


def _dream(call: Call) -> Any:
    call.quiet = bool(call.options.get("quiet"))
    result = call.operate()
    call.failed = bool(result.failures)
    for failure in result.failures:
        call.complain(failure)
    return result


def _dreamed(result: DreamResult, call: Call) -> Iterator[Row]:
    if call.quiet:
        return
    counts: Counter[str] = Counter()
    project = None
    for action in result.actions:
        counts[action.action] += 1
        if counts[action.action] <= MOST_SHOWN or not call.is_watched:
            yield from [heading(action.project)] if action.project not in (None, project) else []
            project = action.project
            yield from _action(action)
    done = ", ".join(f"{action.replace('_', ' ')} ({count:,})" for action, count in counts.items())
    if not counts:
        call.tell("Nothing to do.")
    elif call.params.get("dry_run"):
        call.tell(f"\nA dream would do this: {done}. Nothing was changed.")
    else:
        undo = f" `somna undo {result.id}` takes it back." if result.id else ""
        review = " `somna review` has questions for you." if counts.keys() & NEEDING_REVIEW else ""
        call.tell(f"\nDreamed: {done}.{review}{undo}")


def _action(action: Action) -> Iterator[Row]:
    lead = [Span(f"{action.action:<14}", _STYLES.get(action.action, "cyan"))]
    yield row(action.reason, lead=lead, fit="wrap")
    for memory_id, text in list(zip(action.ids, action.excerpts, strict=True))[:MOST_LISTED]:
        yield row(dim(text), lead=[INDENT, handle(memory_id), "  "], fit="clip")
    if len(action.ids) > MOST_LISTED:
        yield row(dim(f"{INDENT}and {len(action.ids) - MOST_LISTED} more"))


def _journal(result: JournalResult, call: Call) -> Iterator[Row]:
    yield from page("\n".join(dream.markdown for dream in result.dreams))
    if not result.dreams:
        call.tell("There has been no dream yet. `somna dream` runs one.")


def _undo(call: Call) -> Any:
    result = call.operate()
    call.failed = bool(result.kept)
    return result


def _undone(result: UndoResult, call: Call) -> Iterator[Row]:
    for each in result.undone:
        yield row(Span("Undid ", "green"), each.action, dim(f" of {minute(each.time)}"))
        yield from _memories_of(each, call)
    for each in result.kept:
        yield row(Span("Kept ", "red"), f"{each.action}: {each.obstacle}", fit="wrap")
    if not result.undone and not result.kept:
        call.tell("That dream left nothing to undo.")


def _memories_of(undoing: Undoing, call: Call) -> Iterator[Row]:
    for memory_id in undoing.ids[:MOST_LISTED]:
        memory = call.brain.show(memory_id).memory
        lead = [Span(INDENT), handle(memory_id), dim(f"  {memory.state}  ")]
        yield row(scope_mark(memory.scope), gist(memory), lead=lead, fit="clip")
    if len(undoing.ids) > MOST_LISTED:
        yield row(dim(f"{INDENT}and {len(undoing.ids) - MOST_LISTED:,} more"))


def _themes(result: ThemesResult, call: Call) -> Iterator[Row]:
    if result.markdown:
        yield from page(result.markdown)
        return
    for theme in result.themes:
        size = dim(f"  {counted(len(theme.members))}")
        yield row(
            scope_mark(theme.scope), theme.name, size, lead=[handle(theme.id), "  "], fit="clip"
        )
    if not result.themes:
        call.tell("No themes yet. A dream finds one where three memories share a subject.")


def _growth(result: GrowthResult, call: Call) -> Iterator[Row]:
    def line(label: str, tally: Tally) -> str:
        return f"{label:<10}" + "".join(f"{count:>11,}" for count in growth_of(tally).values())

    if not result.periods:
        call.tell("Nothing happened in that time.")
        return
    titles = "".join(f"{name:>11}" for name in growth_of(result.total))
    yield heading(f"{result.unit:<10}{titles}")
    yield from (row(line(period.start, period.tally)) for period in result.periods)
    yield heading(line("total", result.total))
    let_go = {name: count for name, count in asdict(result.total).items() if name in LET_GO}
    yield row()
    for label, counts in (("Let go", let_go), ("Now", result.states)):
        if any(counts.values()):
            yield row(dim(f"{label}: {listed(counts)}."))


DREAM = Command(
    "dream",
    operations.DREAM,
    _dreamed,
    options=[switch("--quiet", "Print only errors, as for cron.")],
    run=_dream,
    examples=["somna dream --dry-run", "somna dream --all-projects --quiet"],
)
COMMANDS = (
    Command("journal", operations.JOURNAL, _journal, arguments=["id?"]),
    Command("undo", operations.UNDO, _undone, arguments=["id?"], run=_undo),
    Command(
        "themes",
        operations.THEMES,
        _themes,
        arguments=["theme?"],
        examples=["somna themes", "somna themes invoices > invoices.md"],
    ),
    Command("growth", operations.GROWTH, _growth, examples=['somna growth --since "2 weeks ago"']),
)
