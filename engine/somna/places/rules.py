"""Which rules bear on an agent's work: those in scope that its host has not loaded by itself."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from somna.errors import SomnaError
from somna.reading.view import Located, View
from somna.rulefiles import names, scopes
from somna.rulefiles.stated import Spot
from somna.store import catalog
from somna.store.database import Store
from somna.workspace import Workspace

if TYPE_CHECKING:
    from somna.rulefiles.loading import Loaded

MAIN_FILE = "AGENTS.md"


class Audience:
    def __init__(self, ws: Workspace, host: str | None = None) -> None:
        """Without a `host`, an agent's name tells it. A person has loaded nothing."""
        self._view = ws.view
        known = names.host_named(host or (ws.author().name if ws.is_agent else ""))
        self._host = known or ("hook" if ws.surface == "hook" else None)

    def has_loaded(self, memory: Located, *, at_work: bool = False) -> bool:
        """`at_work`: the agent has just opened a file in the memory's scope."""
        return self._has(memory.store, memory.record.id, memory.record.applies_to, at_work)

    def needless(self, store: Store) -> set[str]:
        """The ids that a session need not begin with."""
        found = catalog.scopes(store.db)
        folder = self._view.checkout.current_folder if found else "."
        apart = {scope for scope in set(found.values()) if not scopes.covers(scope, folder)}
        stated = self._view.stated(store).spots
        loaded = (i for i in stated if self._has(store, i, found.get(i), at_work=False))
        return {*loaded, *(memory_id for memory_id, scope in found.items() if scope in apart)}

    @cached_property
    def block_facts(self) -> set[str]:
        """The ids in Somna's own block in AGENTS.md, if the host has loaded that."""
        with suppress(OSError, SomnaError):
            source = self._view.checkout.source(MAIN_FILE) if self._host else None
            if source and "somna:begin" in source.text:
                from somna.rulefiles.block import Page

                page = Page(source.text)
                end = Spot(MAIN_FILE, page.block_lines.stop)
                return set(page.facts if self._loaded.has(end, None, at_work=False) else ())
        return set()

    def _has(
        self, store: Store, memory_id: str, scope: Sequence[str] | None, at_work: bool
    ) -> bool:
        spots = self._view.stated(store).spots.get(memory_id, ()) if self._host else ()
        return any(self._loaded.has(spot, scope, at_work=at_work) for spot in spots)

    @cached_property
    def _loaded(self) -> "Loaded":
        from somna.rulefiles.loading import Loaded

        return Loaded(self._view.checkout, self._host or "")


def rules_for(view: View, paths: Sequence[str]) -> list[Located]:
    """The memories whose scope holds one of these files, the most valuable first."""
    found: list[Located] = []
    for store in view.stores():
        known = catalog.scopes(store.db)
        near = {each for each in set(known.values()) if any(scopes.covers(each, p) for p in paths)}
        ids = [memory_id for memory_id, scope in known.items() if scope in near]
        found += view.shown_among(store, catalog.keys_of(store.db, ids))
    return sorted(found, key=lambda memory: memory.record.rank, reverse=True)
