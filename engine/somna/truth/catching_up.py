"""Find the commits that have not been compared with the memories yet, and compare some or all."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from somna.api.limits import COMMITS_READ
from somna.code import git
from somna.errors import SomnaError
from somna.store import log, vectors
from somna.store.database import Store
from somna.workspace import Workspace

if TYPE_CHECKING:
    from somna.code.commits import Ancestry, Entry


def catch_up(ws: Workspace, limit: int = COMMITS_READ) -> int:
    """Returns how many commits are left out. With nothing new, it does not start git."""
    stores = ws.stores("project") if ws.project.git_dir else []
    if not stores or not (head := ws.view.checkout.head):
        return 0
    [store], cache = stores, ws.view.checkout.doubts
    with suppress(SomnaError):  # Another process may be filling the cache. That fails no read.
        cache.open(create=False)
        owner = f"{log.replica(store.db)} {vectors.last_model(store.db)}"
        position, skipped = cache.progress_at(owner, head) or (0, 0)
        if any(commit != head for commit, *_ in log.bases_after(store.db, position)):
            cache.open(create=True).claim(owner)
            return _compare(ws, store, head, limit)
        return skipped
    return 0


def _compare(ws: Workspace, store: Store, head: str, limit: int) -> int:
    from somna.code.commits import Ancestry
    from somna.truth.comparing import Comparer

    cache, position = ws.view.checkout.doubts, log.last_position(store.db)
    bases, compared = log.bases_after(store.db, 0), cache.compared()
    tips = {head, *(commit for commit, *_ in bases), *log.verified_bases(store.db)}
    doubting = {each.commit for each in cache.raised()}
    ancestry = Ancestry(ws.project.root, [t for t in tips | doubting if t and git.is_hash(t)])
    cache.drop([commit for commit in doubting if not ancestry.knows(commit)])
    # A merge says nothing of its own, and a shallow clone's first commit seems to add everything.
    entries = [
        entry
        for entry in ancestry.entries.values()
        if len(entry.parents) == 1 and ancestry.leads_to(entry.hash, head)
    ]
    due = _due(ancestry, entries, bases, {commit: at for commit, (at, _) in compared.items()})
    skipped = {entry.hash for entry in entries if compared.get(entry.hash, (0, False))[1]}
    if due:
        comparer, advance = Comparer(ws, store, ancestry), ws.progress("Reading commits")
        if len(due) > limit:
            latest = due[: limit // 2 if len(due) <= COMMITS_READ else COMMITS_READ // 2]
            due = latest + sorted(due[len(latest) :], key=comparer.promise, reverse=True)
            cache.put(left_out := [entry.hash for entry in due[COMMITS_READ:]], position, None)
            skipped.update(left_out)
            del due[COMMITS_READ:]
        for done, entry in enumerate(due[:limit], 1):
            cache.put([entry.hash], position, list(comparer.doubts(entry)))
            advance(done, len(due[:limit]))
    if len(due) <= limit:
        cache.finish(head, position, len(skipped))
    return len(skipped) + len(due[limit:])


def _due(
    ancestry: Ancestry,
    entries: list[Entry],
    bases: list[tuple[str | None, int, int]],
    compared: dict[str, int],
) -> list[Entry]:
    """The commits that are newer than some memory which they have not been compared with."""
    waiting: dict[int, tuple[int, float]] = {}
    for position in {compared.get(entry.hash, 0) for entry in entries}:
        later = [(commit, time) for commit, time, at in bases if at > position]
        known = [commit for commit, _ in later if commit and ancestry.knows(commit)]
        times = (time for commit, time in later if not (commit and ancestry.knows(commit)))
        waiting[position] = ancestry.group(known), min(times, default=float("inf"))
    return [
        entry
        for entry in entries
        for group, time in [waiting[compared.get(entry.hash, 0)]]
        if not ancestry.leads_to_all(entry.hash, group) or entry.time * 1_000_000 > time
    ]
