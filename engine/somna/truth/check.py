"""`check`: the stale memories, the doubted ones, and those whose code has only drifted."""

from somna.anchors.drift import Drift
from somna.api.base import STALE
from somna.api.reads import Check
from somna.api.results import CheckResult
from somna.code.changes import Changes
from somna.places.finding import anchored
from somna.reading import lookup
from somna.reading.presenting import doubts_of, present
from somna.reading.view import Located, View
from somna.truth.catching_up import catch_up
from somna.truth.since import Since
from somna.workspace import Workspace


def check(ws: Workspace, request: Check) -> CheckResult:
    view = ws.view
    since = Since(view.checkout, request.since) if request.since else None
    if view.checkout.refusal:
        ws.notice(view.checkout.refusal)
    unread, states = catch_up(ws), list(anchored(view))
    all_stale = [(m, drifts) for m, drifts in states if any(found.stale for found in drifts)]
    stale = present(view, [m for m, d in all_stale if not since or since.made_stale(m.record, d)])
    stale.sort(key=lambda memory: not any(anchor.contradicted for anchor in memory.anchors))
    listed = {memory.record.id for memory, _ in all_stale}
    in_doubt = present(view, [m for m in doubted(view) if m.record.id not in listed])
    if since:
        in_doubt = [m for m in in_doubt if any(each.commit in since.commits for each in m.doubts)]
    rest = [
        (memory, {d.state for d in drifts if not since or is_touched(d, since.changes)})
        for memory, drifts in states
        if memory.record.id not in listed
    ]
    listed.update(memory.id for memory in in_doubt)
    drifted = [m for m, found in rest if found.intersection(STALE) and m.record.id not in listed]
    return CheckResult(
        memories=stale,
        doubted=in_doubt,
        checked=len(states),
        unchecked=present(view, [memory for memory, found in rest if "unknown" in found]),
        drifted=tuple(present(view, drifted)) if request.all else (),
        unread=unread,
        already_stale=len(all_stale) - len(stale),
    )


def doubted(view: View) -> list[Located]:
    """The closest first. A stale memory may be among them."""
    if not view.stores("project"):
        return []
    raised = view.checkout.doubts.open(create=False).raised()
    memories = lookup.with_ids(view, {each.memory for each in raised})
    settled = {memory_id: memory.record.settled for memory_id, memory in memories.items()}
    raised = [r for r in raised if r.memory in settled and r.mark not in settled[r.memory]]
    view.checkout.reached([each.commit for each in raised])  # One call of git serves them all.
    in_order = (memories[memory_id] for memory_id in dict.fromkeys(each.memory for each in raised))
    return [memory for memory in in_order if doubts_of(view, memory.record)]


def is_touched(found: Drift, changes: Changes) -> bool:
    return changes.touch(found.place) or changes.touch(found.sighting.place)
