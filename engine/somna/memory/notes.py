"""Put memories at their places in one file. No index is needed, unless code has vanished."""

import re
from collections.abc import Iterable, Iterator

from somna.anchors import targets
from somna.anchors.drift import Drift, drift
from somna.anchors.mentions import Mention
from somna.api.reads import Annotate, Hover
from somna.api.results import Note, NotesResult
from somna.code.source import Source
from somna.memory.lookup import Located
from somna.memory.views import present
from somna.store import catalog
from somna.store.database import Store
from somna.text.places import Place, leaf, owner
from somna.workspace import Workspace

Found = tuple[Located, Drift]

_NAME = re.compile(r"[\w$]+")
_KEY = re.compile(r"[\w$-]+")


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
        found = [each for each in _in_file(ws, source, meant) if each[1].place.symbol in meant]
    else:
        found = list(_used_in(ws, source, name))
    return NotesResult(notes=_notes(ws, found))


def _source(ws: Workspace, path: str) -> Source | None:
    if not any(catalog.has_anchors(store.db) for store in ws.stores("project")):
        return None
    return ws.checkout.source(targets.from_root(ws, path))


def _name_at(source: Source, line: int, column: int) -> str | None:
    text = "".join(source.text.split("\n", line)[line - 1 : line])
    pattern = _KEY if source.language and source.language.is_data else _NAME
    return next((m[0] for m in pattern.finditer(text) if m.start() < column <= m.end() + 1), None)


def _in_file(ws: Workspace, source: Source, symbols: Iterable[str] | None = None) -> list[Found]:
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
    return [each for each in _drifts(ws, store, keys) if each[1].place.path == source.path]


def _used_in(ws: Workspace, source: Source, name: str) -> Iterator[Found]:
    """A common word, or a name in several places, counts only beside its class or module."""
    [store] = ws.stores("project")
    anchored = [(p, key) for p, key in catalog.anchored_to_names(store.db, [name]) if p.symbol]
    is_distinct = Mention(name, quoted=False, called=False).is_code
    is_unique = is_distinct and len({place for place, _ in anchored}) == 1
    keys = {
        key for place, key in anchored if is_unique or not source.words.isdisjoint(_homes(place))
    }
    return (each for each in _drifts(ws, store, keys) if each[1].sighting.place.name == name)


def _homes(place: Place) -> list[str]:
    *folders, file = place.path.split("/")
    module = file.partition(".")[0]
    is_package = module in ("__init__", "index", "mod") or file.endswith(".go")
    return [leaf(owner(place.symbol or "")), *(folders[-1:] if is_package else [module])]


def _drifts(ws: Workspace, store: Store, keys: set[int]) -> Iterator[Found]:
    for record in catalog.by_keys(store.db, keys).values():
        for sightings in record.sightings.values() if record.is_current(ws.now) else ():
            yield Located(store, record), drift(ws.checkout, sightings)


def _notes(ws: Workspace, found: list[Found]) -> list[Note]:
    notes = []
    for memory, (_, each) in zip(present(ws, [m for m, _ in found]), found, strict=True):
        path, symbol = each.place
        anchor = next(a for a in memory.anchors if (a.path, a.symbol) == each.place)
        source = ws.checkout.source(path)
        line, column, length = each.sighting.line or 1, 1, 0
        if source and source.outline and symbol and source.defines(symbol):
            line, column, length = source.outline.name_at(symbol)
        elif source:
            line = min(line, source.text.rstrip("\n").count("\n") + 1)
        notes.append(Note(memory=memory, anchor=anchor, line=line, column=column, length=length))
    return sorted(
        notes, key=lambda note: (note.line, note.column, -note.memory.strength, note.memory.id)
    )
