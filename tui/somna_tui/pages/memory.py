"""One memory on a screen of its own. Following links stacks these, and escape goes back."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding

from somna import Hit
from somna_tui.pages.acting import UNDO, ActingPage, memory_keys
from somna_tui.widgets.detail import Detail


class MemoryPage(ActingPage):
    AUTO_FOCUS = "#detail"
    BINDINGS: ClassVar = [
        Binding("escape,backspace", "app.pop_screen", "Back", tooltip="Return to where you were."),
        *memory_keys("ceptlxyo"),
        UNDO,
    ]

    def __init__(self, memory_id: str, hit: Hit | None = None) -> None:
        super().__init__()
        self._memory_id, self._hit = memory_id, hit
        self._detail = Detail(whole=True)
        self._loader = self.loader(lambda: self._detail.load(self._memory_id, self._hit))

    @property
    def subject(self) -> str:
        return self._detail.link or self._memory_id

    def body(self) -> ComposeResult:
        self._detail.border_title = "Memory"
        yield self._detail

    def point_at(self, memory_id: str) -> None:
        self._memory_id, self._hit = memory_id, None
        self._loader.request()
