"""The command that shows Somna on a sample project."""

import os
import shlex
import sys
from contextlib import chdir
from pathlib import Path

from somna import Brain
from somna_cli import output
from somna_cli.command import Call, Command, option, switch
from somna_cli.output import row
from somna_tui import is_interactive, open_tui


def _run(call: Call) -> None:
    import tempfile

    from somna_cli.demo import sample, story, tour

    kept = call.options.get("folder")
    with tempfile.TemporaryDirectory(prefix="somna-demo-", ignore_cleanup_errors=True) as scratch:
        folder = Path(kept or Path(scratch, "pedal")).absolute()
        sample.make_project(folder)
        os.environ.update(SOMNA_HOME=str(Path(scratch, "home")), SOMNA_BY="demo")
        if call.options.get("tour") or not is_interactive():
            with chdir(folder):
                tour.give(folder)
        else:
            with Brain(folder, on_progress=call.progress.advance) as brain:
                brain.init()
            call.tell("Living through two months of a sample project…")
            story.live(folder)
            os.environ["SOMNA_AUTO_DREAM"] = "0"  # So that there is a dream left to preview.
            call.failed = bool(open_tui(folder))
    quoted = f'"{folder}"' if os.name == "nt" else shlex.quote(str(folder))
    advice = (
        f"The sample is yours to try: somna -C {quoted}"
        if kept
        else "In a project of your own, start with `somna init`."
    )
    output.write([row(), row(advice)], sys.stdout)


DEMO = Command(
    "demo",
    None,
    options=[
        option(
            "folder", "A new folder to keep the sample project in.", metavar="FOLDER", nargs="?"
        ),
        switch("--tour", "Print a tour of the commands (the default without a terminal)."),
    ],
    run=_run,
    about="Open the TUI on a sample project. Your own memories are not touched.",
)
