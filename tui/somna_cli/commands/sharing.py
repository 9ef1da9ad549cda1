"""Commands that exchange events with other copies: sync, dump, load and backup."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somna import SomnaError, operations
from somna.api.limits import DUMP_BYTES
from somna.api.results import BackupResult, LoadResult, Snapshot, SyncResult
from somna.text.inert import excerpt
from somna_cli.command import Call, Command, switch
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import counted

MOST_LISTED = 20
STREAM = "-"


def _left_over(result: SyncResult | LoadResult) -> Iterator[Row]:
    rows = [(finding.kind, finding.detail) for finding in result.findings]
    rows += [
        ("kept out", f"{each.event}{f' by {each.by}' if each.by else ''}: {each.cause}")
        for each in result.quarantined
    ]
    for label, detail in rows[:MOST_LISTED]:
        yield row(detail, lead=[Span(f"{label:<10}", "yellow")], fit="wrap")
    if len(rows) > MOST_LISTED:
        yield row(dim(f"… {len(rows) - MOST_LISTED:,} more; --json has them all."))


def _sync(call: Call) -> Any:
    """Ask before the first sync, since the remote may be public."""
    if call.is_watched and not call.params.keys() & {"dry_run", "receive_only"}:
        due = call.operate(dry_run=True)
        later = ", and all later ones," if call.params.get("auto") else ""
        question = (
            f"Send {counted(due.sent, 'event')}{later} to {due.address}? Whoever can read that "
            "repository can then read every memory that is not private."
        )
        if due.first and (due.sent or call.params.get("auto")) and not call.agrees(question):
            raise SomnaError("refused", "Nothing was sent. --receive-only just fetches.")
    return call.operate()


def _synced(result: SyncResult, call: Call) -> Iterator[Row]:
    if call.params.get("dry_run"):
        kept = f" ({result.withheld:,} private would stay here)" if result.withheld else ""
        yield row(f"Would send {counted(result.sent, 'event')} to {result.address}", dim(kept))
        return
    moved = f"received {counted(result.received, 'event')}, sent {result.sent:,}"
    kept = f" ({result.withheld:,} private stayed here)" if result.withheld else ""
    news = moved if result.received or result.sent else "nothing new"
    yield row(Span("Synced ", "green"), f"with {result.remote}: {news}", dim(kept))
    yield from _left_over(result)
    if result.unvetted:
        flags = "--user --trust" if call.params.get("user") else "--trust"
        call.tell(
            f"Recall finds {counted(result.unvetted)} from elsewhere that agents are not told "
            f"unasked. Accept them by author in `somna review`, or all with `somna sync {flags}`."
        )
    if "authors" in call.params:
        call.tell(f"Trusted authors: {excerpt(', '.join(result.trusted_authors), 500) or 'none'}.")
    elif "trust" in call.params and not result.unvetted:
        call.tell(f"{result.remote} is {'' if result.trusted else 'not '}trusted.")
    if "auto" in call.params:
        verb = "only receive" if call.params.get("receive_only") else "sync"
        when = f"now {verb} when they start and end" if call.params["auto"] else "no longer sync"
        call.tell(f"Agents' sessions {when}.")


def _dump(call: Call) -> Any:
    if call.params.get("path", STREAM) != STREAM:
        return call.operate()
    if call.options.get("json"):
        raise SomnaError("invalid_params", "With --json, give the file to write.")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(call.operate(path=str(Path(scratch, "dump"))).path)
        with file.open("rb") as stream:
            shutil.copyfileobj(stream, sys.stdout.buffer)
    return None


def _copied(snapshot: Snapshot) -> Row:
    what = f"the {snapshot.scope}'s store ({counted(snapshot.events, 'event')}) to "
    return row(Span("Wrote ", "green"), what, snapshot.path)


def _dumped(result: Snapshot | None, call: Call) -> Iterator[Row]:
    return map(_copied, [result] if result else [])


def _backed_up(result: BackupResult, call: Call) -> Iterator[Row]:
    yield from map(_copied, result.snapshots)
    call.tell("Each was verified. `somna load FILE` restores one.")


def _load(call: Call) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        if call.params["path"] == STREAM:
            call.params["path"] = str(Path(scratch, "stdin"))
            with open(call.params["path"], "wb") as file:
                while file.tell() <= DUMP_BYTES and (chunk := sys.stdin.buffer.read(1 << 20)):
                    file.write(chunk)
        result = call.operate()
    call.failed = bool(result.quarantined or result.missing)
    return result


def _loaded(result: LoadResult, call: Call) -> Iterator[Row]:
    known = f" ({result.known:,} were there already)" if result.known else ""
    what = f"{counted(result.added, 'event')} into the {result.scope}'s store"
    yield row(Span("Loaded ", "green"), what, dim(known))
    yield from _left_over(result)
    if result.missing:
        call.complain(f"The dump is cut short: it lacks {counted(result.missing, 'event')}.")


COMMANDS = (
    Command(
        "sync",
        operations.SYNC,
        _synced,
        arguments=["remote?"],
        options=[switch("--yes", "Skip the confirmation before a first sync.")],
        run=_sync,
        examples=[
            "somna sync",
            "somna sync --auto --trust",
            "somna sync --trust --author ann",
            "somna sync --user git@example.com:me/memory",
        ],
    ),
    Command("backup", operations.BACKUP, _backed_up, arguments=["path?"]),
    Command(
        "dump",
        operations.DUMP,
        _dumped,
        arguments=["path?"],
        run=_dump,
        about="Write the whole log as JSON Lines, to a file or to stdout.",
        examples=["somna dump | gzip > memory.jsonl.gz"],
    ),
    Command(
        "load",
        operations.LOAD,
        _loaded,
        arguments=["path"],
        run=_load,
        examples=["somna load memory.jsonl", "gunzip < memory.jsonl.gz | somna load -"],
    ),
)
