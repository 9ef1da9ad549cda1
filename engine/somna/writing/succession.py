"""Let one memory take the place of another, and take over what was built on that."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from somna.graph.dependencies import path_between
from somna.reading.view import Located, View
from somna.store import catalog, edges, events
from somna.store.database import Writer
from somna.store.edges import CONFLICTS_WITH, DEPENDS_ON, SAME_AS, SUPERSEDES, Edge
from somna.store.records import Record
from somna.text.labels import distinct
from somna.writing import attributes, tasks
from somna.writing.links import write_edge


def supersede(writer: Writer, old: Record, new: Record) -> None:
    """Replace one stored memory with another."""
    ended = max(old.valid_from, new.valid_from)
    if ended > writer.now:  # The first holds until then.
        attributes.change(writer, old, {"expires_at": min(ended, old.expires_at or ended)})
        writer.emit_edge(events.EdgeUnlinked(relation=CONFLICTS_WITH), old.id, new.id)
        return
    writer.emit(events.MemorySuperseded(valid_to=ended), old.id, new.id)
    tasks.hand_on(writer, old, new)
    reinforce(writer, new, inheritance(old, new), None)
    carry_links([writer], old.id, new.id)


def merge(writer: Writer, copy: Record, kept: Record) -> None:
    """Merge a duplicate. The kept memory gets the later expiry, and is private if either is."""
    ended = max(copy.valid_from, writer.now)
    writer.emit(events.MemorySuperseded(valid_to=ended, merged=True), copy.id, kept.id)
    tasks.hand_on(writer, copy, kept)
    gained = {
        "valid_from": copy.valid_from,
        "importance": max(copy.importance, kept.importance),
        "title": kept.title or copy.title,
        **stricter_terms(copy, kept),
    }
    reinforce(writer, kept, inheritance(copy, kept) | gained, None, copy.known_since)
    attributes.annotate(writer, kept, copy.fields | kept.fields)
    for key, tie in copy.ties.items():
        for seen in () if key in kept.anchors else tie.sightings:
            held = events.AnchorHeld(
                anchor=key, sighting=seen, inferred=tie.inferred, cited=tie.cited
            )
            writer.emit(held, kept.id)
    for edge in edges.touching(writer.store.db, [copy.id]):
        other = edge.far_end(copy.id)
        if edge.relation == CONFLICTS_WITH and other != kept.id:
            writer.emit_edge(events.EdgeFound(relation=CONFLICTS_WITH), kept.id, other)
    carry_links([writer], copy.id, kept.id)


def stricter_terms(first: Record, second: Record) -> dict[str, Any]:
    """The privacy and the expiry of one memory that stands for both."""
    ends = (first.expires_at, second.expires_at)
    expiry = None if None in ends else max(end or 0 for end in ends)
    return {"private": first.private or second.private, "expires_at": expiry}


def approve(view: View, writer: Writer, record: Record) -> None:
    """A proposed correction takes effect now, unless what it corrects has gone meanwhile."""
    writer.emit(events.MemoryApproved(), record.id)
    for old in catalog.by_ids(writer.store.db, [record.replaces or ""]).values():
        if view.stands(old):
            supersede(writer, old, Located.read(writer.store, record.id).record)


def reinforce(
    writer: Writer,
    known: Record,
    stated: dict[str, Any],
    session: str | None,
    known_since: int | None = None,
) -> None:
    """Saying a thing again confirms it, and adds whatever new is said about it."""
    if known.forgotten:
        writer.emit(events.MemoryRestored(), known.id, session=session)
    changes = dict(stated)
    attributes.add_tags(writer, known, changes.pop("tags", ()))
    changes["aliases"] = distinct([*known.aliases, *stated.get("aliases", ())])
    changes["valid_from"] = min(known.valid_from, stated.get("valid_from", known.valid_from))
    attributes.change(writer, known, changes)
    writer.emit(events.MemoryConfirmed(known_since=known_since), known.id, session=session)


def carry_links(writers: Iterable[Writer], old_id: str, new_id: str) -> None:
    """Copy a memory's links to its successor, except a dependency that would close a cycle.

    Conflicts are not copied: they were with the old wording, and a correction settles them.
    """
    writers = list(writers)
    stores = [writer.store for writer in writers]
    for writer in writers:
        for edge in edges.touching(writer.store.db, [old_id]):
            moved = moved_edge(edge, old_id, new_id)
            if moved and not (
                moved.relation == DEPENDS_ON and path_between(stores, moved.target, moved.source)
            ):
                write_edge(writer, moved)


def moved_edge(edge: Edge, old_id: str, new_id: str) -> Edge | None:
    if edge.relation in (SUPERSEDES, CONFLICTS_WITH, SAME_AS) or edge.far_end(old_id) == new_id:
        return None
    return replace(edge, **{"source" if edge.source == old_id else "target": new_id})


def inheritance(old: Record, heir: Record) -> dict[str, Any]:
    return {
        "tags": old.tags,
        "aliases": old.aliases,
        "pinned": old.pinned or heir.pinned,
        "kind": old.kind if heir.kind == "fact" else heir.kind,
    }
