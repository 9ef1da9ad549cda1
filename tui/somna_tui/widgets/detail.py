"""The pane that shows one memory, with links to follow."""

from collections.abc import Iterator

from textual import getters
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList, Static

from somna import Hit, Memory, SomnaError
from somna.api.results import WhyResult
from somna_tui.drawing import detail
from somna_tui.drawing.lines import MUTED, Drawing, one_line, paragraph, section
from somna_tui.drawing.map import leads_to
from somna_tui.drawing.memories import label
from somna_tui.drawing.rows import Row, line_row
from somna_tui.phrases import day
from somna_tui.shell import Shell
from somna_tui.widgets.rows import Rows
from somna_tui.widgets.scroll import Scroll

MOST_LINKS = 30


class Detail(Scroll):
    app = getters.app(Shell)

    def __init__(self, *, whole: bool) -> None:
        super().__init__(id="detail", classes="pane")
        self._whole = whole
        self._shown: tuple[WhyResult, Hit | None] | None = None
        self._content, self._background = Static(), Static()
        self._links: Rows[str] = Rows(classes="bare links")
        self._links.display = False

    @property
    def link(self) -> str | None:
        """The linked memory under the cursor, if the links have the focus."""
        return (
            self._links.chosen if self.is_attached and self.screen.focused is self._links else None
        )

    def compose(self) -> ComposeResult:
        yield from (self._content, self._links, self._background)

    async def load(self, memory_id: str, hit: Hit | None) -> None:
        try:
            self._show(await self.app.engine.run("look", lambda brain: brain.why(memory_id)), hit)
        except SomnaError as error:
            if error.code != "not_found":
                raise
            self.say(error.message)

    def _show(self, why: WhyResult, hit: Hit | None) -> None:
        if self._shown == (why, hit):
            return
        is_new = not self._shown or self._shown[0].memory.id != why.memory.id
        self._shown, links = (why, hit), list(_links(why))

        def draw(width: int) -> Iterator[Content]:
            yield from detail.content(why, hit, width, whole=self._whole)
            yield from section("Links", width, "tab here, enter follows") if links else ()

        self._content.update(Drawing(draw))
        self._links.show(links, anew=is_new)
        self._links.display = bool(links)
        self._background.update(Drawing(lambda width: detail.background(why, width)))
        if is_new:
            self.scroll_home(animate=False, immediate=True)

    def say(self, message: str) -> None:
        self._shown, self._links.display = None, False
        self._content.update(Drawing(paragraph(message)))
        self._background.update("")

    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        await self.app.open_memory(self._links.chosen)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        event.stop()


def _links(why: WhyResult) -> Iterator[Row[str]]:
    def row(relation: str, memory: Memory) -> Row[str]:
        lead = one_line(relation.replace("_", " "), MUTED)
        line = lead.pad_right(max(11 - lead.cell_length, 1)) + label(memory)
        return line_row(f"{relation} {memory.id}", memory.id, line)

    for version in why.lineage[::-1][:MOST_LINKS]:
        if version.id != why.memory.id:
            yield row(day(version.valid_from), version)
    for neighbour in why.neighbours[:MOST_LINKS]:
        link = neighbour.link
        arrow = "← " if leads_to(link, why.memory.id) else ""
        yield row(arrow + link.relation, neighbour.memory)
