"""Drive the real app by its keys. A test is a coroutine that opens it with `async with tui()`."""

import asyncio
import gc
import time
from contextlib import asynccontextmanager, closing

import pytest
from textual import events
from textual.keys import _character_to_key

from somna_tui.app import SomnaApp


class User:
    """Each thing that they do returns once the engine has answered and the screen is drawn."""

    def __init__(self, pilot, jobs):
        self.pilot, self.app, self._jobs = pilot, pilot.app, jobs

    async def press(self, *keys):
        for key in keys:
            await self.burst(key)

    async def burst(self, *keys):
        """All at once, as over a slow line."""
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(name, key if len(key) == 1 else None))
        await self.settle()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def click(self, words, times=1):
        y = next(y for y, line in enumerate(self.lines) if words in line)
        await self.pilot.click(offset=(self.lines[y].index(words), y), times=times)
        await self.settle()

    async def settle(self):
        quiet = 0
        while quiet < 2:
            await self.pilot.pause()
            await self.app.typeahead.drained()
            quiet = 0 if self._jobs else quiet + 1
            while self._jobs:
                await self._jobs.pop().wait()

    async def sees_in_time(self, words):
        deadline = time.monotonic() + 30
        while words not in self.screen:
            assert time.monotonic() < deadline, self.screen
            await self.pilot.pause(0.05)

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def screen(self):
        return "\n".join(self.lines)

    def styled(self, attribute):
        """The runs of text on screen that have a style, such as `underline`."""
        segments = (segment for strip in self.strips for segment in strip.simplify())
        return [s.text.strip() for s in segments if s.style and getattr(s.style, attribute)]


@pytest.fixture(autouse=True)
def one_collection():
    """Collect a test's garbage once, at its end. Otherwise that takes a fifth of its time."""
    gc.freeze()
    gc.disable()
    yield
    gc.enable()
    gc.collect()
    gc.unfreeze()


@pytest.fixture
def tui(repo, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("COLORFGBG", raising=False)

    @asynccontextmanager
    async def open_app(*keys, size=(140, 40), folder=repo, **options):
        app, jobs = SomnaApp(folder, **options), []
        run = app.engine.run

        async def noted(lane, work):
            done = asyncio.Event()
            jobs.extend([done] * (lane != "poll"))
            try:
                return await run(lane, work)
            finally:
                done.set()

        app.engine.run = noted
        with closing(app.engine):
            async with app.run_test(size=size, notifications=True) as pilot:
                user = User(pilot, jobs)
                await user.settle()
                await user.press(*keys)
                yield user

    return open_app
