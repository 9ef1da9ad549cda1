"""Say something that must not be missed, or ask before what cannot be taken back."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Button, Static

from somna_tui.dialogs.dialog import Dialog
from somna_tui.drawing.lines import Drawing, paragraph
from somna_tui.widgets.scroll import Scroll


class Notice(Dialog[bool]):
    AUTO_FOCUS = "Scroll"
    BINDINGS: ClassVar = [Binding("enter", "dismiss(True)", "OK")]

    def __init__(self, title: str, message: str, agreement: str | None = None) -> None:
        super().__init__(title)
        self.message, self._agreement = message, agreement

    def body(self) -> ComposeResult:
        yield Scroll(Static(Drawing(paragraph(self.message, ""))), id="message")
        buttons = [Button(self._agreement or "OK", "primary", action="screen.dismiss(True)")]
        buttons += [Button("Cancel", action="screen.cancel")] if self._agreement else []
        for button in buttons:
            button.compact = True
        yield Horizontal(*buttons, classes="buttons")
