"""Wire agents' hosts to Somna, and check that all is well."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from somna import SomnaError, operations
from somna.api.results import DoctorResult
from somna_cli import output
from somna_cli.command import Call, Command, option, switch
from somna_cli.display import INDENT, heading
from somna_cli.output import Row, Span, dim, row

if TYPE_CHECKING:
    from somna_protocol.wiring.changes import Change

_MARKS = {"ok": "green", "warning": "yellow", "failure": "bold red"}


def _own_command() -> list[str]:
    """The absolute command for Somna, since a desktop app may have another PATH."""
    names = [sys.argv[0]] if Path(sys.argv[0]).stem == "somna" else []
    found = next(filter(None, map(shutil.which, names)), None)
    on_path = shutil.which("somna")
    if found and on_path and os.path.samefile(found, on_path):
        found = on_path
    return [os.path.abspath(found)] if found else [sys.executable, "-m", "somna_cli"]


def _chosen(call: Call) -> list[str]:
    from somna_protocol.wiring.hosts import ALIASES, HOSTS

    named = [ALIASES.get(name.lower(), name.lower()) for name in call.options.get("hosts") or ()]
    for name in set(named) - HOSTS.keys():
        message = f"Somna knows no host {name[:40]!r}. Name one of: {', '.join(HOSTS)}."
        raise SomnaError("invalid_params", message)
    found = (
        name for name, host in HOSTS.items() if host.is_installed or call.options.get("remove")
    )
    chosen = list(dict.fromkeys(named or found))
    for name in chosen if call.options.get("project") and not call.options.get("remove") else ():
        if not HOSTS[name].has_project_settings:
            message = f"{HOSTS[name].title} has no project settings. Run `somna setup {name}`."
            if named:
                raise SomnaError("invalid_params", message)
            call.tell(message)
    return chosen


def set_up(call: Call) -> Any:
    from somna_protocol.wiring.checks import changes_for
    from somna_protocol.wiring.hosts import HOSTS
    from somna_protocol.wiring.site import Site

    remove, in_project = bool(call.options.get("remove")), bool(call.options.get("project"))
    site = Site(["somna"], Path(call.brain.revision().root)) if in_project else Site(_own_command())
    root, skill = _root(call), bool(call.options.get("skill"))
    planned = {
        name: changes_for(HOSTS[name], site, root, skill=skill, remove=remove)
        for name in _chosen(call)
    }
    if not planned:
        call.tell(f"No host was found. Name one of: {', '.join(HOSTS)}.")
    for name, each in planned.items() if not call.options.get("json") else ():
        if not remove or any(change.removed or change.kept or change.failure for change in each):
            output.write([heading(HOSTS[name].title), *_shown(each)], sys.stdout)
        for note in _notes(name, root, remove=remove):
            call.tell(note)
    is_needed = any(c.added or c.removed for each in planned.values() for c in each)
    applied = is_needed and not call.options.get("dry_run") and call.agrees("\nMake these changes?")
    for name, each in planned.items() if applied else ():
        # The file for which a folder was made goes last, so that the folder can go with it.
        order = 1 if any(change.added for change in each) else -1
        planned[name] = [_apply(call, change) for change in each[::order]]
        if HOSTS[name].then and any(change.added for change in each):
            call.tell(HOSTS[name].then)
    if applied and not remove:
        _point_to_rules(call)
    call.tell("Done. It takes effect in new sessions." if applied else "Nothing was changed.")
    call.failed = any(change.failure for each in planned.values() for change in each)
    files = [_described(name, change) for name, each in planned.items() for change in each]
    return {"files": files, "applied": applied}


def _root(call: Call) -> Path:
    with suppress(SomnaError):  # `doctor` says why.
        return Path(call.brain.revision().root)
    return Path(call.options.get("directory", "."))


def _notes(name: str, root: Path, *, remove: bool) -> Iterator[str]:
    from somna_protocol.wiring.checks import hooks_warning
    from somna_protocol.wiring.hosts import HOSTS

    host = HOSTS[name]
    if remove and host.has_plugin(root, host.home()):
        yield f"{host.title} keeps Somna's plugin until you uninstall it there."
    elif host.is_served_by_plugin(root):
        yield f"{host.title} has Somna's plugin, so your own settings need nothing."
    if not remove and (warning := hooks_warning(host, root)):
        yield warning


def _point_to_rules(call: Call) -> None:
    """A host that came after `init` may still lack the file that leads it to AGENTS.md."""
    with suppress(SomnaError):
        due = call.brain.export(dry_run=True).files if call.brain.status().store else []
        if any(file.path == "AGENTS.md" and file.action != "created" for file in due):
            for file in (file for file in due if file.action == "created"):
                call.tell(f"`somna export` makes {file.path}, which has its host read AGENTS.md.")


def _apply(call: Call, change: Change) -> Change:
    from somna_protocol.wiring.changes import apply

    made = apply(change, private=not call.options.get("project"))
    if made.failure and not change.failure:
        call.complain(f"{made.path}: {made.failure}")
    return made


def _shown(planned: Sequence[Change]) -> Iterator[Row]:
    """List only Somna's entries, since the files may hold secrets."""
    for change in planned:
        kept = (".".join(entry.keys) or "It" for entry in change.kept)
        notes = [("- ", str(entry), "red") for entry in change.removed]
        notes += [("+ ", str(entry), "green") for entry in change.added]
        notes += [
            ("= ", f"{name} is yours, or changed by you, so it stays.", "dim") for name in kept
        ]
        notes += [("! ", change.failure, "bold red")] if change.failure else []
        if notes or change.text:
            yield row(str(change.path), dim("" if notes else "  (no change)"), lead=[INDENT])
        for sign, text, style in notes:
            yield row(Span(text, style), lead=[INDENT * 2, Span(sign, style)], fit="wrap")


def _described(host: str, change: Change) -> dict[str, object]:
    listed = {name: list(map(str, getattr(change, name))) for name in ("added", "removed", "kept")}
    return {"host": host, "path": str(change.path), **listed, "failure": change.failure}


def _doctor(call: Call) -> DoctorResult:
    from somna_protocol.wiring.checks import check_hosts

    checks, root = call.operate().checks, _root(call)
    call.failed = any(check.state == "failure" for check in checks)
    return DoctorResult(checks=[*checks, *check_hosts(_own_command(), root)])


def _diagnosed(result: DoctorResult, call: Call) -> Iterator[Row]:
    for check in result.checks:
        lead = [Span(f"{check.state:<9}", _MARKS.get(check.state, "")), dim(f"{check.name:<13}")]
        fix = [Span(" Run "), Span(check.fix, "cyan")] if check.fix else []
        yield row(check.detail, *fix, lead=lead, fit="wrap")


SETUP = Command(
    "setup",
    None,
    lambda result, call: (),
    options=[
        option(
            "hosts",
            "Such as claude, codex or cursor. By default, all that are installed.",
            metavar="HOST",
            nargs="*",
        ),
        switch("--project", "Edit the project's settings, for a team, instead of yours."),
        switch("--skill", "Also install a SKILL.md, where the host loads skills."),
        switch("--remove", "Take out what was added."),
        switch("--dry-run", "Only show the change."),
        switch("--yes", "Skip the confirmation."),
    ],
    run=set_up,
    about="Wire your agents to Somna's MCP server and hooks.",
    examples=["somna setup", "somna setup claude --project --skill", "somna setup --remove"],
)
DOCTOR = Command(
    "doctor",
    operations.DOCTOR,
    _diagnosed,
    run=_doctor,
    about="Check the store, the encoder, the rule files and the wiring, and name the fixes.",
)
