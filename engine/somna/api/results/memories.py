"""Memories, and what writing and listing them returns."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from somna.api.base import STALE, Result, Skipped, doc
from somna.api.results.passages import Passage


class Anchor(Result, frozen=True, kw_only=True):
    """A place in the code that a memory is about."""

    path: Annotated[str, doc("From the project's root: where it is now, or was if it is missing.")]
    symbol: Annotated[str | None, doc("A qualified name; null for a whole file or folder.")]
    state: Annotated[
        str,
        doc("`fresh`, `moved`, `changed`, `missing`, or `unknown` while its file does not parse."),
    ]
    reason: Annotated[str | None, doc("Why it is not fresh.")]
    line: Annotated[int | None, doc("Where the symbol begins, counting from 1.")] = None
    diff: Annotated[str | None, doc("The lines that changed, each after `- ` or `+ `.")] = None
    contradicted: Annotated[str | None, doc("A quoted value that the code no longer has.")] = None
    drift: Annotated[bool, doc("It changed, but not where the memory's claim lies.")] = False
    changed_line: Annotated[int | None, doc("The line that its reason is about, or was.")] = None

    @property
    def is_stale(self) -> bool:
        return self.state in STALE and not self.drift


class Doubt(Result, frozen=True, kw_only=True):
    """A later commit that is about the same matter as a memory."""

    commit: Annotated[str, doc("Its full hash.")]
    reason: Annotated[str, doc("One line, with its short hash and its subject.")]


class Memory(Result, frozen=True, kw_only=True):
    """One thing that is known."""

    id: str
    text: Annotated[str, doc("Markdown, byte for byte as it was given.")]
    title: str | None
    kind: str
    scope: Annotated[str, doc("`project` or `user`.")]
    tags: list[str]
    pinned: bool
    state: Annotated[
        str,
        doc(
            "`live`, `dormant`, `pending`, `superseded`, `expired`, `forgotten`, `archived`, "
            "or `elsewhere` if this checkout lacks its code, or its line in a rule file."
        ),
    ]
    valid_from: Annotated[datetime, doc("When it became true.")]
    valid_to: Annotated[datetime | None, doc("When it was superseded or expires.")]
    recorded_at: Annotated[datetime, doc("When Somna learned it.")]
    by: Annotated[str, doc("The author's name.")]
    strength: Annotated[float, doc("The attention it gets, from 0 to 1. Not a measure of truth.")]
    stale: Annotated[bool, doc("Whether its code has gone, or changed in a way that bears on it.")]
    doubts: Annotated[list[Doubt], doc("Commits that may have outdated it, the closest first.")]
    conflicts: Annotated[list[str], doc("The current memories that contradict it.")]
    anchors: list[Anchor]
    aliases: list[str]
    private: bool
    confidence: Annotated[float, doc("As stated, halved by each report that it is wrong.")]
    importance: float
    expires_at: datetime | None
    actor: Annotated[str, doc("`person`, `agent`, or `file` for an edit to a rule file.")]
    session: str | None
    confirmations: int
    disputed: Annotated[bool, doc("Reported wrong since it was last confirmed: review it.")]
    supersedes: Annotated[list[str], doc("The memories that it replaced.")]
    superseded_by: Annotated[list[str], doc("The memories that replaced it.")]
    would_replace: Annotated[str | None, doc("The memory that it replaces once approved.")] = None
    status: Annotated[str | None, doc("Of a task: `todo`, `doing`, `done` or `dropped`.")] = None
    due: datetime | None = None
    assignee: str | None = None
    claimed_by: Annotated[str | None, doc("Who is working on the task.")] = None
    blocked_by: Annotated[Sequence[str], doc("The open tasks that this open task depends on.")] = ()
    project: Annotated[str | None, doc("With `all_projects`, its project's folder.")] = None
    source_project: Annotated[str | None, doc("The project that it was imported from.")] = None
    fields: Annotated[dict[str, Any] | None, doc("Other keys from its source file.")] = None
    remote: Annotated[str | None, doc("The remote that it, or a change to it, came from.")] = None
    verifications: Annotated[int, doc("How often it was checked against the code.")] = 0
    unvetted: Annotated[
        bool, doc("It is from elsewhere, and needs review before agents are briefed on it.")
    ] = False
    branch: Annotated[str | None, doc("The branch that it was written on.")] = None
    commit: Annotated[str | None, doc("The commit that was checked out then.")] = None
    bound: Annotated[bool, doc("It holds only in checkouts that have the code it is about.")] = (
        False
    )
    unmerged: Annotated[bool, doc("It is a correction from a branch whose work is not here.")] = (
        False
    )
    applies_to: Annotated[
        Sequence[str] | None, doc("The folders and globs of a rule; empty if it is on request.")
    ] = None
    rule_file: Annotated[str | None, doc("The rule file that it was imported from.")] = None
    rule_line: Annotated[int | None, doc("Its line there, if this checkout's file has it.")] = None
    outdates: Annotated[
        Sequence[str], doc("Each `file:line` at which a rule file still has an earlier version.")
    ] = ()


class Link(Result, frozen=True, kw_only=True):
    """An edge of the graph."""

    source: str
    target: str
    relation: str
    weight: Annotated[float, doc("From 0 to 1.")]
    inferred: Annotated[bool, doc("Found by Somna or grown from use, not made on purpose.")]
    directed: Annotated[bool, doc("Whether it matters which end is the source.")]


class Neighbour(Result, frozen=True, kw_only=True):
    """An edge, with the memory at its far end."""

    link: Link
    memory: Memory


class RememberResult(Result, frozen=True, kw_only=True):
    memory: Memory
    created: Annotated[bool, doc("False if the text was known, and was reinforced instead.")]
    similar: Annotated[list[Memory], doc("The closest other memories, for the writer to judge.")]


class IdsResult(Result, frozen=True, kw_only=True):
    ids: Annotated[list[str], doc("In input order.")]
    reinforced: Annotated[int, doc("How many of them were already known.")] = 0
    conflicting: Annotated[int, doc("How many contradict another, in a batch of up to 300.")] = 0
    pending: Annotated[int, doc("How many wait for approval.")] = 0


class MemoryResult(Result, frozen=True, kw_only=True):
    memory: Memory


class MemoriesResult(Result, frozen=True, kw_only=True):
    memories: list[Memory]
    history: Annotated[
        Sequence[Passage], doc("From `about`, if asked for. The latest is first.")
    ] = ()


class ListResult(Result, frozen=True, kw_only=True):
    memories: Annotated[list[Memory], doc("Newest first.")]
    total: Annotated[int, doc("How many there are on all pages.")]
    skipped: Skipped = ()


class LinkResult(Result, frozen=True, kw_only=True):
    link: Link


class UnlinkResult(Result, frozen=True, kw_only=True):
    links: Annotated[list[Link], doc("The removed links.")]


class PurgeResult(Result, frozen=True, kw_only=True):
    id: str
    lineage: Annotated[list[str], doc("Its earlier and later versions, which were not purged.")]


class Title(Result, frozen=True, kw_only=True):
    """A name that a memory can be linked by."""

    title: str
    id: str
    excerpt: str


class TitlesResult(Result, frozen=True, kw_only=True):
    titles: list[Title]


class Theme(Result, frozen=True, kw_only=True):
    """A subject that several memories share."""

    id: str
    name: Annotated[str, doc("Made from its members' words, so it may change with them.")]
    scope: str
    members: Annotated[list[str], doc("The ids of its current memories.")]


class ThemesResult(Result, frozen=True, kw_only=True):
    themes: Annotated[list[Theme], doc("The largest first.")]
    markdown: Annotated[str | None, doc("Their pages, if a theme was asked for.")] = None
