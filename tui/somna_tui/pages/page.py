"""What every screen has: the tabs, the footer, and data that stays up to date."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from textual import getters
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Static

from somna_tui.drawing.lines import BAD, Drawing, paragraph
from somna_tui.loader import Loader
from somna_tui.shell import Shell
from somna_tui.widgets.footer import KeyFooter
from somna_tui.widgets.tabs import Tabs

WIDE = 110  # Columns from which panes stand side by side.


class Page(Screen[None]):
    app = getters.app(Shell)

    def __init__(self) -> None:
        super().__init__()
        self.loaders: list[Loader] = []
        self.steering: Loader | None = None  # The loader that fills the cursor's list.
        self._troubles: dict[int, str | None] = {}
        self._banner = Static(id="trouble")

    @property
    def subject(self) -> str | None:
        """The id of the memory that keys act on."""
        return None

    @property
    def cursor(self) -> object:
        """A value that changes whenever the keys' target does."""
        return self.subject

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def arrive(self, subject: str | None) -> None:
        """Called on a switch of screens, with the previous screen's subject."""

    def point_at(self, memory_id: str) -> None:
        """Bring a memory into view, if this screen can."""

    def reveal(self, memory_ids: Sequence[str]) -> None:
        """Called after a change to these memories is undone."""

    def compose(self) -> ComposeResult:
        yield Tabs()
        yield self._banner
        yield from self.body()
        yield KeyFooter()

    def loader(self, load: Callable[[], Awaitable[object]]) -> Loader:
        """Add a loader, run when the screen shows or the store or code may have changed."""
        self.loaders.append(Loader(self, load, partial(self._report, len(self.loaders))))
        return self.loaders[-1]

    def reload(self, *, awaited: bool = False) -> None:
        for loader in self.loaders:
            loader.request(awaited=awaited and loader is self.steering)

    def on_screen_resume(self) -> None:
        release = self.app.typeahead.hold(self, allows_typing=True)
        self.call_after_refresh(self.reload, awaited=True)  # The frame is drawn first.
        self.call_after_refresh(release)

    def _report(self, source: int, trouble: str | None) -> None:
        """A failure gets one dialog, and a banner for as long as it lasts."""
        if self._troubles.get(source) == trouble:
            return
        if trouble and trouble not in self._troubles.values() and self.is_current:
            self.app.complain(trouble)
        self._troubles[source] = trouble
        lasting = next(filter(None, self._troubles.values()), "")
        self._banner.update(Drawing(paragraph(lasting, BAD)))
        self._banner.display = bool(lasting)
