"""Keep a verdict for as long as the code that it rests on stays the same.

Its key is the memory's text, its sightings and the content of their files. It also rests on the
file where the anchor is now and, if other files were searched, on the whole tree.
"""

from collections.abc import Sequence

import msgspec

from somna.anchors.drift import Drift
from somna.code.checkout import Checkout
from somna.code.source import blake2b
from somna.store.events import Sighting
from somna.store.records import Tie
from somna.text.places import Place
from somna.version import __version__

RULES = 1  # Raise it with any change to how an anchor is judged.


class _Kept(msgspec.Struct, array_like=True):
    state: str
    place: Place
    sighting: int
    stale: bool
    line: int | None
    has_evidence: bool  # The evidence itself quotes the memory and the code, and is found anew.
    content: str | tuple[int, ...] | None
    tree: bytes | None


_decoder = msgspec.msgpack.Decoder(_Kept)


def content_at(checkout: Checkout, path: str, kind: str) -> str | None:
    """The digest that a sighting would have; `None` if nothing of that kind is there."""
    if kind == "folder":
        return None if checkout.entries(path) is None else ""
    return source.digest if (source := checkout.source(path)) else None


def key_of(text: str, tie: Tie, contents: Sequence[str | None]) -> bytes:
    parts = msgspec.msgpack.encode((__version__, RULES, text, tie, contents))
    return blake2b(parts, digest_size=16).digest()


def recall(checkout: Checkout, key: bytes, tie: Tie) -> tuple[Drift, bool] | None:
    """The verdict, and whether there is evidence for it."""
    try:
        kept = _decoder.decode(checkout.verdicts.get(key) or b"")
        sighting = tie.sightings[kept.sighting]
    except (ValueError, TypeError, IndexError):
        return None
    if kept.content != _content_now(checkout, kept.place, sighting):
        return None
    if kept.tree and kept.tree != _tree(checkout, tie):
        return None
    found = Drift(kept.state, kept.place, sighting, stale=kept.stale, line=kept.line)
    return found, kept.has_evidence


def keep(checkout: Checkout, key: bytes, tie: Tie, found: Drift, *, searched: bool) -> None:
    if searched and checkout.has_unsaved:
        return
    kept = _Kept(
        found.state,
        found.place,
        tie.sightings.index(found.sighting),
        found.stale,
        found.line,
        found.evidence is not None,
        _content_now(checkout, found.place, found.sighting),
        _tree(checkout, tie) if searched else None,
    )
    checkout.verdicts.put(key, msgspec.msgpack.encode(kept))


def _content_now(checkout: Checkout, place: Place, seen: Sighting) -> str | tuple[int, ...] | None:
    content = content_at(checkout, place.path, seen.kind)
    return checkout.folder_landmarks(place.path) if content == "" else content


def _tree(checkout: Checkout, tie: Tie) -> bytes:
    leads = [checkout.renamed(sighting.path) for sighting in tie.sightings]
    return checkout.state + msgspec.msgpack.encode(leads)
