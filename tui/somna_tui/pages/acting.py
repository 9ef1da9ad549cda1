"""What can be done to the memory under the cursor. The keys are the same on every screen."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from textual.binding import Binding, BindingType

from somna import Brain, Memory
from somna.text.inert import excerpt
from somna_tui import desktop
from somna_tui.pages.page import Page

_KEYS = (
    ("c", "confirm", "Confirm", "It proved right. If it is stale or doubted: it still holds."),
    ("e", "correct", "Correct", "Replace it with what is true now."),
    ("p", "pin", "Pin", "Keep it at full strength, or unpin it."),
    ("t", "tag", "Tag", "Change its tags."),
    ("l", "link", "Link", "Link it to another memory."),
    ("x", "forget", "Forget", "Stop recalling it, or restore it."),
    ("y", "copy", "Copy", "Copy its text."),
    ("Y", "copy_id", "Copy id", "Copy its id."),
    ("o", "open_code", "Code", "Open its code in your editor."),
    ("g", "graph", "Graph", "See it in the graph."),
    ("K", "make_task", "Task", "Make it a task to do."),
    ("w", "dispute", "Wrong", "Report it wrong, and put it up for review."),
)
NEW = Binding("n", "app.new", "New")
UNDO = Binding("u", "app.undo", "Undo")


def memory_keys(shown: str) -> list[BindingType]:
    """The memory actions' bindings. The keys in `shown` appear in the footer."""
    return [
        Binding(key, f"act('{action}')", name, key in shown, tooltip=about)
        for key, action, name, about in _KEYS
    ]


class ActingPage(Page):
    no_subject = "Point at a memory first."

    def action_act(self, action: str) -> None:
        self.act(getattr(self, f"_{action}"))

    def act(self, on: Callable[[str], Awaitable[None]]) -> None:
        if self.subject is None:
            self.app.tell(self.no_subject, "warning")
        else:
            self.app.attempt(partial(on, self.subject))

    async def _memory(self, memory_id: str) -> Memory:
        """Read a memory after the queued writes."""
        return await self.app.engine.run("write", lambda brain: brain.show(memory_id).memory)

    async def change(self, memory_id: str, change: Callable[[Brain, Memory], str]) -> None:
        def work(brain: Brain) -> str:
            memory = brain.show(memory_id).memory
            return f"{change(brain, memory)}: {excerpt(memory.text, 40)}  (u undoes it)"

        self.app.tell(await self.app.write(work))

    async def _confirm(self, memory_id: str) -> None:
        def change(brain: Brain, memory: Memory) -> str:
            is_questioned = memory.stale or memory.doubts
            (brain.verify if is_questioned else brain.confirm)([memory_id])
            return "Verified" if is_questioned else "Confirmed"

        await self.change(memory_id, change)

    async def _pin(self, memory_id: str) -> None:
        def change(brain: Brain, memory: Memory) -> str:
            (brain.unpin if memory.pinned else brain.pin)(memory_id)
            return "Unpinned" if memory.pinned else "Pinned"

        await self.change(memory_id, change)

    async def _forget(self, memory_id: str) -> None:
        def change(brain: Brain, memory: Memory) -> str:
            if memory.state in ("forgotten", "archived"):
                brain.restore(memory_id)
                return "Restored"
            brain.forget(memory_id)
            return "Forgot"

        await self.change(memory_id, change)

    async def _make_task(self, memory_id: str) -> None:
        def change(brain: Brain, memory: Memory) -> str:
            brain.task(memory_id, "todo")
            return "To do"

        await self.change(memory_id, change)

    async def _correct(self, memory_id: str) -> None:
        from somna_tui.dialogs.compose import Rewrite

        def save(brain: Brain, text: str, not_secret: bool) -> str:
            brain.show(memory_id)  # Where it is unknown, `correct` would take it for a hint.
            return brain.correct(memory_id, text, not_secret=not_secret).memory.id

        dialog = Rewrite("Correct", (await self._memory(memory_id)).text, save)
        if new_id := await self.app.push_screen_wait(dialog):
            self.app.tell("Corrected. The old version is kept as history.  (u undoes it)")
            self.point_at(new_id)

    async def _tag(self, memory_id: str) -> None:
        from somna_tui.dialogs.prompt import Prompt, split_list

        def save(brain: Brain, typed: str) -> None:
            brain.update(memory_id, tags=split_list(typed, known))

        known = (await self._memory(memory_id)).tags
        tags = "".join(f"{tag}, " for tag in known)
        self.app.push_screen(Prompt("Tags", "Separate them with commas.", tags, save))

    async def _dispute(self, memory_id: str) -> None:
        from somna_tui.dialogs.prompt import Prompt

        def save(brain: Brain, typed: str) -> None:
            brain.confirm([memory_id], wrong=True, reason=typed.strip() or None)

        self.app.push_screen(Prompt("Report it wrong", "What is wrong, if you know?", "", save))

    async def _link(self, memory_id: str) -> None:
        from somna_tui.dialogs.link import LinkPicker

        self.app.push_screen(LinkPicker(await self._memory(memory_id)))

    async def _copy(self, memory_id: str) -> None:
        await self._put_on_clipboard((await self._memory(memory_id)).text)

    async def _copy_id(self, memory_id: str) -> None:
        await self._put_on_clipboard(memory_id)

    async def _put_on_clipboard(self, text: str) -> None:
        self.app.copy_to_clipboard(text)
        self.app.tell(f"Copied: {excerpt(text, 40)}")
        await asyncio.to_thread(desktop.copy, text)

    async def _graph(self, memory_id: str) -> None:
        await self.app.run_action(f"graph('{memory_id}')")

    async def _open_code(self, memory_id: str) -> None:
        anchors, root = await self.app.engine.run(
            "look",
            lambda brain: (brain.show(memory_id).memory.anchors, Path(brain.revision().root)),
        )
        present = [anchor for anchor in anchors if (root / anchor.path).exists()]
        if not present:
            self.app.tell(
                "Its code is gone." if anchors else "It is not tied to any code.", "warning"
            )
            return
        with self.app.terminal_lent():
            desktop.run_editor(root / present[0].path, present[0].line)
        self.app.reload()
