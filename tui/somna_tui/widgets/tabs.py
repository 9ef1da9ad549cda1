"""The top line: the screens, the project, and any long work."""

from textual import events, getters
from textual.content import Content
from textual.style import Style
from textual.widget import Widget
from textual.widgets import Input

from somna_tui.drawing.lines import KEY, MUTED, WARNING, Drawing, clip, joined, one_line, text
from somna_tui.drawing.memories import LIVE
from somna_tui.drawing.plots import bar
from somna_tui.shell import Shell

TABS = {
    "recall": "Search and browse the memories.",
    "review": "Decide what waits for you.",
    "dreams": "Read, undo and run dreams.",
    "graph": "Walk from memory to memory.",
    "overview": "Health, growth, and what agents see.",
    "work": "Tasks, their time, and their bundles.",
    "history": "Search past sessions and commits.",
}
ROOMY = 100  # Columns from which the tabs stand further apart.


class Tabs(Widget):
    app = getters.app(Shell)

    def on_mount(self) -> None:
        for name in ("waiting", "progress", "root"):
            self.watch(self.app, name, self._redraw, init=False)
        self.watch(self.screen, "focused", self._redraw, init=False)

    def _redraw(self) -> None:
        self.refresh()

    def render(self) -> Drawing:
        return Drawing(lambda width: [self._line(width)], 1)

    def _line(self, width: int) -> Content:
        gap = " " if width >= ROOMY else ""
        tabs = joined(*(self._tab(number, name, gap) for number, name in enumerate(TABS, 1)))
        room = width - tabs.cell_length
        aside = clip(self._activity() or self._hints(room), room - 1)
        return tabs + aside.pad_left(max(room - aside.cell_length - 1, 0))

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            self.app.call_later(self.app.run_action, action)  # It may close this screen.

    def _tab(self, number: int, name: str, gap: str) -> Content:
        count = self.app.waiting if name == "review" else 0
        badge = f" ({count:,})" if count else ""
        if name == self.app.current_mode:
            tab = text(f"{gap}{number} {name.title()}{badge}{gap}", "bold reverse $primary")
            tab = tab if gap else tab.pad_left(1)
        else:
            tab = joined(text(f" {number} ", KEY), name.title(), text(badge, WARNING), gap)
        return _button(tab, f"go('{name}')")

    def _activity(self) -> Content:
        if not self.app.progress:
            return Content()
        activity, done, total = self.app.progress
        return joined(bar(done / (total or 1), 8, LIVE), one_line(activity), by=" ")

    def _hints(self, room: int) -> Content:
        help_key = _button(text("? ", KEY) + "help", "help")
        palette = _button(text("^p ", KEY) + "palette", "palette")
        project = one_line(self.app.root.name, MUTED)
        # In the search box, digits are typed.
        way = text("esc", KEY) + text(", ", MUTED) + text(f"1-{len(TABS)}", KEY)
        first = way if isinstance(self.screen.focused, Input) else palette
        choices = (
            [project, first, help_key],
            [first, help_key],
            [way if first is way else help_key],
        )
        lines = [joined(*parts, by="  ") for parts in choices]
        return next((line for line in lines if line.cell_length < room - 1), lines[-1])


def _button(label: Content, action: str) -> Content:
    return label.stylize(Style.from_meta({"action": action}))
