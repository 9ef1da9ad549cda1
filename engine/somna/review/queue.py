"""The review's open questions. They are derived on reading, so any write can settle one."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from somna.api.lines import doubt_note
from somna.api.reads import Review
from somna.api.results import Memory, Question, ReviewResult
from somna.errors import SomnaError, bad_field
from somna.places.finding import anchored
from somna.reading import current, lookup
from somna.reading.presenting import present
from somna.reading.selection import Selection
from somna.reading.strength import GRACE_DAYS, Calendar
from somna.reading.versions import chronological, later_versions
from somna.reading.view import Located, View
from somna.store import edges, events, log, vaults
from somna.store.edges import CONFLICTS_WITH, SAME_AS
from somna.store.records import Record
from somna.text.inert import excerpt
from somna.truth.check import doubted
from somna.writing import clashes

WARNING_DAYS = 10
MOST_FADING = 10
IMPORTANT = 0.7
_VALUED_KINDS = ("decision", "convention", "preference", "gotcha")

CHOICES = {
    "conflict": {
        "accept": "The second supersedes the first.",
        "reject": "Forget the second.",
        "keep_both": "Both are true. Never ask again.",
        "edit": "Replace both with one text.",
    },
    "disputed": {"accept": "It is right after all.", "reject": "Forget it.", "edit": "Correct it."},
    "stale": {
        "accept": "It is still true of the code. Anchors that are gone are dropped.",
        "reject": "Forget it.",
        "edit": "Correct it.",
    },
    "doubted": {"accept": "It is still true.", "reject": "Forget it.", "edit": "Correct it."},
    "merge": {
        "accept": "Merge the first into the second.",
        "reject": "Keep both. Never ask again.",
        "keep_both": "The same as rejecting.",
        "edit": "Replace both with one text.",
    },
    "pending": {"accept": "Approve it.", "reject": "Forget it.", "edit": "Approve another text."},
    "deleted": {"accept": "Forget it.", "reject": "Keep it, and its file.", "edit": "Correct it."},
    "fading": {"accept": "Confirm it.", "reject": "Let it go dormant now.", "edit": "Correct it."},
    "incoming": {
        "accept": "Agents here may be told it unasked.",
        "reject": "Keep it from them. Others still have it.",
        "edit": "Correct it, for everyone.",
    },
}


class Open(NamedTuple):
    kind: str
    memories: list[Located]

    @property
    def id(self) -> str:
        return events.derived_id(self.kind, sorted(memory.record.id for memory in self.memories))

    @property
    def ids(self) -> list[str]:
        return [self.id, *(memory.record.id for memory in self.memories)]


def review(view: View, request: Review) -> ReviewResult:
    found = list(_open_questions(view)) if request.id is None else [find(view, request.id)]
    return ReviewResult(
        questions=[_ask(view, question) for question in found[: request.limit]],
        total=len(found),
        counts=dict(Counter(question.kind for question in found)),
    )


def find(view: View, given: str) -> Open:
    prefix = given.strip().lower()
    if not prefix:
        raise bad_field("invalid_params", "id", "is empty.")
    found = [q for q in _open_questions(view) if any(i.startswith(prefix) for i in q.ids)]
    if len(found) > 1:  # A memory that has just arrived may be in a question of substance too.
        found = [q for q in found if q.kind != "incoming" or q.id.startswith(prefix)] or found
    if len(found) > 1:
        listed = [f"  {each.id}  {each.kind}" for each in found[: lookup.MOST_CANDIDATES]]
        raise SomnaError("ambiguous", "\n".join([f"{prefix!r} fits several questions:", *listed]))
    if not found:
        message = f"No open question has the id {excerpt(given, 40)!r}. `somna review` lists them."
        raise SomnaError("not_found", message)
    return found[0]


def proposed_against(view: View, proposal: Record) -> Located | None:
    """The memory that a proposal would replace, unless it was purged."""
    if not (proposal.pending and proposal.replaces):
        return None
    return lookup.with_ids(view, [proposal.replaces]).get(proposal.replaces)


def _open_questions(view: View) -> Iterator[Open]:
    """The most urgent first."""
    for pair in _pairs(view, CONFLICTS_WITH):
        yield Open("conflict", chronological(pair))
    yield from (Open("disputed", [m]) for m in Selection(view, disputed=True).memories())
    stale = _stale(view)
    yield from (Open("stale", [memory]) for memory in stale.values())
    for pair in _pairs(view, SAME_AS):  # The fuller wording is kept.
        yield Open("merge", sorted(pair, key=lambda m: (len(m.record.text), -m.record.counter)))
    pending = Selection(view, states=("pending",)).memories()
    yield from (Open("pending", [memory]) for memory in pending[::-1])
    deleted = lookup.with_ids(
        view, [i for store in view.stores() for i in vaults.deleted(store.db)]
    )
    yield from (Open("deleted", [m]) for m in deleted.values() if view.shows(m.record))
    unsure = (m for m in doubted(view) if m.record.id not in stale and not m.record.dormant)
    yield from (Open("doubted", [memory]) for memory in unsure)
    yield from (Open("fading", [memory]) for memory in _fading(view))
    incoming = [i for store in view.stores() for i in current.undecided(view, store)]
    yield from (Open("incoming", [memory]) for memory in lookup.in_order(view, incoming))


def _pairs(view: View, relation: str) -> list[list[Located]]:
    """The newest first, and the dormant last."""
    found = [edge for store in view.stores() for edge in edges.with_relation(store.db, relation)]
    sides = lookup.with_ids(view, {end for edge in found for end in (edge.source, edge.target)})
    shown = {memory_id: m for memory_id, m in sides.items() if view.shows(m.record)}
    pairs = [
        [shown[e.source], shown[e.target]] for e in found if {e.source, e.target} <= shown.keys()
    ]
    return sorted(pairs, key=lambda pair: min((m.record.dormant, -m.record.counter) for m in pair))


def _stale(view: View) -> dict[str, Located]:
    """Those that state what the code has lost come first."""
    live = [(m, drifts) for m, drifts in anchored(view) if view.state(m.record) == "live"]
    live.sort(key=lambda each: not any(found.evidence and found.evidence.item for found in each[1]))
    return {m.record.id: m for m, drifts in live if any(found.stale for found in drifts)}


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


def _ask(view: View, question: Open) -> Question:
    shown = present(view, question.memories)
    return Question(
        id=question.id,
        kind=question.kind,
        reason=_reason(view, question, shown[0]),
        memories=shown,
        choices=CHOICES[question.kind],
    )


def _reason(view: View, question: Open, shown: Memory) -> str:
    store, record = question.memories[0]
    match question.kind:
        case "conflict":
            return clashes.explain(record, question.memories[1].record)
        case "disputed":
            history = log.not_undone(store.db, record.id)
            *_, report = (event for event in history if event.type == events.MemoryDisputed.type)
            why = getattr(events.read_payload(report), "reason", None)
            return f"{report.author} reported it wrong{f': {why}' if why else '.'}"
        case "stale":
            return shown.anchors[0].reason or ""
        case "doubted":
            return doubt_note(shown)
        case "merge":
            return "They seem to say the same."
        case "deleted":
            return "Its file was deleted from the vault."
        case "incoming":
            history = log.history(store.db, record.id)
            names = ", ".join(dict.fromkeys(e.author for e in history if e.actor != events.DREAM))
            return f"It came from {shown.remote or 'a dump'}, written by {names}."
        case "pending":
            old = proposed_against(view, record)
            if old and (later := later_versions(view, old.record)):
                since = excerpt(later[-1].record.text)
                return f'{record.by} corrects {old.record.id}, which has since become "{since}".'
            return f"{record.by} proposes it{f' in place of {old.record.id}' if old else ''}."
    days = max(Calendar(store.db, view.now).curve(record).days_left, 0)
    return f"Unless it is confirmed, it goes dormant in {days:.0f} more working days."
