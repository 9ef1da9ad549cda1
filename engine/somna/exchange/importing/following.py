"""Keep imported rules up with their files. Until that is logged, `View` reads past the difference."""

import time
from contextlib import closing, suppress

from somna.errors import SomnaError
from somna.store import events
from somna.workspace import Workspace

PATIENCE_MILLISECONDS = 300


class _OutOfTimeError(Exception):
    pass


def follow(ws: Workspace, seconds: float | None = None) -> None:
    """It never fails an operation. Work that runs out of time is left to the next write."""
    deadline = None if seconds is None else time.monotonic() + seconds

    def watch_the_time(activity: str, done: int, total: int) -> None:
        if deadline and time.monotonic() > deadline and activity != "Storing":
            raise _OutOfTimeError

    if not any(store.writable and ws.view.stated(store).behind for store in ws.stores()):
        return
    from somna.exchange.importing.run import import_changed

    with (
        suppress(_OutOfTimeError, SomnaError, OSError),
        closing(ws.acting_as("rule file", events.FILE)) as other,
        other.operation(writes=True),
        other.reporting_to(watch_the_time),
    ):
        for store in other.stores() if deadline else ():
            store.db.rows(f"PRAGMA busy_timeout = {PATIENCE_MILLISECONDS}")
        import_changed(other)
