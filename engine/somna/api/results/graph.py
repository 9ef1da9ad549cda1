"""What walking the graph returns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Result, doc
from somna.api.results.memories import Anchor, Memory, Neighbour


class Hub(Result, frozen=True, kw_only=True):
    """Something that a memory has in common with others, without a stored edge."""

    via: Annotated[str, doc("`code`, `entity`, `session` or `theme`.")]
    name: str
    anchor: Annotated[Anchor | None, doc("For `code`, the place.")]
    memories: Annotated[list[Memory], doc("Up to six other memories that share it.")]


class NeighboursResult(Result, frozen=True, kw_only=True):
    memory: Memory
    neighbours: Annotated[list[Neighbour], doc("Up to 50, the heaviest first.")]
    hubs: list[Hub]


class Group(Result, frozen=True, kw_only=True):
    """The current memories of a theme, a folder or a project."""

    key: str
    name: str
    size: int
    memories: Annotated[Sequence[Memory], doc("Only if `key` names this group.")] = ()


class GroupsResult(Result, frozen=True, kw_only=True):
    groups: list[Group]
