"""Lay out what was found in past sessions and commits."""

from collections.abc import Iterable, Iterator

from textual.content import Content

from somna.api.quoting import notes_on, short_ref
from somna.api.results import Passage, Quote
from somna_tui.drawing.inline import inline
from somna_tui.drawing.lines import (
    BLANK,
    FAINT,
    HEADING,
    MUTED,
    SECONDARY,
    WARNING,
    joined,
    one_line,
    section,
    text,
    wrapped,
)
from somna_tui.phrases import day, minute

REF_CELLS = 18  # As wide as `claude:1f0c9a2e/12`, so that the dates line up.


def entry(passage: Passage, *, tall: bool) -> list[Content]:
    ref = one_line(short_ref(passage.ref), SECONDARY)
    ref = ref.pad_right(max(REF_CELLS - ref.cell_length, 0))
    weak = text("weak" if passage.weak else "", WARNING)
    facts = joined(ref, text(day(passage.at), MUTED), weak, by="  ")
    words = inline(one_line(passage.match).plain).stylize_before(MUTED if passage.weak else "")
    return [facts, words.pad_left(2)] if tall else [joined(facts, words, by="  ")]


def quotations(passage: Passage, quotes: Iterable[Quote], width: int) -> Iterator[Content]:
    facts = one_line(short_ref(passage.ref), SECONDARY), text(minute(passage.at), MUTED)
    notes = (one_line(note, WARNING) for note in notes_on(passage))
    yield from wrapped(joined(*facts, *notes, by=" · "), width)
    bar = text("▎ ", FAINT)
    for quote in quotes:
        yield BLANK
        yield joined(one_line(quote.who, HEADING), text(day(passage.at), MUTED), by="  ")
        yield from wrapped(inline(text(quote.text).plain), width, bar, bar)
    if passage.files:
        yield from section("Files", width)
    for file in passage.files:
        since = text("changed since" if file in passage.changed else "", WARNING)
        yield from wrapped(joined(one_line(file), since, by="  "), width)
