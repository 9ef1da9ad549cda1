"""The command palette: the screen's actions, the app's, the themes, and memories."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.dom import DOMNode
from textual.fuzzy import Matcher

from somna_tui.dialogs.dialog import Dialog
from somna_tui.drawing.lines import KEY, MUTED, joined, pad, text
from somna_tui.drawing.memories import label
from somna_tui.drawing.rows import Row, line_row, remark
from somna_tui.keys import Key, keys_of
from somna_tui.loader import Loader
from somna_tui.pages.page import Page
from somna_tui.widgets.rows import Rows
from somna_tui.widgets.search import Finder

MOST_MEMORIES = 8
SHORTEST_QUESTION = 3


class Command(NamedTuple):
    node: DOMNode
    action: str


class Palette(Dialog[None]):
    AUTO_FOCUS = "#search"
    BINDINGS: ClassVar = [Binding("enter", "run", "Run", priority=True)]

    def __init__(self, page: Page) -> None:
        super().__init__("Palette")
        self._page, self._cursor = page, page.cursor
        self._found: Rows[Command] = Rows(classes="pane")
        self._search = Finder(self._found, "An action, a theme or a memory")
        self._loader = Loader(self, self._find)

    def body(self) -> ComposeResult:
        yield from (self._search, self._found)

    def on_mount(self) -> None:
        self._loader.request(awaited=True)

    def on_input_changed(self) -> None:
        self._loader.request(awaited=True)

    def on_option_list_option_selected(self) -> None:
        self.action_run()

    def action_run(self) -> None:
        command = self._found.chosen
        if command and command.node is self._page and self._page.cursor != self._cursor:
            self.refuse("What was under the cursor has changed meanwhile. Escape, and look again.")
        elif command:
            self.dismiss()
            self.app.call_later(self.app.run_action, command.action, command.node)

    async def _find(self) -> None:
        typed = self._search.value.strip()
        rows = list(self._actions(typed))
        self._found.show(rows, anew=True)
        if len(typed) >= SHORTEST_QUESTION:
            found = await self.app.engine.run("search", lambda b: b.recall(typed, MOST_MEMORIES))
            for memory in (hit.memory for hit in found.hits if not hit.weak):
                opening = Command(self.app, f"open('{memory.id}')")
                rows.append(line_row(memory.id, opening, label(memory)))
        self._found.show(rows or [remark("Nothing matches.")])

    def _actions(self, typed: str) -> Iterator[Row[Command]]:
        themes = sorted(self.app.available_themes) if len(typed) >= SHORTEST_QUESTION else ()
        keys: list[tuple[DOMNode, Key]] = [
            *((node, key) for node in (self._page, self.app) for key in keys_of(node)),
            *((self.app, Key("", f"Theme: {name}", "", f"set_theme('{name}')")) for name in themes),
        ]

        def score(key: Key) -> float:
            return Matcher(typed).match(key.name) or (
                0.1 if typed.lower() in key.about.lower() else 0
            )

        ranked = sorted(keys, key=lambda each: -score(each[1])) if typed else keys
        for node, key in ranked:
            if key.action != "palette" and (not typed or score(key)):
                name = text(f"{key.name:<13}", "bold")
                line = joined(pad(text(key.keys, KEY), 6), name, text(key.about, MUTED), by=" ")
                yield line_row(key.action, Command(node, key.action), line)
