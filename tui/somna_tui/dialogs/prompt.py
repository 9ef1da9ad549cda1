"""Ask for one line."""

import re
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from somna import Brain
from somna.text.inert import inert
from somna_tui.dialogs.dialog import Dialog
from somna_tui.engine import Lane
from somna_tui.widgets.line import Line

_ITEM = r"[^,\s](?:(?! #)[^,])*"


class Prompt(Dialog[str]):
    """`use` gets what was typed. If it raises, the prompt stays open."""

    BINDINGS: ClassVar = [Binding("enter", "save", "OK", priority=True)]

    def __init__(
        self,
        title: str,
        hint: str,
        value: str,
        use: Callable[[Brain, str], None],
        lane: Lane = "write",
    ) -> None:
        super().__init__(title)
        self._hint, self._use, self._lane = hint, use, lane
        self._input = Line(inert(value), compact=True, select_on_focus=False)

    def body(self) -> ComposeResult:
        yield Static(self._hint, classes="hint", markup=False)
        yield self._input

    def action_save(self) -> None:
        typed = self._input.value

        def work(brain: Brain) -> str:
            self._use(brain, typed)
            return typed

        self.submit(work, self._lane)


def split_list(typed: str, known: Sequence[str] = ()) -> tuple[str, ...]:
    """Items are parted by commas, or typed as `#one #two`. One that is `known` stays whole."""
    whole = {inert(item): item for item in sorted(known, key=len, reverse=True)}
    pattern = "|".join([*(rf"{re.escape(item)}(?=\s*(?:,|$))" for item in whole), _ITEM])
    return tuple(whole.get(item, item.strip()) for item in re.findall(pattern, typed))
