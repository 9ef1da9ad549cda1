"""Find out which entries the store has already, and which of those their source has changed."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
from rapidfuzz import fuzz, process

from somna.exchange.formats.item import Item
from somna.exchange.importing.preparing import Entry
from somna.memory.lookup import latest_version
from somna.store import catalog, events, log
from somna.store.database import Store
from somna.store.events import MemoryImported
from somna.store.records import Record

REWORDED = 60  # Out of 100. A rule that is this like one that has gone is its new wording.
TELLING_TEXT = 80  # Two texts this long are not equal by chance, whatever their titles.


class Match(msgspec.Struct, eq=False):
    entry: Entry
    action: str  # `new`, `changed` or `known`.
    record: Record | None = None  # The latest version of its memory.
    before: MemoryImported | None = None  # How it was last imported.
    first: "Match | None" = None  # An earlier entry of this run that says the same.


def match(store: Store | None, entries: Sequence[Entry], now: int) -> tuple[list[Match], list[str]]:
    """Also returns the current memories that the files which were read no longer have."""
    origins = _origins(store) if store else {}
    matches = [Match(entry, "new") for entry in entries]
    for each in matches:
        if store and (origin := origins.get(each.entry.key)):
            _resume(store, each, *origin)
    taken = {each.record.id for each in matches if each.record}
    said: dict[tuple[str, bool], list[Match]] = defaultdict(list)
    for each in sorted(matches, key=lambda each: is_current(each.entry.item, now)):
        item = each.entry.item
        alike = said[item.text, is_current(item, now)]
        if each.record is None:
            each.first = next((m for m in alike if _is_one(item, m.entry.item)), None)
            twin = _twin(store, item, taken, now) if store and not each.first else None
            each.record = twin
            if each.first or (twin and store and not is_rolled_back(store, twin)):
                each.action = "known"
            taken.update([twin.id] if twin else ())
        alike += [] if each.first else [each]
    return matches, _pair_rewordings(store, matches, origins, now) if store else []


def is_current(item: Item, now: int) -> bool:
    return item.state == "live" and (item.valid_to is None or item.valid_to > now)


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


def _origins(store: Store) -> dict[str, tuple[str, MemoryImported]]:
    """For each key, the memory and the event of its last import that stands."""
    undone = log.retractions(store.db)
    return {
        payload.key: (event.subject, payload)
        for event in log.imports(store.db)
        if (event.subject, event.change) not in undone
        and isinstance(payload := events.read_payload(event), MemoryImported)
    }


def _resume(store: Store, each: Match, memory_id: str, before: MemoryImported) -> None:
    for record in catalog.by_ids(store.db, [memory_id]).values():
        # Where the source itself had it superseded, the successor is another item's.
        is_replaced = each.entry.item.state == "superseded"
        each.record = record if is_replaced else latest_version(store, record)
        each.before = before
        each.action = "known" if before.marks == each.entry.marks else "changed"


def _twin(store: Store, item: Item, taken: set[str], now: int) -> Record | None:
    """One that has ended here counts too: an old file does not bring a fact back."""
    twins = [
        record
        for record in catalog.by_text(store.db, item.text)
        if _is_one(item, record) and record.id not in taken
    ]
    return min(twins, key=lambda r: r.is_current(now) != is_current(item, now), default=None)


def _is_one(item: Item, other: Item | Record) -> bool:
    """Of two with the same text. Under `Do` and under `Never`, it says opposite things."""
    if bool(item.status) != bool(other.status):
        return False
    may_differ = not item.status and (
        len(item.text) >= TELLING_TEXT or None in (item.title, other.title)
    )
    return may_differ or item.title == other.title


def _pair_rewordings(
    store: Store, matches: Sequence[Match], origins: dict[str, tuple[str, MemoryImported]], now: int
) -> list[str]:
    """An item without an id that was edited looks like one that went and one that came."""
    present = {each.entry.key for each in matches}
    kept = {each.record.id for each in matches if each.record}
    new: dict[str | None, list[Match]] = defaultdict(list)
    for each in matches:
        new[each.entry.sheet] += [each] * (each.action == "new" and each.record is None)
    vanished = []
    for key, (memory_id, before) in origins.items():
        if key in present or before.sheet is None or before.sheet not in new:
            continue
        for record in catalog.by_ids(store.db, [memory_id]).values():
            if record.id in kept or not record.is_current(now):
                continue
            texts = [each.entry.item.text for each in new[before.sheet]]
            best = process.extractOne(record.text, texts, scorer=fuzz.ratio, score_cutoff=REWORDED)
            if best:
                _resume(store, new[before.sheet].pop(best[2]), memory_id, before)
            else:
                vanished.append(record.id)
    return vanished
