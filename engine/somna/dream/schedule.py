"""What follows every write: rule files and vectors are tidied, and a dream runs if due."""

import os
from collections.abc import Sequence

from somna.api.base import NEEDING_REVIEW
from somna.api.writes import Dream
from somna.briefing import rules
from somna.store import dreams, log, projection, registry
from somna.store.database import Store
from somna.workspace import Workspace
from somna.writing.encoding import seal

WRITES_PER_DREAM = 10


def after_write(ws: Workspace) -> None:
    """The write is committed by now, so nothing here may make it seem to have failed."""
    try:
        if any(store.scope == "project" for store in ws.written):
            registry.note(ws.home, ws.project)
            rules.withdraw(ws)
        for store in ws.written:
            seal(ws, store)
            if store.scope in ws.made or store in ws.withdrawn_from:
                _mind_snapshots(ws, store)
        dream_if_due(ws, [store for store in ws.stores() if store in ws.written])
    except Exception as error:
        ws.notice(f"The write is stored, but the tidying after it failed: {error}")


def dream_if_due(ws: Workspace, stores: Sequence[Store]) -> bool:
    if os.environ.get("SOMNA_AUTO_DREAM", "").lower() in ("0", "false", "no", "off"):
        return False
    if due := [store for store in stores if store.writable and _is_due(store)]:
        from somna.dream.night import dream_in

        actions = dream_in(ws, due, Dream(), unasked=True).actions
        if count := sum(action.action in NEEDING_REVIEW for action in actions):
            ws.notice(f"A dream found {count:,} to look at: `somna review`.")
        elif any(action.action in ("fade", "merge") for action in actions):
            ws.notice("A dream tidied up: `somna journal`.")
    return bool(due)


def _is_due(store: Store) -> bool:
    db = store.db
    last, replica = dreams.last_end(db), log.replica(db)
    if len(projection.used_days(db)) != last.used_days:
        return True
    return dreams.writes_after(db, replica, last.seen.get(replica, 0)) >= WRITES_PER_DREAM


def _mind_snapshots(ws: Workspace, store: Store) -> None:
    from somna import snapshots

    if store.scope in ws.made:
        snapshots.tell_of_earlier(ws, store)
    else:
        snapshots.renew(ws, store)
