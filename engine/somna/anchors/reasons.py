"""Say concretely what has become of an anchor."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, repeat, takewhile
from typing import NamedTuple

from somna.anchors import following, quotes
from somna.anchors.drift import Drift
from somna.anchors.sighting import snippet
from somna.api.base import STALE
from somna.api.results import Anchor
from somna.code.checkout import Checkout
from somna.code.source import Source
from somna.code.words import WORD
from somna.store.events import Quote, Sighting
from somna.text.inert import excerpt

DIFF_LINES = 12
DIFF_CHARACTERS = 140
SHOWN_CHARACTERS = 70

_TOKEN = re.compile(rf"""{WORD.pattern}|[^\s\w,;()'"\\]""")  # Not what formatters add and remove.


class _Edit(NamedTuple):
    """A run of tokens that changed, and the first line of it on each side."""

    old: list[str]
    new: list[str]
    old_line: str
    new_line: str


def describe(checkout: Checkout, found: Drift) -> Anchor:
    state, place, sighting, obstacle = found
    diff = contradicted = None
    source = checkout.source(place.path) if state in ("fresh", "moved", "changed") else None
    if state == "changed" and source:
        reason, diff, contradicted = _change(found, source)
    elif state == "missing":
        reason = _absence(checkout, sighting)
    elif state == "unknown":
        reason = f"{place.path} {obstacle}, so this cannot be checked for now."
    else:
        reason = _move(found)
    is_elsewhere = state in STALE and sighting.branch not in (None, checkout.branch)
    if is_elsewhere and not checkout.is_edited(sighting.path):
        reason += f" It was true on the branch {sighting.branch}, and this checkout differs."
    return Anchor(
        path=place.path,
        symbol=place.symbol,
        state=state,
        reason=reason or None,
        line=_line(found, source) if source else None,
        diff=diff,
        contradicted=contradicted,
    )


def _line(found: Drift, source: Source) -> int | None:
    if found.place == found.sighting.place and source.digest == found.sighting.digest:
        return found.sighting.line
    symbol = found.place.symbol
    return source.outline.lines(symbol)[0][0] if symbol and source.outline else None


def _move(found: Drift) -> str:
    was, now = found.sighting.place, found.place
    if was.symbol == now.symbol:
        return f"Moved from {was.path}." if was != now else ""
    return f"Renamed from `{was.symbol}`{'' if was.path == now.path else f' in {was.path}'}."


def _absence(checkout: Checkout, sighting: Sighting) -> str:
    if sighting.symbol and checkout.exists(sighting.path):
        twins = following.twins(checkout, sighting)
        guess = f" It may now be `{twins[0].symbol}`." if len(twins) == 1 else ""
        return f"`{sighting.symbol}` is not in {sighting.path}, and was not found elsewhere.{guess}"
    also = f", and `{sighting.symbol}` with it" if sighting.symbol else ""
    return f"{sighting.path} is gone{also}."


def _change(found: Drift, source: Source) -> tuple[str, str | None, str | None]:
    """The reason, a diff, and the quote that has left."""
    sighting, symbol = found.sighting, found.place.symbol
    code = source.code(symbol)
    lost = quotes.lost(sighting.quotes, code)
    then = sighting.snippet
    now = snippet(code if symbol else _counterparts(sighting, code))
    edits = list(_edits(then, now)) if then and now is not None else []
    subject = f"`{symbol}`" if symbol else found.place.path
    if lost:
        reason = _contradiction(lost, edits, subject)
    elif edits:
        reason = f"{subject} changed: {_summary(edits[0])}{', and more' if edits[1:] else ''}."
    elif symbol and then and now and then != now:
        reason = f"{subject} changed in its indentation, quotes or brackets."
    else:
        reason = f"{subject} has changed." if symbol else f"{subject} was rewritten."
    tokens = _TOKEN.findall if edits or not symbol else list
    diff = _diff(then, now, tokens) if then and now is not None else None
    return f"{reason} {_move(found)}".strip(), diff, lost[0].value if lost else None


def _contradiction(lost: list[Quote], edits: list[_Edit], subject: str) -> str:
    value = lost[0].value
    for edit in edits:
        old, new = (quotes.values_in(" ".join(side)) for side in (edit.old, edit.new))
        if value in old and new:
            said, found = _whole(value, edit.old_line), _code(_part(edit.new_line, edit.old_line))
            if len(old) == len(new):
                found = _code(_whole(new[old.index(value)], edit.new_line))
            return f"The memory says `{said}`, but {subject} now has {found}."
    return f"The memory says `{value}`, which has left {subject}."


def _whole(word: str, line: str) -> str:
    """`eu-west-1`, and not only the `west` of it."""
    compound = re.search(rf"(?<![\w-])(?:[a-z]\w*-)*{re.escape(word)}(?:-\w+)*(?!\w)", line)
    return compound[0] if compound else word


def _part(line: str, other: str) -> str:
    """A long line, from shortly before where it departs from another."""
    alike = takewhile(lambda pair: pair[0] == pair[1], zip(line, other, strict=False))
    start = len(list(alike)) - SHOWN_CHARACTERS // 3
    return f"…{line[start:]}" if len(line) > SHOWN_CHARACTERS and start > 0 else line


def _counterparts(sighting: Sighting, code: str) -> str:
    """The lines of a file that stand where the snippet's stood."""
    from rapidfuzz import fuzz, process

    lines = code.split("\n")
    closest = (
        process.extractOne(line, lines, scorer=fuzz.ratio, score_cutoff=50)
        for line in (sighting.snippet or "").split("\n")
    )
    return "\n".join(lines[at] for at in sorted({match[2] for match in closest if match}))


def _edits(then: str, now: str) -> Iterator[_Edit]:
    from difflib import SequenceMatcher

    old, new = (
        [(token, line) for line in code.split("\n") for token in _TOKEN.findall(line)]
        for code in (then, now)
    )
    matcher = SequenceMatcher(None, [t for t, _ in old], [t for t, _ in new], autojunk=False)
    for action, a, b, c, d in matcher.get_opcodes():
        if action != "equal":
            old_line, new_line = (
                side[min(at, len(side) - 1)][1] if side else "" for side, at in ((old, a), (new, c))
            )
            yield _Edit([t for t, _ in old[a:b]], [t for t, _ in new[c:d]], old_line, new_line)


def _summary(edit: _Edit) -> str:
    if not edit.old:
        return f"it now has {_code(edit.new_line)}"
    if not edit.new:
        return f"it no longer has {_code(edit.old_line)}"
    old, new = edit.old_line, edit.new_line
    return f"{_code(_part(old, new))} is now {_code(_part(new, old))}"


def _diff(then: str, now: str, tokens: Callable[[str], list[str]]) -> str | None:
    """The lines whose tokens differ."""
    from difflib import SequenceMatcher

    old, new = then.split("\n"), now.split("\n") if now else []
    before, after = (["".join(tokens(line)) for line in side] for side in (old, new))
    lines = []
    for _, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tokens(" ".join(old[a:b])) != tokens(" ".join(new[c:d])):
            for sign, side, other in (("-", old[a:b], new[c:d]), ("+", new[c:d], old[a:b])):
                for line, counterpart in zip(side, chain(other, repeat("")), strict=False):
                    shown = _part(line, counterpart) if len(line) > DIFF_CHARACTERS else line
                    lines.append(f"{sign} {shown[:DIFF_CHARACTERS]}")
    more = [f"… {len(lines) - DIFF_LINES} more"] if len(lines) > DIFF_LINES + 1 else []
    return "\n".join(lines[:DIFF_LINES] + more if more else lines) or None


def _code(line: str) -> str:
    return f"`{excerpt(line, SHOWN_CHARACTERS)}`"
