"""What dialogs share: a frame, escape, and failures shown in place, so that no typing is lost."""

import asyncio
from collections.abc import Callable
from typing import ClassVar, TypeVar

from textual import getters
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from somna import Brain
from somna_tui.drawing.lines import BAD, Drawing, one_line, paragraph
from somna_tui.engine import Lane
from somna_tui.shell import Shell, explain
from somna_tui.widgets.footer import KeyFooter

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """A dialog that returns its result, or `None` if it is cancelled."""

    app = getters.app(Shell)
    BINDINGS: ClassVar = [Binding("escape", "cancel", "Cancel")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title
        self._failure = Static(id="failure")
        self._is_submitting = False

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        frame = Vertical(*self.body(), self._failure, id="frame")
        frame.border_title = one_line(self._heading)
        yield frame
        yield KeyFooter()

    def action_cancel(self) -> None:
        if not self._is_submitting:
            self.after_asking(self.dismiss)

    def after_asking(self, leave: Callable[[], object]) -> None:
        """Call `leave`. A dialog with a draft overrides this to ask first."""
        leave()

    def submit(self, work: Callable[[Brain], T], lane: Lane = "write") -> None:
        """Close with what the work returns, or stay open and say why it failed."""

        async def run() -> None:
            try:
                result = await self.app.write(work, lane)
            except Exception as error:
                self.refuse(explain(error))
            else:
                while not self.is_active:  # A notice came in between.
                    await asyncio.sleep(0.05)
                self.dismiss(result)
            finally:
                self._is_submitting = False

        if not self._is_submitting:
            self._is_submitting = True
            self.app.attempt(run)

    def refuse(self, message: str) -> None:
        self._failure.update(Drawing(paragraph(message, BAD)))
        self._failure.display = True
