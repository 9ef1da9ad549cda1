"""The review's open questions. They are derived on reading, so any write can settle one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from somna.branches.abandoned import abandoned
from somna.errors import SomnaError, bad_field
from somna.places.finding import anchored
from somna.reading import current, lookup
from somna.reading.presenting import doubts_of
from somna.reading.selection import Selection
from somna.reading.strength import GRACE_DAYS, Calendar
from somna.reading.versions import chronological, latest_version
from somna.reading.view import Located, View
from somna.review.questions import Open
from somna.store import arrivals, catalog, edges, events, held, remotes, vaults
from somna.store.database import Store
from somna.store.edges import CONFLICTS_WITH, SAME_AS
from somna.store.records import Record
from somna.text.inert import excerpt
from somna.truth.check import doubted

WARNING_DAYS = 10
MOST_FADING = 10
IMPORTANT = 0.7
_VALUED_KINDS = ("decision", "convention", "preference", "gotcha")
_NO_REMOTE = "a dump"


def open_questions(view: View) -> list[Open]:
    """The most urgent first, and those of one group together."""
    contested = [question for store in view.stores() for question in _contested(view, store)]
    sides = {key: set(question.memory_ids) for question in contested for key in question.memory_ids}
    groups = defaultdict(list)
    for each in (*contested, *_others(view)):
        is_covered = sides.get(each.memory_ids[0], set()).issuperset(each.memory_ids)
        if each.kind == "contested" or not is_covered:
            groups[each.kind, each.cause, each.by, each.source].append(each)
    return [question for group in groups.values() for question in group]


def find(questions: Sequence[Open], given: str) -> list[Open]:
    """One question by its id or its memory's, or all of a group."""
    prefix = given.strip().lower()
    if not prefix:
        raise bad_field("invalid_params", "id", "is empty.")
    found = [q for q in questions if any(i.startswith(prefix) for i in (q.id, *q.memory_ids))]
    if len(found) > 1:  # A memory that has just arrived may be in a question of substance too.
        found = [q for q in found if q.kind != "incoming" or q.id.startswith(prefix)] or found
    if len(found) > 1:
        listed = [f"  {each.id}  {each.kind}" for each in found[: lookup.MOST_CANDIDATES]]
        raise SomnaError("ambiguous", "\n".join([f"{prefix!r} fits several questions:", *listed]))
    # A group's id must be whole, so that a slip in a short one decides no more than one question.
    if not (found := found or [question for question in questions if question.group == prefix]):
        message = f"No open question has the id {excerpt(given, 40)!r}. `somna review` lists them."
        raise SomnaError("not_found", message)
    return found


def proposed_against(view: View, proposal: Record) -> Located | None:
    """The memory that a proposal would replace, unless it was purged."""
    if not (proposal.pending and proposal.replaces):
        return None
    return lookup.with_ids(view, [proposal.replaces]).get(proposal.replaces)


def _others(view: View) -> Iterator[Open]:
    for pair in _pairs(view, CONFLICTS_WITH):
        yield Open("conflict", chronological(pair))
    yield from (Open("disputed", [m]) for m in Selection(view, disputed=True).memories())
    stale = _stale(view)
    yield from stale.values()
    for store in view.stores("project"):
        yield from _abandoned(view, store)
    for pair in _pairs(view, SAME_AS):  # The fuller wording is kept.
        yield Open("merge", sorted(pair, key=lambda m: (len(m.record.text), -m.record.counter)))
    pending = Selection(view, states=("pending",)).memories()
    yield from (Open("pending", [memory], by=memory.record.by) for memory in pending[::-1])
    deleted = lookup.with_ids(
        view, [i for store in view.stores() for i in vaults.deleted(store.db)]
    )
    yield from (Open("deleted", [m]) for m in deleted.values() if view.shows(m.record))
    for memory in doubted(view):
        if memory.record.id not in stale and not memory.record.dormant:
            yield Open("doubted", [memory], doubts_of(view, memory.record)[0].commit)
    yield from (Open("fading", [memory]) for memory in _fading(view))
    for store in view.stores():
        yield from _incoming(view, store)


