"""Let one memory take the place of another, and take over what was built on that."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from somna.memory.dependencies import path_between
from somna.memory.lookup import Located
from somna.store import catalog, edges, events
from somna.store.database import Writer
from somna.store.edges import CONFLICTS_WITH, DEPENDS_ON, SAME_AS, SUPERSEDES, Edge
from somna.store.records import Record
from somna.text.labels import distinct
from somna.writing import attributes, tasks
from somna.writing.links import write_edge


def supersede(writer: Writer, old: Record, new: Record) -> None:
    """For two memories that both exist already, of which the second is right."""
    ended = max(old.valid_from, new.valid_from)
    if ended > writer.now:  # The first holds until then.
        attributes.change(writer, old, {"expires_at": min(ended, old.expires_at or ended)})
        ends = edges.ends(old.id, new.id, CONFLICTS_WITH)
        writer.emit(events.EdgeUnlinked(relation=CONFLICTS_WITH), *ends)
        return
    writer.emit(events.MemorySuperseded(valid_to=ended), old.id, new.id)
    tasks.hand_on(writer, old, new)
    reinforce(writer, new, inheritance(old, new), None)
    carry_links([writer], old.id, new.id)


def merge(writer: Writer, copy: Record, kept: Record) -> None:
    """For two that say the same. What is kept lasts as long, and is as private, as either."""
    ended = max(copy.valid_from, writer.now)
    writer.emit(events.MemorySuperseded(valid_to=ended, merged=True), copy.id, kept.id)
    tasks.hand_on(writer, copy, kept)
    gained = {
        "valid_from": copy.valid_from,
        "importance": max(copy.importance, kept.importance),
        "title": kept.title or copy.title,
        **caution(copy, kept),
    }
    reinforce(writer, kept, inheritance(copy, kept) | gained, None, copy.known_since)
    attributes.annotate(writer, kept, copy.fields | kept.fields)
    for key, sightings in copy.sightings.items():
        for sighting in () if key in kept.anchors else sightings:
            inferred = copy.anchors[key].inferred
            writer.emit(
                events.AnchorHeld(anchor=key, sighting=sighting, inferred=inferred), kept.id
            )
    for edge in edges.touching(writer.store.db, [copy.id]):
        other = edge.far_end(copy.id)
        if edge.relation == CONFLICTS_WITH and other != kept.id:
            ends = edges.ends(kept.id, other, CONFLICTS_WITH)
            writer.emit(events.EdgeFound(relation=CONFLICTS_WITH), *ends)
    carry_links([writer], copy.id, kept.id)


def caution(first: Record, second: Record) -> dict[str, Any]:
    """The privacy and the expiry of one memory that stands for both."""
    ends = (first.expires_at, second.expires_at)
    expiry = None if None in ends else max(end or 0 for end in ends)
    return {"private": first.private or second.private, "expires_at": expiry}


def approve(writer: Writer, record: Record) -> None:
    """A proposed correction takes effect now, unless what it corrects has gone meanwhile."""
    writer.emit(events.MemoryApproved(), record.id)
    for old in catalog.by_ids(writer.store.db, [record.replaces or ""]).values():
        if old.standing == "live":
            supersede(writer, old, Located.read(writer.store, record.id).record)


def reinforce(
    writer: Writer,
    twin: Record,
    stated: dict[str, Any],
    session: str | None,
    known_since: int | None = None,
) -> None:
    """Saying a thing again confirms it, and adds whatever new is said about it."""
    if twin.forgotten:
        writer.emit(events.MemoryRestored(), twin.id, session=session)
    changes = dict(stated)
    attributes.add_tags(writer, twin, changes.pop("tags", ()))
    changes["aliases"] = distinct([*twin.aliases, *stated.get("aliases", ())])
    changes["valid_from"] = min(twin.valid_from, stated.get("valid_from", twin.valid_from))
    attributes.change(writer, twin, changes)
    writer.emit(events.MemoryConfirmed(known_since=known_since), twin.id, session=session)


def carry_links(writers: Iterable[Writer], old_id: str, new_id: str) -> None:
    """A conflict stays behind: it was with the old wording, and correcting is how it is settled.

    So does a dependency that would close a cycle.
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
