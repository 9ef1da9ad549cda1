"""The app: its screens, the keys that work everywhere, and watching the store."""

from __future__ import annotations

import os
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from textual.app import App
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Input

from somna import Brain, SomnaError
from somna.api.base import Status
from somna.text.inert import excerpt
from somna_tui import themes
from somna_tui.loader import Loader
from somna_tui.pages.page import WIDE, Page
from somna_tui.phrases import counted
from somna_tui.shell import Shell
from somna_tui.widgets.tabs import TABS

POLL_SECONDS = 0.25
_KEY_NAMES = {"enter": "enter", "backspace": "bksp"}  # Their symbols are hard to read.


def _page(name: str) -> Screen[Any]:
    """A screen's module is imported when it is first shown."""
    page: Page = getattr(import_module(f"somna_tui.pages.{name}"), f"{name.title()}Page")()
    return page


class SomnaApp(Shell):
    TITLE = "Somna"
    CSS_PATH = "somna.tcss"
    ALLOW_SELECT = False
    NOTIFICATION_TIMEOUT = 3
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    MODES: ClassVar = {name: partial(_page, name) for name in TABS}
    DEFAULT_MODE = "recall"
    ENABLE_COMMAND_PALETTE = False  # Its list lags behind the keys, so Somna has its own.
    BINDINGS: ClassVar = [
        *(
            Binding(str(number), f"go('{name}')", name.title(), False, tooltip=about)
            for number, (name, about) in enumerate(TABS.items(), 1)
        ),
        Binding("slash", "search", "Search", False, tooltip="Go to the search box."),
        Binding("n,ctrl+n", "new", "New", False, tooltip="Write a new memory."),
        Binding("u", "undo", "Undo", False, tooltip="Take back your last change here."),
        Binding("ctrl+p", "palette", "Palette", False, tooltip="Find any action or memory."),
        Binding("T", "toggle_theme", "Theme", False, tooltip="Switch between dark and light."),
        Binding("question_mark,f1", "help", "Help", False, tooltip="Keys, shapes and marks."),
        Binding("q,ctrl+c", "quit", "Quit", False, tooltip="Leave Somna."),
    ]

    def __init__(self, path: Path, *, all_projects: bool = False) -> None:
        # Left to itself, Textual answers NO_COLOR with shades of grey.
        super().__init__(path, ansi_color=True if "NO_COLOR" in os.environ else None)
        self.engine.all_projects = all_projects
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        chosen = themes.preferred()
        self._start_with(chosen if chosen in self.available_themes else themes.DARK.name)
        self.animation_level = "none"
        self._revision: str | None = None
        self._poller = Loader(self, self._poll)
        self._counter = Loader(self, self._count_questions)

    def _start_with(self, theme: str) -> None:
        """Setting `theme` would have all styles worked out a second time before the first frame."""
        self.set_reactive(App.theme, theme)
        self.stylesheet.set_variables(self.get_css_variables())
        is_dark = self.current_theme.dark
        self.update_classes({"-dark-mode": is_dark, "-light-mode": not is_dark}, update=False)

    @property
    def page(self) -> Page:
        return next(screen for screen in self.screen_stack[::-1] if isinstance(screen, Page))

    def on_ready(self) -> None:
        self._poller.request()
        self.set_interval(POLL_SECONDS, self._poller.request)
        self.watch(self, "theme", themes.remember, init=False)

    def on_app_focus(self) -> None:
        self.reload()

    def get_key_display(self, binding: Binding) -> str:
        return _KEY_NAMES.get(binding.key) or super().get_key_display(binding)

    def reload(self, *, awaited: bool = False) -> None:
        if self.is_running:
            self.page.reload(awaited=awaited)
            self._counter.request()

    async def action_go(self, name: str) -> None:
        subject = self.page.subject
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        await self.switch_mode(name)
        self.page.arrive(subject)

    async def action_search(self) -> None:
        await self.action_go("recall")
        self.page.query_one("#search").focus()

    async def action_graph(self, memory_id: str) -> None:
        await self.action_go("graph")
        self.page.point_at(memory_id)

    async def action_history(self, words: str) -> None:
        await self.action_go("history")
        self.page.query_one("#search", Input).value = words

    def action_open(self, memory_id: str) -> None:
        from somna_tui.pages.memory import MemoryPage

        self.push_screen(MemoryPage(memory_id))

    def action_new(self, status: Status | None = None) -> None:
        from somna_tui.dialogs.compose import NewMemory

        self.push_screen(
            NewMemory(status), lambda new_id: self.page.point_at(new_id) if new_id else None
        )

    def action_undo(self) -> None:
        """Undo the last change made in this window, never another writer's."""
        if not self.changes:
            self.tell("Nothing that you did here is left to undo.")
        elif change := self.changes.pop():
            self.attempt(partial(self._undo, change))
        else:
            self.tell("A revert cannot be undone. Another u undoes what you did before it.")

    def action_palette(self) -> None:
        from somna_tui.dialogs.palette import Palette

        self.push_screen(Palette(self.page))

    def action_set_theme(self, name: str) -> None:
        self.theme = name

    async def action_quit(self) -> None:
        from somna_tui.dialogs.dialog import Dialog

        if isinstance(self.screen, Dialog):
            self.screen.after_asking(self.exit)
        else:
            self.exit()

    def action_toggle_theme(self) -> None:
        self.theme = themes.LIGHT.name if self.current_theme.dark else themes.DARK.name

    def action_help(self) -> None:
        from somna_tui.dialogs.help import Help

        self.push_screen(Help(self.page))

    async def _undo(self, change: str) -> None:
        def undo(brain: Brain) -> tuple[list[str], str]:
            undone = brain.undo(change).undone
            if len(undone) != 1 or not undone[0].ids:
                return [], f"Undid {counted(len(undone), 'action')}."
            words = excerpt(brain.show(undone[0].ids[0]).memory.text, 48)
            return undone[0].ids, f"Undid {undone[0].action}: {words}"

        ids, news = await self.write(undo, undoable=False)
        self.tell(news)
        self.page.reveal(ids)

    async def _poll(self) -> None:
        try:
            seen = await self.engine.run("poll", lambda brain: brain.revision())
            self.root, revision = Path(seen.root), seen.revision
        except SomnaError as error:  # The screen's own load reports it.
            revision = error.message
        if revision != self._revision:
            self._revision = revision
            self.reload()
        for loader in (*self.page.loaders, self._counter):
            loader.request_if_due()

    async def _count_questions(self) -> None:
        self.waiting = await self.engine.run("count", lambda brain: brain.review(limit=0).total)
