"""Give the app each key only when the one before has had its effect.

Keys come in bursts over a slow line. Left to itself, Textual runs a binding ahead of the letters
typed before it, and lets a key act on what a list is about to stop showing.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.widgets import Input

LONGEST_HOLD_SECONDS = 2.0
LONGEST_TURN_SECONDS = 0.5
_LEAVING_KEYS = ("enter", "escape", "tab", "up", "down", "pageup", "pagedown")


class Typeahead:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: asyncio.Queue[events.Key | events.Paste] = asyncio.Queue()
        self._admitted: events.Event | None = None
        self._holds: dict[object, tuple[object, bool]] = {}

    def defers(self, event: events.Event) -> bool:
        """Queue a key or paste until its turn. Return whether it was queued."""
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            return False
        if event is not self._admitted:
            self._waiting.put_nowait(event)
        return event is not self._admitted

    def hold(self, screen: object, *, allows_typing: bool = False) -> Callable[[], object]:
        """Keep keys from a screen until the function that this returns is called."""
        token = object()
        self._holds[token] = screen, allows_typing
        return lambda: self._holds.pop(token, None)

    async def drained(self) -> None:
        await self._waiting.join()

    async def run(self) -> None:
        while event := await self._waiting.get():
            try:
                async with asyncio.timeout(LONGEST_HOLD_SECONDS):
                    while self._is_held(event):
                        await asyncio.sleep(0.005)
                        await self._let_messages_pass()
            except TimeoutError:  # The engine may be waiting for a lock: release the keys.
                self._holds.clear()
            self._admitted = event
            self._app.post_message(event)
            for _ in range(2):  # The key rises to the app, and then what its binding has posted.
                await self._let_messages_pass()
            self._waiting.task_done()

    def _is_held(self, event: events.Event) -> bool:
        is_leaving = isinstance(event, events.Key) and event.key in _LEAVING_KEYS
        is_typing = isinstance(self._app.focused, Input) and not is_leaving
        return any(
            screen is self._app.screen and not (allows_typing and is_typing)
            for screen, allows_typing in self._holds.values()
        )

    async def _let_messages_pass(self) -> None:
        await _emptied(self._app)
        if self._app.screen_stack:
            await _emptied(self._app.screen)  # A new screen has yet to set the focus.
            for node in (self._app.focused or self._app.screen).ancestors_with_self:
                await _emptied(node)


async def _emptied(node: DOMNode) -> None:
    """Wait until a node has handled the messages that it has now, or has closed."""
    reached = asyncio.Event()
    if node.call_later(reached.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(reached.wait(), LONGEST_TURN_SECONDS)
