"""What operations return."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from somna.api.base import Result, doc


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
    contradicted: Annotated[str | None, doc("What the memory quotes and the code has lost.")] = None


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
        str, doc("`live`, `dormant`, `pending`, `superseded`, `expired` or `forgotten`.")
    ]
    valid_from: Annotated[datetime, doc("When it became true.")]
    valid_to: Annotated[datetime | None, doc("When it was superseded or expires.")]
    recorded_at: Annotated[datetime, doc("When Somna learned it.")]
    by: Annotated[str, doc("The author's name.")]
    strength: Annotated[float, doc("The attention it gets, from 0 to 1. Not a measure of truth.")]
    stale: Annotated[bool, doc("Whether the code that it is anchored to has changed or gone.")]
    conflicts: Annotated[list[str], doc("The current memories that contradict it.")]
    anchors: list[Anchor]
    aliases: list[str]
    private: bool
    confidence: Annotated[float, doc("As stated, halved by each report that it is wrong.")]
    importance: float
    expires_at: datetime | None
    actor: Annotated[str, doc("`person` or `agent`.")]
    session: str | None
    confirmations: int
    disputed: Annotated[bool, doc("Reported wrong since it was last confirmed: review it.")]
    supersedes: Annotated[list[str], doc("The memories that it replaced.")]
    superseded_by: Annotated[list[str], doc("The memories that replaced it.")]
    would_replace: Annotated[str | None, doc("What it corrects, if it is approved.")] = None


class Link(Result, frozen=True, kw_only=True):
    """An edge of the graph."""

    source: str
    target: str
    relation: str
    weight: Annotated[float, doc("From 0 to 1.")]
    inferred: Annotated[bool, doc("Found by Somna or grown from use, not made on purpose.")]


class Neighbour(Result, frozen=True, kw_only=True):
    """An edge, with the memory at its far end."""

    link: Link
    memory: Memory


class LogEntry(Result, frozen=True, kw_only=True):
    """One event of a store's log."""

    id: str
    type: Annotated[str, doc("Such as `memory.recorded`.")]
    time: datetime
    by: str
    actor: str
    session: str | None
    surface: Annotated[str, doc("What it was written through, such as `cli` or `library`.")]
    scope: str
    memory: Annotated[str, doc("The id of the memory that it is about.")]
    other: Annotated[str | None, doc("The id of a second memory.")]
    excerpt: Annotated[str | None, doc("The start of the memory's text; null once purged.")]
    details: Annotated[dict[str, Any], doc("The event's own fields.")]


class Match(Result, frozen=True, kw_only=True):
    """A word of the question that a memory holds."""

    asked: str
    found: Annotated[str, doc("The memory's word: the same, or what it was taken to mean.")]
    how: Annotated[str, doc("`exact`, `typo`, `prefix` or `variant`.")]


class Hop(Result, frozen=True, kw_only=True):
    """One step that activation took."""

    source: str
    target: str
    via: Annotated[str, doc("A link's relation, `session`, `entity` or `code`.")]
    entity: Annotated[str | None, doc("The name or the code that both memories hold.")] = None


class Explanation(Result, frozen=True, kw_only=True):
    """Why a hit ranked where it did."""

    signals: Annotated[dict[str, float], doc("Each signal's part of the score. They add up to it.")]
    matches: list[Match]
    path: Annotated[list[Hop], doc("From a direct match to this memory.")]


class Hit(Result, frozen=True, kw_only=True):
    """A recalled memory."""

    memory: Memory
    score: Annotated[float, doc("Higher is better; a perfect match scores about 2.5.")]
    weak: Annotated[bool, doc("A lead that is unlikely to be the answer.")] = False
    explanation: Explanation | None = None


class Theme(Result, frozen=True, kw_only=True):
    """A subject that several memories share."""

    id: str
    name: Annotated[str, doc("Made from its members' words, so it may change with them.")]
    scope: str
    members: Annotated[list[str], doc("The ids of the current ones.")]


class ThemesResult(Result, frozen=True, kw_only=True):
    themes: Annotated[list[Theme], doc("The largest first.")]
    markdown: Annotated[str | None, doc("Their pages, if a theme was asked for.")] = None


class RecallResult(Result, frozen=True, kw_only=True):
    hits: Annotated[list[Hit], doc("Best first.")]
    confident: Annotated[bool, doc("False when no hit is likely to answer.")]
    omitted: Annotated[int, doc("How many hits did not fit the budget.")] = 0
    themes: Annotated[Sequence[Theme], doc("Those that several of the hits belong to.")] = ()


