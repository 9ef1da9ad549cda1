"""Narrow what Recall shows."""

from typing import ClassVar, get_args

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Label

from somna import Brain
from somna.api.base import Kind, Scope, State
from somna_tui.dialogs.dialog import Dialog
from somna_tui.dialogs.prompt import split_list
from somna_tui.drawing.memories import SHAPES
from somna_tui.query import Filters, Query
from somna_tui.widgets.line import Line
from somna_tui.widgets.ticks import Ticks

_STORES: dict[Scope, str] = {"project": "the project's", "user": "yours"}


class FilterForm(Dialog[Filters]):
    BINDINGS: ClassVar = [
        Binding("enter", "apply", "Apply", priority=True),
        Binding("ctrl+x", "clear", "Clear all", priority=True),
        Binding("tab", "app.focus_next", "Next"),
    ]

    def __init__(self, now: Filters) -> None:
        super().__init__("Filters")
        kinds = {kind: f"{SHAPES[kind]} {kind}" for kind in get_args(Kind)}
        self._kinds: Ticks[Kind] = Ticks(kinds, now.kinds)
        self._states: Ticks[State] = Ticks({state: state for state in get_args(State)}, now.states)
        self._tags = Line(", ".join(now.tags), "with commas", compact=True)
        self._since = Line(now.since, "such as 2 weeks ago", compact=True)
        self._stores: Ticks[Scope] = Ticks(_STORES, [now.scope] if now.scope else [])
        self._pinned = Ticks({True: "only pinned"}, [now.pinned])

    def body(self) -> ComposeResult:
        yield Horizontal(
            Vertical(Label("Kinds"), self._kinds),
            Vertical(Label("States"), self._states, Label("Stores"), self._stores, self._pinned),
            Vertical(Label("Tags"), self._tags, Label("True since"), self._since),
        )

    def action_clear(self) -> None:
        self.dismiss(Filters())

    def action_apply(self) -> None:
        stores = self._stores.ticked
        filters = Filters(
            kinds=self._kinds.ticked,
            tags=split_list(self._tags.value),
            states=self._states.ticked,
            scope=stores[0] if len(stores) == 1 else None,
            since=self._since.value.strip() or None,
            pinned=bool(self._pinned.ticked),
        )

        def check(brain: Brain) -> Filters:
            Query(filters=filters).run(brain, pages=0)
            return filters

        self.submit(check, "look")
