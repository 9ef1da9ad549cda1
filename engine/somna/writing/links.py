"""Make and remove edges."""

import re

from somna.api.results import LinkResult, UnlinkResult
from somna.api.writes import MakeLink, Unlink
from somna.errors import SomnaError, bad_field
from somna.graph.dependencies import require_no_cycle, require_none_through
from somna.reading import lookup
from somna.reading.presenting import present_link
from somna.reading.versions import latest_version, require_current
from somna.reading.view import Located, View
from somna.store import edges, events
from somna.store.database import Store, Writer
from somna.store.edges import CONTEXT_FOR, DEPENDS_ON, SUPERSEDES, SYMMETRIC, Edge
from somna.store.records import Record
from somna.workspace import Workspace
from somna.writing import ownership, tasks


def link(ws: Workspace, request: MakeLink) -> LinkResult:
    source, target = _two(ws.view, request.source, request.target)
    relation = relation_name(request.relation)
    if relation in (DEPENDS_ON, CONTEXT_FOR):  # On an earlier version, these would do nothing.
        source, target = _two(
            ws.view, *(latest_version(ws.view, *end).id for end in (source, target))
        )
    edge = Edge(*edges.ends(source.record.id, target.record.id, relation), relation, made=True)
    if relation == SUPERSEDES and source.store is not target.store:
        raise SomnaError("refused", "A memory can supersede only one in the same store.")
    home = home_of(source, target)
    with ws.writing(home) as writers:
        made = {(old.source, old.relation) for old in _between(home, source, target) if old.made}
        if (edge.source, relation) not in made:
            if relation == SUPERSEDES:
                ws.require_authority()
                ownership.require_right(ws, target.record)
                source, target = source.reread(), target.reread()
                require_current(ws.view, source.record)
                require_current(ws.view, target.record, allow_ended=True)
                ended = max(source.record.valid_from, target.record.valid_from)
                writers[home].emit(
                    events.MemorySuperseded(valid_to=ended), edge.target, edge.source
                )
                _hand_over(writers[home], target.record, source.record)
            else:
                if relation == DEPENDS_ON:
                    require_no_cycle(ws.stores(), edge.source, edge.target)
                write_edge(writers[home], edge)
    return LinkResult(link=present_link(ws.view, home, edge))


def unlink(ws: Workspace, request: Unlink) -> UnlinkResult:
    source, target = _two(ws.view, request.source, request.target)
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
                ownership.require_right(ws, target.record)
                writers[home].emit(events.MemoryReinstated(), edge.target, edge.source)
                require_none_through(ws.stores(), [edge.target])
            else:
                writers[home].emit(
                    events.EdgeUnlinked(relation=edge.relation), edge.source, edge.target
                )
    return UnlinkResult(links=[present_link(ws.view, home, edge) for edge in removed])


def home_of(first: Located, second: Located) -> Store:
    """An edge between two stores is kept in the user's, so the project's never points into it."""
    return first.store if first.store.scope == "user" else second.store


def write_edge(writer: Writer, edge: Edge) -> None:
    ends = edges.ends(edge.source, edge.target, edge.relation)
    if edge.made:
        writer.emit(events.EdgeLinked(relation=edge.relation), *ends)
    if edge.uses:
        writer.emit(events.EdgeStrengthened(times=edge.uses), *ends)


def _hand_over(writer: Writer, old: Record, new: Record) -> None:
    """What waited for a task now waits for the one that took its place."""
    from somna.writing.succession import carry_links

    if old.status:
        tasks.hand_on(writer, old, new)
        carry_links([writer], old.id, new.id)


def _two(view: View, source: str, target: str) -> tuple[Located, Located]:
    first, second = lookup.resolve(view, source), lookup.resolve(view, target)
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


def _is_meant(edge: Edge, source: str, relation: str | None) -> bool:
    if relation is None:
        return edge.relation != SUPERSEDES
    return edge.relation == relation and (relation in SYMMETRIC or edge.source == source)
