"""A list that keeps its place when its rows are replaced."""

from collections.abc import Iterable
from typing import ClassVar, Generic, TypeVar

from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.strip import Strip
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from somna_tui.drawing.rows import Row

T = TypeVar("T")


class Rows(OptionList, Generic[T]):
    BINDINGS: ClassVar = [
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes, markup=False)
        self.auto_links = False
        self.rows: list[Row[T]] = []

    @property
    def chosen(self) -> T | None:
        return None if self.highlighted is None else self.rows[self.highlighted].value

    def show(self, rows: Iterable[Row[T]], *, anew: bool = False) -> None:
        """The cursor stays on its row or, if that is gone, moves to what took its place."""
        place, scrolled = (0, 0.0) if anew else (self.highlighted or 0, self.scroll_y)
        key = None if anew or not self.rows else self.rows[place].key
        self.rows = list(rows)
        self.set_options(Option(row.drawing, disabled=row.key is None) for row in self.rows)
        self.refresh()
        self.scroll_to(y=scrolled, animate=False, immediate=True)
        if not (key and self.point_at(key)):
            self._settle([*range(place, len(self.rows)), *range(len(self.rows))[:place][::-1]])

    def point_at(self, key: str) -> bool:
        return self._settle(place for place, row in enumerate(self.rows) if row.key == key)

    def action_cursor_down(self) -> None:
        if not self._settle(range((self.highlighted or 0) + 1, len(self.rows))):
            self.scroll_end(animate=False)

    def action_cursor_up(self) -> None:
        if not self._settle(reversed(range(self.highlighted or 0))):
            self.scroll_home(animate=False)

    def render_line(self, y: int) -> Strip:
        """Without colour the cursor is in reverse, which a stylesheet cannot ask for here."""
        strip = super().render_line(y)
        if self.app.no_color and (self.has_focus or not self.has_class("bare")):
            places = {part.style.meta.get("option", -1) for part in strip if part.style}
            return strip.apply_style(Style(reverse=True)) if self.highlighted in places else strip
        return strip

    def clicked(self, times: int) -> None:
        """One click points at a row, and a second opens it. A link takes only one."""
        if times > 1 or self.has_class("links"):
            self.action_select()

    async def _on_click(self, event: events.Click) -> None:
        event.prevent_default()
        place = event.style.meta.get("option")
        if place is not None and self._settle(range(len(self.rows))[place : place + 1]):
            self.clicked(event.chain)

    def _settle(self, places: Iterable[int]) -> bool:
        """Put the cursor on the first of these rows that is not a caption."""
        place = next((place for place in places if self.rows[place].key is not None), None)
        if place is not None:
            self.highlighted = place
        return place is not None
