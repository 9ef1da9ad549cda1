"""Work: what is ready, under way and blocked, beside all that an agent would be given for it."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widgets import Static

from somna import Brain, Memory
from somna.api.base import Status
from somna.api.results import ContextResult, TasksResult, WorkResult
from somna_tui.drawing import board
from somna_tui.drawing.lines import Drawing
from somna_tui.drawing.prose import prose
from somna_tui.drawing.rows import remark
from somna_tui.pages.acting import UNDO, ActingPage, memory_keys
from somna_tui.widgets.rows import Rows
from somna_tui.widgets.scroll import Scroll

BUDGETS = (250, 500, 1000, 2000, 4000, 8000, 16_000)
_EMPTY = "No task is open. N writes one, and K on any screen makes a memory a task."


class WorkPage(ActingPage):
    AUTO_FOCUS = "#board"
    no_subject = "Point at a task first."
    BINDINGS: ClassVar = [
        Binding("s", "set('doing')", "Start", tooltip="Claim the task, and start its clock."),
        Binding("d", "set('done')", "Done", tooltip="Finish it."),
        Binding("b", "set('todo')", "Put back", tooltip="Stop its clock, for anyone to take it."),
        Binding("D", "set('dropped')", "Drop", False, tooltip="It will not be done."),
        Binding("A", "archive", "Archive", False, tooltip="Put it away, whatever its status."),
        Binding("W", "ask('due')", "Due", False, tooltip="Say when it is due."),
        Binding("a", "ask('assignee')", "Assign", False, tooltip="Say whom it is for."),
        Binding("N", "app.new('todo')", "New", tooltip="Write a new task."),
        Binding("v", "toggle_view", "Trees", tooltip="Switch between the lists and the trees."),
        Binding("plus", "budget(1)", "Budget", key_display="+-", tooltip="Double the budget."),
        Binding("minus", "budget(-1)", "Less budget", False, tooltip="Halve it."),
        *memory_keys("l"),
        UNDO,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._board: Rows[str] = Rows(id="board", classes="pane")
        self._text = Static()
        self._bundle = Scroll(self._text, id="bundle", classes="pane")
        self._budget = BUDGETS.index(4000)
        self._has_trees = False
        self._wanted: str | None = None
        self._unseen: str | None = None  # What the cursor was on, if this view does not show it.
        self._shown: ContextResult | None = None
        self._lister = self.steering = self.loader(self._load_board)
        self._bundler = self.loader(self._load_bundle)

    @property
    def subject(self) -> str | None:
        return self._board.chosen

    def body(self) -> ComposeResult:
        self._board.border_title = "Tasks"
        yield Container(self._board, self._bundle, classes="split")

    def point_at(self, memory_id: str) -> None:
        self._wanted = memory_id
        self._lister.request(awaited=True)

    def on_option_list_option_highlighted(self) -> None:
        self._bundler.request()

    async def on_option_list_option_selected(self) -> None:
        await self.app.open_memory(self.subject)

    def action_set(self, status: Status) -> None:
        def change(brain: Brain, memory: Memory) -> str:
            brain.task(memory.id, status)
            return status.capitalize()

        self.act(partial(self.change, change=change))

    def action_archive(self) -> None:
        def change(brain: Brain, memory: Memory) -> str:
            brain.archive(memory.id)
            return "Archived"

        self.act(partial(self.change, change=change))

    def action_ask(self, field: str) -> None:
        from somna_tui.dialogs.prompt import Prompt

        async def ask(memory_id: str) -> None:
            def save(brain: Brain, typed: str) -> None:
                brain.call("task", {"id": memory_id, field: typed.strip()})

            hint = (
                "2026-03-14, tomorrow or in 2 weeks." if field == "due" else "A person or an agent."
            )
            self.app.push_screen(
                Prompt(field.capitalize(), f"{hint} Leave it empty for none.", "", save)
            )

        self.act(ask)

    def action_toggle_view(self) -> None:
        self._has_trees = not self._has_trees
        self._wanted = self._unseen or self.subject
        self._lister.request(awaited=True)

    def action_budget(self, step: int) -> None:
        self._budget = min(max(self._budget + step, 0), len(BUDGETS) - 1)
        self._bundler.request()

    async def _load_board(self) -> None:
        def read(brain: Brain) -> tuple[TasksResult, WorkResult]:
            everywhere = self.app.engine.all_projects
            return brain.tasks(all_projects=everywhere), brain.work(all_projects=everywhere)

        wanted, self._wanted = self._wanted, None
        tasks, work = await self.app.engine.run("look", read)
        rows = list(board.as_trees(tasks) if self._has_trees else board.by_stage(tasks))
        self._board.show([*(rows if tasks.tasks else [remark(_EMPTY)]), *board.time_spent(work)])
        if wanted:
            key = next((row.key for row in self._board.rows if row.value == wanted), None)
            if key:
                self._board.point_at(key)
            self._unseen = None if key else wanted
        if self.subject is None:  # Otherwise the highlight requested it.
            self._bundler.request()

    async def _load_bundle(self) -> None:
        task_id, budget = self.subject, BUDGETS[self._budget]
        self._bundle.display = task_id is not None
        if task_id is None:
            return

        def read(brain: Brain) -> ContextResult:
            return brain.context(brain.show(task_id).memory.id, budget)

        found = await self.app.engine.run("search", read)
        self._bundle.border_title = f"Its bundle: {found.tokens:,} of {budget:,} tokens"
        if found != self._shown:
            self._text.update(Drawing(partial(prose, found.markdown)))
            if not self._shown or found.ids[:1] != self._shown.ids[:1]:
                self._bundle.scroll_home(animate=False)
            self._shown = found
