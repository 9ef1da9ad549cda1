"""REM, two memories at a time: copies, contradictions, likely duplicates and new links."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from somna.dream.neighbourhood import Neighbourhood
from somna.dream.steps import Step
from somna.reading.view import View
from somna.store import catalog, edges
from somna.store.connection import Connection
from somna.store.records import Record
from somna.text.spelling import may_be_a_correction, plain_spelling

LINK_LIKENESS = 0.6
MOST_LINKS = 10  # In one dream.
_REPORT_EVERY = 200


def copies(view: View, db: Connection, settling: int) -> list[Step]:
    """Merge texts that differ only in spelling, keeping the oldest. No other merge is automatic."""
    groups = defaultdict(list)
    for alike in catalog.near_copies(db):
        for record in sorted(alike, key=lambda record: (record.counter, record.id)):
            is_settling = view.now - settling < record.recorded_at <= view.now
            if view.shows(record) and not (is_settling or record.status or record.is_copy):
                groups[plain_spelling(record.text), record.applies_to].append(record)
    steps = [
        Step("merge" if _loses_nothing(kept, copy) else "propose_merge", (kept.id, copy.id), {})
        for kept, *others in groups.values()
        for copy in others
        if not edges.is_weighed(db, kept.id, copy.id)
    ]
    return sorted(steps, key=lambda step: step.ids[::-1])


def verdicts(
    db: Connection, hood: Neighbourhood, advance: Callable[[int, int], None]
) -> Iterator[Step]:
    """Each memory is proposed for one merge at most, so ten wordings make no 45 questions."""
    asked: set[frozenset[str]] = set()
    for done, (memory_id, near) in enumerate(hood.near.items()):
        if done % _REPORT_EVERY == 0:
            advance(done, len(hood.near))
        record = hood.records[memory_id]
        candidates = [(n.record, n.likeness if hood.by_meaning else None) for n in near]
        found = [("conflict", other) for other, _ in hood.judge.rivals(record, candidates)]
        same = (other for other, alike in candidates if hood.judge.is_same(record, other, alike))
        found += [("propose_merge", other) for other in islice(same, 1)]
        for action, other in found:
            pair = frozenset((memory_id, other.id))
            is_copy = _are_copies(record, other)
            if pair not in asked and not is_copy and not edges.is_weighed(db, *pair):
                asked.add(pair)
                likeness = next(each.likeness for each in near if each.record is other)
                yield Step(action, _in_order(record, other), {"likeness": likeness})


def links(
    db: Connection, hood: Neighbourhood, theme_of: Mapping[str, str | None], judged: list[Step]
) -> Iterator[Step]:
    """The closest pairs that nothing else joins."""
    joined = {frozenset(step.ids) for step in judged}
    pairs = {
        _in_order(hood.records[memory_id], best.record): best.likeness
        for memory_id, near in hood.near.items()
        for best in near[:1]
        if best.likeness >= LINK_LIKENESS and not best.record.dormant
        if not theme_of.get(memory_id) or theme_of[memory_id] != theme_of.get(best.record.id)
    }
    unjudged = (
        pair
        for pair in sorted(pairs, key=lambda pair: (-pairs[pair], pair))
        if frozenset(pair) not in joined and not edges.is_weighed(db, *pair)
        if not _are_copies(*(hood.records[memory_id] for memory_id in pair))
    )
    for first, second in islice(unjudged, MOST_LINKS):
        if not any(edge.far_end(first) == second for edge in edges.touching(db, [first])):
            yield Step("link", (first, second), {"likeness": pairs[first, second]})


def _are_copies(first: Record, second: Record) -> bool:
    return plain_spelling(first.text) == plain_spelling(second.text)


def _in_order(first: Record, second: Record) -> tuple[str, str]:
    older, newer = sorted((first, second), key=lambda record: record.age)
    return older.id, newer.id


def _loses_nothing(kept: Record, copy: Record) -> bool:
    same = ("kind", "private", "expires_at", "confidence")
    return (
        all(getattr(kept, name) == getattr(copy, name) for name in same)
        and not may_be_a_correction(kept.text, copy.text)
        and copy.title in (None, kept.title)
        and all(item in kept.fields.items() for item in copy.fields.items())
        and copy.sightings.keys() <= kept.sightings.keys()
        and not (kept.disputes or copy.disputes)
    )
