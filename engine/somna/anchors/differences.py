"""Word the reason for code that has changed or gone. Whatever it says is true of the code now."""

import re
from itertools import takewhile

from somna.anchors import following, quotes, stated
from somna.anchors.drift import Drift
from somna.anchors.edits import Edit, Lines
from somna.anchors.sighting import SNIPPET_CHARACTERS
from somna.code.checkout import Checkout
from somna.code.source import Source
from somna.code.words import words_in
from somna.store.events import Sighting
from somna.text.inert import excerpt
from somna.text.secrets import may_hold_secret

DIFF_LINES = 12
DIFF_CHARACTERS = 140
SHOWN_CHARACTERS = 70


def change_of(found: Drift, source: Source) -> tuple[str, str | None, str | None, int | None]:
    """The reason, a diff, what the memory states that the code has lost, and the changed line."""
    edits = _edits(found, source)
    reason, contradicted = _change(found, source, edits)
    return reason, _diff(edits), contradicted, _line_of(edits, source, found.place.symbol)


def absence_of(checkout: Checkout, sighting: Sighting) -> str:
    """Something of the same name may remain, which could not be shown to be the same thing."""
    path, symbol, name = sighting.path, sighting.symbol, sighting.place.name
    if symbol is None:
        return f"{path} is gone."
    source, twins = checkout.source(path), following.twins(checkout, sighting)
    names = dict.fromkeys([name, name.lstrip("_")])
    others = [p for each in names for p in checkout.index.places_named(each) if p.path != path]
    guess = f" It may now be `{twins[0].symbol}`." if len(twins) == 1 else ""
    guess = guess or (f" It may now be {others[0]}." if len(others) == 1 else "")
    if source is None:
        return f"{path} is gone{'' if others else f', and `{symbol}` with it'}.{guess}"
    if stated.holds(source.text, name):
        return f"{path} still has the name `{name}`, but not its old definition.{guess}"
    return f"`{symbol}` is not in {path}{'' if others else ', and was not found elsewhere'}.{guess}"


def _change(found: Drift, source: Source, edits: list[Edit]) -> tuple[str, str | None]:
    evidence, symbol = found.evidence, found.place.symbol
    subject = f"`{symbol}`" if symbol else found.place.path
    if evidence and evidence.kind == "target":
        return f"{subject} no longer defines the target `{evidence.item}`.", evidence.item
    if evidence and evidence.kind == "name":
        return (
            f"The memory says `{evidence.item}`, but that code is now {found.place}.",
            evidence.item,
        )
    if evidence and evidence.item:
        shown = evidence.edit if evidence.edit in edits else None
        return _contradiction(
            evidence.item, shown, subject, _written(source, symbol)
        ), evidence.item
    if edits:
        return f"{subject} changed: {_summary(edits[0])}{', and more' if edits[1:] else ''}.", None
    if symbol:
        return f"{subject} has changed.", None
    for quote in quotes.lost(found.sighting.quotes, source.code(None))[:1]:
        if quote.beside:
            return (
                f"{subject} has `{quote.value}` after `{quote.beside}` less often than it did.",
                quote.value,
            )
        return f"{subject} no longer has the word `{quote.value}`, outside comments.", quote.value
    return f"{subject} was rewritten.", None


def _line_of(edits: list[Edit], source: Source, symbol: str | None) -> int | None:
    """Of the first edit that left a line. An edit has its line without the comments."""
    lines = source.text.split("\n")
    spans = source.outline.lines(symbol) if symbol and source.outline else [(1, len(lines))]
    numbers = [number for first, last in spans for number in range(first, last + 1)]
    wanted = filter(None, ((edit.new or "").strip() for edit in edits))
    return next((n for new in wanted for n in numbers if new in lines[n - 1]), None)


def _contradiction(item: str, edit: Edit | None, subject: str, code: str) -> str:
    said = f"The memory says {_code(item)}"
    if edit and (now := _replacement(item, edit)):
        return f"{said}, but {subject} now has {_code(now)}."
    if not (stated.holds(code, item) or item in words_in(code)):
        return f"{said}, which has left {subject}."
    return f"{said}, but {subject} changed{f': {_summary(edit)}' if edit else ''}."


