"""A box for one line."""

from textual import events
from textual.widgets import Input

from somna.text.inert import inert


class Line(Input):
    def _on_paste(self, event: events.Paste) -> None:
        """Join pasted lines; Textual would keep only the first."""
        event.prevent_default().stop()
        self.replace(inert(" ".join(event.text.splitlines())).expandtabs(1), *self.selection)
