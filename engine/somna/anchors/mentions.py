"""Find the places in the code that a memory's text names beyond doubt."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from somna.anchors import targets
from somna.code.checkout import Checkout
from somna.code.listing import is_test
from somna.code.words import words_in
from somna.rulefiles.block import is_only_block
from somna.text.places import Place, leaf, owner
from somna.text.stopwords import STOPWORDS
from somna.text.thesaurus import is_product_name

MOST_PLACES = 12
MOST_MENTIONS = 200
SHORTEST_PLAIN_NAME = 5

# Words that programmers use in their ordinary sense, and that are also often names in code.
_EVERYDAY = """
    action admin alert apply array async auth backup batch branch buffer build cache cancel check
    class clean clear client close command commit compile config connect content context count
    create database debug default delete deploy deployment docker email enable entry error event
    execute export false fetch field files filter flush format handle handler header image import
    index input insert install issue items label level limit local logger login logout master
    match merge message method migrate model module network object option order output package
    parse patch print process production project publish query queue release remove render report
    request reset resolve response restart restore result retry route router schema script search
    select server service session settings setup source stage staging start state status store
    stream string table target tests timeout title token update upgrade upload users validate
    value verify version watch worker write
"""
EVERYDAY = frozenset(_EVERYDAY.split())

_MENTION = re.compile(r"(?<![\w/\\:.@-])((?:\.{0,2}/)?\.?\w(?:[\w./:#-]*[\w/])?)(\()?")
_CODE_SPAN = re.compile(r"(?<!`)`[^`\n]+`")
_FENCE = re.compile(r"^ {0,3}(```|~~~).*?^ {0,3}\1|\b\w+://\S+", re.S | re.M)
_CODE_SHAPE = re.compile(r"_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z](?:\.|::|#)[A-Za-z_]")
_HUMPS = re.compile(r"[A-Z][a-z\d]{2,}[A-Z]|[A-Z]{2}[a-z]{2,}[A-Z]")
_DENIED = re.compile(r"\b[Nn]o [A-Z][A-Za-z\d]+ ")  # "No WebSocket server" names no class.
_RECEIVER = re.compile(r"\(\*?(\w+)\)(?=\.\w)")  # (*Server).Handle
_PATH_SHAPE = re.compile(r"/|\.[A-Za-z]\w{0,11}$|^[A-Z][a-z]+file$")


class Mention(NamedTuple):
    name: str
    quoted: bool  # It stands in backticks.
    called: bool  # A parenthesis follows.

    @property
    def is_code(self) -> bool:
        """Whether it can only be an identifier."""
        if self.name[0].isupper() and self.name.isalnum() and not (self.quoted or self.called):
            # English writes OAuth, SQLite and TypeScript so too.
            is_shaped = self.name.isupper() or _HUMPS.search(self.name)
            if not is_shaped or is_product_name(self.name):
                return False
        if self.called or _CODE_SHAPE.search(self.name):
            return True
        word = self.name.lower()
        if word in EVERYDAY or word in STOPWORDS:
            return self.quoted and self.name != word
        if self.name.isupper() or self.quoted:
            return len(word) >= SHORTEST_PLAIN_NAME or (self.quoted and self.name != word)
        return False


def prose_of(text: str) -> str:
    """Examples in fenced blocks, and URLs, are not what a memory is about."""
    return _RECEIVER.sub(r"\1", _FENCE.sub(" ", text))


def mentions_in(text: str) -> list[Mention]:
    prose = prose_of(text)
    quoted = {m[1] for span in _CODE_SPAN.findall(prose) for m in _MENTION.finditer(span)}
    found = (Mention(m[1], m[1] in quoted, bool(m[2])) for m in _MENTION.finditer(prose))
    return [mention for mention in dict.fromkeys(found) if not mention.name[0].isdigit()]


def places_in(checkout: Checkout, text: str) -> list[Place]:
    mentions = mentions_in(_DENIED.sub(" ", text))
    paths = dict(islice(_paths(checkout, mentions), MOST_MENTIONS))
    files = [place.path for place in paths.values() if checkout.source(place.path)]
    names = [m for m in mentions if m not in paths and (m.is_code or (files and m.quoted))]
    symbols = (_symbol(checkout, mention, files) for mention in names[:MOST_MENTIONS])
    return innermost([*filter(None, symbols), *paths.values()])[:MOST_PLACES]


def innermost(places: list[Place]) -> list[Place]:
    """A file or class that is named along with its member only says where that is."""
    distinct = list(dict.fromkeys(places))
    return [p for p in distinct if not any(o != p and p.holds(o) for o in distinct)]


def _paths(checkout: Checkout, mentions: list[Mention]) -> Iterator[tuple[Mention, Place]]:
    for mention in mentions:
        written, _, symbol = mention.name.partition("::")
        written = re.sub(r"(:\d+){1,2}(-\d+)?$|#L\d.*$", "", written)
        if not _PATH_SHAPE.search(written) or written.startswith(("/", "../", ".git/")):
            continue
        path = written.removeprefix("./").rstrip("/")
        found = [path] if checkout.exists(path) else checkout.ending_with(path)
        # What git ignores, such as `.env` or `dist/`, comes and goes, and is not in other clones.
        if (
            len(found) == 1
            and found[0] in checkout.ending_with(path)
            and not _is_somnas(checkout, found[0])
        ):
            inside = _defined_in(checkout, found, targets.dotted(symbol)) if symbol else []
            yield mention, inside[0] if len(inside) == 1 else Place(found[0])


def _is_somnas(checkout: Checkout, path: str) -> bool:
    source = checkout.source(path) if path.endswith((".md", ".mdc")) else None
    return source is not None and is_only_block(source.text)


def _symbol(checkout: Checkout, mention: Mention, files: list[str]) -> Place | None:
    name = targets.dotted(mention.name)
    found = _defined_in(checkout, files, name)
    if not found and mention.is_code and "/" not in name:
        found = _meant(checkout, name) or _by_last_name(checkout, name) or _by_owner(checkout, name)
    return found[0] if len(found) == 1 else None


def _meant(checkout: Checkout, name: str) -> list[Place]:
    """A field, or a function's own definition, counts only outside tests and as a last resort."""
    found = [p for end in ("", "?", "!") for p in targets.symbols_named(checkout, name + end)]
    if len(found) > MOST_PLACES:
        return found
    outlines = ((p, s.outline) for p in found if (s := checkout.source(p.path)) and s.outline)
    outer = [place for place, outline in outlines if not outline.is_minor(place.symbol or "")]
    return outer or [place for place in found if not is_test(place.path)]


