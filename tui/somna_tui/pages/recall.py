"""Recall: results as you type, beside the one under the cursor."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.widgets import Input, OptionList

from somna import Brain, Hit, SomnaError, clock, dates
from somna.text.inert import excerpt
from somna_tui.drawing.emphasis import matched_by
from somna_tui.drawing.lines import WARNING, Drawing, joined, one_line, text
from somna_tui.drawing.memories import entry
from somna_tui.drawing.rows import Row, remark
from somna_tui.pages.acting import NEW, UNDO, ActingPage, memory_keys
from somna_tui.pages.page import WIDE
from somna_tui.pages.welcome import Offer, Welcome, welcome
from somna_tui.phrases import counted, day
from somna_tui.query import PAGE, Filters, Found, Query
from somna_tui.widgets.detail import Detail
from somna_tui.widgets.rows import Rows
from somna_tui.widgets.search import SearchBox, search_keys

NEAR_THE_END = 20  # Rows from the last, at which browsing fetches another page.


class RecallBox(SearchBox):
    BINDINGS: ClassVar = search_keys(
        Binding("ctrl+f", "screen.filter", "Filter"), Binding("ctrl+t", "screen.date", "As of")
    )


class RecallPage(ActingPage):
    AUTO_FOCUS = "#search"
    BINDINGS: ClassVar = [
        Binding("slash", "app.search", "Search"),
        *memory_keys("ceptlx"),
        NEW,
        UNDO,
        Binding("f", "filter", "Filter", tooltip="Narrow by kind, tag, state, store or age."),
        Binding("d", "date", "As of", False, tooltip="See the memory as it was on a date."),
        Binding("[", "step(-1)", "Day before", False, tooltip="Move that date back by a day."),
        Binding("]", "step(1)", "Day after", False, tooltip="Move it on by a day."),
        Binding("{", "step(-30)", "Month before", False, tooltip="Move it back by 30 days."),
        Binding("}", "step(30)", "Month after", False, tooltip="Move it on by 30 days."),
        Binding("escape", "back", "Clear", False, tooltip="Drop the words, then date and filters."),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._query, self._pages = Query(), 1
        self._shown: tuple[Query, Found, Welcome | None] | None = None
        self._wanted: str | None = None
        self._is_warm = False
        self._results: Rows[Any] = Rows(id="results", classes="pane")
        self._search = RecallBox(self._results, "Ask a question, or type a word or a name")
        self._detail = Detail(whole=False)
        self._searcher = self.steering = self.loader(self._find)
        self._inspector = self.loader(self._inspect)

    @property
    def subject(self) -> str | None:
        chosen = self._results.chosen
        return self._detail.link or (chosen.memory.id if isinstance(chosen, Hit) else None)

    def body(self) -> ComposeResult:
        yield self._search
        yield Container(self._results, self._detail, classes="split")

    def point_at(self, memory_id: str) -> None:
        if not self._results.point_at(memory_id):
            self._wanted = memory_id
            self._searcher.request(awaited=True)

    def reveal(self, memory_ids: Sequence[str]) -> None:
        if memory_ids:
            self.point_at(memory_ids[-1])

    def on_input_changed(self, event: Input.Changed) -> None:
        self._ask(self._query._replace(words=event.value.strip()))

    def on_input_submitted(self) -> None:
        self._results.focus()
        if isinstance(self._results.chosen, Offer):
            self._results.action_select()

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.call_after_refresh(self._inspector.request)  # The list is drawn first.
        found = self._shown[1] if self._shown else Found([], 0)
        if len(found.hits) < min(found.total, event.option_index + NEAR_THE_END):
            self._pages = len(found.hits) // PAGE + 1
            self._searcher.request()

    async def on_option_list_option_selected(self) -> None:
        from somna_tui.pages.memory import MemoryPage

        match self._results.chosen:
            case Offer(action=action):
                await self.run_action(action)
            case Hit() as hit:
                self.app.push_screen(MemoryPage(hit.memory.id, hit))

    def on_resize(self) -> None:
        self._draw(anew=False)

    def action_back(self) -> None:
        if self.focused is not self._results:
            self._results.focus()
        elif self._search.value:
            self._search.value = ""
        else:
            self._ask(Query())

    def action_filter(self) -> None:
        from somna_tui.dialogs.filters import FilterForm

        def apply(filters: Filters | None) -> None:
            self._ask(self._query if filters is None else self._query._replace(filters=filters))

        self.app.push_screen(FilterForm(self._query.filters), apply)

    def action_date(self) -> None:
        from somna_tui.dialogs.prompt import Prompt

        def check(brain: Brain, typed: str) -> None:
            brain.list(at=typed.strip() or None, limit=0)

        def apply(typed: str | None) -> None:
            if typed is not None:
                self._ask(self._query._replace(at=typed.strip() or None))

        hint = "2026-03-14, yesterday or 3 weeks ago. Leave it empty for today."
        self.app.push_screen(Prompt("As of", hint, self._query.at or "", check, "look"), apply)

    def action_step(self, days: int) -> None:
        now = clock.now()
        at = clock.to_datetime(dates.parse(self._query.at or "now", "start", "at", now))
        date = (at.astimezone().date() + timedelta(days)).isoformat()
        try:
            dates.parse(date, "start", "at", now)
        except SomnaError:
            self.app.tell("The date cannot go back that far.", "warning")
        else:
            self._ask(self._query._replace(at=date if date < day(clock.to_datetime(now)) else None))

    async def action_history(self) -> None:
        await self.app.run_action(("app", "history", (self._query.words,)))

    def action_init(self) -> None:
        async def set_up() -> None:
            made = await self.app.write(lambda brain: brain.init(), "chore")
            self.app.tell(f"Somna is set up. {made.model_note or ''}")

        self.app.attempt(set_up, is_long=True)

    def action_receive(self) -> None:
        async def receive() -> None:
            got = await self.app.write(lambda brain: brain.sync(receive_only=True), "chore")
            news = f"{counted(got.unvetted)} wait in the review." if got.unvetted else "Synced."
            self.app.tell(news if got.received else f"Nobody has shared any on {got.remote}.")

        self.app.attempt(receive, is_long=True)

    def action_ingest(self) -> None:
        from somna_tui.dialogs.notice import Notice

        async def propose() -> None:
            found = await self.app.engine.run("look", lambda brain: brain.ingest())
            facts = "\n".join(f"• {proposal.text}" for proposal in found.proposals)
            if await self.app.push_screen_wait(Notice("Store these facts?", facts, "Store them")):
                await self.app.write(lambda brain: brain.ingest(apply=True))

        self.app.attempt(propose)

    def _ask(self, query: Query) -> None:
        if query != self._query:
            self._query, self._pages = query, 1
            self._searcher.request(awaited=True)

    async def _find(self) -> None:
        query, pages, wanted, self._wanted = self._query, self._pages, self._wanted, None

        def work(brain: Brain) -> tuple[Query, Found, Welcome | None]:
            everywhere = self.app.engine.all_projects
            found = query._replace(all_projects=everywhere).run(brain, pages)
            may_be_new = query == Query() and all(h.memory.scope == "user" for h in found.hits)
            return query, found, welcome(brain) if may_be_new else None

        waiting = self.set_timer(0.2, lambda: setattr(self._results, "border_title", "Looking…"))
        try:
            answer = await self.app.engine.run("search" if query.words else "look", work)
        finally:
            waiting.stop()
        is_new, self._shown = not self._shown or self._shown[0] != query, answer
        self._draw(anew=is_new)
        if wanted:
            self._results.point_at(wanted)
        if not self._is_warm:
            self._is_warm = True
            self.call_after_refresh(self.run_worker, self._warm_up)

    async def _warm_up(self) -> None:
        """Load the encoder and the vectors before the first question needs them."""
        with suppress(SomnaError):
            await self.app.engine.run("search", lambda brain: brain.recall("somna", 0))

    async def _inspect(self) -> None:
        if isinstance(hit := self._results.chosen, Hit):
            await self._detail.load(hit.memory.id, hit)
        else:
            self._detail.say("")

    def _draw(self, *, anew: bool) -> None:
        if not self._shown:
            return
        query, found, greeting = self._shown
        rows: list[Row[Any]] = [*(greeting.rows() if greeting else ())]
        for passage in found.history[:1]:
            rows.append(Offer("history", "History may answer", excerpt(passage.match, 200)).row())
        rows += map(self._row, found.hits)
        self._results.show(rows or [remark(_nothing(query))], anew=anew)
        self._results.border_title = "Welcome" if greeting else _summary(query, found)
        self._detail.display = not greeting
        past = one_line(f"As of {query.at}" if query.at else "", f"bold {WARNING}")
        self._search.border_title = joined(past, one_line(str(query.filters)), by=" · ")
        self._search.set_class(bool(query.at), "past")
        if not found.hits:
            self._inspector.request()

    def _row(self, hit: Hit) -> Row[Hit]:
        tall = self.size.width >= WIDE

        def draw(width: int) -> Iterator[Content]:
            return entry(
                hit.memory,
                width,
                tall=tall,
                weak=hit.weak,
                marker=matched_by(hit),
                passage=hit.passage,
            )

        return Row(hit.memory.id, hit, Drawing(draw, 2 if tall else 1))


def _summary(query: Query, found: Found) -> Content:
    if not query.words:
        return text(counted(found.total) + (", newest first" if found.total > 1 else ""))
    if found.hits and not found.confident:
        return text("No likely answer; these are the closest", WARNING)
    return text(counted(found.total, "hit"))


def _nothing(query: Query) -> str:
    if query._replace(words="") != Query():
        return "Nothing matches with this date and these filters. Escape clears them in turn."
    if query.words:
        return "Nothing is known about that. ctrl+n writes a new memory."
    return "No memory is current. The filters (ctrl+f) can show forgotten ones and history."
