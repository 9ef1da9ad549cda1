"""Store an import's items. For one imported before, apply only what its source has changed."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rapidfuzz import fuzz

from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.exchange.importing.matching import Match, is_born_of_import
from somna.exchange.importing.preparing import Entry, file_label, mark
from somna.graph.dependencies import path_between
from somna.reading.versions import latest_version
from somna.reading.view import Located, View
from somna.store import catalog, edges, events
from somna.store.database import Writer
from somna.store.edges import CONFLICTS_WITH, DEPENDS_ON, SUPERSEDES, Edge
from somna.store.records import Record
from somna.text.labels import distinct
from somna.text.rewording import ALIKE_IN_LETTERS
from somna.writing import anchoring, attributes, succession
from somna.writing.admission import Admission, Draft
from somna.writing.links import home_of, write_edge

_DEFAULTS = {"kind": "fact", "confidence": 1.0, "importance": 0.5}
_PLAIN = ("title", "kind", "pinned", "private", "confidence", "importance", "applies_to")


class Storing:
    def __init__(
        self,
        source: Source,
        author: str,
        view: View,
        admission: Admission,
        drafts: Mapping[Entry, Draft],
    ) -> None:
        self._source, self._author, self._view = source, author, view
        self._admission, self._drafts = admission, drafts
        self._writers = {store.scope: writer for store, writer in admission.writers.items()}
        self.ids: dict[Entry, str] = {}
        self._born_ids: set[str] = set()
        self._relinked: set[Entry] = set()
        self._unlinked: dict[Entry, set[str]] = {}  # The marks of the links that it has lost.
        self._spared: set[Entry] = set()  # Their memories were here first, and are not ended.

    def store(self, match: Match) -> None:
        entry, item = match.entry, match.entry.item
        writer = self._writers[item.scope]
        if match.before and match.record and match.action == "known":
            self.ids[entry] = match.record.id
            anchoring.hold(writer, match.record.id, self._drafts[entry].anchors or [])
            return
        if match.first:
            match.record = self._read(match.first.entry).record
        if match.moved:
            self._move(writer, entry, match.moved)
        elif match.record is None:
            self._add(writer, entry)
        elif match.before:
            self._change(writer, match, match.record, match.before.marks)
        elif match.action == "new":
            self._bring_back(writer, entry, match.record)
        else:
            self._join(writer, entry, match.record)
        record = self._read(entry).record
        is_corrected = item.followed and match.origin and record.text != item.text
        subject = match.origin if is_corrected and match.origin else record.id
        anchoring.hold(writer, subject, self._drafts[entry].anchors or [])
        origin = events.MemoryImported(
            format=item.format,
            file=item.followed or file_label(self._source, item.file),
            key=entry.key,
            marks=entry.marks,
            source=(match.before or entry).source,
            sheet=entry.sheet,
            former_key=match.before.key if match.before and match.before.key != entry.key else None,
            follows=bool(item.followed),
            joined=bool(item.followed) and not self._is_from_file(writer, match, record),
            finds_more=bool(item.followed) and self._source.is_auto,
        )
        writer.emit(origin, subject)

    def _is_from_file(self, writer: Writer, match: Match, record: Record) -> bool:
        """Whether a memory is a rule file's line, or a correction of one."""
        if record.id in self._born_ids or record.is_copy or match.origin not in (None, record.id):
            return True
        return is_born_of_import(writer.store, record.id) and record.rule_file is not None

    def link(self, entries: Sequence[Entry]) -> None:
        keys = defaultdict(list)
        for entry in entries:
            keys[self.ids[entry]].append(entry.key)
        for entry, marks in self._unlinked.items():
            self._unlink(entry, marks, keys)
        has_past = len(self._born_ids) < len(entries)
        for entry in entries:
            for relation, target in dict.fromkeys(entry.links):
                is_due = entry in self._relinked or self.ids[target] in self._born_ids
                if is_due and self.ids[entry] != self.ids[target]:
                    self._link(entry, relation, target, may_close_cycle=has_past)

    def _read(self, entry: Entry) -> Located:
        return Located.read(self._writers[entry.item.scope].store, self.ids[entry])

    def _add(self, writer: Writer, entry: Entry) -> None:
        item = entry.item
        said = _attributes(item, _PLAIN)
        said["valid_from"] = item.valid_from or writer.now
        said |= {"aliases": tuple(item.aliases), "tags": tuple(item.tags), "fields": item.fields}
        said |= {"text": item.text, "project": item.project, "expires_at": _expiry(item)}
        self._record(writer, entry, events.MemoryRecorded(**said))
        self._state(writer, entry, entry.marks.keys())

    def _record(self, writer: Writer, entry: Entry, recorded: events.MemoryRecorded) -> Record:
        new, _ = self._admission.admit(writer.store, self._drafts[entry], recorded)
        self.ids[entry] = new.id
        self._born_ids.add(new.id)
        self._relinked.add(entry)
        return new

    def _change(self, writer: Writer, match: Match, old: Record, before: dict[str, str]) -> None:
        entry, item, marks = match.entry, match.entry.item, match.entry.marks
        moved = {name for name in marks | before if marks.get(name) != before.get(name)}
        is_theirs = mark(old.text) == before["text"]  # Nobody here has corrected it.
        self.ids[entry] = old.id
        if "text" not in moved or old.text == item.text:
            moved -= set() if is_theirs and not match.is_shared else {"state", "valid_to"}
        elif is_theirs and self._view.stands(old) and not match.is_shared:
            recorded = old.restated(
                text=item.text, valid_from=writer.now, applies_to=item.applies_to
            )
            succession.supersede(writer, old, self._record(writer, entry, recorded))
            moved -= {"valid_from", "worked"}
        else:
            item.private |= old.private
            self._add(writer, entry)
            self._stand_beside(writer, old, self._read(entry).record, is_shared=match.is_shared)
            return
        self._update(writer, entry, moved, before)

    def _stand_beside(self, writer: Writer, old: Record, new: Record, *, is_shared: bool) -> None:
        """A new wording cannot replace a memory that has ended, or has changed here too."""
        is_alike = fuzz.ratio(old.text, new.text) >= ALIKE_IN_LETTERS
        if old.forgotten and not new.forgotten and is_alike:
            writer.emit(events.MemoryForgotten(reason="Its earlier wording was."), new.id)
        for successor, ended in old.successors.items():
            writer.emit(
                events.MemorySuperseded(valid_to=max(ended, new.valid_from)), new.id, successor
            )
        if self._view.shows(old) and not is_shared:
            writer.emit_edge(events.EdgeFound(relation=CONFLICTS_WITH), old.id, new.id)

    def _move(self, writer: Writer, entry: Entry, old: Record) -> None:
        """Another branch may have it in its old place, so it gets a new version."""
        entry.item.private |= old.private
        self._add(writer, entry)
        new = self._read(entry).record
        later = catalog.by_ids(writer.store.db, old.successors).values()
        corrections = [record for record in later if not record.is_copy]
        for correction in corrections:
            writer.emit(events.MemorySuperseded(valid_to=writer.now), new.id, correction.id)
            last = latest_version(self._view, writer.store, correction)
            attributes.change(writer, last, {"applies_to": new.applies_to})
        if old.forgotten:
            writer.emit(events.MemoryForgotten(reason="It was, before it moved."), new.id)
        elif old.archived:
            writer.emit(events.MemoryArchived(archived=True), new.id)
        elif not corrections:
            succession.supersede(writer, old, new)

    def _bring_back(self, writer: Writer, entry: Entry, record: Record) -> None:
        """Restore a memory whose import was rolled back."""
        self.ids[entry] = record.id
        writer.emit(events.MemoryRestored(), record.id)
        self._update(writer, entry, {*entry.marks, *_PLAIN, "links"}, {})

    def _join(self, writer: Writer, entry: Entry, twin: Record) -> None:
        """Add an item's title, tags and fields to the memory with its text, removing nothing."""
        item = entry.item
        self.ids[entry] = twin.id
        self._relinked.add(entry)
        self._spared.add(entry)
        wanted = {
            "title": twin.title or item.title,
            "aliases": distinct([*twin.aliases, *item.aliases]),
            "pinned": twin.pinned or item.pinned,
            "valid_from": min(twin.valid_from, item.valid_from or twin.valid_from),
        }
        if item.private and not twin.private:
            if not item.foreign:  # Another project's items are private by rule, and not by a mark.
                attributes.change(writer, twin, {"private": True})
            return
        attributes.change(writer, twin, wanted)
        attributes.add_tags(writer, twin, item.tags)
        attributes.annotate(writer, twin, item.fields | twin.fields)

    def _update(
        self, writer: Writer, entry: Entry, moved: Collection[str], before: dict[str, str]
    ) -> None:
        item, record = entry.item, self._read(entry).record

        def gone(name: str) -> set[str]:
            return {*before.get(name, "").split()} - {*entry.marks.get(name, "").split()}

        wanted = _attributes(item, [name for name in _PLAIN if name in moved])
        if item.foreign and before:  # Someone here may have chosen to share it.
            wanted.pop("private", None)
        wanted["aliases"] = distinct(
            [*record.aliases, *(item.aliases if "aliases" in moved else ())]
        )
        if "valid_to" in moved:
            wanted["expires_at"] = _expiry(item)
        if "valid_from" in moved and item.valid_from:
            wanted["valid_from"] = min(item.valid_from, record.valid_from)
        attributes.change(writer, record, wanted)
        attributes.add_tags(writer, record, item.tags if "tags" in moved else ())
        if untagged := tuple(tag for tag in record.tags if mark(tag.casefold()) in gone("tags")):
            writer.emit(events.MemoryTagged(removed=untagged), record.id)
        dropped = (name for name in record.fields if mark(name) in gone("keys"))
        attributes.annotate(writer, record, item.fields if "fields" in moved else {}, dropped)
        if "links" in moved:
            self._relinked.add(entry)
            self._unlinked[entry] = gone("links")
        self._state(writer, entry, moved)

    def _unlink(self, entry: Entry, marks: set[str], keys: Mapping[str, list[str]]) -> None:
        """Only a link whose other end was read too is known to have been taken out."""
        own = self.ids[entry]
        for writer in self._writers.values():
            for edge in edges.touching(writer.store.db, [own]):
                far = keys.get(edge.far_end(own), ())
                if not any(mark((edge.relation, key)) in marks for key in far):
                    continue
                if edge.relation == SUPERSEDES:
                    writer.emit(events.MemoryReinstated(), edge.target, edge.source)
                else:
                    unlinked = events.EdgeUnlinked(relation=edge.relation)
                    writer.emit(unlinked, edge.source, edge.target)

    def _state(self, writer: Writer, entry: Entry, moved: Collection[str]) -> None:
        item, record = entry.item, self._read(entry).record
        task = {
            name: getattr(item, name) for name in ("status", "due", "assignee") if name in moved
        }
        if task := {name: value for name, value in task.items() if getattr(record, name) != value}:
            if task.get("status") == "doing":  # Whoever was at it, no clock of Somna's was running.
                task |= {"idle": True, "worker": (item.assignee or self._author, "person", None)}
            writer.emit(events.TaskChanged(**task), record.id)
        known = {(stint.start, stint.end) for stint in record.stints}
        for worker, actor, start, end in item.worked if "worked" in moved else ():
            if (start, end) not in known:
                name = worker or self._author
                writer.emit(
                    events.TaskWorked(worker=name, actor=actor, start=start, end=end), record.id
                )
        if "state" in moved and item.state != "superseded":
            if record.archived != (item.state == "archived"):
                writer.emit(events.MemoryArchived(archived=not record.archived), record.id)
            if record.forgotten != (item.state == "forgotten"):
                ending = events.MemoryForgotten(reason="Its source had deleted it.")
                writer.emit(events.MemoryRestored() if record.forgotten else ending, record.id)

    def _link(self, entry: Entry, relation: str, target: Entry, *, may_close_cycle: bool) -> None:
        start, end = self._read(entry), self._read(target)
        writer = self._writers[home_of(start, end).scope]
        new, old = start.record, end.record
        if relation == SUPERSEDES:
            if target in self._spared or new.id in old.successors:
                return
            if start.store is not end.store or old.id in new.successors:
                self._writers[end.store.scope].emit(events.MemoryArchived(archived=True), old.id)
                return
            ended = min(max(target.item.valid_to or new.valid_from, old.valid_from), writer.now)
            attributes.change(writer, old, {"valid_from": min(old.valid_from, ended)})
            writer.emit(events.MemorySuperseded(valid_to=ended), old.id, new.id)
            return
        source, far = edges.ends(new.id, old.id, relation)
        if any(
            e.target == far and e.made for e in edges.leaving(writer.store.db, [source], relation)
        ):
            return
        stores = [each.store for each in self._writers.values()]
        is_dependency = relation == DEPENDS_ON
        if not (is_dependency and may_close_cycle and path_between(stores, old.id, new.id)):
            write_edge(writer, Edge(source, far, relation, made=True))


def _attributes(item: Item, names: Sequence[str]) -> dict[str, Any]:
    said = {name: getattr(item, name) for name in names}
    return {name: _DEFAULTS.get(name) if value is None else value for name, value in said.items()}


def _expiry(item: Item) -> int | None:
    return None if item.state == "superseded" else item.valid_to
