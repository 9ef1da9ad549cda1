"""Notice that memories contradict each other. Only a decision in the review ever settles it."""

from collections.abc import Iterable, Sequence
from functools import cache

from somna.api.base import NO_CLAIMS
from somna.clash.claims import Claim, claims_in
from somna.clash.evidence import Clash
from somna.clash.judge import compare
from somna.clash.sameness import restates, say_the_same
from somna.encoder.files import ModelFiles
from somna.reading.view import View
from somna.recall.alike import WordNeighbours
from somna.store import catalog, edges, events, vectors
from somna.store.connection import Connection
from somna.store.database import Writer
from somna.store.edges import CONFLICTS_WITH
from somna.store.records import Record

CANDIDATES = 8
MOST_REWORDED = 2
SPARE_CANDIDATES = 16  # Some of those found are no longer current.
LARGEST_BATCH = 300  # A larger one is left to the dream, which compares many at once far faster.
# What clashes with this many others is one of a series ("run 17 took 4 s"), and no contradiction.
SERIES = 4

Candidate = tuple[Record, float | None]  # With its likeness, if there is an encoder.


class Judge:
    """Compares memories, reading each only once."""

    def __init__(self) -> None:
        self._read = cache(claims_in)

    def claims(self, record: Record) -> list[Claim]:
        return [] if record.kind in NO_CLAIMS or record.status else self._read(record.text)

    def clash(self, first: Record, second: Record, likeness: float | None) -> Clash | None:
        older, newer = sorted((first, second), key=lambda record: record.age)
        together = older.rule_file is not None and older.rule_file == newer.rule_file
        if not (self.claims(older) and self.claims(newer)) or _are_apart(older, newer):
            return None
        if together and older.title != newer.title:  # Each heading has its own subject.
            return None
        return compare(older.text, newer.text, likeness, self._read, together=together)

    def rivals(self, record: Record, candidates: Iterable[Candidate]) -> list[Candidate]:
        """The candidates that contradict a memory. All but the nearest few must be worded alike."""
        ranked = enumerate(sorted(candidates, key=lambda each: -(each[1] or 0)))
        found = [
            (other, likeness)
            for rank, (other, likeness) in ranked
            if self.clash(record, other, likeness if rank < MOST_REWORDED else 0)
        ]
        return found if len(found) < SERIES else []

    def is_same(self, first: Record, second: Record, likeness: float | None) -> bool:
        if first.is_copy or second.is_copy:  # A merge cannot take a line out of its file.
            return False
        same = say_the_same(self.claims(first), self.claims(second), likeness)
        return same and not _are_apart(first, second) and not self.clash(first, second, likeness)

    def restates(
        self, first: Record, second: Record, likeness: float | None, *, loosely: bool
    ) -> bool:
        same = restates(self.claims(first), self.claims(second), likeness, loosely=loosely)
        return same and not _are_apart(first, second) and not self.clash(first, second, likeness)


def explain(first: Record, second: Record) -> str:
    """Say why two memories conflict. It is not stored, since a purge would miss it."""
    judge = Judge()
    clash = judge.clash(first, second, 1.0) or judge.clash(first, second, None)
    return str(clash or "They are marked as contradicting each other.")


def flag(
    view: View, writer: Writer, written: Sequence[Record], model: ModelFiles | None
) -> list[str]:
    """Mark what new memories contradict, and return the ids of those that contradict any."""
    written = [each for each in written if view.shows(each) or view.state(each) == "pending"]
    if len(written) > LARGEST_BATCH:
        return []
    db, judge, flagged = writer.store.db, Judge(), []
    neighbours = WordNeighbours(db)
    for record in (record for record in written if judge.claims(record)):
        keys = neighbours.of(record.text, CANDIDATES + SPARE_CANDIDATES)
        found = catalog.by_keys(db, keys)
        shown = (found[key] for key in keys if view.shows(found[key]))
        others = [each for each in shown if each.id not in (record.id, record.replaces)]
        candidates = [(other, _likeness(db, model, record, other)) for other in others[:CANDIDATES]]
        for other, _ in judge.rivals(record, candidates):
            flagged.append(record.id)
            if not edges.is_weighed(db, record.id, other.id):
                writer.emit_edge(events.EdgeFound(relation=CONFLICTS_WITH), record.id, other.id)
    return list(dict.fromkeys(flagged))


def _are_apart(first: Record, second: Record) -> bool:
    """Whether they are of different projects, parts or times, or were tied to different code."""
    if len({first.project, second.project} - {None}) == 2 and (first.private or second.private):
        return True
    if first.applies_to != second.applies_to and (
        (first.rule_file and second.rule_file) or None not in (first.applies_to, second.applies_to)
    ):
        return True  # A folder's rule is meant to overrule the project's.
    for one, other in ((first, second), (second, first)):
        if one.expires_at is not None and one.expires_at <= other.valid_from:
            return True
    if not first.anchors or not second.anchors:
        return False
    own, theirs = (
        {key for key, tie in record.ties.items() if tie.is_given} for record in (first, second)
    )
    return bool(own and theirs) and own.isdisjoint(theirs)


def _likeness(
    db: Connection, model: ModelFiles | None, first: Record, second: Record
) -> float | None:
    stored = vectors.of_memories(db, model.vector_key, [first.id, second.id]) if model else {}
    if model is None or len(stored) < 2:
        return None
    from somna.encoder.comparing import between

    return between(model.profile, stored[first.id], stored[second.id])
