"""`init`, which on a terminal offers all the other first steps."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from somna import SomnaError, operations
from somna.api.results import InitResult
from somna_cli import output
from somna_cli.command import Call, Command, switch
from somna_cli.commands import wiring
from somna_cli.commands.agents import rule_files
from somna_cli.commands.upkeep import encoder_row, sharing_rows
from somna_cli.display import heading, labelled
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import counted, history_note, listed

MOST_FINDINGS = 5
MOST_SOURCES = 6
SCAN_SECONDS = 20


def _init(call: Call) -> Any:
    result = call.operate()
    is_offered = call.options.get("yes") or (call.is_asked and not call.options.get("no_offers"))
    found: list[Row] = []
    for name, step in _STEPS.items() if is_offered else ():
        try:
            found += step(call)
        except SomnaError as error:  # The store is made, and the other steps may still work.
            found.append(labelled(name, Span(error.message, "red"), fit="wrap"))
    call.options["found"] = found if is_offered else None
    return result


def _audit(call: Call) -> Iterator[Row]:
    if not call.agrees("Check your rule files for what has rotted? Nothing is changed."):
        yield _later("audit", "audit")
        return
    result = call.brain.audit()
    findings = counted(len(result.findings), "finding") if result.findings else "nothing wrong"
    if result.files:
        more = dim(" (`somna audit` lists all)" if result.findings[MOST_FINDINGS:] else "")
        yield labelled("audit", f"{findings} in {counted(len(result.files), 'rule file')}", more)
    for each in result.findings[:MOST_FINDINGS]:
        yield labelled("", Span(f"{each.file}:{each.line} ", "cyan"), each.message, fit="clip")


def _import(call: Call) -> Iterator[Row]:
    new = [item for item in call.brain.import_("auto").items if item.action != "known"]
    sources = Counter(
        item.file if item.line and item.source_project else item.format for item in new
    )
    others = " and others" if len(sources) > MOST_SOURCES else ""
    said = ", ".join(f"{name} ({count:,})" for name, count in sources.most_common(MOST_SOURCES))
    if new and call.agrees(f"Import from {said}{others}? The files stay as they are."):
        result = call.brain.import_("auto", apply=True)
        counts = Counter(item.action for item in result.items if item.action != "known")
        counts.update(stale=sum(bool(i.stale) for i in result.items), skipped=len(result.skipped))
        undo = dim(" (`somna import rollback` takes it back)")
        yield labelled("imported", listed(counts), undo, fit="wrap")
    elif new:
        yield _later("import", "import auto")


def _ingest(call: Call) -> Iterator[Row]:
    new = [each for each in call.brain.ingest().proposals if each.action != "known"]
    facts = f"{counted(len(new), 'fact')} from the manifests, task runners and CI"
    if new and call.is_asked:
        output.write([row(each.text, lead=["  - "], fit="wrap") for each in new], sys.stderr)
    if new and call.agrees(f"Store {facts}?"):
        call.brain.ingest(apply=True)
        yield labelled("stored", facts)
    elif new:
        yield _later("ingest", "ingest")


def _scan(call: Call) -> Iterator[Row]:
    """Only a person's own yes lets transcripts be read."""
    question = "Read this project's commits and agents' sessions, to search them? They stay here."
    if call.agent or not call.agrees(question):
        yield _later("history", "scan")
        return
    result = call.brain.scan(seconds=SCAN_SECONDS)
    rest = dim(" (`somna scan` goes on)" if result.unencoded or not result.is_whole else "")
    yield labelled("history", history_note(result.sessions | {"git": result.commits}), rest)


def _set_up(call: Call) -> Iterator[Row]:
    from somna_protocol.wiring.hosts import HOSTS

    if not any(host.is_installed for host in HOSTS.values()):
        yield labelled("agents", "no host was found. `somna setup HOST` wires one.", fit="wrap")
        return
    result = wiring.set_up(call)
    is_due = any(file["added"] for file in result["files"]) and not result["applied"]
    wired = {HOSTS[file["host"]].title: None for file in result["files"] if not file["failure"]}
    yield _later("agents", "setup") if is_due or not wired else labelled("wired", ", ".join(wired))


def _later(label: str, command: str) -> Row:
    return labelled(label, dim(f"left for later: `somna {command}`"))


def _initialised(result: InitResult, call: Call) -> Iterator[Row]:
    found = call.options.get("found")
    yield from [] if found is None else [row(), heading("Somna is ready")]
    moved = f"moved from {result.moved_from}" if result.moved_from else None
    how = moved or ("new" if result.created else "already there")
    yield labelled("store", result.store, dim(f" ({how})"))
    yield encoder_row(result.model, result.model_note)
    yield from rule_files(file for file in result.rule_files if file.action != "unchanged")
    yield from sharing_rows(result.sharing)
    yield from found or ()
    if found is not None:
        call.tell("\n`somna brief` shows what an agent is told first. `somna` opens the TUI.")
    elif call.is_watched and result.created:
        call.tell("`somna setup` wires your agents to it.")


_STEPS: dict[str, Callable[[Call], Iterator[Row]]] = {
    "audit": _audit,
    "import": _import,
    "ingest": _ingest,
    "history": _scan,
    "agents": _set_up,
}
INIT = Command(
    "init",
    operations.INIT,
    _initialised,
    options=[
        switch("--yes", "Also audit, import, ingest, scan and set up, without asking."),
        switch("--no-offers", "On a terminal, do not offer those steps."),
    ],
    run=_init,
)
