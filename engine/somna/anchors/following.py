"""Find where a symbol, file or folder has gone.

What that search could take for it is noted when an anchor is taken. It was there all along, and
is never taken for the anchor's new place.
"""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from somna.code.checkout import Checkout
from somna.code.source import Source
from somna.code.words import landmarks, likeness, mark, share_held, words_in
from somna.store.events import Sighting
from somna.text.markdown import FACT_LINE
from somna.text.places import Place, leaf, owner

# A body of fewer tokens is trivial, and equal to many by chance. With a new file and a new name
# at once, more is asked.
SUBSTANTIAL = 5
SUBSTANTIAL_AFAR = 8
FEWEST_LANDMARKS = 6
SIMILAR = 0.75
SIMILAR_SURROUNDINGS = 0.6
HALF = 0.5  # Code that lacks more of a symbol's landmarks is neither the same nor similar.
MOST_NAMESAKES = 12
MOST_USES = 16
SAME_USES = 0.5  # A trivial symbol is renamed only if this share of its uses went along.


class Lead(NamedTuple):
    place: Place
    same: bool  # As against merely similar.
    closeness: float


def follow(checkout: Checkout, sighting: Sighting) -> Lead | None:
    """The likeliest new place of something that is no longer where it was seen."""

    def new(found: Iterator[Lead]) -> list[Lead]:
        return [lead for lead in found if not _was_there(sighting, lead.place)]

    if found := new(_with_its_file(checkout, sighting)):
        return found[0]
    found = new(_in_own_file(checkout, sighting))
    for place in twins(checkout, sighting)[:MOST_NAMESAKES] if sighting.uses else ():
        if (share := share_held(sighting.uses, set(uses_of(checkout, place)))) >= SAME_USES:
            found.append(Lead(place, True, share))
    if not any(lead.same for lead in found):
        found += new(_elsewhere(checkout, sighting))
    return max(found, key=lambda lead: (lead.same, lead.closeness), default=None)


def may_have_moved_to(checkout: Checkout, sighting: Sighting, path: str) -> bool:
    """Whether `follow` could lead to this path. It needs no index, and seldom parses."""
    if sighting.kind == "folder":
        return any(_folder(checkout, sighting, path))
    home, source = checkout.source(sighting.path), checkout.source(path)
    was_there = _was_there(sighting, Place(path, sighting.symbol))
    if source is None or was_there or (home and home.digest == sighting.digest):
        return False
    if sighting.symbol is None:
        return any(_file(checkout, sighting, path))
    has_words = (
        leaf(sighting.symbol) in source.words
        or share_held(sighting.landmarks, source.marks) >= SIMILAR
    )
    return has_words and any(_symbols_in(checkout, sighting, path))


def look_alikes(checkout: Checkout, sighting: Sighting) -> tuple[int, ...]:
    """Other files are parsed only if the index lacks their symbols. Else a file stands for them."""
    leads = [*_in_own_file(checkout, sighting), *_twins(checkout, sighting)]
    places: list[Place] = []
    if sighting.kind == "folder":
        leads += _elsewhere(checkout, sighting)
    elif not sighting.symbol:
        places += map(Place, _likely_paths(checkout, sighting))
    else:
        paths = _likely_paths(checkout, sighting)
        unparsed = set() if sighting.kind == "key" else checkout.index.indexed(paths)
        for path in set(paths) - unparsed:
            leads += _symbols_in(checkout, sighting, path)
        namesakes = checkout.index.places_named(leaf(sighting.symbol))
        places += [*map(Place, unparsed), *(each for each in namesakes if each.path in unparsed)]
    places += (lead.place for lead in leads)
    return tuple(sorted({mark(str(place)) for place in places}))


def _was_there(sighting: Sighting, place: Place) -> bool:
    """In a file that had its words already, only its own name shows that a symbol is new."""
    is_namesake = leaf(place.symbol or "") == leaf(sighting.symbol or "")
    names = [str(place)] if is_namesake else [str(place), place.path]
    return any(mark(name) in sighting.look_alikes for name in names)


