"""The Textual app. Textual is imported only when it is opened."""

import gc
import os
import sys
from contextlib import closing
from pathlib import Path

from somna import SomnaError

# By default, Python stops to collect garbage for several frames at a time, in mid-typing.
GC_THRESHOLDS = (50_000, 20, 100)


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def open_tui(folder: Path, *, all_projects: bool = False) -> int:
    """Run until the user leaves, and return the exit status."""
    if not folder.expanduser().is_dir():
        raise SomnaError("invalid_params", f"{folder} is not a folder.")
    if not os.environ.get("NO_COLOR"):
        os.environ.pop("NO_COLOR", None)  # An empty one means nothing, except to Textual.
    os.environ.setdefault("TEXTUAL_FPS", "240")  # It waits a whole period before it draws a change.
    gc.set_threshold(*GC_THRESHOLDS)
    from somna_tui.app import SomnaApp

    app = SomnaApp(folder.expanduser(), all_projects=all_projects)
    with closing(app.engine):
        app.run()
    return app.return_code or 0
