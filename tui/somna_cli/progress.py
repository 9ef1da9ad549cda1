"""A progress bar on stderr, shown only on a terminal and only once work proves long."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE_SECONDS = 0.4


class ProgressBar:
    def __init__(self) -> None:
        self._wanted = sys.stderr.isatty()
        self._since: float | None = None
        self._bar: Progress | None = None

    def advance(self, activity: str, done: int, total: int) -> None:
        self._since = self._since or time.monotonic()
        if self._wanted and time.monotonic() - self._since >= PATIENCE_SECONDS:
            self._bar = self._bar or _start()
            [task] = self._bar.task_ids
            self._bar.update(task, description=activity, completed=done, total=total)

    def clear(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = self._since = None


def _start() -> Progress:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("")
    bar.start()
    return bar
