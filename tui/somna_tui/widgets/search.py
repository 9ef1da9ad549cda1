"""A search box that steers a list of results without giving up the focus."""

from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType

from somna_tui.widgets.line import Line
from somna_tui.widgets.rows import Rows


class Finder(Line):
    BINDINGS: ClassVar = [
        Binding("down", "steer('cursor_down')", "Move", key_display="↑↓"),
        Binding("up", "steer('cursor_up')", show=False),
        Binding("pagedown", "steer('page_down')", show=False),
        Binding("pageup", "steer('page_up')", show=False),
    ]

    def __init__(self, results: Rows[Any], placeholder: str) -> None:
        super().__init__(id="search", placeholder=placeholder, classes="pane")
        self.cursor_blink = False
        self._results = results

    async def action_steer(self, action: str) -> None:
        await self._results.run_action(action)


def search_keys(*own: Binding) -> list[BindingType]:
    """The bindings of a search box, with those of its screen among them."""
    return [
        Binding("enter", "submit", "Results"),
        Binding("ctrl+n", "app.new", "New"),
        *own,
        Binding("ctrl+p", "app.palette", "Palette"),
        Binding("ctrl+c", "app.quit", "Quit"),
        Binding("slash", "noop", show=False),  # It is typed here, so the footer must not offer it.
    ]


class SearchBox(Finder):
    """While it has the focus, letters are typed, so the screen's actions take control keys."""

    async def on_key(self, event: events.Key) -> None:
        if event.character == "?" and not self.value:
            event.prevent_default().stop()
            await self.app.run_action("help")
