"""History: search past sessions and commits, and keep what they concluded."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static

from somna import Brain, SomnaError
from somna.api.quoting import short_ref
from somna.api.results import Passage, Quote
from somna_tui.dialogs.notice import Notice
from somna_tui.drawing import passages
from somna_tui.drawing.lines import WARNING, Drawing, one_line, text
from somna_tui.drawing.rows import Row, remark
from somna_tui.pages.acting import UNDO
from somna_tui.pages.page import WIDE, Page
from somna_tui.pages.welcome import Offer, Welcome
from somna_tui.phrases import counted, history_note
from somna_tui.widgets.rows import Rows
from somna_tui.widgets.scroll import Scroll
from somna_tui.widgets.search import SearchBox, search_keys

MOST_HITS = 10
HITS_TOKENS = 5000  # For all the hits together.
THREAD_TOKENS = 8000
SCAN_SECONDS = 20
FEWEST_WORDS = 5  # A shorter quotation, such as "Done.", concludes nothing.

_UNSCANNED = Welcome(
    "No history has been read here.",
    [Offer("scan", "Scan (s)", "Makes past commits and agents' sessions searchable. Asks first.")],
)
_CONSENT = (
    "Somna will read this project's commits, and the transcripts of the coding agents' sessions "
    "that ran in it. It keeps what was said in a file on this machine, and adds later sessions. "
    "Your agents can search it, and are given quotations from it.\n\n"
    f"A scan stops after about {SCAN_SECONDS} seconds, and the next one goes on. "
    "`somna scan --erase` deletes the history and stops the reading."
)


class Answer(NamedTuple):
    words: str
    hits: list[Passage]
    remark: str  # What to say if there are no hits.
    is_scanned: bool = True


class HistoryBox(SearchBox):
    BINDINGS: ClassVar = search_keys(
        Binding("ctrl+r", "screen.remember", "Remember"), Binding("ctrl+s", "screen.scan", "Scan")
    )


class HistoryPage(Page):
    AUTO_FOCUS = "#results"  # The search box takes over once it is known that there is a history.
    BINDINGS: ClassVar = [
        Binding("slash", "search", "Search"),
        Binding("r", "remember", "Remember", tooltip="Make a memory of the passage's conclusion."),
        Binding("m", "more", "More", tooltip="Read more of the passage's thread."),
        Binding("s", "scan", "Scan", tooltip="Read commits and agents' transcripts."),
        UNDO,
        Binding("escape", "back", "Clear", False, tooltip="Go to the hits, then drop the words."),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._shown: Answer | None = None
        self._threads: dict[str, list[Quote]] = {}  # Of the shown hits that were opened, by ref.
        self._is_scanning = False
        self._results: Rows[Passage | Offer] = Rows(id="results", classes="pane")
        self._search = HistoryBox(self._results, "Ask what happened, or paste an error or a ref")
        self._quotations = Static()
        self._detail = Scroll(self._quotations, id="detail", classes="pane")
        self._search.display = self._detail.display = False
        self._searcher = self.steering = self.loader(self._find)

    @property
    def _passage(self) -> Passage | None:
        chosen = self._results.chosen
        return chosen if isinstance(chosen, Passage) else None

    @property
    def cursor(self) -> object:
        return self._passage and self._passage.ref

    def body(self) -> ComposeResult:
        self._detail.border_title = "What was said then; it may be outdated"
        yield self._search
        yield Container(self._results, self._detail, classes="split")

    def on_input_changed(self) -> None:
        self._searcher.request(awaited=True)

    def on_input_submitted(self) -> None:
        self._results.focus()

    def on_option_list_option_highlighted(self) -> None:
        self._draw_passage()
        self._detail.scroll_home(animate=False, immediate=True)

    def on_option_list_option_selected(self) -> None:
        if self._passage:
            self.action_more()
        else:
            self.action_scan()

    def on_resize(self) -> None:
        self._draw(anew=False)

    def action_search(self) -> None:
        if self._search.display:
            self._search.focus()
        else:
            self.app.tell("There is nothing to search yet. s scans.", "warning")

    def action_back(self) -> None:
        if self.focused is not self._results:
            self._results.focus()
        else:
            self._search.value = ""

    def action_remember(self) -> None:
        from somna_tui.dialogs.compose import NewMemory

        if passage := self._passage:
            self.app.push_screen(NewMemory(None, conclusion(passage), short_ref(passage.ref)))
        else:
            self.app.tell("Point at a passage first.", "warning")

    def action_more(self) -> None:
        async def read(ref: str) -> None:
            thread = await self.app.engine.run("look", partial(_ask, ref, THREAD_TOKENS))
            if thread.hits:
                self._threads[ref] = thread.hits[0].outcome
            self._draw_passage()
            self._detail.focus()

        if self._passage:
            self.app.attempt(partial(read, self._passage.ref))
        else:
            self.app.tell("Point at a passage first.", "warning")

    def action_scan(self) -> None:
        def answered(agreed: bool | None) -> None:
            if agreed:
                self._is_scanning = True
                self._draw(anew=False)
                self.app.attempt(self._scan, is_long=True)

        if self._is_scanning:
            self.app.tell("A scan is under way.")
        else:
            question = Notice("Read your agents' transcripts?", _CONSENT, "Read them")
            self.app.push_screen(question, answered)

    async def _scan(self) -> None:
        try:
            result = await self.app.write(lambda brain: brain.scan(seconds=SCAN_SECONDS), "chore")
        finally:
            self._is_scanning = False
            self._draw(anew=False)
        news = f"Read {counted(result.added, 'new passage')}."
        if result.unencoded:
            news += f" For now, {result.unencoded:,} can be found by words alone."
        self.app.tell(news)

    async def _find(self) -> None:
        words = self._search.value.strip()
        waiting = self.set_timer(0.2, lambda: setattr(self._results, "border_title", "Looking…"))
        try:
            work = partial(_ask, words, HITS_TOKENS) if words else _holdings
            answer = await self.app.engine.run("search" if words else "look", work)
        finally:
            waiting.stop()
            self._results.border_title = self._summary()
        before, self._shown = self._shown, answer
        if answer != before:
            self._threads.clear()
            self._draw(anew=not before or before.words != words)
        if answer.is_scanned != self._search.display:
            self._search.display = answer.is_scanned
            self.set_focus(self._search if answer.is_scanned else self._results)

    def _draw(self, *, anew: bool) -> None:
        if self._shown:
            self._results.show(self._rows(self._shown), anew=anew)
            self._results.border_title = self._summary()
            self._draw_passage()

    def _rows(self, answer: Answer) -> Iterator[Row[Any]]:
        def row(hit: Passage) -> Row[Passage]:
            lines = passages.entry(hit, tall=self.size.width >= WIDE)
            return Row(hit.ref, hit, Drawing(lambda width: lines, len(lines)))

        if not answer.is_scanned:
            yield from _UNSCANNED.rows()
        else:
            yield from map(row, answer.hits) if answer.hits else [remark(answer.remark)]

    def _summary(self) -> Content:
        hits = self._shown.hits if self._shown else []
        if self._is_scanning:
            return text("Scanning…")
        if hits and all(hit.weak for hit in hits):
            return text("No likely answer; these are the closest", WARNING)
        return one_line(counted(len(hits), "hit") if hits else "History")

    def _draw_passage(self) -> None:
        self._detail.display = bool(self._passage)
        if passage := self._passage:
            quotes = self._threads.get(passage.ref, passage.outcome)
            self._quotations.update(Drawing(partial(passages.quotations, passage, quotes)))


def conclusion(passage: Passage) -> str:
    """The last thing of substance that was said, without the marks for what was left out."""
    said = [quote.text.strip("… ") for quote in passage.outcome if quote.who != "command"]
    last = next((each for each in said[::-1] if len(each.split()) >= FEWEST_WORDS), passage.match)
    return last.replace(" … ", " ")


def _holdings(brain: Brain) -> Answer:
    held = brain.status().history
    if held is None:
        return Answer("", [], "", is_scanned=False)
    return Answer("", [], f"The history holds {history_note(held)}. Type to search it.")


def _ask(words: str, budget: int, brain: Brain) -> Answer:
    try:
        hits = brain.history(words, limit=MOST_HITS, budget=budget).passages
    except SomnaError as error:  # Either there is no history, or nothing is at that ref.
        if error.code != "not_found":
            raise
        return Answer(words, [], error.message, _holdings(brain).is_scanned)
    return Answer(words, hits, "Nothing was found. ctrl+s scans for what is new.")
