"""Turn stored records into the results that callers get, with their present state."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from somna.api.base import OPEN
from somna.api.results import Doubt, Link, Memory
from somna.clock import to_datetime
from somna.code.git import is_hash
from somna.reading import current, lookup
from somna.reading.strength import Calendar
from somna.reading.versions import lineage
from somna.reading.view import Located, View
from somna.store import arrivals
from somna.store.database import Store
from somna.store.edges import (
    CONFLICTS_WITH,
    SUPERSEDES,
    SYMMETRIC,
    Edge,
    bearing_on,
    dependencies,
)
from somna.store.records import Record

if TYPE_CHECKING:
    from somna.anchors.drift import Drift
    from somna.store.doubts import Raised


def present(view: View, memories: Sequence[Located]) -> list[Memory]:
    shown = present_unchecked(view, memories)
    ids = [record.id for store, record in memories if store.scope == "project"]
    raised = view.checkout.doubts.open(create=False).raised(ids) if ids else []
    doubted = {each.memory for each in raised}
    return [
        checked(view, each, record) if record.anchors or record.id in doubted else each
        for each, (_, record) in zip(shown, memories, strict=True)
    ]


def checked(view: View, memory: Memory, record: Record) -> Memory:
    """Add what the code and its history say of a memory."""
    if record.is_copy and memory.text != record.text:  # Its anchors are those of the old wording.
        return memory
    raised = doubts_of(view, record) if memory.scope == "project" else []
    doubts = [Doubt(commit=each.commit, reason=each.reason) for each in raised]
    return _with_anchors(view, replace(memory, doubts=doubts) if doubts else memory, record)


def doubts_of(view: View, record: Record) -> list[Raised]:
    """Of the commits that have been compared so far. `truth.catching_up` compares new ones."""
    raised = (
        view.checkout.doubts.open(create=False).raised([record.id]) if view.shows(record) else []
    )
    unsettled = [each for each in raised if each.mark not in record.settled]
    reached = view.checkout.reached([each.commit for each in unsettled])
    for basis in (look.basis for look in record.later_looks if reached and look.basis):
        reached -= view.checkout.reached(reached, basis.commit) if is_hash(basis.commit) else set()
    return [each for each in unsettled if each.commit in reached]


def _with_anchors(view: View, memory: Memory, record: Record) -> Memory:
    """Add how a memory's anchors stand in this checkout, the worst first."""
    if not record.anchors:
        return memory
    from somna.anchors.drift import STATES
    from somna.anchors.reasons import describe

    anchors = [describe(view.checkout, found) for found in drifts_of(view, record)]
    anchors.sort(key=lambda a: (not a.is_stale, not a.contradicted, -STATES.index(a.state)))
    stale = any(anchor.is_stale for anchor in anchors)
    if stale and (earlier := _version_that_fits(view, memory)):
        hint = f"The earlier version, {earlier}, fits this code. If a merge is due, leave both."
        anchors[0] = replace(anchors[0], reason=f"{anchors[0].reason} {hint}")
    return replace(memory, anchors=anchors, stale=stale)


def _version_that_fits(view: View, memory: Memory) -> str | None:
    """The earlier version whose anchors are fresh here, of a correction that is not bound."""
    for _, record in lookup.with_ids(view, memory.supersedes).values():
        if {found.state for found in drifts_of(view, record)} == {"fresh"}:
            return record.id
    return None


