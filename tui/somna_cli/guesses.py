"""Say what someone probably meant by a command or a flag that does not exist."""

from collections.abc import Collection
from difflib import get_close_matches

_ALIKE = 0.75  # Below this, `search` would suggest `archive`.

# Other tools' names for each command.
_COMMANDS = {
    "recall": "search find query ask grep",
    "remember": "add new save store note learn put",
    "show": "get view cat read",
    "list": "ls all",
    "forget": "rm remove delete del",
    "check": "stale lint",
    "why ID": "history blame explain",
    "remember TEXT --status todo": "todo",
    "task ID done": "done finish close",
    "sync": "push pull fetch share",
    "recover": "repair fix",
    "status": "stats info config settings",
    "--version": "version",
    "": "tui ui browse open",
}
_FLAGS = {
    "--dry-run": ("--apply", "it only shows what it would do, unless you add --apply"),
    "--apply": ("--dry-run", "it acts at once, unless you add --dry-run"),
    "--user": ("--scope", "use --scope user"),
    "--scope": ("--user", "use --user"),
    "-n": ("--limit", "use --limit"),
}


def command_for(name: str, known: Collection[str]) -> str | None:
    """The likeliest command line."""
    near = [command for command, others in _COMMANDS.items() if name.lower() in others.split()]
    near = near or [command for command in known if command.startswith(f"{name} ")]
    near = near or get_close_matches(name.lower(), known, 1, _ALIKE)
    return f"somna {near[0]}".strip() if near else None


def advice_on_flag(flag: str, known: Collection[str]) -> str:
    needed, advice = _FLAGS.get(flag, ("", ""))
    if needed in known:
        return advice
    near = [each for each in known if len(flag) > 4 and each.startswith(flag)]
    if near := near or get_close_matches(flag, known, 1, _ALIKE):
        return f"did you mean {near[0]}?"
    return "a text that starts with a dash goes after --"
