"""End a dream with a snapshot, which `recover` goes back to."""

from somna.errors import SomnaError
from somna.store import snapshots
from somna.store.database import Store
from somna.workspace import Workspace


def keep_safe(ws: Workspace, store: Store, *, unasked: bool) -> None:
    """An unasked dream says nothing of a home that it may not write to, as in a sandbox."""
    try:
        if snapshots.is_due(ws.home, store, ws.now, sparing=unasked):
            snapshots.take(ws.home, store, ws.project.root, ws.now)
    except (SomnaError, OSError) as error:
        is_damage = isinstance(error, SomnaError) and error.code == "store_damaged"
        if is_damage and not unasked:
            raise
        if is_damage or not unasked:
            ws.notice(f"No snapshot was taken: {error}")