def is_same(sighting: Sighting, source: Source, symbol: str) -> bool:
    """Whether a symbol has the sighting's shape, once it has its old names back."""
    assert source.outline
    assert sighting.symbol
    pairs = zip(reversed(symbol.split(".")), reversed(sighting.symbol.split(".")), strict=False)
    shapes = source.outline.shape(symbol).renamed({new: old for new, old in pairs if new != old})
    if source.outline.version == sighting.version:
        return any(shape.fingerprint() == sighting.fingerprint for shape in shapes)
    return any(shape.plain_fingerprint() == sighting.plain_fingerprint for shape in shapes)


def landmarks_of(source: Source, symbol: str | None) -> tuple[int, ...]:
    return landmarks(words_in(source.code(symbol)), without=leaf(symbol or ""))


def surroundings_of(source: Source, symbol: str) -> tuple[int, ...]:
    """The landmarks of the class that a symbol is in, or else of its file."""
    around = owner(symbol) if source.defines(owner(symbol)) else None
    if around not in source.landmarks:
        words = source.outline.words(around) if around and source.outline else source.words
        source.landmarks[around] = landmarks(words)
    return source.landmarks[around]


def uses_of(checkout: Checkout, place: Place) -> tuple[int, ...]:
    """The marks of the lines that name a symbol without defining it, with its name left out."""
    name, marks = leaf(place.symbol or ""), set()
    for path in dict.fromkeys([place.path, *checkout.index.likely_files([mark(name)])]):
        source = checkout.source(path)
        if source is None:
            continue
        is_home = path == place.path
        own = source.outline.lines(place.symbol or "") if is_home and source.outline else []
        for number, line in enumerate(source.text.split("\n"), 1):
            words = words_in(line) if name in line and not re.match(FACT_LINE, line) else []
            if name in words and len(words) > 1 and not any(a <= number <= b for a, b in own):
                marks.add(mark(" ".join(word for word in words if word != name)))
    return tuple(sorted(marks)[:MOST_USES])


def twins(checkout: Checkout, sighting: Sighting) -> list[Place]:
    """The new symbols of its file that are the same but for their name, if only by chance."""
    found = (lead.place for lead in _twins(checkout, sighting))
    return [place for place in found if not _was_there(sighting, place)]


def _twins(checkout: Checkout, sighting: Sighting) -> Iterator[Lead]:
    source = checkout.source(sighting.path)
    if sighting.symbol and sighting.weight < SUBSTANTIAL and source and source.outline:
        for name, kind, *_ in source.outline.definitions.values():
            is_sibling = (kind, owner(name)) == (sighting.kind, owner(sighting.symbol))
            may_be = is_sibling and share_held(sighting.landmarks, source.outline.marks(name)) == 1
            if may_be and name != sighting.symbol and is_same(sighting, source, name):
                yield Lead(Place(source.path, name), True, 0)


def _with_its_file(checkout: Checkout, sighting: Sighting) -> Iterator[Lead]:
    path = checkout.renamed(sighting.path) if sighting.kind != "folder" else None
    source, symbol = checkout.source(path) if path else None, sighting.symbol
    if source is None:
        return
    if source.digest == sighting.digest:
        yield Lead(Place(source.path, symbol), True, 0)
    elif not symbol:
        if share_held(sighting.landmarks, source.marks) >= SIMILAR and sighting.landmarks:
            yield Lead(Place(source.path), False, 0)
    elif source.outline and source.defines(symbol):
        if source.outline.digest(symbol) == sighting.own_digest:
            yield Lead(Place(source.path, symbol), True, 0)
        else:
            yield from _weigh(sighting, source, symbol, namesake=True)


def _in_own_file(checkout: Checkout, sighting: Sighting) -> Iterator[Lead]:
    return _symbols_in(checkout, sighting, sighting.path) if sighting.symbol else iter(())


def _elsewhere(checkout: Checkout, sighting: Sighting) -> Iterator[Lead]:
    if sighting.kind == "folder":
        for path in sorted(checkout.folders - {sighting.path}):
            yield from _folder(checkout, sighting, path)
        return
    for path in _likely_paths(checkout, sighting):
        yield from (_symbols_in if sighting.symbol else _file)(checkout, sighting, path)


