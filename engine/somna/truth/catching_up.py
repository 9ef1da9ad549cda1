"""Find the commits that have not been compared with the memories yet, and compare some or all."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from somna.api.limits import COMMITS_READ
from somna.clock import OutOfTimeError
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
    # Another process may be filling the cache. That fails no read.
    with suppress(SomnaError, OutOfTimeError):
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
    # A merge says nothing of its own. Of a shallow clone's first commit, only the message is read.
    entries = [
        entry
        for entry in ancestry.entries.values()
        if len(entry.parents) < 2 and ancestry.leads_to(entry.hash, head)
    ]
    due = _due(ancestry, entries, bases, {commit: at for commit, (at, _) in compared.items()})
    skipped = {entry.hash for entry in entries if compared.get(entry.hash, (0, False))[1]}
    if due:
        comparer, advance = Comparer(ws, store, ancestry), ws.progress("Reading commits")
        due, left_out = _most_promising(due, COMMITS_READ, comparer.promise)
        cache.put([entry.hash for entry in left_out], position, None)
        skipped.update(entry.hash for entry in left_out)
        due, waiting = _most_promising(due, limit, comparer.promise)
        for done, entry in enumerate(due, 1):
            ws.require_time()
            cache.put([entry.hash], position, list(comparer.doubts(entry)))
            advance(done, len(due))
        if waiting:
            return len(skipped) + len(waiting)
    cache.finish(head, position, len(skipped))
    return len(skipped)


def _most_promising(
    entries: list[Entry], count: int, promise: Callable[[Entry], float]
) -> tuple[list[Entry], list[Entry]]:
    """So many of them, half for being the latest and half for their subjects; and the rest."""
    if len(entries) > count:
        entries = entries[: count // 2] + sorted(entries[count // 2 :], key=promise, reverse=True)
    return entries[:count], entries[count:]


def _due(
    ancestry: Ancestry,
    entries: list[Entry],
    bases: list[tuple[str | None, int, int]],
    compared: dict[str, int],
) -> list[Entry]:
    """The commits that are newer than some memory which they have not been compared with."""
    bases = sorted(bases, key=lambda basis: basis[2])
    positions = [position for *_, position in bases]
    # For the bases from each one on: those that are in this clone, and the others' earliest time.
    later = [(0, float("inf"))]
    for commit, time, _ in reversed(bases):
        group, earliest = later[-1]
        is_here = commit is not None and ancestry.knows(commit)
        later.append(
            (group | ancestry.group([commit or ""]), earliest)
            if is_here
            else (group, min(earliest, time))
        )
    later.reverse()

    def is_due(entry: Entry) -> bool:
        group, earliest = later[bisect_right(positions, compared.get(entry.hash, 0))]
        return not ancestry.leads_to_all(entry.hash, group) or entry.time * 1_000_000 > earliest

    return list(filter(is_due, entries))
