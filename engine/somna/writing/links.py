"""Make and remove edges."""

import re

from somna.api.results import LinkResult, UnlinkResult
from somna.api.writes import MakeLink, Unlink
from somna.errors import SomnaError, bad_field
from somna.memory import lookup
from somna.memory.dependencies import require_no_cycle, require_none_through
from somna.memory.lookup import Located, latest_version
from somna.memory.views import present_link
from somna.store import edges, events
from somna.store.database import Store, Writer
from somna.store.edges import CONTEXT_FOR, DEPENDS_ON, SUPERSEDES, SYMMETRIC, Edge
from somna.store.records import Record
from somna.workspace import Workspace
from somna.writing import ownership, tasks


def link(ws: Workspace, request: MakeLink) -> LinkResult:
    source, target = _two(ws, request.source, request.target)
    relation = relation_name(request.relation)
    if relation in (DEPENDS_ON, CONTEXT_FOR):  # On an earlier version, these would do nothing.
        source, target = _two(ws, *(latest_version(*end).id for end in (source, target)))
    edge = Edge(*edges.ends(source.record.id, target.record.id, relation), relation, made=True)
    if relation == SUPERSEDES and source.store is not target.store:
        raise SomnaError("refused", "A memory can supersede only one in the same store.")
    home = home_of(source, target)
    with ws.writing(home) as writers:
        if not any(old.made and _is(old, edge) for old in _between(home, source, target)):
            if relation == SUPERSEDES:
                ws.require_authority()
                ownership.require_right(ws, target)
                source, target = source.reread(), target.reread()
                lookup.require_current(ws, source)
                lookup.require_current(ws, target, allow_expired=True)
                ended = max(source.record.valid_from, target.record.valid_from)
                writers[home].emit(
                    events.MemorySuperseded(valid_to=ended), edge.target, edge.source
                )
                _hand_over(writers[home], target.record, source.record)
            else:
                if relation == DEPENDS_ON:
                    require_no_cycle(ws.stores(), edge.source, edge.target)
                write_edge(writers[home], edge)
    return LinkResult(link=present_link(ws, home, edge))


def unlink(ws: Workspace, request: Unlink) -> UnlinkResult:
    source, target = _two(ws, request.source, request.target)
    relation = None if request.relation is None else relation_name(request.relation)
    home = home_of(source, target)
    with ws.writing(home) as writers:
        present = _between(home, source, target)
        removed = [edge for edge in present if _is_meant(edge, source.record.id, relation)]
        if not removed:
            others = "; ".join(f"{e.source} {e.relation} {e.target}" for e in present)
            advice = f" There is only: {others}." if others else ""
            raise SomnaError("not_found", f"There is no such link between the two.{advice}")
        for edge in removed:
            if edge.relation == SUPERSEDES:
                ws.require_authority()
                ownership.require_right(ws, target)
                writers[home].emit(events.MemoryReinstated(), edge.target, edge.source)
                require_none_through(ws.stores(), [edge.target])
            else:
                writers[home].emit(
                    events.EdgeUnlinked(relation=edge.relation), edge.source, edge.target
                )
    return UnlinkResult(links=[present_link(ws, home, edge) for edge in removed])


def home_of(first: Located, second: Located) -> Store:
    """An edge between two stores is kept in the user's, so the project's never points into it."""
    return first.store if first.store.scope == "user" else second.store


def write_edge(writer: Writer, edge: Edge) -> None:
    source, target = edges.ends(edge.source, edge.target, edge.relation)
    if edge.made:
        writer.emit(events.EdgeLinked(relation=edge.relation), source, target)
    if edge.uses:
        writer.emit(events.EdgeStrengthened(times=edge.uses), source, target)


def _hand_over(writer: Writer, old: Record, new: Record) -> None:
    """What waited for a task now waits for the one that took its place."""
    from somna.writing.succession import carry_links

    if old.status:
        tasks.hand_on(writer, old, new)
        carry_links([writer], old.id, new.id)


def _two(ws: Workspace, source: str, target: str) -> tuple[Located, Located]:
    first, second = lookup.resolve(ws, source), lookup.resolve(ws, target)
    if first.record.id == second.record.id:
        raise SomnaError("refused", "A link joins two different memories.")
    return first, second


def relation_name(label: str) -> str:
    """`Depends on` and `depends-on` both mean `depends_on`; other labels stay as they are."""
    if not label.strip():
        raise bad_field("invalid_params", "relation", "is empty.")
    plain = re.sub(r"[\s-]+", "_", label.strip().lower())
    return plain if plain in edges.BUILT_IN else " ".join(label.split())


def _between(store: Store, first: Located, second: Located) -> list[Edge]:
    near = first.record.id
    return [e for e in edges.touching(store.db, [near]) if e.far_end(near) == second.record.id]


def _is(first: Edge, second: Edge) -> bool:
    return (first.source, first.relation) == (second.source, second.relation)


def _is_meant(edge: Edge, source: str, relation: str | None) -> bool:
    if relation is None:
        return edge.relation != SUPERSEDES
    return edge.relation == relation and (relation in SYMMETRIC or edge.source == source)