def present_unchecked(
    view: View, memories: Sequence[Located], at: int | None = None
) -> list[Memory]:
    """Present memories without their anchors, so that no code is read. `at` is a past moment."""
    then = view.at(at)
    ids = [memory.record.id for memory in memories]
    edges = [edge for store in view.stores() for edge in bearing_on(store.db, ids)]
    conflicts = _conflicts(view, [edge for edge in edges if edge.relation == CONFLICTS_WITH])
    blockers = _blockers(view, memories)
    replaced = defaultdict(list)
    for edge in edges:
        if edge.relation == SUPERSEDES:
            replaced[edge.source].append(edge.target)
    not_purged = lookup.with_ids(
        view, {r.replaces for _, r in memories if r.pending and r.replaces}
    )
    calendars = {store: Calendar(store.db, then.now) for store in {m.store for m in memories}}
    came = {i: each for store in calendars for i, each in arrivals.of(store.db, ids).items()}
    shown = [
        Memory(
            id=record.id,
            text=record.text,
            title=record.title,
            kind=record.kind,
            scope=store.scope,
            tags=list(record.tags),
            pinned=record.pinned,
            state=then.state(record),
            valid_from=to_datetime(record.valid_from),
            valid_to=to_datetime(view.valid_to(record)),
            recorded_at=to_datetime(record.recorded_at),
            by=record.by,
            strength=round(calendars[store].strength(record), 4),
            stale=False,
            doubts=[],
            conflicts=conflicts.get(record.id, []),
            anchors=[],
            aliases=list(record.aliases),
            private=record.private,
            confidence=record.trust,
            importance=record.importance,
            expires_at=to_datetime(record.expires_at),
            actor=record.actor,
            session=record.session,
            confirmations=record.confirmations,
            verifications=record.verifications,
            disputed=record.disputes > 0,
            supersedes=replaced[record.id],
            superseded_by=list(view.successors(record)),
            would_replace=record.replaces
            if record.pending and record.replaces in not_purged
            else None,
            status=record.status,
            due=to_datetime(record.due),
            assignee=record.assignee,
            claimed_by=record.holder.worker if record.holder else None,
            blocked_by=tuple(blockers.get(record.id, ())),
            source_project=record.project,
            fields=record.fields or None,
            remote=came[record.id].remote if record.id in came else None,
            unvetted=record.id in came and came[record.id].unvetted,
            branch=record.basis.branch if record.basis else None,
            commit=record.basis.commit if record.basis else None,
            bound=bool(record.work and record.work.binds),
            unmerged=record.work is not None and record.id in view.served.unmerged,
            applies_to=record.applies_to,
        )
        for store, record in memories
    ]
    return [_as_rule(view, each, m) for each, m in zip(shown, memories, strict=True)]


def _as_rule(view: View, memory: Memory, located: Located) -> Memory:
    """A rule whose line was edited reads as the file has it, before the edit is logged too."""
    store, record = located
    stated = view.stated(store) if record.rule_file or memory.supersedes else None
    if stated and stated.spots and memory.supersedes and view.shows(record):
        ended = (each for _, each in lineage(view, record) if view.state(each) == "superseded")
        unedited = (each.id for each in ended if each.id not in stated.reworded)
        spots = (spot for each in unedited for spot in stated.spots.get(each, ()))
        memory = replace(memory, outdates=tuple(map(str, spots)))
    if stated and record.rule_file:
        spot = next(iter(stated.spots.get(record.id, ())), None)
        memory = replace(
            memory, rule_file=spot.file if spot else record.rule_file, rule_line=spot and spot.line
        )
    if stated and (wording := stated.reworded.get(record.id)):
        memory = replace(memory, text=wording.text, title=wording.title)
    return memory


def present_one(view: View, memory: Located) -> Memory:
    return present(view, [memory])[0]


def present_link(view: View, home: Store, edge: Edge) -> Link:
    return Link(
        source=edge.source,
        target=edge.target,
        relation=edge.relation,
        weight=round(Calendar(home.db, view.now).weight(edge), 4),
        inferred=not edge.made,
        directed=edge.relation not in SYMMETRIC,
    )


def _conflicts(view: View, edges: list[Edge]) -> dict[str, list[str]]:
    """A conflict lasts while both sides are current. With a pending side, only that shows it."""
    sides = lookup.with_ids(view, {end for edge in edges for end in (edge.source, edge.target)})
    shown = {memory_id for memory_id, side in sides.items() if view.shows(side.record)}
    pending = {
        memory_id for memory_id, side in sides.items() if view.state(side.record) == "pending"
    }
    conflicts = defaultdict(list)
    for edge in edges:
        for near, far in ((edge.source, edge.target), (edge.target, edge.source)):
            if far in shown and (near in shown or near in pending):
                conflicts[near].append(far)
    return conflicts


def _blockers(view: View, memories: Sequence[Located]) -> dict[str, list[str]]:
    tasks = [record.id for _, record in memories if record.status in OPEN]
    stores = view.stores() if tasks else ()
    needs = [pair for store in stores for pair in dependencies(store.db, tasks)]
    ends = {target for _, target in needs}
    still_open = {i for store in stores for i in current.open_among(view, store, ends)}
    blockers = defaultdict(list)
    for source, target in needs:
        if target in still_open:
            blockers[source].append(target)
    return blockers


def drifts_of(view: View, record: Record) -> list[Drift]:
    """What has become of each of a memory's anchors in the view's checkout."""
    from somna.anchors.verdicts import judge

    return [judge(view.checkout, record.text, tie) for tie in record.ties.values()]
