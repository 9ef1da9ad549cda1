"""What the Recall screen is asking for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from somna import Brain, Hit
from somna.api.base import Kind, Scope, State
from somna.api.results import Passage

PAGE = 100
MOST_HITS = 20
CURRENT: tuple[State, ...] = ("live", "dormant")


class Filters(NamedTuple):
    kinds: tuple[Kind, ...] = ()
    tags: tuple[str, ...] = ()
    states: tuple[State, ...] = ()
    scope: Scope | None = None
    since: str | None = None
    pinned: bool = False

    def __str__(self) -> str:
        since = self.since and f"since {self.since}"
        tags = (f"#{tag.removeprefix('#')}" for tag in self.tags)
        pinned = "pinned" if self.pinned else None
        parts = (*self.kinds, *tags, *self.states, self.scope, since, pinned)
        return " · ".join(filter(None, parts))


class Found(NamedTuple):
    hits: list[Hit]
    total: int
    confident: bool = True
    history: Sequence[Passage] = ()


class Query(NamedTuple):
    words: str = ""
    filters: Filters = Filters()
    at: str | None = None
    all_projects: bool = False

    def run(self, brain: Brain, pages: int = 1) -> Found:
        """Recall the words or, without any, list memories."""
        asked: dict[str, Any] = {
            **self.filters._asdict(),
            "at": self.at,
            "all_projects": self.all_projects,
        }
        if self.words:
            result = brain.recall(self.words, MOST_HITS, explain=True, **asked)
            return Found(result.hits, len(result.hits), result.confident, result.history)
        asked["states"] = self.filters.states or (() if self.at else CURRENT)
        listed = brain.list(all=True, limit=pages * PAGE, **asked)
        return Found([Hit(memory=memory, score=0) for memory in listed.memories], listed.total)
