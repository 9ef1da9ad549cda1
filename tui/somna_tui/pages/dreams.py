"""Dreams: what each night did and why, and what tonight's would do."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.widgets import OptionList, Static

from somna.api.results import DreamResult, PastDream, UndoResult
from somna_tui.dialogs.notice import Notice
from somna_tui.drawing import journal, plots
from somna_tui.drawing.journal import Entry
from somna_tui.drawing.lines import KEY, MUTED, Drawing, joined, one_line, text
from somna_tui.drawing.memories import LIVE
from somna_tui.drawing.rows import Row, line_row, remark
from somna_tui.pages.acting import ActingPage, memory_keys
from somna_tui.phrases import counted, minute
from somna_tui.widgets.rows import Rows

NIGHTS = 30
TONIGHT = "tonight"
_INVITATION = (
    "A dream lets the unused fade, and finds links, themes, duplicates and contradictions. "
    "P shows what it would do now, and changes nothing. D dreams."
)


class DreamsPage(ActingPage):
    AUTO_FOCUS = "#nights"
    no_subject = "Point at an entry of the journal first."
    BINDINGS: ClassVar = [
        Binding("P", "preview", "Preview", tooltip="See what a dream would do now."),
        Binding("D", "dream", "Dream now", tooltip="Run a dream."),
        Binding("r", "revert", "Revert action", tooltip="Undo the action under the cursor."),
        Binding("R", "revert_night", "Revert night", tooltip="Undo all that this dream did."),
        Binding("right", "focus_pane('journal')", show=False),
        Binding("left,escape", "focus_pane('nights')", show=False),
        *memory_keys("g"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._nights: Rows[PastDream | None] = Rows(id="nights", classes="pane")
        self._journal: Rows[Entry] = Rows(id="journal", classes="pane")
        self._progress = Static(id="progress")
        self._preview: DreamResult | None = None
        self._drawn: PastDream | DreamResult | None = None
        self._wanted: str | None = None
        self._is_dreaming = False
        self._loader = self.loader(self._load)

    @property
    def _entry(self) -> Entry | None:
        return self._journal.chosen if self.focused is self._journal else None

    @property
    def subject(self) -> str | None:
        return self._entry.memory_id if self._entry else None

    @property
    def cursor(self) -> object:
        return self._entry, self._nights.chosen and self._nights.chosen.id

    def body(self) -> ComposeResult:
        self._nights.border_title = "Nights"
        yield Container(self._nights, Vertical(self._journal, self._progress), classes="split")

    def on_mount(self) -> None:
        self.watch(self.app, "progress", self._draw_progress)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self._nights:
            self._draw_journal()

    async def on_option_list_option_selected(self) -> None:
        if self._entry:
            await self.app.open_memory(self._entry.memory_id)
        elif self._nights.chosen or self._preview:
            self._journal.focus()
        else:
            self.action_preview()

    def action_focus_pane(self, name: str) -> None:
        self.query_one(f"#{name}").focus()

    def action_preview(self) -> None:
        self._run(dry_run=True)

    def action_dream(self) -> None:
        self._run(dry_run=False)

    def action_revert(self) -> None:
        async def revert(key: str) -> None:
            result = await self._revert(key)
            self.app.tell(f"Undid {result.undone[0].action}.")

        if self._entry and self._nights.chosen:
            self.app.attempt(partial(revert, self._entry.action.key))
        else:
            self.app.tell("Point at an action of a past dream first.", "warning")

    def action_revert_night(self) -> None:
        async def revert(night: PastDream) -> None:
            warning = (
                f"{minute(night.time)}: {journal.tally(night.actions)}. This cannot be redone."
            )
            if await self.app.push_screen_wait(Notice("Undo this dream?", warning, "Undo it")):
                result = await self._revert(night.id)
                self.app.tell(f"Undid {counted(len(result.undone), 'action')}.")
                if result.kept:
                    kept = (f"{each.action}: {each.obstacle}" for each in result.kept)
                    self.app.push_screen(Notice("These were kept", "\n".join(kept)))

        if self._nights.chosen:
            self.app.attempt(partial(revert, self._nights.chosen))
        else:
            self.app.tell("Point at a past dream first.", "warning")

    async def _revert(self, key: str) -> UndoResult:
        result = await self.app.write(lambda brain: brain.undo(key), undoable=False)
        self.app.changes.append(None)
        return result

    def _run(self, *, dry_run: bool) -> None:
        async def dream() -> None:
            try:
                result = await self.app.write(lambda brain: brain.dream(dry_run=dry_run), "chore")
            finally:
                self._is_dreaming = False
                self._draw_progress()
            self._preview = result if dry_run else None
            self._wanted = result.id if result.actions and result.id else TONIGHT
            self._loader.request()
            if result.id and result.actions:
                self.app.changes.append(result.id)
            if not dry_run:
                self.app.tell(f"Dreamed: {journal.tally(result.actions)}.")

        if self._is_dreaming:
            self.app.tell("A dream is under way.")
        else:
            self._is_dreaming = True
            self._draw_progress()
            self.app.attempt(dream, is_long=True)

    async def _load(self) -> None:
        wanted, self._wanted = self._wanted, None
        nights = (await self.app.engine.run("survey", lambda b: b.journal(limit=NIGHTS))).dreams
        if nights and not self._nights.rows:
            wanted = wanted or nights[0].id
        plan = journal.tally(self._preview.actions) if self._preview else "enter previews it"
        tonight = joined(text(f"{'Tonight':<16}", KEY), text(plan, MUTED), by="  ")
        self._nights.show([line_row(TONIGHT, None, tonight), *map(_night, nights)])
        if wanted:
            self._nights.point_at(wanted)
        self._draw_journal()

    def _draw_journal(self) -> None:
        night = self._nights.chosen
        dream = night or self._preview
        if dream and dream == self._drawn:
            return
        anew = not (dream and self._drawn and dream.id == self._drawn.id)
        rows = journal.rows(dream.stock, dream.actions) if dream else [remark(_INVITATION)]
        self._journal.show(rows, anew=anew)
        title = "A preview: nothing was changed" if dream else "Tonight"
        self._journal.border_title = f"Dream of {minute(night.time)}" if night else title
        self._drawn = dream

    def _draw_progress(self) -> None:
        activity, done, total = self.app.progress or ("Dreaming", 0, 0)
        label = one_line(f"{activity} {done:,} of {total:,}" if total else f"{activity}…") + " "
        self._progress.display = self._is_dreaming
        self._progress.update(
            Drawing(
                lambda width: [label + plots.bar(done / (total or 1), width - len(label), LIVE)]
            )
        )


def _night(dream: PastDream) -> Row[PastDream | None]:
    line = joined(minute(dream.time), text(journal.tally(dream.actions), MUTED), by="  ")
    return line_row(dream.id, dream, line)
