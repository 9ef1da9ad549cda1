"""Overview: health, growth, and the working set as agents get it."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widgets import Static

from somna import Brain
from somna_tui.drawing.health import Health, overview, verbatim
from somna_tui.drawing.lines import Drawing
from somna_tui.pages.acting import NEW
from somna_tui.pages.page import Page
from somna_tui.widgets.scroll import Scroll


class OverviewPage(Page):
    AUTO_FOCUS = "#health"
    BINDINGS: ClassVar = [
        Binding("tab", "app.focus_next", "Other pane"),
        Binding("slash", "app.search", "Search"),
        NEW,
        Binding("M", "pull_model", "Get encoder", tooltip="Download it, and encode what is left."),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._health, self._brief = Static("Reading…"), Static()
        self._lacks_vectors = False
        self.loader(self._load_health)
        self.loader(self._load_brief)

    def body(self) -> ComposeResult:
        health = Scroll(self._health, id="health", classes="pane")
        brief = Scroll(self._brief, id="brief", classes="pane")
        health.border_title = "Health"
        brief.border_title = "What agents see at the start of a session"
        yield Container(health, brief, classes="split")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "pull_model" or self._lacks_vectors

    def action_pull_model(self) -> None:
        async def pull() -> None:
            result = await self.app.write(lambda brain: brain.pull_model(), "chore")
            self.app.tell(f"{result.model} is ready.")

        self.app.attempt(pull, is_long=True)

    async def _load_health(self) -> None:
        def read(brain: Brain) -> Health:
            return Health(brain.status(), brain.review(limit=0), brain.growth())

        health = await self.app.engine.run("survey", read)
        self._health.update(Drawing(partial(overview, health)))
        status = health.status
        self._lacks_vectors = not status.model or any(s.unencoded for s in status.stores)
        self.refresh_bindings()

    async def _load_brief(self) -> None:
        found = await self.app.engine.run("look", lambda brain: brain.brief())
        self._brief.update(Drawing(partial(verbatim, found.markdown)))
