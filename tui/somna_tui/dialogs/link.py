"""Find the memory to link to, and say how the two are related."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.suggester import SuggestFromList
from textual.widgets import Input, Label, Static

from somna import Brain, Memory
from somna.text.inert import excerpt
from somna_tui.dialogs.dialog import Dialog
from somna_tui.drawing.lines import Drawing
from somna_tui.drawing.memories import label
from somna_tui.drawing.rows import line_row, remark
from somna_tui.loader import Loader
from somna_tui.query import Query
from somna_tui.widgets.line import Line
from somna_tui.widgets.rows import Rows
from somna_tui.widgets.search import Finder

RELATIONS = ("relates to", "depends on", "context for", "supersedes", "conflicts with")


class LinkPicker(Dialog[str]):
    AUTO_FOCUS = "#search"
    BINDINGS: ClassVar = [
        Binding("enter", "link", "Link", priority=True),
        Binding("ctrl+r", "next_relation", "Next relation"),
    ]

    def __init__(self, source: Memory) -> None:
        super().__init__("Link")
        self._source = source
        self._relation = Line(RELATIONS[0], compact=True, suggester=SuggestFromList(RELATIONS))
        self._targets: Rows[str] = Rows(classes="pane")
        self._search = Finder(self._targets, "Search for the other memory")
        self._loader = Loader(
            self, self._find, lambda trouble: self.refuse(trouble) if trouble else None
        )

    def body(self) -> ComposeResult:
        yield Static(Drawing(lambda width: [label(self._source)]))
        yield Horizontal(Label("  ╰─ "), self._relation, id="relation")
        yield self._search
        yield self._targets

    def on_mount(self) -> None:
        self._loader.request(awaited=True)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self._search:
            self._loader.request(awaited=True)

    def on_option_list_option_selected(self) -> None:
        self.action_link()

    def action_next_relation(self) -> None:
        now = self._relation.value
        place = RELATIONS.index(now) + 1 if now in RELATIONS else 0
        self._relation.value = RELATIONS[place % len(RELATIONS)]

    def action_link(self) -> None:
        target, relation = self._targets.chosen, self._relation.value
        if target is None:
            self.refuse("Find the other memory first.")
            return

        def link(brain: Brain) -> str:
            brain.link(self._source.id, target, relation)
            other = excerpt(brain.show(target).memory.text, 36)
            self.app.notify(f"Linked: {excerpt(relation, 20)} {other}  (u undoes it)", markup=False)
            return target

        self.submit(link)

    async def _find(self) -> None:
        """Search for the typed words; without any, list similar, then new memories."""
        typed = self._search.value.strip()

        def find(brain: Brain) -> list[Memory]:
            brain.show(self._source.id)  # So that this runs in the project that has it.
            queries = [Query(typed)] if typed else [Query(excerpt(self._source.text, 500)), Query()]
            found = {
                hit.memory.id: hit.memory for query in queries for hit in query.run(brain).hits
            }
            return [memory for memory in found.values() if memory.id != self._source.id]

        rows = [line_row(m.id, m.id, label(m)) for m in await self.app.engine.run("search", find)]
        self._targets.show(rows or [remark("No other memory matches.")], anew=True)
