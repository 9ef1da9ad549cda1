"""Write a memory, beside a live preview."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, get_args

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Grid
from textual.widgets import Label, Select, Static, TextArea

from somna import Brain, SomnaError
from somna.api.base import Kind, Status
from somna.text.inert import inert
from somna_tui import desktop
from somna_tui.dialogs.dialog import Dialog
from somna_tui.dialogs.notice import Notice
from somna_tui.dialogs.prompt import split_list
from somna_tui.drawing.lines import Drawing, paragraph
from somna_tui.drawing.memories import SHAPES
from somna_tui.drawing.prose import prose
from somna_tui.widgets.line import Line
from somna_tui.widgets.scroll import Scroll
from somna_tui.widgets.ticks import Ticks

PREVIEW_CHARACTERS = 10_000
_HINT = "One fact works best. Code that you name, such as `parse_fare`, is tied to the memory."


class Composer(Dialog[str]):
    """A dialog that returns the id of the written memory."""

    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar = [
        Binding("ctrl+s", "save", "Save", priority=True),
        Binding("ctrl+o", "use_editor", "Your editor", priority=True),
    ]

    def __init__(self, title: str, draft: str) -> None:
        super().__init__(title)
        self._editor = TextArea(inert(draft), classes="pane", highlight_cursor_line=False)
        self._editor.cursor_blink = False
        self._editor.border_title = "Markdown"
        self._draft = self._editor.text
        self._preview = Static()
        self._not_secret = Ticks({True: "it is no secret"})
        self._not_secret.display = False

    def body(self) -> ComposeResult:
        preview = Scroll(self._preview, classes="pane", can_focus=False)
        preview.border_title = "Preview"
        yield Container(self._editor, preview, id="sheets")
        yield self._not_secret

    @property
    def _is_no_secret(self) -> bool:
        return self._not_secret.display and bool(self._not_secret.ticked)

    def refuse(self, message: str) -> None:
        if "`--not-secret`" in message:
            self._not_secret.display = True
        super().refuse(message.replace("`--not-secret`", "the tick box"))

    def on_mount(self) -> None:
        self._editor.move_cursor(self._editor.document.end)
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        self._not_secret.display = False
        words = self._editor.text[:PREVIEW_CHARACTERS]
        self._preview.update(Drawing(partial(prose, words) if words else paragraph(_HINT)))

    def after_asking(self, leave: Callable[[], object]) -> None:
        def discard(agreed: bool | None) -> None:
            if agreed:
                leave()

        if self._editor.text == self._draft and not any(box.value for box in self.query(Line)):
            leave()
        else:
            question = Notice("Discard it?", "What you typed is not saved.", "Discard")
            self.app.push_screen(question, discard)

    def action_use_editor(self) -> None:
        try:
            with self.app.terminal_lent(), desktop.edited(self._editor.text) as words:
                self._editor.text = inert(words)
        except SomnaError as error:
            self.refuse(error.message)


class Rewrite(Composer):
    def __init__(self, title: str, draft: str, save: Callable[[Brain, str, bool], str]) -> None:
        super().__init__(title, draft)
        self._save = save

    def action_save(self) -> None:
        words = self._editor.text
        if words == self._draft:
            self.refuse("The text is unchanged. Escape leaves it as it is.")
        else:
            self.submit(lambda brain: self._save(brain, words, self._is_no_secret))


class NewMemory(Composer):
    def __init__(self, status: Status | None, draft: str = "", passage: str | None = None) -> None:
        title = "New task" if status else "New memory"
        super().__init__(f"{title} from {passage}" if passage else title, draft)
        self._status, self._passage = status, passage
        kinds = [(f"{SHAPES[kind]} {kind}", kind) for kind in get_args(Kind)]
        self._kind = Select(kinds, allow_blank=False, compact=True)
        self._title = Line(placeholder="optional", compact=True)
        self._tags = Line(placeholder="with commas", compact=True)
        self._anchors = Line(placeholder="path::symbol", compact=True)
        self._pinned = Ticks({True: "pinned"})
        self._own = Ticks({True: "for all my projects"})

    def body(self) -> ComposeResult:
        yield from super().body()
        yield Grid(
            *(Label("Kind"), self._kind, Label("Title"), self._title),
            *(Label("Tags"), self._tags, Label("Code"), self._anchors),
            *(Label(), self._pinned, Label(), self._own),
            id="fields",
        )

    def action_save(self) -> None:
        fields: dict[str, Any] = {
            "text": self._editor.text,
            "kind": None if self._kind.value == "fact" else self._kind.value,
            "title": self._title.value.strip() or None,
            "tags": split_list(self._tags.value),
            "anchors": split_list(self._anchors.value),
            "status": self._status,
            "passage": self._passage,
            "not_secret": self._is_no_secret,
            "pinned": bool(self._pinned.ticked),
            "scope": "user" if self._own.ticked else "project",
        }

        def save(brain: Brain) -> str:
            result = brain.remember(**fields)
            news = "Remembered." if result.created else "That was known, and is now stronger."
            clash = " It contradicts another: see Review (2)." if result.memory.conflicts else ""
            self.app.notify(news + clash)
            return result.memory.id

        self.submit(save)
