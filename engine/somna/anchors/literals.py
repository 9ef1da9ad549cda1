"""Find the files that hold the strings, flags and environment variables that a memory names."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from somna.anchors import stated, targets
from somna.anchors.mentions import EVERYDAY
from somna.code.checkout import Checkout
from somna.code.listing import is_product
from somna.code.source import Source
from somna.code.words import mark, words_in
from somna.text.places import Place
from somna.text.terms import terms

SHORTEST = 4
MOST_LITERALS = 12
MOST_HOLDERS = 3  # What more files hold is the project's vocabulary, and has no one place.
MOST_FILES_READ = 20

_VARIABLE = re.compile(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+")


def places_in(checkout: Checkout, text: str, known: Sequence[Place]) -> Iterator[Place]:
    """`known` are the memory's other anchors. A literal in one of their files needs no more."""
    paths = {place.path for place in known}
    for literal in islice(
        (n for n in stated.names_in(text) if _may_be_literal(n, text)), MOST_LITERALS
    ):
        is_named = checkout.ending_with(literal.rstrip("/")) or (
            targets.symbols_named(checkout, targets.dotted(literal))
        )
        holders = [] if is_named else [s for s in _holding(checkout, literal) if _uses(s, literal)]
        if 0 < len(holders) <= MOST_HOLDERS and paths.isdisjoint(each.path for each in holders):
            paths.add(path := max(holders, key=lambda each: _closeness(text, each, literal)).path)
            yield Place(path)


def is_in_use(checkout: Checkout, name: str) -> bool:
    """Whether the product's code has a name anywhere, outside comments."""
    if len(files_with_words(checkout, name)) > MOST_FILES_READ:
        return True
    holders = _holding(checkout, name)
    return any(_uses(each, name) or stated.holds(each.code(None), name) for each in holders)


def _holding(checkout: Checkout, name: str) -> list[Source]:
    """The product's files with a name in them; none if too many have its words."""
    paths = files_with_words(checkout, name)
    sources = map(checkout.source, paths if len(paths) <= MOST_FILES_READ else ())
    return [each for each in sources if each and name.lstrip("-") in each.text]


def files_with_words(checkout: Checkout, text: str) -> list[str]:
    return list(filter(is_product, checkout.index.files_with(map(mark, words_in(text)))))


def _may_be_literal(name: str, text: str) -> bool:
    """A lone word must be set off as a name, since English has capitals too."""
    if not name.isalpha():
        return stated.is_distinctive(name)
    is_set_off = re.search(rf"[`\"'$]{name}\b|\b{name} env", text) or not name[1:].isupper()
    is_cased = name[0].islower() or name.isupper() or name.istitle()
    return bool(is_set_off) and is_cased and len(name) >= SHORTEST and name not in EVERYDAY


def _uses(source: Source, literal: str) -> bool:
    """A plain word must be a whole string in code. A flag is often declared without its dashes."""
    word = literal.removeprefix("--")
    as_string = re.compile(rf"""["'`]{re.escape(word)}["'`]""")
    as_variable = re.compile(rf"""(?:env\.|\$\{{?){re.escape(word)}\b""")
    if literal.isalpha() and as_variable.search(source.text):
        return True
    pattern = as_string if literal.isalpha() else stated.pattern_of(literal)
    if not (pattern.search(source.text) or as_string.search(source.text)):
        return False
    code = source.code(None)
    is_code = source.language and not source.language.is_data and not _VARIABLE.fullmatch(literal)
    if literal.isalpha() and not is_code:
        return False
    return bool(as_string.search(code)) or any(
        not is_code or _is_in_string(code, match.start()) for match in pattern.finditer(code)
    )


def _is_in_string(code: str, position: int) -> bool:
    """A Ruby symbol counts as one."""
    before = code[code.rfind("\n", 0, position) + 1 : position][-400:]
    return any(before.count(quote) % 2 for quote in "\"'`") or bool(re.search(r"\W:\Z", before))


def _closeness(text: str, source: Source, literal: str) -> tuple[bool, int]:
    """Code comes before data, such as a generated schema. Then shared words decide."""
    lines = [line[:400] for line in source.text.split("\n") if literal.lstrip("-") in line]
    said, there = ({t.key for t in terms(each)} for each in (text, " ".join([source.path, *lines])))
    return bool(source.language and not source.language.is_data), len(said & there)
