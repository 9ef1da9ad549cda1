"""A pane that also scrolls by `j` and `k`."""

from typing import ClassVar

from textual.binding import Binding
from textual.containers import VerticalScroll


class Scroll(VerticalScroll):
    BINDINGS: ClassVar = [
        Binding("j", "scroll_down", show=False),
        Binding("k", "scroll_up", show=False),
    ]
