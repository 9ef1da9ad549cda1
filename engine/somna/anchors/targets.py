"""Read what a user gives as a place: `path`, `path::Class.method`, `path:line` or a symbol."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from somna.code.checkout import Checkout
from somna.errors import ErrorCode, SomnaError, bad_field
from somna.text.inert import excerpt
from somna.text.places import Place, ends_with, leaf

MOST_SUGGESTIONS = 5


def read(checkout: Checkout, given: str, field: str) -> Place:
    """The place as it is written, with its path from the project's root. It may not exist."""
    path, joint, symbol = given.strip().partition("::")
    if not path or (joint and not symbol) or re.search(r":\d+-\d+$", path):
        complaint = "needs a path, then perhaps a symbol or one line, as in src/app.py::App.run."
        raise bad_field("invalid_params", field, complaint)
    numbered = None if symbol else re.fullmatch(r"(.+):(\d{1,9})", path)
    path = from_root(checkout, numbered[1] if numbered else path)
    if numbered:
        source, line = checkout.source(path), int(numbered[2])
        if source and not 0 < line <= source.text.count("\n") + 1:
            raise SomnaError("not_found", f"{path} has no line {line}.")
        return Place(path, source.outline.at_line(line) if source and source.outline else None)
    source = checkout.source(path) if symbol else None
    return Place(path, symbol if source and source.defines(symbol) else dotted(symbol) or None)


def resolve(checkout: Checkout, given: str, field: str) -> Place:
    """The one place that exists and is meant, or an error that lists the near matches."""
    path, symbol = read(checkout, given, field)
    if absence := checkout.absence(path):
        raise SomnaError("not_found", f"{_shown(path)} {absence}.")
    if not checkout.exists(path):
        found = [Place(each) for each in checkout.ending_with(path)]
        if not found and "/" not in path and (found := symbols_named(checkout, dotted(given))):
            return _only(found, given)
        if not found:
            absent = _shown(path if "." in path or "/" in path else given)
            raise _refusal(
                "not_found", f"There is no {absent} in the project.", _near(checkout, path)
            )
        path = _only(found, given).path
    if symbol is None:
        return Place(path)
    source = checkout.source(path)
    if source and source.obstacle:
        message = f"{_shown(path)} {source.obstacle}, so Somna does not read its symbols."
        raise SomnaError("too_large", f"{message} Anchor the path alone.")
    if source is None or source.outline is None:
        message = f"Somna cannot read symbols in {_shown(path)}. Anchor the path alone."
        raise SomnaError("not_found", message)
    names = list(source.outline.definitions)
    if found := [Place(path, name) for name in named(names, symbol)]:
        return _only(found, given)
    near = [Place(path, name) for name in _closest(symbol, names)]
    elsewhere = symbols_named(checkout, symbol)
    raise _refusal("not_found", f"{path} does not define {_shown(symbol)}.", near + elsewhere)


def named(names: Iterable[str], symbol: str) -> list[str]:
    """The symbol itself if it is there, and otherwise those whose names end with it."""
    matching = [name for name in names if ends_with(name, symbol)]
    return [symbol] if symbol in matching else matching


def symbols_named(checkout: Checkout, name: str) -> list[Place]:
    """The symbols that a name may mean. It may begin with a module, as in `shop.cart.total`."""
    found = []
    for place in checkout.index.places_named(leaf(name)):
        module = re.sub(r"(/(__init__|index|mod))?\.\w+$", "", place.path).replace("/", ".")
        if ends_with(f"{module}.{place.symbol}", name):
            found.append(place)
    # A class, and not its constructor of the same name.
    return [p for p in found if not any(o != p and o.holds(p) for o in found[:MOST_SUGGESTIONS])]


def dotted(symbol: str) -> str:
    return re.sub(r"::|#|->", ".", symbol.strip().removesuffix("()"))


def from_root(checkout: Checkout, path: str) -> str:
    """A path is from the root or, if there is nothing there, from the current folder."""
    root, written = checkout.root, Path(path.replace("\\", "/"))
    is_only_here = not os.path.exists(root / written) and os.path.exists(checkout.start / written)
    base = checkout.start if is_only_here or written == Path() else root
    full = Path(os.path.realpath(base / written))
    if not full.is_relative_to(root):
        raise SomnaError("refused", f"{_shown(path)} is outside the project, {root}.")
    return full.relative_to(root).as_posix()


def _only(found: list[Place], given: str) -> Place:
    if len(found) > 1:
        raise _refusal("ambiguous", f"{_shown(given)} could be several places.", found)
    return found[0]


def _near(checkout: Checkout, path: str) -> list[Place]:
    paths = [Place(each) for each in _closest(path, checkout.files, "/")]
    if paths or "/" in path:
        return paths
    index = checkout.index
    return [p for name in _closest(leaf(path), index.names()) for p in index.places_named(name)]


def _closest(wanted: str, names: list[str], joint: str = ".") -> list[str]:
    """Judged by the last name first, since a wrong folder or class is the commoner slip."""
    from rapidfuzz import fuzz, process

    last_names = [name.rpartition(joint)[2].lower() for name in names]
    last = wanted.rpartition(joint)[2].lower()
    close = process.extract(last, last_names, scorer=fuzz.ratio, score_cutoff=65, limit=50)
    ranked = sorted(close, key=lambda hit: (-hit[1], -fuzz.ratio(wanted, names[hit[2]])))
    return [names[position] for _, _, position in ranked[:MOST_SUGGESTIONS]]


def _refusal(code: ErrorCode, message: str, near: list[Place]) -> SomnaError:
    lines = [f"  {place}" for place in list(dict.fromkeys(near))[:MOST_SUGGESTIONS]]
    return SomnaError(code, "\n".join([f"{message} Did you mean:", *lines]) if lines else message)


def _shown(text: str) -> str:
    return repr(excerpt(text, 120))