def _written(source: Source, symbol: str | None) -> str:
    """With its comments, since a reader who finds a name in one will not think that it has left."""
    lines = source.text.split("\n")
    spans = source.outline.lines(symbol) if symbol and source.outline else [(1, len(lines))]
    return "\n".join(line for first, last in spans for line in lines[first - 1 : last])


def _replacement(item: str, edit: Edit) -> str | None:
    """What stands in the item's place, if nothing else differs around it."""
    old, new = (edit.old or "").strip(), (edit.new or "").strip()
    before, after = stated.values_in(old), stated.values_in(new)
    pairs = [(a, b) for a, b in zip(before, after, strict=False) if a != b]
    if len(before) == len(after) and len(pairs) == 1 and pairs[0][0] == item:
        return pairs[0][1]
    start, _, end = old.partition(item)
    if item in old and (found := re.fullmatch(rf"{re.escape(start)}(.+){re.escape(end)}", new)):
        return found[1]
    if stated.is_number(item) and item in before[2:]:  # The line may have been wrapped as well.
        lead, block = before[: before.index(item, 2)][-2:], stated.values_in(edit.block)
        after_lead = (word for at, word in enumerate(block) if block[max(at - 2, 0) : at] == lead)
        return next((word for word in after_lead if stated.is_number(word) and word != item), None)
    return None


def _edits(found: Drift, source: Source) -> list[Edit]:
    """The evidence first. Of a long symbol, only the start was kept to compare with."""
    then, symbol = found.sighting.snippet, found.place.symbol
    edits = [found.evidence.edit] if found.evidence and found.evidence.edit else []
    if then and symbol:
        now, lines = source.code(symbol), tuple(then.split("\n"))
        is_whole = len(then) < SNIPPET_CHARACTERS * 0.8
        shown = {(edit.old or "").strip() or edit.new for edit in edits}
        others = list(Lines(now, then).edits_since(lines, whole=is_whole))
        if not others and len(lines) == now.count("\n") + 1:  # Indentation, quotes or brackets.
            others = [Edit(a, b) for a, b in zip(lines, now.split("\n"), strict=True) if a != b]
        edits += [edit for edit in others if ((edit.old or "").strip() or edit.new) not in shown]
    return [
        edit
        for edit in edits[: 2 * DIFF_LINES]
        if not any(may_hold_secret(side or "") for side in (edit.old, edit.new))
    ]


def _summary(edit: Edit) -> str:
    old, new = (edit.old or "").strip(), (edit.new or "").strip()
    if not old:
        return f"it now has {_code(new)}"
    if not new:
        return f"it no longer has {_code(old)}"
    if old == new:
        return f"{_code(old)} is indented otherwise"
    return f"{_code(_part(old, new))} is now {_code(_part(new, old))}"


def _diff(edits: list[Edit]) -> str | None:
    lines = []
    for edit in edits:
        old, new = edit.old or "", edit.new or ""
        if old == old.lstrip() != new.lstrip() and old:  # A described line is kept unindented.
            new = new.lstrip()
        for sign, line, other in (("-", old, new), ("+", new, old)):
            shown = _part(line, other) if len(line) > DIFF_CHARACTERS else line
            lines += [f"{sign} {shown[:DIFF_CHARACTERS]}"] if line else []
    return "\n".join(lines[:DIFF_LINES] + (["… and more"] if lines[DIFF_LINES:] else [])) or None


def _part(line: str, other: str) -> str:
    """A long line, from shortly before where it departs from another."""
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(line, other, strict=False))
    start = len(list(alike)) - SHOWN_CHARACTERS // 3
    return f"…{line[start:]}" if len(line) > SHOWN_CHARACTERS and start > 0 else line


def _code(line: str) -> str:
    return f"`{excerpt(line, SHOWN_CHARACTERS)}`"
