"""Record how a place looks at the moment when a memory is held true of it."""

from msgspec.structs import replace

from somna.anchors import commands, following
from somna.anchors.claim import Claim
from somna.anchors.described import passages_in
from somna.anchors.nearby import nearby_names
from somna.anchors.quotes import MOST_QUOTES, quotes_in
from somna.code.checkout import Checkout
from somna.code.listing import is_environment
from somna.code.source import Source
from somna.code.words import landmarks, mark
from somna.store.events import Quote, Sighting
from somna.text.places import Place, leaf
from somna.text.secrets import find_secret

SNIPPET_CHARACTERS = 3000


def sight(checkout: Checkout, place: Place, text: str) -> Sighting:
    """The place must exist. In a file that is past a limit, the whole file stands for a symbol."""
    source = checkout.source(place.path)
    if source is None:
        names = checkout.folder_landmarks(place.path)
        seen = Sighting(path=place.path, kind="folder", landmarks=names)
    elif source.is_out_of_time:  # Keep only what a later parse cannot contradict.
        marks = landmarks(source.words)
        seen = Sighting(path=place.path, kind="file", digest=source.digest, landmarks=marks)
    elif place.symbol is None or source.obstacle:
        seen = _of_file(source, text)
    else:
        seen = _of_symbol(checkout, source, place.symbol, text)
    return replace(seen, branch=checkout.branch, look_alikes=following.look_alikes(checkout, seen))


def snippet(code: str) -> str | None:
    """The start of some code, in whole lines; `None` if that may hold a secret."""
    start = code[:SNIPPET_CHARACTERS]
    if find_secret(code[: 2 * SNIPPET_CHARACTERS]):
        return None
    return start if start == code else start.rpartition("\n")[0] or start


def _of_file(source: Source, text: str) -> Sighting:
    targets = commands.targets_in(text, source)
    code = "" if is_environment(source.path) else commands.code_of(source, None, targets)
    return Sighting(
        path=source.path,
        kind="file",
        digest=source.digest,
        own_digest=0 if is_environment(source.path) else mark(source.code(None)),
        landmarks=following.landmarks_of(source, None),
        quotes=quotes_in(text, source),
        names=nearby_names(text, source, None),
        passages=passages_in(Claim(text, Place(source.path)), code, is_symbol=bool(targets)),
        targets=targets,
    )


def _of_symbol(checkout: Checkout, source: Source, symbol: str, text: str) -> Sighting:
    outline = source.outline
    assert outline
    place, shape = Place(source.path, symbol), outline.shape(symbol)
    claim = Claim(text, place)
    namesakes = checkout.index.places_named(leaf(symbol))
    return Sighting(
        path=source.path,
        symbol=symbol,
        kind=outline.definitions[symbol].kind,
        line=outline.lines(symbol)[0][0],
        digest=source.digest,
        own_digest=outline.digest(symbol),
        errors=outline.errors,
        version=outline.version,
        fingerprint=shape.fingerprint(),
        plain_fingerprint=shape.plain_fingerprint(),
        weight=shape.weight,
        landmarks=following.landmarks_of(source, symbol),
        surroundings=following.surroundings_of(source, symbol),
        uses=following.uses_of(checkout, place) if shape.weight < following.SUBSTANTIAL else (),
        unique=all(other == place or other.symbol != symbol for other in namesakes),
        quotes=tuple(map(Quote, claim.stated_in(shape.code)[:MOST_QUOTES])),
        passages=passages_in(claim, shape.code, is_symbol=True),
        snippet=snippet(shape.code),
        names=nearby_names(text, source, symbol),
    )