class RememberResult(Result, frozen=True, kw_only=True):
    memory: Memory
    created: Annotated[bool, doc("False if the text was known, and was reinforced instead.")]


class IdsResult(Result, frozen=True, kw_only=True):
    ids: Annotated[list[str], doc("In input order.")]
    reinforced: Annotated[int, doc("How many of them were already known.")] = 0
    conflicting: Annotated[int, doc("How many contradict another, in a batch of up to 300.")] = 0
    pending: Annotated[int, doc("How many wait for approval.")] = 0


class MemoryResult(Result, frozen=True, kw_only=True):
    memory: Memory


class MemoriesResult(Result, frozen=True, kw_only=True):
    memories: list[Memory]


class CheckResult(Result, frozen=True, kw_only=True):
    memories: Annotated[list[Memory], doc("The stale ones; first those that the code contradicts.")]
    checked: Annotated[int, doc("How many memories have anchors.")]
    unchecked: Annotated[list[Memory], doc("Those whose files do not parse or cannot be read.")]


class Note(Result, frozen=True, kw_only=True):
    """A memory at its place in a file."""

    memory: Memory
    anchor: Annotated[Anchor, doc("The one that lies there.")]
    line: Annotated[int, doc("Of the symbol's name, counting from 1; if it is gone, where it was.")]
    column: Annotated[int, doc("In characters, counting from 1.")]
    length: Annotated[int, doc("Of the name; 0 for a whole file, or a symbol that is gone.")]


class NotesResult(Result, frozen=True, kw_only=True):
    notes: Annotated[list[Note], doc("In the order of the file.")]


class Title(Result, frozen=True, kw_only=True):
    """A name that a memory can be linked by."""

    title: str
    id: str
    excerpt: str


class TitlesResult(Result, frozen=True, kw_only=True):
    titles: list[Title]


class RevisionResult(Result, frozen=True, kw_only=True):
    revision: Annotated[str, doc("Differs after any write to a store in reach.")]
    root: Annotated[str, doc("The project's folder.")]
    is_project: Annotated[bool, doc("Whether that is a git repository, or has a store.")]


class Proposal(Result, frozen=True, kw_only=True):
    """A fact that a manifest states."""

    text: str
    kind: str
    anchor: str
    action: Annotated[
        str, doc("`new` or `known`; if the manifest changed, `corrects` or `verifies`.")
    ]
    id: Annotated[str | None, doc("The memory that holds it, or that it would correct.")]


class IngestResult(Result, frozen=True, kw_only=True):
    proposals: list[Proposal]
    applied: bool


class IndexResult(Result, frozen=True, kw_only=True):
    files: int
    symbols: int
    parsed: Annotated[int, doc("How many files had to be read anew.")]


class ListResult(Result, frozen=True, kw_only=True):
    memories: Annotated[list[Memory], doc("Newest first.")]
    total: Annotated[int, doc("How many there are on all pages.")]


class LinkResult(Result, frozen=True, kw_only=True):
    link: Link


class UnlinkResult(Result, frozen=True, kw_only=True):
    links: Annotated[list[Link], doc("Those that were removed.")]


class PurgeResult(Result, frozen=True, kw_only=True):
    id: str
    lineage: Annotated[list[str], doc("Its earlier and later versions, which were not purged.")]


class WhyResult(Result, frozen=True, kw_only=True):
    memory: Memory
    origin: Annotated[LogEntry, doc("The event that recorded it.")]
    lineage: Annotated[list[Memory], doc("Every version of the fact, oldest first.")]
    neighbours: list[Neighbour]
    events: Annotated[list[LogEntry], doc("Oldest first.")]


class EntityResult(Result, frozen=True, kw_only=True):
    current: list[Memory]
    past: Annotated[list[Memory], doc("Superseded or expired, oldest first.")]


class AsOfResult(Result, frozen=True, kw_only=True):
    at: datetime
    since: datetime | None
    memories: Annotated[list[Memory], doc("True at `at`; with `since`, only those new since.")]
    ended: Annotated[list[Memory], doc("Those that stopped being true between the two.")]


class LogResult(Result, frozen=True, kw_only=True):
    events: Annotated[list[LogEntry], doc("Newest first.")]


class StoreStatus(Result, frozen=True, kw_only=True):
    """One store in reach."""

    scope: str
    folder: str
    format: int
    read_only: bool
    bytes: int
    events: int
    memories: Annotated[dict[str, int], doc("How many are in each state.")]
    disputed: Annotated[int, doc("Current memories that were reported wrong.")]
    unencoded: Annotated[int, doc("Memories that have no vector from the encoder in use.")]


