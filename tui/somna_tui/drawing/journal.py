"""Lay out a dream, phase by phase."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import asdict
from textual.content import Content

from somna.api.results import Action, Tally
from somna_tui.drawing.lines import (
    BAD,
    MUTED,
    RULE,
    SECONDARY,
    WARNING,
    Drawing,
    joined,
    one_line,
    section,
    text,
    wrapped,
)
from somna_tui.drawing.rows import Row, caption, line_row, remark
from somna_tui.phrases import listed

MOST_OF_A_KIND = 100
MOST_MEMORIES = 8

_PHASES = {
    "deep": ("Deep sleep", "what fades, expires or repeats"),
    "rem": ("REM", "links, themes and contradictions"),
}
_COLOURS = {"conflict": BAD, "stale": WARNING, "propose_merge": WARNING}


class Entry(NamedTuple):
    action: Action
    memory_id: str


def tally(actions: Sequence[Action]) -> str:
    return listed(Counter(_name(action) for action in actions)) or "nothing to do"


def rows(stock: Tally, actions: Sequence[Action]) -> Iterator[Row[Entry]]:
    yield caption(partial(section, "Light sleep", note="taking stock", is_first=True))
    yield remark(f"Since the dream before: {listed(asdict(stock)) or 'nothing new'}.")
    for phase, (title, note) in _PHASES.items():
        yield caption(partial(section, title, note=note))
        counts: Counter[str] = Counter()
        for action in (each for each in actions if each.phase == phase):
            counts[_name(action)] += 1
            yield from _entry(action) if counts[_name(action)] <= MOST_OF_A_KIND else ()
        if hidden := listed({name: max(n - MOST_OF_A_KIND, 0) for name, n in counts.items()}):
            yield remark(f"`somna journal` has the rest: {hidden}.")
        if not counts:
            yield remark("Nothing to do.")


def _entry(action: Action) -> Iterator[Row[Entry]]:
    def draw(width: int) -> Iterator[Content]:
        name = text(_name(action), f"bold {_COLOURS.get(action.action, SECONDARY)}")
        undone = text("undone" if action.undone else "", f"bold {WARNING}")
        reason = text(action.reason, f"strike {MUTED}" if action.undone else "")
        return wrapped(joined(name, undone, reason, by=" · "), width, margin=text("│ ", RULE))

    yield Row(action.key, Entry(action, action.ids[0]), Drawing(draw))
    members = list(zip(action.ids, action.excerpts, strict=True))
    for place, (memory_id, words) in enumerate(members[:MOST_MEMORIES], 1):
        twig = text("╰ " if place == len(members) else "├ ", RULE)
        line = twig + one_line(words or "(no longer in this store)", MUTED)
        yield line_row(f"{action.key} {memory_id}", Entry(action, memory_id), line)
    if len(members) > MOST_MEMORIES:
        yield remark(f"╰ and {len(members) - MOST_MEMORIES:,} more")


def _name(action: Action) -> str:
    return action.action.replace("_", " ")
