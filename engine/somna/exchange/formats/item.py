"""What every format is read into."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from somna.api.base import Scope


class Link(NamedTuple):
    relation: str
    target: str  # The id, title or name of another item.
    backwards: bool = False


class Item(msgspec.Struct, kw_only=True):
    """One memory, as its source has it. `None` is for what the source does not say."""

    text: str
    file: Path
    line: int | None = None
    last_line: int | None = None
    place: str = ""  # Used where there is no line, such as `Item 3`.
    top: Path | None = None  # The path that it was found under.
    format: str = ""
    key: str | None = None  # Its id. Without one, it is known by its text.
    within: Path | None = None  # The file or folder in which its id is unique; `None` if anywhere.
    names: list[str] = []  # What else links may call it.
    title: str | None = None
    aliases: list[str] = []
    kind: str | None = None
    tags: list[str] = []
    scope: Scope = "project"
    project: str | None = None
    foreign: bool = False  # It belongs to another project than the one that is importing.
    pinned: bool = False
    private: bool = False
    confidence: float | None = None
    importance: float | None = None
    valid_from: int | None = None
    valid_to: int | None = None
    state: str = "live"  # Or `superseded`, `archived` or `forgotten`.
    links: list[Link] = []
    status: str | None = None
    due: int | None = None
    assignee: str | None = None
    worked: list[tuple[str, str, int, int]] = []  # Worker, actor, start and end.
    anchors: list[str] = []
    is_rule: bool = False  # A rule for this code: a missing path makes it stale.
    applies_to: tuple[str, ...] | None = None
    rule_key: str | None = None
    followed: str | None = None  # The name of the rule file that stays its source.
    fields: dict[str, Any] = {}
