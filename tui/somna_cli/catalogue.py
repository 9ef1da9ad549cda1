"""The commands, in the groups and the order in which help lists them."""

from collections.abc import Iterator

from somna_cli.commands import (
    agents,
    code,
    completion,
    demo,
    dreaming,
    finding,
    history,
    importing,
    organising,
    remembering,
    reviewing,
    serving,
    sharing,
    synonyms,
    upkeep,
    wiring,
    working,
)
from somna_cli.display import heading
from somna_cli.output import Row, Span, row
from somna_cli.parser import COMMON

GROUPS = {
    "Start": (demo.DEMO, upkeep.INIT, wiring.SETUP),
    "Every day": (
        remembering.REMEMBER,
        finding.RECALL,
        remembering.CONFIRM,
        remembering.CORRECT,
        remembering.EDIT,
        working.APPEND,
        finding.SHOW,
        finding.LIST,
    ),
    "Work": working.COMMANDS,
    "Code": code.COMMANDS,
    "Dream and review": (dreaming.DREAM, *reviewing.COMMANDS, *dreaming.COMMANDS),
    "Organise": (*organising.COMMANDS, *synonyms.COMMANDS),
    "Look back": history.COMMANDS,
    "Bring and share": (*importing.COMMANDS, *sharing.COMMANDS),
    "Editors and agents": (
        agents.BRIEF,
        agents.EXPORT,
        agents.SESSIONS,
        agents.MCP,
        agents.HOOK,
        *serving.COMMANDS,
    ),
    "Upkeep": (
        wiring.DOCTOR,
        working.PROJECTS,
        *upkeep.COMMANDS,
        code.INDEX,
        completion.COMPLETION,
    ),
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}


def overview() -> Iterator[Row]:
    yield row("Somna is long-term memory for coding agents.\n")
    yield row("usage: somna [-C DIR] [COMMAND [ARGUMENTS]]\n")
    yield row("On a terminal, `somna` alone opens the TUI, which also takes --all-projects.\n")
    for name, commands in GROUPS.items():
        yield heading(name)
        for command in commands:
            yield _entry(command.name, command.summary.partition(". ")[0].rstrip("."))
        yield row()
    yield heading("Options")
    for flag, settings in COMMON:
        yield _entry(f"{flag} {settings.get('metavar', '')}", settings["help"].rstrip("."))
    yield _entry("--version", "Print the version")
    yield row("\n`somna COMMAND --help` gives a command's flags and examples.")


def _entry(name: str, summary: str) -> Row:
    return row(summary, lead=[Span(f"  {name:<18}", "cyan")], fit="wrap")