class StatusResult(Result, frozen=True, kw_only=True):
    store: Annotated[str | None, doc("The folder of the project's store; null if it has none.")]
    model: Annotated[str | None, doc("The encoder's name; null when recall uses words alone.")]
    model_note: Annotated[str | None, doc("Why there is no encoder, and how to get one.")]
    root: Annotated[str, doc("The project's folder.")]
    stores: list[StoreStatus]


class InitResult(Result, frozen=True, kw_only=True):
    store: Annotated[str, doc("The store's folder.")]
    created: bool
    moved_from: Annotated[str | None, doc("Where `here` took the store from.")]
    model: str | None
    model_note: str | None


class ModelResult(Result, frozen=True, kw_only=True):
    model: str
    encoded: Annotated[int, doc("How many memories were given vectors.")]


class RebuildResult(Result, frozen=True, kw_only=True):
    events: int
    memories: int


class Tally(Result, frozen=True, kw_only=True):
    """How many memories each thing happened to."""

    learned: int = 0
    confirmed: int = 0
    corrected: int = 0
    faded: int = 0
    expired: int = 0
    merged: int = 0
    forgotten: int = 0


class Period(Result, frozen=True, kw_only=True):
    """A day, week or month in which something happened."""

    start: Annotated[str, doc("Its first day, in local time.")]
    tally: Tally


class GrowthResult(Result, frozen=True, kw_only=True):
    unit: Annotated[str, doc("`day`, `week` or `month`.")]
    periods: Annotated[list[Period], doc("Oldest first.")]
    total: Tally
    states: Annotated[dict[str, int], doc("How many memories are in each state now.")]


class Action(Result, frozen=True, kw_only=True):
    """One thing that a dream did, or would do."""

    action: Annotated[str, doc("One of [the actions](dreaming.md#what-a-dream-does).")]
    ids: Annotated[list[str], doc("The memories that it is about.")]
    reason: str
    key: Annotated[str, doc("What `undo` takes. It is the same on every copy of the store.")]
    phase: Annotated[str, doc("`deep` or `rem`.")]
    figures: Annotated[dict[str, float], doc("The numbers that it went by.")]
    excerpts: Annotated[list[str], doc("The start of each memory's text.")]
    scope: str
    undone: bool = False
    project: Annotated[str | None, doc("With `all_projects`, the project's folder.")] = None


class DreamResult(Result, frozen=True, kw_only=True):
    actions: list[Action]
    id: Annotated[str | None, doc("Null in a dry run, or if there was nothing to do.")]
    stock: Annotated[Tally, doc("What had happened since the last dream.")]
    failures: Annotated[Sequence[str], doc("With `all_projects`, why some could not dream.")] = ()


class PastDream(Result, frozen=True, kw_only=True):
    """A dream, as the log has it."""

    id: str
    time: datetime
    stock: Tally
    actions: list[Action]
    markdown: Annotated[str, doc("Its journal.")]


class JournalResult(Result, frozen=True, kw_only=True):
    dreams: Annotated[list[PastDream], doc("Newest first.")]


class Undoing(Result, frozen=True, kw_only=True):
    """A write, or an action of a dream."""

    key: str
    action: Annotated[str, doc("Such as `remember`, `correct` or `fade`.")]
    ids: list[str]
    time: Annotated[datetime, doc("When it was done.")]
    obstacle: Annotated[str | None, doc("Why it was kept.")] = None


class UndoResult(Result, frozen=True, kw_only=True):
    undone: list[Undoing]
    kept: Annotated[list[Undoing], doc("Those of a whole dream that later events depend on.")]


class Question(Result, frozen=True, kw_only=True):
    """Something that waits for a decision."""

    id: str
    kind: Annotated[str, doc("`conflict`, `disputed`, `stale`, `merge`, `pending` or `fading`.")]
    reason: str
    memories: Annotated[list[Memory], doc("Of two, the second is the one that `accept` keeps.")]
    choices: Annotated[dict[str, str], doc("What each decision would do.")]


class ReviewResult(Result, frozen=True, kw_only=True):
    questions: Annotated[list[Question], doc("The most urgent first.")]
    total: int


class DecideResult(Result, frozen=True, kw_only=True):
    kind: str
    memories: Annotated[
        list[Memory], doc("Those of the question as they are now, and any new one.")
    ]
