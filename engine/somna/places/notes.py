"""For editors: a file's memories at their lines, and the memories of the name under the cursor."""

import re
from typing import NamedTuple

from somna.anchors import targets
from somna.anchors.drift import drift
from somna.anchors.mentions import Mention
from somna.api.reads import Annotate, Hover
from somna.api.results import Anchor, Memory, Note, NotesResult
from somna.code.checkout import Checkout
from somna.code.source import Source
from somna.places.finding import memories_at
from somna.reading.presenting import present
from somna.reading.view import Located, View
from somna.store import catalog
from somna.store.records import Record
from somna.text.places import Place, leaf, owner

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


def annotate(view: View, request: Annotate) -> NotesResult:
    if (source := _source(view, request.path)) is None:
        return NotesResult(notes=[])
    ties = _ties(view, memories_at(view, [source.path]))
    return _notes(view.checkout, [tie for tie in ties if tie.anchor.path == source.path])


def hover(view: View, request: Hover) -> NotesResult:
    """Somna knows no types, so a use is matched by name. The file's own definitions come first."""
    source = _source(view, request.path)
    name = source and _name_at(source, request.line, request.column)
    if not source or not name:
        return NotesResult(notes=[])
    outline = source.outline
    own = [each for each in (outline.definitions if outline else ()) if leaf(each) == name]
    if not (outline and own):
        return _notes(view.checkout, _used_in(view, source, name))
    on_line = [each for each in own if outline.name_at(each)[0] == request.line]
    meant = {Place(source.path, each) for each in on_line or own}
    others = {Place(source.path, each) for each in outline.definitions} - meant
    here = [m for m in memories_at(view, [source.path]) if not others.issuperset(m.record.places)]
    return _notes(view.checkout, [tie for tie in _ties(view, here) if tie.place in meant])


def _source(view: View, path: str) -> Source | None:
    if not any(catalog.has_anchors(store.db) for store in view.stores("project")):
        return None
    return view.checkout.source(targets.from_root(view.checkout, path))


def _name_at(source: Source, line: int, column: int) -> str | None:
    text = "".join(source.text.split("\n", line)[line - 1 : line])
    pattern = _KEY if source.language and source.language.is_data else _NAME
    return next((m[0] for m in pattern.finditer(text) if m.start() < column <= m.end() + 1), None)


def _used_in(view: View, source: Source, name: str) -> list[_Tie]:
    """A common word, or a name in several places, counts only beside its class or module."""
    [store] = view.stores("project")
    anchored = [(p, key) for p, key in catalog.anchored_to_names(store.db, [name]) if p.symbol]
    is_distinct = Mention(name, quoted=False, called=False).is_code
    is_unique = is_distinct and len({place for place, _ in anchored}) == 1
    keys = {
        key for place, key in anchored if is_unique or not source.words.isdisjoint(_homes(place))
    }
    ties = _ties(view, view.shown_among(store, keys))
    return [tie for tie in ties if tie.place in _places_of(view.checkout, tie.record, name)]


def _places_of(checkout: Checkout, record: Record, name: str) -> set[Place]:
    """Where the code is now that a memory knows by this name."""
    named = (seen for seen in record.sightings.values() if any(s.place.name == name for s in seen))
    drifts = (drift(checkout, sightings) for sightings in named)
    return {found.place for found in drifts if found.sighting.place.name == name}


def _homes(place: Place) -> list[str]:
    *folders, file = place.path.split("/")
    module = file.partition(".")[0]
    is_package = module in ("__init__", "index", "mod") or file.endswith(".go")
    return [leaf(owner(place.symbol or "")), *(folders[-1:] if is_package else [module])]


def _ties(view: View, memories: list[Located]) -> list[_Tie]:
    shown = zip(memories, present(view, memories), strict=True)
    return [_Tie(m.record, memory, anchor) for m, memory in shown for anchor in memory.anchors]


def _last_line(tie: _Tie) -> int:
    """Where it was last seen, if it is no longer defined."""
    sightings = (each for seen in tie.record.sightings.values() for each in reversed(seen))
    return next((each.line for each in sightings if each.place == tie.place), None) or 1


def _notes(checkout: Checkout, ties: list[_Tie]) -> NotesResult:
    notes = []
    for tie in ties:
        _, memory, anchor = tie
        source = checkout.source(anchor.path)
        if source and source.outline and anchor.symbol and source.defines(anchor.symbol):
            line, column, length = source.outline.name_at(anchor.symbol)
        else:
            line, column, length = _last_line(tie), 1, 0
            line = min(line, source.text.rstrip("\n").count("\n") + 1) if source else line
        notes.append(Note(memory=memory, anchor=anchor, line=line, column=column, length=length))
    notes.sort(key=lambda note: (note.line, note.column, -note.memory.strength, note.memory.id))
    return NotesResult(notes=notes)
