"""The keys of the screen below, and what shapes and marks mean."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from somna_tui.dialogs.dialog import Dialog
from somna_tui.drawing.lines import KEY, MUTED, Drawing, pad, section, text, wrapped
from somna_tui.drawing.memories import LIVE, MARKS, SHAPES
from somna_tui.keys import Key, keys_of
from somna_tui.pages.page import Page
from somna_tui.widgets.scroll import Scroll

_MOVING = (
    Key("↑ ↓ j k", "Move", "Or use the mouse: a click points, a double click opens.", ""),
    Key("enter", "Open", "In the search box: go to the results, where letters are keys.", ""),
    Key("tab", "Next pane", "Escape backs out.", ""),
)
_SHAPE_CELLS = 16


class Help(Dialog[None]):
    AUTO_FOCUS = "Scroll"
    BINDINGS: ClassVar = [
        Binding("escape,question_mark,q,f1", "cancel", "Close"),
    ]

    def __init__(self, page: Page) -> None:
        super().__init__("Help")
        self._page = page

    def body(self) -> ComposeResult:
        yield Scroll(Static(Drawing(self._draw)))

    def _draw(self, width: int) -> Iterator[Content]:
        keys = keys_of(self._page)
        sections = {
            "On this screen": [key for key in keys if not key.action.startswith("act(")],
            "On the memory under the cursor": [k for k in keys if k.action.startswith("act(")],
            "Everywhere": keys_of(self.app),
        }
        yield from _keys(_MOVING, width)
        for title, listed in sections.items():
            yield from [*section(title, width), *_keys(listed, width)] if listed else ()
        yield from section("Marks", width, "▰▰▱▱ is its strength")
        for name, (colour, meaning) in MARKS.items():
            yield from wrapped(text(meaning, MUTED), width, text(f"{name:<12}", f"bold {colour}"))
        yield from section("Shapes", width)
        shapes = [
            pad(text(shape, LIVE) + f" {kind}", _SHAPE_CELLS) for kind, shape in SHAPES.items()
        ]
        across = max(width // _SHAPE_CELLS, 1)
        yield from (
            Content().join(shapes[at : at + across]) for at in range(0, len(shapes), across)
        )


def _keys(keys: Iterable[Key], width: int) -> Iterator[Content]:
    for key in keys:
        lead = pad(text(key.keys, KEY), 9) + pad(text(key.name), 14)
        yield from wrapped(text(key.about, MUTED), width, lead)
