"""What every screen can ask of the app: the engine, workers that never crash it, and toasts."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from textual.app import App
from textual.dom import DOMNode
from textual.message import Message
from textual.notifications import SeverityLevel
from textual.reactive import var

from somna import Brain, SomnaError
from somna.text.inert import inert
from somna_tui.engine import Engine, Lane, Progress

T = TypeVar("T")

# Code changes without a write to the store, so what is on screen is also read again unasked.
IDLE_SECONDS = 4.0
IDLE_FACTOR = 25  # But never for more than one part in so many of the time.


def explain(error: Exception) -> str:
    if isinstance(error, SomnaError):
        return error.message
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
        self._activities: dict[Lane, Progress | None] = {}
        self._noticed: set[str] = set()

    def attempt(self, work: Callable[[], Awaitable[object]], owner: DOMNode | None = None) -> None:
        """Run in a worker that ends with its owner. A failure becomes a dialog."""

        async def guarded() -> None:
            try:
                await work()
            except Exception as error:
                self.complain(explain(error))

        (owner or self).run_worker(guarded, exit_on_error=False)  # type: ignore[arg-type]

    async def write(self, work: Callable[[Brain], T], lane: Lane = "write") -> T:
        try:
            return await self.engine.run(lane, work)
        finally:
            self.reload()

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

    def reload(self) -> None:
        """Read again whatever is on screen."""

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


class Loader:
    """Keeps something on screen up to date. Requests that come during a load make one more."""

    def __init__(
        self,
        owner: DOMNode,
        load: Callable[[], Awaitable[object]],
        on_trouble: Callable[[str | None], None] = lambda message: None,
    ) -> None:
        self._owner, self._load, self._on_trouble = owner, load, on_trouble
        self._is_wanted = self._is_running = False
        self._next_due = 0.0

    def request(self) -> None:
        self._is_wanted = True
        if not self._is_running:
            self._is_running = True
            self._owner.run_worker(self._run, exit_on_error=False)  # type: ignore[arg-type]

    def request_if_due(self) -> None:
        if not self._is_running and time.monotonic() > self._next_due:
            self.request()

    async def _run(self) -> None:
        try:
            while self._is_wanted:
                self._is_wanted, start, trouble = False, time.monotonic(), None
                try:
                    await self._load()
                except Exception as error:
                    trouble = explain(error)
                self._on_trouble(trouble)
                end = time.monotonic()
                self._next_due = end + max(IDLE_SECONDS, IDLE_FACTOR * (end - start))
        finally:
            self._is_running = False