def _contested(view: View, store: Store) -> Iterator[Open]:
    """A correction that is bound to other code is not asked about until that code is here."""
    db, waiting = store.db, held.waiting(store.db)
    names = {remote.key: remote.name for remote in remotes.known(db)}
    for record in filter(view.shows, catalog.by_ids(db, waiting).values()):
        theirs = waiting[record.id]
        later = [e.other or "" for e in theirs if e.type == events.MemorySuperseded.type]
        heads = [latest_version(view, store, each) for each in catalog.by_ids(db, later).values()]
        if len(heads) < len(theirs) or not all(map(view.is_elsewhere, heads)):
            shown = [record, *[head for head in heads if view.shows(head)][-1:]]
            yield Open(
                "contested",
                [Located(store, each) for each in shown],
                by=", ".join(dict.fromkeys(event.author for event in theirs)),
                source=names.get(held.remote_of(db, theirs[-1]) or 0, _NO_REMOTE),
            )


def _abandoned(view: View, store: Store) -> Iterator[Open]:
    """Only the clone that wrote a correction can know that its branch is gone."""
    ids = view.served.unmerged | view.served.elsewhere
    own = catalog.by_ids(store.db, ids - arrivals.of(store.db, ids).keys()).values()
    unsure = [
        record
        for record in own
        if record.work and (record.work.is_guess or not record.work.binds)
        if record.standing == "live" and not (record.successors or record.has_expired(view.now))
    ]
    for record in abandoned(view.checkout, unsure) if unsure else ():
        branch = record.basis.branch if record.basis else None
        yield Open("abandoned", [Located(store, record)], branch)


def _incoming(view: View, store: Store) -> Iterator[Open]:
    came = arrivals.of(store.db, ids := current.undecided(view, store))
    for memory in lookup.in_order(view, ids):
        record = memory.record
        source = ": ".join(filter(None, (came[record.id].remote or _NO_REMOTE, record.rule_file)))
        yield Open("incoming", [memory], by=record.by, source=source)


def _pairs(view: View, relation: str) -> list[list[Located]]:
    """The newest first, and the dormant last."""
    found = [edge for store in view.stores() for edge in edges.with_relation(store.db, relation)]
    sides = lookup.with_ids(view, {end for edge in found for end in (edge.source, edge.target)})
    shown = {memory_id: m for memory_id, m in sides.items() if view.shows(m.record)}
    pairs = [
        [shown[e.source], shown[e.target]] for e in found if {e.source, e.target} <= shown.keys()
    ]
    return sorted(pairs, key=lambda pair: min((m.record.dormant, -m.record.counter) for m in pair))


def _stale(view: View) -> dict[str, Open]:
    """Those that state what the code has lost come first."""
    live = [(m, drifts) for m, drifts in anchored(view) if view.state(m.record) == "live"]
    live.sort(key=lambda each: not any(found.evidence and found.evidence.item for found in each[1]))
    paths = [(m, [found.place.path for found in drifts if found.stale]) for m, drifts in live]
    return {m.record.id: Open("stale", [m], each[0]) for m, each in paths if each}


def _fading(view: View) -> list[Located]:
    found = []
    for store in view.stores():
        calendar = Calendar(store.db, view.now)
        idle_since = calendar.days_ago(GRACE_DAYS - WARNING_DAYS)
        idle = Selection(view, states=("live",), idle_since=idle_since)
        found += [
            Located(store, record)
            for record in idle.newest(store.db)
            if _is_valuable(record) and calendar.curve(record).days_left <= WARNING_DAYS
        ]
    found.sort(key=lambda m: (-m.record.importance, -m.record.confirmations, m.record.woken_at))
    return found[:MOST_FADING]


def _is_valuable(record: Record) -> bool:
    is_valued = record.importance >= IMPORTANT or record.kind in _VALUED_KINDS
    return is_valued or record.confirmations > 0