def _likely_paths(checkout: Checkout, sighting: Sighting) -> list[str]:
    paths = checkout.ending_with(Place(sighting.path).name)[:MOST_NAMESAKES]
    if sighting.symbol is None or sighting.weight >= SUBSTANTIAL:
        paths += checkout.index.likely_files(sighting.landmarks)
    if sighting.symbol:
        namesakes = checkout.index.places_named(leaf(sighting.symbol))
        if len(namesakes) > MOST_NAMESAKES:
            namesakes = [place for place in namesakes if place.symbol == sighting.symbol]
            paths += checkout.index.likely_files(sighting.surroundings)
        paths += [place.path for place in namesakes] if len(namesakes) <= MOST_NAMESAKES else []
    return [path for path in dict.fromkeys(paths) if path != sighting.path]


def _symbols_in(checkout: Checkout, sighting: Sighting, path: str) -> Iterator[Lead]:
    source = checkout.source(path)
    if source is None:
        return
    has_words = share_held(sighting.landmarks, source.marks) >= SIMILAR
    if not (has_words or _may_hold_namesake(sighting, source)) or source.outline is None:
        return
    own_name = leaf(sighting.symbol or "")
    for name, kind, *_ in source.outline.definitions.values():
        if kind == sighting.kind and (path, name) != (sighting.path, sighting.symbol):
            namesake = leaf(name) == own_name
            if namesake or (
                has_words and share_held(sighting.landmarks, source.outline.marks(name)) >= SIMILAR
            ):
                yield from _weigh(sighting, source, name, namesake)


def _may_hold_namesake(sighting: Sighting, source: Source) -> bool:
    """By its words alone, which spares parsing it."""
    around = share_held(sighting.surroundings, source.marks)
    return leaf(sighting.symbol or "") in source.text and (
        sighting.unique
        or _may_be_like(sighting, source.marks)
        or _most_likeness(around) >= SIMILAR_SURROUNDINGS
    )


def _may_be_like(sighting: Sighting, marks: Set[int]) -> bool:
    is_slight = len(sighting.landmarks) < FEWEST_LANDMARKS
    return is_slight or share_held(sighting.landmarks, marks) >= HALF


def _most_likeness(share: float) -> float:
    """That two sets of landmarks can have, if so much of one is in the other."""
    return 2 * share / (1 + share)


def _weigh(sighting: Sighting, source: Source, symbol: str, namesake: bool) -> Iterator[Lead]:
    assert source.outline
    same_file, same_name = source.path == sighting.path, symbol == sighting.symbol
    setting = likeness(sighting.surroundings, surroundings_of(source, symbol))
    at_home = setting >= SIMILAR_SURROUNDINGS and len(sighting.surroundings) > FEWEST_LANDMARKS
    # A key's name, such as `version`, is in many files.
    by_name = (namesake and at_home) or (same_name and sighting.unique and sighting.kind != "key")
    if not (by_name or _may_be_like(sighting, source.outline.marks(symbol))):
        return
    similarity = likeness(sighting.landmarks, landmarks_of(source, symbol))
    if same := is_same(sighting, source, symbol):
        by_body = sighting.weight >= (SUBSTANTIAL if same_file or namesake else SUBSTANTIAL_AFAR)
    else:
        by_body = similarity >= SIMILAR and len(sighting.landmarks) >= FEWEST_LANDMARKS
    if by_name or by_body:
        closeness = same_name + namesake + same_file + similarity + setting
        yield Lead(Place(source.path, symbol), same, closeness)


def _file(checkout: Checkout, sighting: Sighting, path: str) -> Iterator[Lead]:
    if source := checkout.source(path):
        namesake = Place(path).name == Place(sighting.path).name
        same = source.digest == sighting.digest
        held = share_held(sighting.landmarks, source.marks)
        may_be = same or _most_likeness(held) >= SIMILAR_SURROUNDINGS
        similarity = likeness(sighting.landmarks, landmarks_of(source, None)) if may_be else 0
        substantial = len(sighting.landmarks) >= FEWEST_LANDMARKS
        if (same and (namesake or substantial)) or (
            substantial and similarity >= (SIMILAR_SURROUNDINGS if namesake else SIMILAR)
        ):
            yield Lead(Place(path), same, namesake + similarity)


def _folder(checkout: Checkout, sighting: Sighting, path: str) -> Iterator[Lead]:
    namesake = Place(path).name == Place(sighting.path).name
    similarity = likeness(sighting.landmarks, checkout.folder_landmarks(path))
    if similarity >= SIMILAR_SURROUNDINGS and (namesake or len(sighting.landmarks) > 1):
        yield Lead(Place(path), True, namesake + similarity)
