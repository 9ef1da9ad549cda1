"""The earlier and later versions of a memory."""

from collections.abc import Iterable

from somna.errors import SomnaError
from somna.reading.lookup import edges_touching, with_ids
from somna.reading.view import Located, View
from somna.store import catalog
from somna.store.database import Store
from somna.store.edges import SUPERSEDES
from somna.store.records import Record


def lineage(view: View, record: Record) -> list[Located]:
    """Every version of a fact, oldest first."""
    ids = frontier = {record.id}
    while frontier:
        successions = [e for e in edges_touching(view, frontier) if e.relation == SUPERSEDES]
        frontier = {end for edge in successions for end in (edge.source, edge.target)} - ids
        ids = ids | frontier
    return chronological(with_ids(view, ids).values())


def later_versions(view: View, record: Record) -> list[Located]:
    """The versions that followed this one and have not been purged, oldest first."""
    ids: set[str] = set()
    frontier = set(view.successors(record))
    while frontier:
        ids |= frontier
        successions = [e for e in edges_touching(view, frontier) if e.relation == SUPERSEDES]
        frontier = {edge.source for edge in successions if edge.target in frontier} - ids
    return chronological(m for m in with_ids(view, ids).values() if not view.is_elsewhere(m.record))


def latest_version(view: View | None, store: Store, record: Record) -> Record:
    """The latest in the view's checkout or, without a view, on any branch."""
    seen = {record.id}
    while later := (view.successors(record) if view else record.successors).keys() - seen:
        if not (found := catalog.by_ids(store.db, later)):
            break
        record = max(found.values(), key=lambda each: each.place_in_log)
        seen.add(record.id)
    return record


def chronological(memories: Iterable[Located]) -> list[Located]:
    return sorted(memories, key=lambda memory: memory.record.age)


def require_current(view: View, record: Record, *, allow_ended: bool = False) -> None:
    """Refuse to act on a memory that is not current, and say what to do instead."""
    state = view.state(record)
    if state == "superseded":
        later = later_versions(view, record)
        advice = (
            f"The latest version is {later[-1].record.id}."
            if later
            else f"What replaced it was purged, so `somna restore {record.id}` brings it back."
        )
    elif state in ("forgotten", "archived"):
        advice = f"Run `somna restore {record.id}` first."
    elif state == "elsewhere" and record.is_copy and not allow_ended:
        advice = f"{record.rule_file} does not have it here. `somna remember` can store it anew."
    elif state == "elsewhere" and not allow_ended:
        advice = (
            "It holds with code that this checkout lacks. "
            f"`somna update {record.id} --everywhere` lets it hold on every branch."
        )
    elif state == "pending":
        advice = f"A person approves it with `somna review accept {record.id}`."
    elif state == "expired" and not allow_ended:
        advice = f"`somna update {record.id} --expires never` brings it back."
    else:
        return
    raise SomnaError("refused", f"Memory {record.id} is {state}. {advice}")
