"""Keep something on screen up to date."""

import time
from collections.abc import Awaitable, Callable

from textual.dom import DOMNode

from somna_tui.shell import Shell, explain

# Code changes without a write to the store, so what is on screen is also read again unasked.
IDLE_SECONDS = 4.0
IDLE_FACTOR = 25  # Wait at least this many times as long as a load took.


class Loader:
    """Runs one load at a time. Requests during a load cause one more load."""

    def __init__(
        self,
        owner: DOMNode,
        load: Callable[[], Awaitable[object]],
        on_trouble: Callable[[str | None], None] = lambda message: None,
    ) -> None:
        self._owner, self._load, self._on_trouble = owner, load, on_trouble
        self._is_wanted = self._is_running = False
        self._next_due = 0.0
        self._releases: list[Callable[[], object]] = []

    def request(self, *, awaited: bool = False) -> None:
        """Ask for a load. If `awaited`, hold back keys until it is done."""
        if awaited:
            assert isinstance(self._owner.app, Shell)
            self._releases.append(self._owner.app.typeahead.hold(self._owner, allows_typing=True))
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
                releases, self._releases = self._releases, []
                try:
                    await self._load()
                except Exception as error:
                    trouble = explain(error)
                for release in releases:
                    release()
                self._on_trouble(trouble)
                end = time.monotonic()
                self._next_due = end + max(IDLE_SECONDS, IDLE_FACTOR * (end - start))
        finally:
            self._is_running = False
