"""The command palette finds the screen's actions, the app's, and memories."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.dom import DOMNode

from somna import SomnaError
from somna_tui.drawing.lines import KEY, joined, text
from somna_tui.drawing.memories import label
from somna_tui.keys import Key, keys_of
from somna_tui.shell import Shell

MOST_MEMORIES = 5
SHORTEST_QUESTION = 3


class Everything(Provider):
    async def discover(self) -> Hits:
        for node, key in self._actions():
            run = partial(self.app.run_action, key.action, node)
            yield DiscoveryHit(self._name(key), run, key.name, key.about)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for node, key in self._actions():
            score = matcher.match(key.name) or 0.1 * (query.lower() in key.about.lower())
            if score:
                run = partial(self.app.run_action, key.action, node)
                yield Hit(score, self._name(key), run, key.name, key.about)
        if len(query.strip()) >= SHORTEST_QUESTION:
            assert isinstance(self.app, Shell)
            with suppress(SomnaError):  # The screen below reports it.
                found = await self.app.engine.run(
                    "search", lambda b: b.recall(query, MOST_MEMORIES)
                )
                for place, hit in enumerate(hit for hit in found.hits if not hit.weak):
                    show = partial(self.app.run_action, f"open('{hit.memory.id}')")
                    yield Hit(0.05 / (place + 1), label(hit.memory), show, hit.memory.id)

    def _actions(self) -> Iterator[tuple[DOMNode, Key]]:
        for node in (self.screen, self.app):
            yield from ((node, key) for key in keys_of(node) if key.action != "command_palette")
        yield self.app, Key("", "Choose a theme", "All the colour schemes.", "change_theme")

    def _name(self, key: Key) -> Content:
        return joined(text(key.name, "bold"), text(key.keys, KEY), by="  ")
