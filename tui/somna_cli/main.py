"""The `somna` command. Hooks and MCP are started by the hundred, so they skip loading the rest."""

import gc
import os
import sys
from collections.abc import Sequence

VALUED_OPTIONS = ("-C", "--agent")
YOUNG_OBJECTS = 100_000  # So that a short command never stops to collect garbage.


def main() -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # More only burn time in a short process.
    _prepare_streams()
    arguments = sys.argv[1:]
    before, words = split_at_command(arguments)
    if words[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        gc.disable()
        from somna_protocol.hooks.run import run

        run(arguments)
    if words in (["mcp"], ["mcp", "--read-only"]) and before[::2] in ([], ["-C"]):
        from somna_protocol.mcp.server import serve

        return serve(before[1] if before else None, None, read_only=len(words) > 1)
    gc.set_threshold(YOUNG_OBJECTS)
    from somna_cli.dispatch import run_command

    status = run_command(arguments)
    gc.freeze()  # Spares the collections that Python would run on its way out.
    return status


def split_at_command(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The options that come before the command, and the rest."""
    start = 0
    while start < len(arguments) and arguments[start].startswith("-"):
        start += 2 if arguments[start] in VALUED_OPTIONS else 1
    return list(arguments[:start]), list(arguments[start:])


def _prepare_streams() -> None:
    """Stand in for closed streams, and escape what the locale cannot spell."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
        stream = getattr(sys, name)
        if os.name == "nt" and not stream.isatty() and "PYTHONIOENCODING" not in os.environ:
            stream.reconfigure(encoding="utf-8")  # A pipe would get the legacy code page.
        stream.reconfigure(errors="backslashreplace")
