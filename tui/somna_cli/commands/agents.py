"""Commands that serve agents."""

from collections.abc import Iterable, Iterator
from typing import Any

from somna import SomnaError, operations
from somna.api.results import Briefing, ExportResult, RuleFile, SessionsResult
from somna_cli.command import Call, Command, option, switch
from somna_cli.display import page
from somna_cli.output import Row, Span, dim, row
from somna_tui.phrases import empty_note, minute

_STYLES = {"skipped": "red", "unchanged": "dim"}
_USUAL_ADDRESS = "127.0.0.1:7662"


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
    read_only = bool(call.options.get("read_only"))
    if "http" in call.options:
        _mcp_over_http(call, read_only)
    elif "allow_host" in call.options:
        raise SomnaError("invalid_params", "--allow-host needs --http.")
    else:
        from somna_protocol.mcp.server import serve

        call.failed = bool(serve(call.options.get("directory"), call.agent, read_only=read_only))


def _mcp_over_http(call: Call, read_only: bool) -> None:
    try:
        from somna_protocol.mcp.http import serve
    except ImportError as error:
        raise SomnaError(
            "refused",
            f"--http needs the extra `somna[http]` ({error}). "
            "Install Somna again with it, as in `pip install '.[http]'`.",
        ) from None
    serve(
        call.options.get("directory"),
        call.agent,
        call.options["http"],
        call.options.get("allow_host", []),
        read_only=read_only,
        tell=call.tell,
    )


BRIEF = Command("brief", operations.BRIEF, _brief, examples=["somna brief --budget 300"])
EXPORT = Command(
    "export",
    operations.EXPORT,
    _exported,
    run=_export,
    examples=["somna export", 'somna export --skill "Cut a release"'],
)
SESSIONS = Command("sessions", operations.SESSIONS, _sessions)
MCP = Command(
    "mcp",
    None,
    options=[
        switch("--read-only", "Offer only the tools that read, as for a subagent."),
        option(
            "--http",
            f"Serve several agents over HTTP instead, at {_USUAL_ADDRESS} by default.",
            nargs="?",
            const=_USUAL_ADDRESS,
            metavar="[HOST:]PORT",
        ),
        option(
            "--allow-host",
            "With --http, another name by which clients reach this machine.",
            action="append",
            metavar="NAME",
        ),
    ],
    run=_mcp,
    about="Serve an agent over the Model Context Protocol, on stdin and stdout.",
    examples=["somna mcp --http", "somna mcp --http 8100 --read-only"],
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
