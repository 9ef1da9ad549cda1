"""Find out which entries the store has already, and which of those their source has changed."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from somna.exchange.formats.item import Item
from somna.exchange.formats.sections import Part
from somna.exchange.importing.preparing import Entry
from somna.reading.versions import latest_version
from somna.reading.view import View
from somna.store import catalog, edges, events, log, rule_lines
from somna.store.database import Store
from somna.store.events import MemoryImported
from somna.store.records import Record
from somna.text.rewording import rewordings

TELLING_TEXT = 80  # Two texts this long are not equal by chance, whatever their titles.


class Match(msgspec.Struct, eq=False):
    entry: Entry
    action: str  # `new`, `changed` or `known`.
    record: Record | None = None  # The latest version of its memory.
    before: MemoryImported | None = None  # How it was last imported.
    origin: str | None = None  # The version that it was last imported as.
    first: "Match | None" = None  # An earlier entry of this run that says the same.
    moved: Record | None = None  # The same rule, in a file or a scope that it has left.
    is_shared: bool = False  # Another item stands for the same memory.


class Origins:
    """What earlier imports brought into a store, and still stands."""

    def __init__(self, view: View, store: Store) -> None:
        self._view, self.store = view, store
        self.by_key: dict[str, tuple[str, MemoryImported]] = {}
        undone = log.retractions(store.db)
        for event in log.imports(store.db):
            payload = events.read_payload(event)
            if isinstance(payload, MemoryImported) and (event.subject, event.change) not in undone:
                former = self.by_key.get(payload.former_key or "")
                # Another branch may still have a rule's former wording.
                if former and (former[0] == event.subject or not payload.follows):
                    del self.by_key[former[1].key]
                self.by_key[payload.key] = event.subject, payload
        self._owners = Counter(memory_id for memory_id, _ in self.by_key.values())
        self.followed = {row.rule for row in rule_lines.rows(store.db) if row.follows}

    def resume(self, each: Match, key: str) -> None:
        memory_id, each.before = self.by_key[key]
        each.record = self.latest(memory_id)
        each.origin = memory_id
        is_same = (key, each.before.marks) == (each.entry.key, each.entry.marks)
        is_same &= not each.entry.item.followed or key in self.followed
        each.action = "new" if each.record is None else "known" if is_same else "changed"
        if each.action == "changed" and each.record:
            versions = {memory_id, each.record.id}
            merged = edges.leaving(self.store.db, versions, edges.SUPERSEDES)
            versions |= {e.target for e in merged if self._was_merged(e.target)}
            each.is_shared = sum(self._owners[version] for version in versions) > 1
            each.is_shared &= each.record.id not in self._view.stated(self.store).reworded

    def latest(self, memory_id: str) -> Record | None:
        """Through corrections and merges, but not to another item that replaced it."""
        for record in catalog.by_ids(self.store.db, [memory_id]).values():
            is_replaced = any(self._owners[later] for later in self._view.successors(record))
            stays = is_replaced and not self._was_merged(memory_id)
            return record if stays else latest_version(self._view, self.store, record)
        return None

    def is_as_imported(self, key: str) -> bool:
        """Nobody here has corrected, ended or hidden its memory, and no other item shares it."""
        memory_id, before = self.by_key[key]
        record = self.latest(memory_id)
        if record is None or record.id != memory_id or self._owners[memory_id] > 1:
            return False
        return self._view.shows(record) and (not record.private or "private" in before.marks)

    def _was_merged(self, memory_id: str) -> bool:
        payloads = map(events.read_payload, log.history(self.store.db, memory_id))
        return any(isinstance(p, events.MemorySuperseded) and p.merged for p in payloads)


def match(
    view: View, origins: Origins | None, entries: Sequence[Entry]
) -> tuple[list[Match], list[str]]:
    """Also returns the current memories that the places which were read no longer have."""
    matches = [Match(entry, "new") for entry in entries]
    for each in matches:
        if origins and each.entry.key in origins.by_key:
            origins.resume(each, each.entry.key)
    if origins:
        _succeed_whole_notes(origins, matches)
    vanished = _pair_rewordings(view, origins, matches) if origins else []
    taken = {each.record.id for each in matches if each.record}
    said: dict[tuple[str, bool, str], list[Match]] = defaultdict(list)
    for each in sorted(matches, key=lambda each: is_in_force(each.entry.item, view.now)):
        item = each.entry.item
        alike = said[item.text, is_in_force(item, view.now), _task_id(item)]
        is_edit = item.followed and each.record and each.record.text != item.text
        if (
            is_edit
            and each.action == "changed"
            and origins
            and _is_stored(view, origins, item, alike)
        ):
            each.action, each.record, each.before = "new", None, None
        if each.record is None:
            each.first = next((m for m in alike if _is_one(item, m.entry.item)), None)
            if each.first:
                each.action = "known"
            elif origins and (twin := _twin(view, origins.store, item, taken)):
                each.record = twin
                each.action = "new" if is_rolled_back(origins.store, twin) else "known"
                taken.add(twin.id)
            elif origins and item.followed:
                each.moved = _left_behind(view, origins, item)
        alike += [] if each.first else [each]
    return matches, [memory_id for memory_id in vanished if memory_id not in taken]


def _left_behind(view: View, origins: Origins, item: Item) -> Record | None:
    absent = view.stated(origins.store).absent
    same = catalog.by_text(origins.store.db, item.text)[::-1]
    return next(
        (r for r in same if r.id in absent or (r.rule_file == item.followed and not r.is_copy)),
        None,
    )


def _is_stored(view: View, origins: Origins, item: Item, alike: Sequence[Match]) -> bool:
    """Whether another rule file, such as a copy of this one, has had the same edit already."""
    twin = _twin(view, origins.store, item, set())
    is_twin = (
        twin is not None
        and twin.is_copy
        and view.shows(twin)
        and bool(twin.id not in view.stated(origins.store).reworded)
    )
    return is_twin or any(_is_one(item, each.entry.item) for each in alike)


def _succeed_whole_notes(origins: Origins, matches: Sequence[Match]) -> None:
    """The first part of a note that was imported whole is stored as its correction."""
    heirs: dict[str, Match] = {}
    for each in sorted(matches, key=lambda each: each.record is not None):
        part = each.entry.item
        if isinstance(part, Part) and part.whole_key in origins.by_key:
            heirs.setdefault(part.whole_key, each)
    for key, heir in heirs.items():
        origins.resume(heir, key)


def is_in_force(item: Item, now: int) -> bool:
    return item.state == "live" and (item.valid_to is None or item.valid_to > now)


def is_born_of_import(store: Store, memory_id: str) -> bool:
    history = log.history(store.db, memory_id)
    return any(e.type == MemoryImported.type and e.change == history[0].change for e in history)


def is_rolled_back(store: Store, record: Record) -> bool:
    """It is forgotten because the import that brought it, or brought it back, was undone."""
    history = log.history(store.db, record.id) if record.forgotten else []
    imports = {event.change for event in history if event.type == MemoryImported.type}
    undone = events.undone_changes(history)
    is_unwanted = any(
        event.type == events.MemoryForgotten.type and event.change not in imports | undone
        for event in history
    )
    return bool(imports) and history[0].change in imports <= undone and not is_unwanted


def _twin(view: View, store: Store, item: Item, taken: set[str]) -> Record | None:
    """The memory with an item's text, even an ended one: an old file must not revive a fact."""
    twins = [
        record
        for record in catalog.by_text(store.db, item.text)
        if _is_one(item, record) and record.id not in taken
    ]
    return min(twins, key=lambda r: view.shows(r) != is_in_force(item, view.now), default=None)


