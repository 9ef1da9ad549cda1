"""The memories as a tree: by theme, by folder and by project."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from textual import getters

from somna import Brain
from somna.api.results import Group
from somna_tui.drawing.lines import HEADING, MUTED, Drawing, one_line, spread, text
from somna_tui.drawing.memories import label
from somna_tui.drawing.rows import Row, line_row, remark
from somna_tui.shell import Shell
from somna_tui.widgets.rows import Rows

Way = Literal["theme", "folder", "project"]

# Each way to group, and what to say when it has no groups.
WAYS: dict[Way, str] = {
    "theme": "Dreams find them.",
    "folder": "No memory is tied to code.",
    "project": "There is no store.",
}


class Fork(NamedTuple):
    """A row that opens: a way to group, or one of its groups."""

    way: Way
    key: str | None = None


class Groups(Rows[Fork | str]):
    """A row's value is a fork, or a memory's id."""

    app = getters.app(Shell)

    def __init__(self) -> None:
        super().__init__(id="groups", classes="pane")
        self.border_title = "Groups"
        self._open = {Fork(way) for way in WAYS}

    def toggle(self, fork: Fork) -> None:
        self._open ^= {fork}

    async def load(self) -> None:
        engine, opened = self.app.engine, frozenset(self._open)
        rows = await engine.run("survey", lambda b: list(_rows(b, opened, engine.all_projects)))
        self.show(rows)


def _rows(brain: Brain, opened: frozenset[Fork], everywhere: bool) -> Iterator[Row[Fork | str]]:
    for way, emptiness in WAYS.items():
        is_open = Fork(way) in opened
        yield line_row(way, Fork(way), text(f"{_arrow(is_open)} By {way}", HEADING))
        groups = brain.groups(way, all_projects=everywhere).groups if is_open else []
        if is_open and not groups:
            yield remark(f"  {emptiness}")
        for group in groups:
            fork = Fork(way, group.key)
            yield _group(fork, group, is_open=fork in opened)
            for whole in (
                brain.groups(*fork, all_projects=everywhere).groups if fork in opened else ()
            ):
                for memory in whole.memories:
                    yield line_row(f"{fork} {memory.id}", memory.id, label(memory).pad_left(4))
                if more := whole.size - len(whole.memories):
                    yield remark(f"    and {more:,} more")


def _group(fork: Fork, group: Group, *, is_open: bool) -> Row[Fork | str]:
    name, size = text(f"  {_arrow(is_open)} ", MUTED) + one_line(group.name), f"{group.size:,}"
    return Row(str(fork), fork, Drawing(lambda width: [spread(name, text(size, MUTED), width)], 1))


def _arrow(is_open: bool) -> str:
    return "▾" if is_open else "▸"
