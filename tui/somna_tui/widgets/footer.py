"""The bottom line: the keys that work now."""

from textual.binding import Binding
from textual.widgets import Footer


class KeyFooter(Footer):
    def __init__(self) -> None:
        super().__init__(compact=True, show_command_palette=False)
        self._shown: list[tuple[Binding, bool]] = []

    async def recompose(self) -> None:
        """Rebuild only if the keys changed: it is slow, and asked at each focus change."""
        active = self.screen.active_bindings.values() if self.is_attached else ()
        keys = [(each.binding, each.enabled) for each in active if each.binding.show]
        if keys != self._shown or not self.children:
            self._shown = keys
            await super().recompose()
