"""What a plan is made of, and how each kind of step takes effect."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from somna.store import catalog, edges, events
from somna.store.database import Writer
from somna.store.edges import CONFLICTS_WITH, RELATES_TO, SAME_AS
from somna.store.records import Record
from somna.writing import succession

DEEP_ACTIONS = ("expire", "fade", "prune")


class Step(NamedTuple):
    action: str
    ids: tuple[str, ...]
    figures: dict[str, float]
    # What tells it from an earlier step on the same memories. For a theme, the theme's id.
    occasion: object = None

    @property
    def key(self) -> str:
        """The same on every copy of the store, so that a step is taken once, and undone once."""
        return events.derived_id(self.action, sorted(self.ids), self.occasion)


def take(writer: Writer, step: Step) -> bool:
    """Write a step's entry and effects, unless a write since the plan has overtaken it."""
    found = {record.id: record for record in catalog.by_ids(writer.store.db, step.ids).values()}
    records = [found[memory_id] for memory_id in step.ids if memory_id in found]
    if not _still_holds(writer, step, records):
        return False
    writer.change = step.key
    entry = events.DreamActed(action=step.action, ids=step.ids, figures=step.figures)
    if step.action == "theme":
        writer.emit(entry, str(step.occasion))
    else:
        writer.emit(entry, *step.ids)
    if effect := _EFFECTS.get(step.action):
        effect(writer, step, records)
    return True


def _still_holds(writer: Writer, step: Step, records: Sequence[Record]) -> bool:
    if step.action == "prune":  # Its other end may be in another store, and its event is guarded.
        return True
    if len(records) < len(step.ids):
        return False
    if step.action == "expire":
        return records[0].state(writer.now) == "expired"
    if not all(record.is_current(writer.now) for record in records):
        return False
    if step.action == "fade":
        return records[0].wakings == step.occasion and not records[0].dormant
    is_verdict = step.action in ("conflict", "propose_merge", "merge")
    return not (is_verdict and edges.is_weighed(writer.store.db, *step.ids))


def _fade(writer: Writer, step: Step, records: Sequence[Record]) -> None:
    writer.emit(events.MemoryFaded(wakings=records[0].wakings), records[0].id)


def _prune(writer: Writer, step: Step, records: Sequence[Record]) -> None:
    writer.emit(events.EdgePruned(uses=int(step.figures["uses"])), *step.ids)


def _merge(writer: Writer, step: Step, records: Sequence[Record]) -> None:
    kept, copy = records
    succession.merge(writer, copy, kept)


def _grow(writer: Writer, step: Step, records: Sequence[Record]) -> None:
    writer.emit(events.ThemeGrew(members=step.ids), str(step.occasion))


_Effect = Callable[[Writer, Step, Sequence[Record]], None]


def _finding(relation: str) -> _Effect:
    def find(writer: Writer, step: Step, records: Sequence[Record]) -> None:
        ends = edges.ends(step.ids[0], step.ids[1], relation)
        writer.emit(events.EdgeFound(relation=relation), *ends)

    return find


_EFFECTS: dict[str, _Effect] = {
    "fade": _fade,
    "prune": _prune,
    "merge": _merge,
    "conflict": _finding(CONFLICTS_WITH),
    "propose_merge": _finding(SAME_AS),
    "link": _finding(RELATES_TO),
    "theme": _grow,
}
