"""What a plan is made of, and how each kind of step takes effect."""

from collections.abc import Sequence
from typing import NamedTuple

from somna.reading.view import View
from somna.store import catalog, edges, events
from somna.store.database import Writer
from somna.store.edges import CONFLICTS_WITH, RELATES_TO, SAME_AS
from somna.store.records import Record
from somna.writing import succession

DEEP_ACTIONS = ("expire", "fade", "prune")
_RELATIONS = {"conflict": CONFLICTS_WITH, "propose_merge": SAME_AS, "link": RELATES_TO}


class Step(NamedTuple):
    action: str
    ids: tuple[str, ...]
    figures: dict[str, float]
    # Tells this step from an earlier one on the same memories. For a theme, the theme's id.
    occasion: object = None

    @property
    def key(self) -> str:
        """The same on every copy of the store, so that a step is taken once, and undone once."""
        return events.derived_id(self.action, sorted(self.ids), self.occasion)


def take(view: View, writer: Writer, step: Step) -> bool:
    """Log a step and its effects. Returns false if a write since the plan has outdated it."""
    found = {record.id: record for record in catalog.by_ids(writer.store.db, step.ids).values()}
    records = [found[memory_id] for memory_id in step.ids if memory_id in found]
    if not _still_holds(view, writer, step, records):
        return False
    writer.change = step.key
    entry = events.DreamActed(action=step.action, ids=step.ids, figures=step.figures)
    if step.action == "theme":
        writer.emit(entry, str(step.occasion))
    else:
        writer.emit(entry, *step.ids)
    _apply(writer, step, records)
    return True


def _still_holds(view: View, writer: Writer, step: Step, records: Sequence[Record]) -> bool:
    if step.action == "prune":  # Its other end may be in another store, and its event is guarded.
        return True
    if len(records) < len(step.ids):
        return False
    if step.action == "expire":
        return view.state(records[0]) == "expired"
    if not all(map(view.shows, records)):
        return False
    if step.action == "fade":
        return records[0].wakings == step.occasion and not records[0].dormant
    is_verdict = step.action in ("conflict", "propose_merge", "merge")
    return not (is_verdict and edges.is_weighed(writer.store.db, *step.ids))


def _apply(writer: Writer, step: Step, records: Sequence[Record]) -> None:
    """`expire` and `stale` have no effect: they are only notes in the journal."""
    match step.action:
        case "fade":
            writer.emit(events.MemoryFaded(wakings=records[0].wakings), records[0].id)
        case "prune":
            writer.emit(events.EdgePruned(uses=int(step.figures["uses"])), *step.ids)
        case "merge":
            kept, copy = records
            succession.merge(writer, copy, kept)
        case "theme":
            writer.emit(events.ThemeGrew(members=step.ids), str(step.occasion))
        case action if action in _RELATIONS:
            writer.emit_edge(events.EdgeFound(relation=_RELATIONS[action]), *step.ids)
