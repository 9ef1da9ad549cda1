"""Put memories at their places in one file. No index is needed, unless code has vanished."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from somna.anchors import targets
from somna.anchors.drift import drift
from somna.anchors.mentions import Mention
from somna.api.reads import Annotate, Hover
from somna.api.results import Anchor, Memory, Note, NotesResult
from somna.code.source import Source
from somna.memory.lookup import Located
from somna.memory.views import present
from somna.store import catalog
from somna.store.database import Store
from somna.store.records import Record
from somna.text.places import Place, leaf, owner
from somna.workspace import Workspace

_NAME = re.compile(r"[\w$]+")
_KEY = re.compile(r"[\w$-]+")


class _Tie(NamedTuple):
    """One anchor of a memory, as it stands now."""

    record: Record
    memory: Memory
    anchor: Anchor

    @property
    def place(self) -> Place:
        return Place(self.anchor.path, self.anchor.symbol)


def annotate(ws: Workspace, request: Annotate) -> NotesResult:
    source = _source(ws, request.path)
    return NotesResult(notes=_notes(ws, _in_file(ws, source)) if source else [])


def hover(ws: Workspace, request: Hover) -> NotesResult:
    """Without types, a use is matched by its name. What the file defines itself comes first."""
    source = _source(ws, request.path)
    name = source and _name_at(source, request.line, request.column)
    if not source or not name:
        return NotesResult(notes=[])
    outline = source.outline
    own = [each for each in (outline.definitions if outline else ()) if leaf(each) == name]
    if outline and own:
        meant = [each for each in own if outline.name_at(each)[0] == request.line] or own
        found = [tie for tie in _in_file(ws, source, meant) if tie.anchor.symbol in meant]
    else:
        found = _used_in(ws, source, name)
    return NotesResult(notes=_notes(ws, found))


def _source(ws: Workspace, path: str) -> Source | None:
    if not any(catalog.has_anchors(store.db) for store in ws.stores("project")):
        return None
    return ws.checkout.source(targets.from_root(ws, path))


def _name_at(source: Source, line: int, column: int) -> str | None:
    text = "".join(source.text.split("\n", line)[line - 1 : line])
    pattern = _KEY if source.language and source.language.is_data else _NAME
    return next((m[0] for m in pattern.finditer(text) if m.start() < column <= m.end() + 1), None)


def _in_file(ws: Workspace, source: Source, symbols: Iterable[str] | None = None) -> list[_Tie]:
    """What was anchored here, and what has moved here under the same name.

    With `symbols`, anchors that plainly lie elsewhere in the file are not checked.
    """
    [store] = ws.stores("project")
    defined = source.outline.definitions if source.outline else {}
    wanted = defined.keys() if symbols is None else set(symbols)
    here = catalog.anchored_in(store.db, source.path)
    keys = {key for symbol, key in here if symbol in wanted or symbol not in defined}
    names = {Place(source.path).name, *map(leaf, wanted)}
    keys |= {
        key
        for place, key in catalog.anchored_to_names(store.db, names)
        if (place.symbol in wanted if place.symbol else not ws.checkout.exists(place.path))
    }
    return [tie for tie in _ties(ws, store, keys) if tie.anchor.path == source.path]


def _used_in(ws: Workspace, source: Source, name: str) -> list[_Tie]:
    """A common word, or a name in several places, counts only beside its class or module."""
    [store] = ws.stores("project")
    anchored = [(p, key) for p, key in catalog.anchored_to_names(store.db, [name]) if p.symbol]
    is_distinct = Mention(name, quoted=False, called=False).is_code
    is_unique = is_distinct and len({place for place, _ in anchored}) == 1
    keys = {
        key for place, key in anchored if is_unique or not source.words.isdisjoint(_homes(place))
    }
    return [t for t in _ties(ws, store, keys) if t.place in _places_of(ws, t.record, name)]


def _places_of(ws: Workspace, record: Record, name: str) -> set[Place]:
    """Where the code is now that a memory knows by this name."""
    named = (seen for seen in record.sightings.values() if any(s.place.name == name for s in seen))
    drifts = (drift(ws.checkout, sightings) for sightings in named)
    return {found.place for found in drifts if found.sighting.place.name == name}


def _homes(place: Place) -> list[str]:
    *folders, file = place.path.split("/")
    module = file.partition(".")[0]
    is_package = module in ("__init__", "index", "mod") or file.endswith(".go")
    return [leaf(owner(place.symbol or "")), *(folders[-1:] if is_package else [module])]


def _ties(ws: Workspace, store: Store, keys: set[int]) -> Iterator[_Tie]:
    records = catalog.by_keys(store.db, keys).values()
    current = [Located(store, record) for record in records if record.is_current(ws.now)]
    for (_, record), memory in zip(current, present(ws, current), strict=True):
        yield from (_Tie(record, memory, anchor) for anchor in memory.anchors)


def _last_line(tie: _Tie) -> int:
    """Where it was last seen, if it is no longer defined."""
    sightings = (each for seen in tie.record.sightings.values() for each in reversed(seen))
    return next((each.line for each in sightings if each.place == tie.place), None) or 1


def _notes(ws: Workspace, ties: list[_Tie]) -> list[Note]:
    notes = []
    for tie in ties:
        _, memory, anchor = tie
        source = ws.checkout.source(anchor.path)
        if source and source.outline and anchor.symbol and source.defines(anchor.symbol):
            line, column, length = source.outline.name_at(anchor.symbol)
        else:
            line, column, length = _last_line(tie), 1, 0
            line = min(line, source.text.rstrip("\n").count("\n") + 1) if source else line
        notes.append(Note(memory=memory, anchor=anchor, line=line, column=column, length=length))
    return sorted(
        notes, key=lambda note: (note.line, note.column, -note.memory.strength, note.memory.id)
    )