def _is_one(item: Item, other: Item | Record) -> bool:
    """Whether two equal texts are one fact. Under the titles `Do` and `Never` they are not."""
    if bool(item.status) != bool(other.status) or item.applies_to != other.applies_to:
        return False
    if _task_id(item) and _task_id(other) not in ("", _task_id(item)):
        return False
    may_differ = not item.status and (
        len(item.text) >= TELLING_TEXT or None in (item.title, other.title)
    )
    return may_differ or item.title == other.title


def _task_id(item: Item | Record) -> str:
    """Two issues with the same words are still two, and one of them may be closed."""
    return str(item.fields.get("source_id", "")) if item.status else ""


def _pair_rewordings(view: View, origins: Origins, matches: Sequence[Match]) -> list[str]:
    """An item without an id that was edited looks like one that went and one that came."""
    present = {each.entry.key for each in matches}
    present |= {each.before.key for each in matches if each.before}
    places = {place for each in matches for place in (each.entry.source, each.entry.sheet)} - {None}
    new: dict[str | None, list[Match]] = defaultdict(list)
    for each in matches:
        if each.record is None and each.entry.sheet:
            new[each.entry.sheet].append(each)
    # An edit of a section that has ended here must not bring it back as a new one.
    divided = {each.entry.sheet for each in matches if isinstance(each.entry.item, Part)}
    gone: dict[str, Record] = {}
    stated, deleted = view.stated(origins.store), []
    for key, (memory_id, before) in origins.by_key.items():
        if key in present or places.isdisjoint((before.source, before.sheet)):
            continue
        record = origins.latest(memory_id)
        if record and (view.shows(record) or before.sheet in divided):
            gone[key] = record
        elif record and view.state(record) == "elsewhere" and before.file in stated.behind:
            deleted.append(record.id)

    def as_edited(old: Record, candidates: Sequence[Match]) -> Match | None:
        """A followed rule, as readers are given it already."""
        rule = stated.reworded.get(old.id)
        return rule and next((m for m in candidates if m.entry.item.text == rule.text), None)

    for pair in (as_edited, _rewording, _same_section):
        for key, record in sorted(gone.items(), key=lambda each: not view.shows(each[1])):
            candidates = new[origins.by_key[key][1].sheet]
            if best := pair(record, candidates):
                candidates.remove(best)
                origins.resume(best, key)
                del gone[key]
    return [record.id for record in gone.values() if view.shows(record)] + deleted


def _same_section(old: Record, candidates: Sequence[Match]) -> Match | None:
    """A section that was rewritten under its heading, or is now cut into other parts."""
    for each in candidates:
        if isinstance(part := each.entry.item, Part):
            is_recut = part.text in old.text or old.text in part.text
            if part.is_section and part.title == old.title:
                return each
            if is_recut and (part.title or "").partition(" > ")[0] in (old.title or ""):
                return each
    return None


def _rewording(old: Record, candidates: Sequence[Match]) -> Match | None:
    alike = (candidates[at] for at in rewordings(old.text, [c.entry.item.text for c in candidates]))
    entity = old.fields.get("entity")
    return next((each for each in alike if each.entry.item.fields.get("entity") == entity), None)
