"""The commands, in the groups and the order in which help lists them."""

from collections.abc import Iterator

from somna_cli.commands import (
    agents,
    auditing,
    code,
    completion,
    demo,
    dreaming,
    finding,
    history,
    importing,
    organising,
    past,
    remembering,
    reviewing,
    serving,
    sharing,
    starting,
    synonyms,
    upkeep,
    wiring,
    working,
)
from somna_cli.display import heading
from somna_cli.output import Row, Span, row
from somna_cli.parser import COMMON

DAILY = "Every day"
GROUPS = {
    DAILY: (
        remembering.REMEMBER,
        finding.RECALL,
        remembering.CORRECT,
        code.CHECK,
        reviewing.REVIEW,
    ),
    "Start": (demo.DEMO, auditing.AUDIT, starting.INIT, wiring.SETUP),
    "Memories": (finding.SHOW, finding.LIST, remembering.CONFIRM, remembering.EDIT, working.APPEND),
    "Work": working.COMMANDS,
    "Code": code.COMMANDS,
    "Dream and review": (dreaming.DREAM, *reviewing.COMMANDS, *dreaming.COMMANDS),
    "Organise": (*organising.COMMANDS, *synonyms.COMMANDS),
    "Look back": (past.SCAN, past.HISTORY, past.DISTIL, *history.COMMANDS),
    "Bring and share": (*importing.COMMANDS, *sharing.COMMANDS),
    "Agents, editors": (
        agents.BRIEF,
        agents.EXPORT,
        agents.SESSIONS,
        agents.MCP,
        agents.HOOK,
        *serving.COMMANDS,
    ),
    "Upkeep": (
        wiring.DOCTOR,
        *working.PROJECTS,
        *upkeep.COMMANDS,
        code.INDEX,
        completion.COMPLETION,
    ),
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}


def overview(*, full: bool) -> Iterator[Row]:
    """The main help. Unless `full`, it describes only the daily commands."""
    yield row("Somna is long-term memory for coding agents. Alone, `somna` opens its TUI.\n")
    yield row("usage: somna [-C DIR] [--json] [COMMAND [ARGUMENTS]]")
    for name, commands in GROUPS.items():
        if full or name == DAILY:
            yield row()
            yield heading(name)
            for command in commands:
                yield _entry(command.name, command.summary.partition(". ")[0].rstrip("."))
            if not full:
                yield row()
        else:
            names = (c.name for c in commands if c.name.rpartition(" ")[0] not in COMMANDS)
            yield row(", ".join(names), lead=[Span(f"{name:<20}", "bold")], fit="wrap")
    if full:
        yield row()
        yield heading("Options")
        for flag, settings in COMMON:
            yield _entry(f"{flag} {settings.get('metavar', '')}", settings["help"].rstrip("."))
        yield _entry("--all-projects", "Have the TUI show every project")
        yield _entry("--version", "Print the version")
    more = "" if full else " `somna help --all` describes all."
    yield row(f"\n`somna COMMAND --help` has flags and examples.{more}", fit="wrap")


def _entry(name: str, summary: str) -> Row:
    return row(summary, lead=[Span(f"  {name:<18}", "cyan")], fit="wrap")