def _by_last_name(checkout: Checkout, name: str) -> list[Place]:
    """In `client.release_bike` the first word is some variable, in `api.parseToken` a package."""
    qualifier, last = owner(name), leaf(name)
    if not qualifier or not _CODE_SHAPE.search(last):
        return []
    return [
        place
        for place in _meant(checkout, last)
        if (name[0].islower() and place.symbol != last)
        or leaf(qualifier) in ("crate", *words_in(place.path))
        or _declares(checkout, place.path, leaf(qualifier))
    ]


def _declares(checkout: Checkout, path: str, package: str) -> bool:
    source = checkout.source(path)
    pattern = rf"^[ \t]*(?:package|namespace|module)\s+[\w.\\]*\b{re.escape(package)}\b"
    return bool(source and re.search(pattern, source.text, re.M))


def _by_owner(checkout: Checkout, name: str) -> list[Place]:
    """For a member that is no symbol, such as `self.size`, what holds it stands in."""
    if not re.search(r"[A-Z_]", owner(name)):
        return []
    return [
        place
        for place in _meant(checkout, owner(name))[: MOST_PLACES + 1]
        if (source := checkout.source(place.path)) and source.outline and place.symbol
        if leaf(name) in source.outline.words(place.symbol)
    ]


def _defined_in(checkout: Checkout, files: list[str], name: str) -> list[Place]:
    return [
        Place(path, symbol)
        for path in files
        if (source := checkout.source(path)) and source.outline
        for symbol in targets.named(source.outline.definitions, name)
    ]
