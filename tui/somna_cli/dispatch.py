"""Pick a command, run it, and turn any failure into a message and a status."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from itertools import takewhile
from pathlib import Path

from somna import SomnaError, __version__
from somna.errors import refusal_by_system
from somna_cli import output, runner
from somna_cli.main import split_at_command
from somna_cli.output import Span, row
from somna_tui import is_interactive, open_tui

FAILURE, MISUSE, INTERRUPTED = 1, 2, 130
# Agents run these by the hundred, so only their own modules are loaded.
_HURRIED = {"recall": "finding", "remember": "remembering"}


def run_command(arguments: Sequence[str]) -> int:
    status = 0
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
    except SomnaError as error:
        return _fail(error, arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        _silence_stdout()
    except OSError as error:
        return _fail(refusal_by_system(error), arguments)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        message = f"A fault in Somna: {error!r}. PYTHONDEVMODE=1 shows where; please report it."
        return _fail(SomnaError("internal", message), arguments)
    return status


def _dispatch(arguments: Sequence[str]) -> int:
    before, words = split_at_command(arguments)
    if words[:1] == ["help"]:
        before, words = split_at_command(["--help", *words[1:]])
    if "--version" in before:
        output.write([row(f"somna {__version__}")], sys.stdout)
        return 0
    if words and words[0] in _HURRIED:
        module = import_module(f"somna_cli.commands.{_HURRIED[words[0]]}")
        command = getattr(module, words[0].upper())
        return FAILURE if runner.run(command, [*before, *words[1:]]).failed else 0
    from somna_cli.catalogue import COMMANDS, overview

    for length in (2, 1):
        if command := COMMANDS.get(" ".join(words[:length])):
            return FAILURE if runner.run(command, [*before, *words[length:]]).failed else 0
    rest = [word for word in before if word != "--all-projects"]
    opens_tui = not words and rest[::2] in ([], ["-C"]) and len(rest) % 2 == 0
    if opens_tui and is_interactive():
        return open_tui(Path(rest[1] if rest else "."), all_projects=rest != before)
    if words or (before and not {"-h", "--help"} & set(before)):
        raise _unknown_command(words)
    output.write(overview(full="--all" in before), sys.stdout)
    return 0


def _unknown_command(words: Sequence[str]) -> SomnaError:
    from somna_cli.catalogue import COMMANDS
    from somna_cli.guesses import command_for

    name = words[0] if words else ""
    near = command_for(name, COMMANDS) if name else None
    cause = f"There is no command {name[:40]!r}." if words else "Give a command."
    advice = f"Did you mean `{near}`?" if near else "`somna --help` lists them."
    return SomnaError("invalid_params", f"{cause} {advice}")


def _fail(error: SomnaError, arguments: Sequence[str]) -> int:
    with suppress(OSError):
        output.write([row(Span("error: ", "bold red"), error.message)], sys.stderr)
    try:
        if "--json" in takewhile("--".__ne__, arguments):
            runner.write_json({"error": {"code": error.code, "message": error.message}})
        sys.stdout.flush()
    except OSError:
        _silence_stdout()
    return MISUSE if error.code == "invalid_params" else FAILURE


def _silence_stdout() -> None:
    """Keep Python from reporting, at exit, the same failure to write."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
