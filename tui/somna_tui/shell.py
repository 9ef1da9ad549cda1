"""What every screen can ask of the app: the engine, workers that never crash it, and toasts."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from textual import events
from textual.app import App
from textual.message import Message
from textual.notifications import SeverityLevel
from textual.reactive import var

from somna import Brain, SomnaError
from somna.text.inert import inert
from somna_tui.engine import Engine, Lane, Progress
from somna_tui.typeahead import Typeahead

T = TypeVar("T")


def explain(error: Exception) -> str:
    if isinstance(error, SomnaError):  # A screen has no names for the parameters.
        return re.sub(r"^`[\w.\[\]]+`", "That", error.message) if error.field else error.message
    return f"A fault in Somna: {error!r}. Please report it."


class Shell(App[None]):
    waiting = var(0)  # How many questions the review has.
    progress: var[Progress | None] = var(None)
    root: var[Path] = var(Path())

    @dataclass
    class Progressed(Message):
        lane: Lane
        progress: Progress | None

    @dataclass
    class Noticed(Message):
        text: str

    def __init__(self, path: Path, *, ansi_color: bool | None) -> None:
        super().__init__(ansi_color=ansi_color)
        self.set_reactive(Shell.root, path.resolve())
        self.engine = Engine(
            path,
            lambda lane, progress: self.post_message(self.Progressed(lane, progress)),
            self._notice,
        )
        self.typeahead = Typeahead(self)
        self.changes: list[str | None] = []  # What `u` takes back; `None` for what it cannot.
        self._activities: dict[Lane, Progress | None] = {}
        self._noticed: set[str] = set()

    async def on_event(self, event: events.Event) -> None:
        if not self.typeahead.defers(event):
            await super().on_event(event)

    def on_load(self) -> None:
        """From Python 3.12 Textual starts tasks eagerly, and so mounts a mode before it exists."""
        asyncio.get_running_loop().set_task_factory(None)

    def on_mount(self) -> None:
        self.run_worker(self.typeahead.run, group="keys")  # type: ignore[arg-type]

    def attempt(self, work: Callable[[], Awaitable[object]], *, is_long: bool = False) -> None:
        """Run in a worker. A failure becomes a dialog. The next key waits, unless it `is_long`."""
        release = self.typeahead.hold(None if is_long else self.screen)

        async def guarded() -> None:
            try:
                await work()
            except Exception as error:
                self.complain(explain(error))
            finally:
                release()

        self.run_worker(guarded, exit_on_error=False)  # type: ignore[arg-type]

    async def write(
        self, work: Callable[[Brain], T], lane: Lane = "write", *, undoable: bool = True
    ) -> T:
        def noted(brain: Brain) -> T:
            before, result = brain.last_change, work(brain)
            if undoable and brain.last_change != before:
                self.changes.append(brain.last_change)
            return result

        try:
            return await self.engine.run(lane, noted)
        finally:
            self.reload(awaited=True)

    @contextmanager
    def terminal_lent(self) -> Iterator[None]:
        """Textual's `suspend` does not take the terminal back after an exception."""
        failure = None
        with nullcontext() if self.is_headless else self.suspend():
            try:
                yield
            except Exception as error:
                failure = error
        if failure:
            raise failure

    def reload(self, *, awaited: bool = False) -> None:
        """Read again whatever is on screen."""

    async def open_memory(self, memory_id: str | None) -> None:
        if memory_id:
            await self.run_action(f"open('{memory_id}')")

    def complain(self, message: str) -> None:
        from somna_tui.dialogs.notice import Notice

        if not any(isinstance(s, Notice) and s.message == message for s in self.screen_stack):
            self.push_screen(Notice("That did not work", message))

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        self.clear_notifications()
        self.notify(inert(message), severity=severity, markup=False)

    def on_shell_progressed(self, event: Progressed) -> None:
        self._activities[event.lane] = event.progress
        self.progress = next(filter(None, self._activities.values()), None)

    def on_shell_noticed(self, event: Noticed) -> None:
        if event.text not in self._noticed:
            self._noticed.add(event.text)
            self.notify(inert(event.text), markup=False, timeout=8)

    def _notice(self, text: str) -> None:
        self.post_message(self.Noticed(text))
