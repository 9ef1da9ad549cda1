"""Checkboxes. Textual's show their state only by colour."""

from collections.abc import Iterable, Mapping
from typing import ClassVar, Generic, TypeVar

from textual.binding import Binding
from textual.content import Content

from somna_tui.drawing.lines import FAINT, GOOD, text
from somna_tui.drawing.rows import line_row
from somna_tui.widgets.rows import Rows

T = TypeVar("T")


class Ticks(Rows[T], Generic[T]):
    BINDINGS: ClassVar = [Binding("space", "tick", "Tick")]

    def __init__(self, names: Mapping[T, str], ticked: Iterable[T] = ()) -> None:
        super().__init__(classes="bare")
        self._names, self._ticked = names, set(ticked)

    @property
    def ticked(self) -> tuple[T, ...]:
        return tuple(value for value in self._names if value in self._ticked)

    def on_mount(self) -> None:
        self._draw()

    def _draw(self) -> None:
        self.show(
            line_row(name, value, self._box(value) + name) for value, name in self._names.items()
        )

    def clicked(self, times: int) -> None:
        self.action_tick()

    def action_tick(self) -> None:
        if self.chosen is not None:
            self._ticked ^= {self.chosen}
            self._draw()

    def _box(self, value: T) -> Content:
        return text("[x] ", f"bold {GOOD}") if value in self._ticked else text("[ ] ", FAINT)
