"""Commands that bring memories in, and keep them as files."""

import os
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NoReturn

from somna import SomnaError, operations
from somna.api.results import ImportedItem, ImportResult, Problem, RollbackResult, VaultResult
from somna_cli import output, runner
from somna_cli.command import Call, Command, switch
from somna_cli.display import INDENT, handle, heading
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import counted, listed

MOST_LISTED = 30
POLL_SECONDS = 0.4
QUIET_SECONDS = 1.2  # An editor that saves as one types would otherwise make a version a word.

_STYLES = {"skipped": "red", "conflict": "red", "deleted": "yellow", "changed": "yellow"}


def _imported(result: ImportResult, call: Call) -> Iterator[Row]:
    shown = [item for item in result.items if item.action != "known" or item.stale]
    most = len(shown) if call.options.get("all") else MOST_LISTED
    chosen = {id(item) for item in sorted(shown, key=lambda item: not item.stale)[:most]}
    place = None
    for item in (item for item in shown if id(item) in chosen):
        if place != (place := (item.format, item.file if item.line else None)):
            yield heading(": ".join(filter(None, place)))
        yield from _item(item)
    if len(shown) > most:
        yield row(dim(f"… {len(shown) - most:,} more; add --all."))
    yield from _problems("skipped", "red", result.skipped)
    yield from _problems("warning", "yellow", result.warnings)
    counts = Counter(item.action for item in result.items)
    counts.update(stale=sum(bool(item.stale) for item in result.items), skipped=len(result.skipped))
    verb = "Imported: " if result.applied else "Would import: "
    yield row(Span(verb, "green"), listed(counts) or "nothing was found")
    _advise(result, call, has_news=counts["new"] + counts["changed"] > 0)


def _item(item: ImportedItem) -> Iterator[Row]:
    marks = {
        item.state: item.state != "live",
        "user": item.scope == "user",
        "private": item.private,
        f"from {item.source_project}": item.private and item.source_project,
    }
    said = "".join(f"[{mark}] " for mark, applies in marks.items() if applies)
    lead: list[Span | str] = [INDENT, Span(f"{item.action:<9}", _STYLES.get(item.action, "green"))]
    lead += [handle(item.id), "  "] if item.id else []
    yield row(Span(said, "blue"), item.excerpt, lead=lead, fit="clip")
    if item.was:
        yield row(dim(item.was), lead=[INDENT, dim("  was    ")], fit="clip")
    if item.stale:
        yield row(item.stale, lead=[INDENT, Span("  stale  ", "bold yellow")], fit="wrap")


def _problems(label: str, style: str, problems: Iterable[Problem]) -> Iterator[Row]:
    for problem in problems:
        place = f"{problem.file}{f':{problem.line}' if problem.line else ''}: "
        yield row(dim(place), problem.cause, lead=[Span(f"{label:<9}", style)])


def _advise(result: ImportResult, call: Call, *, has_news: bool) -> None:
    if result.foreign and call.params["path"] == "auto":
        call.tell(f"Left out {result.foreign:,} of other projects. Naming a path imports it whole.")
    elif result.foreign and not call.params.get("user"):
        call.tell(f"{result.foreign:,} of other projects are private here; --share lifts that.")
    if result.vanished:
        ids = " ".join(result.vanished[:20])
        call.tell(f"No longer in the source: {ids}. Those of rule files have ended; others stay.")
    if result.id and any(item.format in ("rule file", "Cursor rules") for item in result.items):
        call.tell(
            "The project's rule files stay the source: an edit or a deletion there counts here."
        )
    if result.id:
        call.tell(f"`somna import rollback {result.id}` takes it back.")
    elif has_news and not result.applied:
        call.tell("Nothing was stored. Add --apply.")


def _rolled_back(result: RollbackResult, call: Call) -> Iterator[Row]:
    yield row(Span("Rolled back ", "green"), handle(result.id), f": {counted(len(result.undone))}")
    for memory_id, reason in result.kept.items():
        yield row(reason, lead=[Span("kept ", "yellow"), handle(memory_id), "  "], fit="wrap")


def _vault(call: Call) -> Any:
    result = call.operate()
    if call.options.get("watch"):
        _watch(call, result)
    call.failed = any(change.action == "skipped" for change in result.changes)
    return result


def _watch(call: Call, result: VaultResult) -> NoReturn:
    def look() -> object:
        return call.brain.revision().revision, _stamps(result.folder)

    _show(result, call)
    call.tell("Watching. Ctrl-C stops.")
    done, seen, since = None, None, 0.0
    while True:
        time.sleep(POLL_SECONDS)
        if seen != (seen := look()):
            since = time.monotonic()
        elif seen != done and time.monotonic() - since >= QUIET_SECONDS:
            done, reported = seen, [c for c in result.changes if c.action == "skipped"]
            try:
                result = call.operate()
            except SomnaError as error:
                call.complain(error.message)
            else:
                if any(change not in reported for change in result.changes):
                    _show(result, call)


def _stamps(folder: str) -> set[tuple[str, int, int]]:
    stamps = set()
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (os.path.join(parent, name) for name in names if not name.startswith(".")):
            with suppress(OSError):
                stamps.add((path, (found := os.stat(path)).st_mtime_ns, found.st_size))
    return stamps


def _show(result: VaultResult, call: Call) -> None:
    call.progress.clear()
    if call.options.get("json"):
        runner.write_json(result)
        sys.stdout.flush()
    else:
        output.write(_vaulted(result, call), sys.stdout)


def _vaulted(result: VaultResult, call: Call) -> Iterator[Row]:
    counts = Counter(change.action for change in result.changes)
    for change in result.changes:
        if change.note or counts[change.action] <= MOST_LISTED:
            lead = [Span(f"{change.action:<11}", _STYLES.get(change.action, "green"))]
            yield row(change.path, dim(f"  {change.note}" if change.note else ""), lead=lead)
    summary = f"{counted(result.files, 'file')} in {result.folder}"
    yield row(summary, dim(f" ({listed(counts) or 'nothing changed'})"))


COMMANDS = (
    Command(
        "import",
        operations.IMPORT,
        _imported,
        arguments=["path"],
        options=[switch("--all", "List every memory, however many there are.")],
        examples=["somna import auto", "somna import CLAUDE.md --apply"],
    ),
    Command("import rollback", operations.ROLLBACK, _rolled_back, arguments=["id?"]),
    Command(
        "vault",
        operations.VAULT,
        _vaulted,
        arguments=["path"],
        options=[switch("--watch", "Keep running, and sync changes both ways.")],
        run=_vault,
        examples=["somna vault ~/notes/shop --watch"],
    ),
)
