"""Review: an inbox of what only a person can decide. One key decides, and moves on."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.widgets import Static

from somna import Brain, SomnaError
from somna.api.base import Decision
from somna.api.results import DecideResult, Question, QuestionGroup, ReviewResult
from somna_tui.dialogs.notice import Notice
from somna_tui.drawing import case
from somna_tui.drawing.case import Case
from somna_tui.drawing.lines import GOOD, Drawing, paragraph
from somna_tui.drawing.rows import Row, caption, line_row, remark
from somna_tui.pages.acting import UNDO, ActingPage, memory_keys
from somna_tui.phrases import counted, group_note
from somna_tui.widgets.rows import Rows
from somna_tui.widgets.scroll import Scroll

MOST_QUESTIONS = 100
_EMPTY = (
    "Contradictions, stale and doubted memories, likely duplicates and what agents propose "
    "come here. Dreams (3) look for more."
)


class ReviewPage(ActingPage):
    AUTO_FOCUS = "#questions"
    no_subject = "That key needs one memory. ← opens the first of two, and → the second."
    BINDINGS: ClassVar = [
        Binding("a", "decide('accept')", "Accept", tooltip="Say yes, as the question spells out."),
        Binding(
            "A",
            "verify_all",
            "Verify all",
            False,
            tooltip="Verify all that the same commit or code raised.",
        ),
        Binding("r", "decide('reject')", "Reject", tooltip="Say no."),
        Binding(
            "s", "keep_first", "Keep first", tooltip="Of two, the first is the one that stays."
        ),
        Binding("b", "decide('keep_both')", "Keep both", tooltip="Of two, keep both for good."),
        Binding("space", "mark", "Mark", tooltip="Mark questions, so that one key decides them."),
        Binding("G", "mark_group", "Group", tooltip="Mark all with this cause, author and source."),
        Binding("v", "trust", "Trust", False, tooltip="Accept, and trust the author from now on."),
        Binding("left", "open(0)", "Open first", False, tooltip="See the first memory in full."),
        Binding("right", "open(-1)", "Open second", False, tooltip="See the second in full."),
        *memory_keys("eo"),
        UNDO,
    ]

    def __init__(self) -> None:
        super().__init__()
        self._cases: list[Case] = []
        self._groups: dict[str, QuestionGroup] = {}
        self._marked: set[str] = set()  # Questions and groups. A group may have unlisted questions.
        self._total = 0
        self._deciding: set[str] = set()
        self._revealed: Sequence[str] = ()
        self._inbox: Rows[Case] = Rows(id="questions", classes="pane")
        self._evidence, self._choices = Static(), Static(id="choices")
        self._loader = self.steering = self.loader(self._load)

    @property
    def _question(self) -> Question | None:
        return self._inbox.chosen.question if self._inbox.chosen else None

    @property
    def subject(self) -> str | None:
        memories = self._question.memories if self._question else ()
        return memories[0].id if len(memories) == 1 else None

    @property
    def cursor(self) -> object:
        return self._question and self._question.id

    def body(self) -> ComposeResult:
        pane = Vertical(Scroll(self._evidence), self._choices, id="case", classes="pane")
        yield Container(self._inbox, pane, classes="split")

    def reveal(self, memory_ids: Sequence[str]) -> None:
        self._revealed = memory_ids
        self._loader.request(awaited=True)

    def on_option_list_option_highlighted(self) -> None:
        self._draw_case()

    async def on_option_list_option_selected(self) -> None:
        await self.action_open(-1)

    async def action_open(self, side: int) -> None:
        if self._question:
            await self.app.open_memory(self._question.memories[side].id)

    def action_mark(self) -> None:
        if question := self._asking(for_two=False):
            if question.group in self._marked:
                self._marked ^= {question.group, *self._listed_in(question.group)}
            self._marked ^= {question.id}
            self._draw()
            self._inbox.action_cursor_down()

    def action_mark_group(self) -> None:
        if question := self._asking(for_two=False):
            self._marked = (self._marked - self._listed_in(question.group)) ^ {question.group}
            self._draw()

    def action_trust(self) -> None:
        if question := self._asking(for_two=False):
            if self._marked or question.kind in case.SYNCED:
                self._decide_many(self._marked or {question.id}, "accept", trust=True)
            else:
                self.app.tell("This question did not come through a sync.", "warning")

    def _listed_in(self, group: str) -> set[str]:
        return {question.id for question, _ in self._cases if question.group == group}

    def _decide_many(self, ids: set[str], decision: Decision, *, trust: bool = False) -> None:
        (first, *others), self._marked = sorted(ids), set()

        async def decide() -> None:
            result = await self.app.write(
                lambda brain: brain.decide(first, decision, others=others, trust=trust)
            )
            trusted = (
                f" Trusted from now on: {', '.join(result.trusted)}." if result.trusted else ""
            )
            undo = "" if result.local else "  (u undoes it)"
            self.app.tell(f"Decided {counted(result.decided, 'question')}.{trusted}{undo}")

        self.app.attempt(decide)

    def action_decide(self, decision: Decision) -> None:
        if self._marked:
            self._decide_many(self._marked, decision)
        elif question := self._asking(for_two=decision == "keep_both"):
            self._start(question, decision, None, question.choices[decision])

    def action_keep_first(self) -> None:
        if question := self._asking(for_two=True):
            self._start(question, "accept", question.memories[0].id, "The first one stays.")

    def action_verify_all(self) -> None:
        question = self._asking(for_two=False)
        if question and (cause := case.cause_of(question)):
            self.app.attempt(partial(self._verify, cause))
        elif question:
            self.app.tell("Neither a commit nor changed code raised this question.", "warning")

    async def _verify(self, cause: dict[str, str]) -> None:
        result = await self.app.write(
            lambda brain: brain.verify((), cause.get("commit"), cause.get("place"))
        )
        self.app.tell(f"Verified {counted(len(result.memories))}.  (u undoes it)")

    def action_act(self, action: str) -> None:
        if action == "correct" and self._question:
            self.app.attempt(partial(self._edit, self._question))
        else:
            super().action_act(action)

    def _asking(self, *, for_two: bool) -> Question | None:
        if self._question is None:
            self.app.tell("Nothing waits for a decision.")
        elif for_two and not case.has_sides(self._question):
            self.app.tell("This question is about one memory: a, r or e.", "warning")
        else:
            return self._question
        return None

    def _start(self, question: Question, decision: Decision, keep: str | None, effect: str) -> None:
        """The question leaves the list at once, so that the next key meets the next one."""
        self._deciding.add(question.id)
        self._draw()

        async def decide() -> None:
            try:
                if result := await self._decide(question, decision, keep):
                    self.app.tell(f"Decided: {effect}{'' if result.local else '  (u undoes it)'}")
                    self._cases = [each for each in self._cases if each.question.id != question.id]
            finally:
                self._deciding.discard(question.id)
                self._draw()
                self._inbox.point_at(question.id)

        self.app.attempt(decide)

    async def _decide(
        self, question: Question, decision: Decision, keep: str | None
    ) -> DecideResult | None:
        try:
            return await self.app.write(lambda brain: brain.decide(question.id, decision, keep))
        except SomnaError as error:
            if (error.code, error.field) != ("refused", "keep"):
                raise
            warning = (
                "The first says more than the second contradicts, and all of it would end. "
                "To keep the rest, cancel, and press e."
            )
            if not await self.app.push_screen_wait(Notice("Lose the rest?", warning, "Supersede")):
                return None
            return await self._decide(question, decision, question.memories[-1].id)

    async def _edit(self, question: Question) -> None:
        from somna_tui.dialogs.compose import Rewrite

        def save(brain: Brain, words: str, not_secret: bool) -> str:
            decided = brain.decide(question.id, "edit", text=words, not_secret=not_secret)
            return decided.memories[-1].id

        title = question.choices["edit"].rstrip(".")
        if await self.app.push_screen_wait(Rewrite(title, question.memories[-1].text, save)):
            self.app.tell("Decided, with your text.  (u undoes it)")

    async def _load(self) -> None:
        def read(brain: Brain) -> tuple[list[Case], ReviewResult]:
            review = brain.review(limit=MOST_QUESTIONS)
            return [_case(brain, question) for question in review.questions], review

        revealed, self._revealed = set(self._revealed), ()
        # The write lane runs this after queued decisions, so none shows again.
        self._cases, review = await self.app.engine.run("write", read)
        self.steering = None  # From now on a decided question leaves the list by itself.
        self._total, self._groups = review.total, {group.id: group for group in review.groups}
        self._marked &= {*self._groups, *(question.id for question in review.questions)}
        self._draw()
        for question, _ in self._cases[::-1]:
            if revealed.intersection(memory.id for memory in question.memories):
                self._inbox.point_at(question.id)

    def _draw(self) -> None:
        marked = sum(self._groups[key].count if key in self._groups else 1 for key in self._marked)
        order = ", the most urgent first" if self._total > 1 else ""
        note = f", {marked:,} marked" if marked else order
        self._inbox.border_title = counted(self._total, "question") + note
        self._inbox.show(list(self._rows()) or [remark("✓ Nothing waits for a decision.", GOOD)])
        self._draw_case()

    def _rows(self) -> Iterator[Row[Case]]:
        waiting = (each for each in self._cases if each.question.id not in self._deciding)
        for key, cases in groupby(waiting, lambda each: each.question.group):
            if (group := self._groups[key]).count > 1 and group_note(group):
                yield caption(partial(case.heading, group))
            for each in cases:
                is_marked = not self._marked.isdisjoint([key, each.question.id])
                yield line_row(
                    each.question.id, each, case.summary(each.question, is_marked=is_marked)
                )

    def _draw_case(self) -> None:
        chosen = self._inbox.chosen
        self._evidence.update(
            Drawing(partial(case.evidence, chosen) if chosen else paragraph(_EMPTY))
        )
        self._choices.display = bool(chosen)
        if chosen:
            self._choices.update(Drawing(partial(case.choices, chosen.question)))


def _case(brain: Brain, question: Question) -> Case:
    memory = question.memories[0]
    rivals = filter(None, (memory.would_replace, *memory.conflicts))
    try:
        rival = next(rivals, None) if question.kind == "pending" else None
        return Case(question, brain.show(rival).memory if rival else None)
    except SomnaError:  # It was purged.
        return Case(question, None)
