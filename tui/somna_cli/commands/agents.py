"""Commands that serve agents."""

from collections.abc import Iterable, Iterator
from typing import Any

from somna import operations
from somna.api.results import Briefing, ExportResult, RuleFile, SessionsResult
from somna_cli.command import Call, Command, option, switch
from somna_cli.display import page
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import empty_note, minute

_STYLES = {"skipped": "red", "unchanged": "dim"}


def rule_files(files: Iterable[RuleFile]) -> Iterator[Row]:
    for file in files:
        lead = [Span(f"{file.action:<12}", _STYLES.get(file.action, "green"))]
        yield row(file.path, f": {file.reason}" if file.reason else "", lead=lead, fit="wrap")


def _brief(result: Briefing, call: Call) -> Iterator[Row]:
    yield from page(result.markdown)
    if not (result.markdown or result.omitted) and call.brain.list(limit=0).total:
        call.tell("All that is known is loaded by the host, or applies only elsewhere.")
    elif not result.markdown:
        call.tell("The budget is too small." if result.omitted else empty_note(call.brain.status()))


def _export(call: Call) -> Any:
    result = call.operate()
    call.failed = any(file.reason for file in result.files)
    return result


def _exported(result: ExportResult, call: Call) -> Iterator[Row]:
    yield from rule_files(result.files)
    if call.params.get("dry_run"):
        call.tell("Nothing was changed.")


def _sessions(result: SessionsResult, call: Call) -> Iterator[Row]:
    for session in result.sessions:
        yield row(session.summary, lead=[dim(f"{minute(session.ended_at)}  ")], fit="wrap")
    if not result.sessions:
        call.tell("No session has ended here yet. `somna setup` adds the hook that notes them.")


def _mcp(call: Call) -> None:
    from somna_protocol.mcp.server import serve

    read_only = bool(call.options.get("read_only"))
    call.failed = bool(serve(call.options.get("directory"), call.agent, read_only=read_only))


BRIEF = Command("brief", operations.BRIEF, _brief, examples=["somna brief --budget 300"])
EXPORT = Command("export", operations.EXPORT, _exported, run=_export)
SESSIONS = Command("sessions", operations.SESSIONS, _sessions)
MCP = Command(
    "mcp",
    None,
    options=[switch("--read-only", "Offer only the tools that read, as for a subagent.")],
    run=_mcp,
    about="Serve an agent over the Model Context Protocol, on stdin and stdout.",
)
# Only for the help: `main` runs hooks directly, without loading the commands.
HOOK = Command(
    "hook",
    None,
    options=[
        option(
            "event",
            "SessionStart, UserPromptSubmit, PreToolUse, PostToolUse, PostToolUseFailure, "
            "PreCompact, Stop or SessionEnd.",
            metavar="EVENT",
        ),
        option("--deadline", "Give up after this long.", metavar="SECONDS"),
    ],
    about="Answer a hook of an agent's host, whose JSON comes on stdin. It always exits with 0.",
)
