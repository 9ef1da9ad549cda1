"""What follows a write: rule files, vectors and snapshots are updated, and a dream may run."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress

from somna import clock
from somna.api.base import NEEDING_REVIEW
from somna.api.writes import Dream
from somna.briefing import rules, skills
from somna.store import dreams, events, log, projection, registry
from somna.store.database import Store
from somna.truth import catching_up
from somna.workspace import Workspace
from somna.writing.encoding import CATCH_UP_PER_WRITE, catch_up

WRITES_PER_DREAM = 10
SHORTEST_DREAM_SECONDS = 0.4


class _OutOfTimeError(Exception):
    pass


def after_write(ws: Workspace) -> None:
    """The write is committed by now, so nothing here may make it seem to have failed."""
    try:
        _warn_of_clock(ws)
        if any(store.scope == "project" for store in ws.written):
            registry.note(ws.home, ws.project)
            rules.withdraw(ws)
        skills.follow(ws, ws.written)
        for store in ws.written:
            catch_up(ws, store, CATCH_UP_PER_WRITE)
            if store.scope in ws.made or store in ws.withdrawn_from:
                _update_snapshots(ws, store)
        _dream_if_due(ws, [store for store in ws.stores() if store in ws.written])
    except Exception as error:
        ws.notice(f"The write is stored, but the tidying after it failed: {error}")


def after_merge(ws: Workspace, store: Store, added: Sequence[events.Event]) -> None:
    """After another copy's events have arrived, by `sync` or `load`."""
    if memories := sum(event.type == events.MemoryRecorded.type for event in added):
        catch_up(ws, store, memories + CATCH_UP_PER_WRITE)
    if store.scope == "project":
        registry.note(ws.home, ws.project)
        rules.refresh_untracked(ws)


def after_session(ws: Workspace, deadline: float) -> bool:
    """Returns whether a dream ran. Work that runs out of time loses nothing: the next goes on."""

    def watch_the_time(activity: str, done: int, total: int) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTimeError

    def has_time() -> bool:
        return deadline - time.monotonic() >= SHORTEST_DREAM_SECONDS

    rules.withdraw(ws, earlier_too=True)
    rules.refresh_untracked(ws)
    dreamed = False
    with suppress(_OutOfTimeError), ws.reporting_to(watch_the_time):
        dreamed = has_time() and _dream_if_due(ws, ws.stores())
        if has_time():
            catching_up.catch_up(ws)
    return dreamed


def _dream_if_due(ws: Workspace, stores: Sequence[Store]) -> bool:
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


def _update_snapshots(ws: Workspace, store: Store) -> None:
    from somna import snapshots

    if store.scope in ws.made:
        snapshots.tell_of_earlier(ws, store)
    else:
        snapshots.renew(ws, store)


def _warn_of_clock(ws: Workspace) -> None:
    """A clock that jumps ahead looks like a holiday, so the warning comes when it jumps back."""
    before = max(log.time_before(store.db, ws.change) or ws.now for store in ws.written)
    if before > ws.now + clock.DAY:
        now, then = (f"{clock.to_datetime(t).astimezone():%Y-%m-%d}" for t in (ws.now, before))
        ws.notice(
            f"The clock says {now}, and said {then} at the write before. Nothing is lost; "
            "`somna update ID --valid-from DATE` dates a memory anew."
        )
