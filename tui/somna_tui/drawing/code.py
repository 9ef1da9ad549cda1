"""Draw anchored code, and what has changed in it."""

from collections.abc import Iterator, Sequence
from textwrap import dedent

from textual.content import Content

from somna import Anchor
from somna.api.results import Excerpt
from somna.text.places import Place
from somna_tui.drawing.lines import (
    BAD,
    FAINT,
    GOOD,
    MUTED,
    SECONDARY,
    WARNING,
    joined,
    one_line,
    text,
    wrapped,
)

SYMBOL = "ƒ"


def highlighted(source: str, *, language: str = "", path: str = "") -> list[Content]:
    from textual.highlight import highlight

    named = language or (None if path else "text")
    coloured = highlight(text(source).plain, language=named, path=path, tab_size=4)
    return coloured.split(allow_blank=True)


def place(anchor: Anchor) -> Content:
    colour = WARNING if anchor.is_stale else SECONDARY
    name = one_line(f"{SYMBOL} {Place(anchor.path, anchor.symbol)}", colour)
    state = "" if anchor.state == "fresh" else "drift" if anchor.drift else anchor.state
    return joined(name, text(state, f"bold {colour}"), by=" ")


def change(anchor: Anchor, width: int) -> Iterator[Content]:
    lines = (anchor.diff or "").splitlines()
    bodies = dedent("\n".join(line[2:].expandtabs(4) for line in lines if line[0] in "+-"))
    for line, body in zip(lines, [*bodies.split("\n"), ""], strict=False):
        colour = {"-": BAD, "+": GOOD}.get(line[0])
        if colour:
            yield from wrapped(text(body, colour), width, text(line[:2], f"bold {colour}"))
        else:
            yield text(line, MUTED)


def listing(found: Excerpt, most_lines: int | None) -> Iterator[Content]:
    lines = highlighted(dedent(found.code), path=found.anchor.path)
    shown = lines[:most_lines]
    digits = len(str(found.line + len(shown)))
    for number, line in enumerate(shown, found.line):
        yield text(f"{number:>{digits}} │ ", FAINT) + line
    if more := found.omitted + len(lines) - len(shown):
        yield text(f"{'':>{digits}} ┊ {more:,} more", FAINT)


def anchored(
    anchors: Sequence[Anchor], excerpts: Sequence[Excerpt], width: int, most_lines: int | None
) -> Iterator[Content]:
    for anchor in anchors:
        yield from wrapped(place(anchor), width)
        if anchor.reason:
            yield from wrapped(text(anchor.reason, WARNING if anchor.is_stale else ""), width)
        yield from change(anchor, width)
        for found in excerpts:
            yield from listing(found, most_lines) if found.anchor == anchor else ()
