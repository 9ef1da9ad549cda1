"""Graph: walk from memory to memory, or start from a group."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widgets import OptionList

from somna import Brain, SomnaError
from somna_tui.drawing.map import Node, around_code, around_memory
from somna_tui.drawing.rows import Row, remark
from somna_tui.pages.acting import UNDO, ActingPage, memory_keys
from somna_tui.phrases import counted
from somna_tui.query import CURRENT
from somna_tui.widgets.groups import Fork, Groups
from somna_tui.widgets.rows import Rows

MOST_EXPLORED = 8  # Neighbours whose own neighbours are shown.


class GraphPage(ActingPage):
    AUTO_FOCUS = "#map"
    BINDINGS: ClassVar = [
        Binding(
            "right",
            "walk",
            "Walk",
            priority=True,
            tooltip="Make it the centre. On the centre: open it.",
        ),
        Binding(
            "left,backspace", "back", "Back", priority=True, tooltip="Return to the centre before."
        ),
        Binding("tab", "app.focus_next", "Groups", tooltip="Move between the map and the groups."),
        *memory_keys("celo"),
        UNDO,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._trail: list[Node] = []
        self._drawn: Node | None = None
        self._map: Rows[Node] = Rows(id="map", classes="pane")
        self._groups = Groups()
        self._mapper = self.steering = self.loader(self._load_map)
        self._grouper = self.loader(self._groups.load)

    @property
    def subject(self) -> str | None:
        if self.focused is self._groups:
            return self._groups.chosen if isinstance(self._groups.chosen, str) else None
        node = self._map.chosen
        return node.name if node and not node.is_code else None

    def body(self) -> ComposeResult:
        yield Container(self._groups, self._map, classes="split")

    def arrive(self, subject: str | None) -> None:
        if subject and len(self._trail) <= 1:
            self._start_at(subject)

    def point_at(self, memory_id: str) -> None:
        self._walk_to(Node(memory_id))
        self._map.focus()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self._groups and self.focused is self._groups and self.subject:
            self._start_at(self.subject)

    async def on_option_list_option_selected(self) -> None:
        await self.action_walk()

    async def action_walk(self) -> None:
        node = self._map.chosen
        if self.focused is self._groups and isinstance(self._groups.chosen, Fork):
            self._groups.toggle(self._groups.chosen)
            self._grouper.request(awaited=True)
        elif self.focused is self._groups:
            self._map.focus()
        elif node and node != self._drawn:
            self._walk_to(node)
        else:
            await self.app.open_memory(self.subject)

    def action_back(self) -> None:
        if len(self._trail) > 1:
            self._trail.pop()
            self._mapper.request(awaited=True)
        else:
            self._groups.focus()

    def _start_at(self, memory_id: str) -> None:
        self._trail.clear()
        self._walk_to(Node(memory_id))

    def _walk_to(self, node: Node) -> None:
        if self._trail[-1:] != [node]:
            self._trail.append(node)
        self._mapper.request(awaited=True)

    async def _load_map(self) -> None:
        if not self._trail:
            newest = await self.app.engine.run(
                "look", lambda brain: brain.list(all=True, states=CURRENT, limit=1).memories
            )
            self._trail = self._trail or [Node(memory.id) for memory in newest]
        if not self._trail:
            self._map.show([remark("There is nothing to draw yet. n writes a memory.")])
            return
        centre, steps = self._trail[-1], len(self._trail) - 1
        try:
            rows = await self.app.engine.run("look", lambda brain: _surroundings(brain, centre))
        except SomnaError as error:
            if error.code != "not_found":
                raise
            rows = [remark(error.message)]
        self._map.show(rows, anew=centre != self._drawn)
        if centre != self._drawn:
            self._map.point_at("centre")
        self._drawn = centre
        distance = f", {counted(steps, 'step')} on" if steps else ""
        self._map.border_title = f"Neighbourhood{distance}"


def _surroundings(brain: Brain, centre: Node) -> list[Row[Node]]:
    if centre.is_code:
        return list(around_code(centre.name, brain.about(centre.name).memories))
    near = brain.neighbours(centre.name)
    explored = (each.memory.id for each in near.neighbours[:MOST_EXPLORED])
    return list(around_memory(near, {i: brain.neighbours(i).neighbours for i in explored}))
