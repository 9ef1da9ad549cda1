"""Notice that memories contradict each other. Only a decision in the review ever settles it."""

from array import array
from collections.abc import Iterable, Sequence
from operator import mul

from somna.api.base import DOCUMENTS
from somna.clash.claims import Claim, claims_in
from somna.clash.evidence import Clash
from somna.clash.judge import find_clash
from somna.clash.sameness import say_the_same
from somna.recall.alike import WordNeighbours
from somna.store import catalog, edges, events, vectors
from somna.store.database import Writer
from somna.store.edges import CONFLICTS_WITH
from somna.store.records import Record

CANDIDATES = 8
MOST_REWORDED = 2
SPARE_CANDIDATES = 16  # For those that turn out to be history.
LARGEST_BATCH = 300  # A larger one is left to the dream, which compares many at once far faster.
# What clashes with this many others is one of a series ("run 17 took 4 s"), and no contradiction.
SERIES = 4
_NO_STATEMENTS = ("episode", *DOCUMENTS)

Candidate = tuple[Record, float | None]  # With its cosine, if there is an encoder.


class Judge:
    """Compares memories, reading each only once."""

    def __init__(self) -> None:
        self._claims: dict[str, list[Claim]] = {}

    def claims(self, record: Record) -> list[Claim]:
        if record.id not in self._claims:
            self._claims[record.id] = (
                [] if record.kind in _NO_STATEMENTS or record.status else claims_in(record.text)
            )
        return self._claims[record.id]

    def clash(self, first: Record, second: Record, cosine: float | None) -> Clash | None:
        older, newer = sorted((first, second), key=age)
        if _are_apart(older, newer):
            return None
        return find_clash(self.claims(older), self.claims(newer), cosine)

    def rivals(self, record: Record, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Beyond the nearest few, only a sentence that is built alike can be a rival."""
        ranked = enumerate(sorted(candidates, key=lambda each: -(each[1] or 0)))
        found = [
            (other, cosine)
            for rank, (other, cosine) in ranked
            if self.clash(record, other, cosine if rank < MOST_REWORDED else 0)
        ]
        return found if len(found) < SERIES else []

    def is_same(self, first: Record, second: Record, cosine: float | None) -> bool:
        same = say_the_same(self.claims(first), self.claims(second), cosine)
        return same and not _are_apart(first, second) and not self.clash(first, second, cosine)


def age(record: Record) -> tuple[int, int, str]:
    return record.valid_from, record.counter, record.id


def explain(first: Record, second: Record) -> str:
    """Worked out anew, because no event but a memory's own may hold its words."""
    judge = Judge()
    clash = judge.clash(first, second, 1.0) or judge.clash(first, second, None)
    return str(clash or "They are marked as contradicting each other.")


def flag(writer: Writer, written: Sequence[Record], model: str | None) -> list[str]:
    """Mark what new memories contradict, and return the ids of those that do."""
    if len(written) > LARGEST_BATCH:
        return []
    db, judge, flagged = writer.store.db, Judge(), []
    neighbours = WordNeighbours(db)
    for record in written:
        if record.has_expired(writer.now) or not judge.claims(record):
            continue
        keys = neighbours.of(record.text, CANDIDATES + SPARE_CANDIDATES)
        found = catalog.by_keys(db, keys)
        others = [
            other
            for other in (found[key] for key in keys)
            if other.is_current(writer.now) and other.id not in (record.id, record.replaces)
        ][:CANDIDATES]
        stored = vectors.of_memories(db, model, [r.id for r in (record, *others)]) if model else {}
        candidates = [(o, _cosine(stored.get(record.id), stored.get(o.id))) for o in others]
        for other, _ in judge.rivals(record, candidates):
            flagged.append(record.id)
            if not edges.is_weighed(db, record.id, other.id):
                ends = edges.ends(record.id, other.id, CONFLICTS_WITH)
                writer.emit(events.EdgeFound(relation=CONFLICTS_WITH), *ends)
    return list(dict.fromkeys(flagged))


def _are_apart(first: Record, second: Record) -> bool:
    """Whether they are of different projects or times, or tied to different code on purpose."""
    if len({first.project, second.project} - {None}) == 2 and (first.private or second.private):
        return True
    for one, other in ((first, second), (second, first)):
        if one.expires_at is not None and one.expires_at <= other.valid_from:
            return True
    if not first.anchors or not second.anchors:
        return False
    own, theirs = (
        {key for key, tie in record.anchors.items() if tie.sightings and not tie.inferred}
        for record in (first, second)
    )
    return bool(own and theirs) and own.isdisjoint(theirs)


def _cosine(first: bytes | None, second: bytes | None) -> float | None:
    if not first or not second or len(first) != len(second):
        return None
    return round(float(sum(map(mul, array("f", first), array("f", second)))), 2)
