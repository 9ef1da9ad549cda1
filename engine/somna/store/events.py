"""The events that are a store's truth. Their encoding is a promise: see docs/format.md.

A payload may gain a field that has a default. Any other change needs a new type of event.
"""

import os
import re
from collections.abc import Iterable
from typing import Any, ClassVar

import msgspec
from msgspec import UNSET, UnsetType

from somna.text.places import Place

EVENT_FORMAT = 1
TIME_FIELDS = ("valid_from", "valid_to", "expires_at", "known_since", "due", "start", "end")
DREAM = "dream"  # The actor of what a dream writes.
FILE = "file"  # The actor of what is copied from a rule file that has changed.
USUAL_IMPORTANCE = 0.5  # Part of the encoding: an event that leaves it out means this.

_ID_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz"
_ID_LENGTH = 10


class Event(msgspec.Struct, frozen=True):
    """An envelope around a payload that stays raw, so unknown types pass through unharmed."""

    id: str
    replica: str
    counter: int
    time: int
    format: int
    author: str
    actor: str
    session: str | None
    surface: str
    change: str  # Shared by the events of one write, or of one action of a dream.
    type: str
    subject: str  # The memory, theme or dream whose history this event belongs to.
    other: str | None  # The second memory, for an event about two.
    payload: bytes  # Empty once purged.

    @property
    def is_link(self) -> bool:
        return self.type.startswith("edge.")


class Payload(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    type: ClassVar[str]


class Basis(msgspec.Struct, frozen=True, omit_defaults=True):
    """The code that a memory's writer had in front of them."""

    commit: str
    edited: tuple[int, ...] = ()  # The CRC-32 of each path that had uncommitted changes.
    branch: str | None = None


class MemoryRecorded(Payload, frozen=True, kw_only=True):
    type = "memory.recorded"

    text: str
    kind: str
    valid_from: int
    title: str | None = None
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    pinned: bool = False
    private: bool = False
    confidence: float = 1.0
    importance: float = USUAL_IMPORTANCE
    expires_at: int | None = None
    pending: bool = False
    replaces: str | None = None  # What it will supersede, once it is approved.
    project: str | None = None  # The one that it was imported from.
    fields: dict[str, Any] = {}  # Whatever else a file said of it.
    basis: Basis | None = None
    applies_to: tuple[str, ...] | None = None  # Folders and globs; `None` for the whole project.


class MemoryImported(Payload, frozen=True, kw_only=True):
    """Where it was read, so that the next import knows it again."""

    type = "memory.imported"

    format: str
    file: str
    key: str  # Names the item in its source.
    marks: dict[str, str]  # A hash of each thing that the source said of it.
    source: str  # Names the path that it was first imported under.
    sheet: str | None = None  # Names its file, if the item has no id of its own.
    former_key: str | None = None  # Such an item's key changes with its wording.
    follows: bool = False  # The file is a rule file, and stays the source.
    joined: bool = False  # The memory was written apart from that file, and so outlasts its line.
    finds_more: bool = False  # It was found by `auto`, so the project's later rule files count too.


class MemoryUnfollowed(Payload, frozen=True, kw_only=True):
    """That rule file is no longer its source."""

    type = "memory.unfollowed"

    file: str


class MemoryAnnotated(Payload, frozen=True, kw_only=True):
    type = "memory.annotated"

    fields: dict[str, Any] = {}
    removed: tuple[str, ...] = ()


class MemoryApproved(Payload, frozen=True):
    type = "memory.approved"


class MemoryFaded(Payload, frozen=True, kw_only=True):
    type = "memory.faded"

    wakings: int  # As many as its writer saw. One that it did not see overrules it.


class MemoryUpdated(Payload, frozen=True, kw_only=True):
    type = "memory.updated"

    kind: str | UnsetType = UNSET
    valid_from: int | UnsetType = UNSET
    title: str | UnsetType | None = UNSET
    aliases: tuple[str, ...] | UnsetType = UNSET
    pinned: bool | UnsetType = UNSET
    private: bool | UnsetType = UNSET
    confidence: float | UnsetType = UNSET
    importance: float | UnsetType = UNSET
    expires_at: int | UnsetType | None = UNSET
    applies_to: tuple[str, ...] | UnsetType | None = UNSET


class MemoryTagged(Payload, frozen=True, kw_only=True):
    type = "memory.tagged"

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


class MemoryConfirmed(Payload, frozen=True, kw_only=True):
    type = "memory.confirmed"

    known_since: int | None = None  # If a copy that was merged into it is older.
    question: str | None = None  # That it answered.


class MemoryVerified(Payload, frozen=True, kw_only=True):
    """Someone checked it against the code. That says nothing of how useful it is."""

    type = "memory.verified"

    basis: Basis | None = None  # `None` if only some of its code was checked.
    settled: tuple[int, ...] = ()  # The marks of the commits that had put it in doubt.


class MemoryDisputed(Payload, frozen=True, kw_only=True):
    type = "memory.disputed"

    reason: str | None = None


class MemorySuperseded(Payload, frozen=True, kw_only=True):
    """The subject gave way to the other memory."""

    type = "memory.superseded"

    valid_to: int
    merged: bool = False  # The two said the same.


class MemoryReinstated(Payload, frozen=True):
    """The subject no longer gives way to the other memory."""

    type = "memory.reinstated"


class MemoryForgotten(Payload, frozen=True, kw_only=True):
    type = "memory.forgotten"

    reason: str | None = None


class MemoryRestored(Payload, frozen=True):
    type = "memory.restored"


class MemoryPurged(Payload, frozen=True):
    """The tombstone. It counts by its envelope alone."""

    type = "memory.purged"


class MemoryArchived(Payload, frozen=True, kw_only=True):
    type = "memory.archived"

    archived: bool


class TaskChanged(Payload, frozen=True, kw_only=True):
    """A status stops the clock, and `doing` starts it for the event's author."""

    type = "task.changed"

    status: str | UnsetType | None = UNSET
    due: int | UnsetType | None = UNSET
    assignee: str | UnsetType | None = UNSET
    # The name, actor and session whose clock goes on from the version before.
    worker: tuple[str, str, str | None] | None = None
    idle: bool = False  # It is claimed, and yet no clock runs.


class TaskWorked(Payload, frozen=True, kw_only=True):
    """Time that another tool had measured."""

    type = "task.worked"

    worker: str
    actor: str
    start: int
    end: int


class EdgeLinked(Payload, frozen=True, kw_only=True):
    type = "edge.linked"

    relation: str


class EdgeUnlinked(Payload, frozen=True, kw_only=True):
    type = "edge.unlinked"

    relation: str


class EdgeStrengthened(Payload, frozen=True, kw_only=True):
    """The two memories were confirmed together."""

    type = "edge.strengthened"

    times: int = 1


class EdgeFound(Payload, frozen=True, kw_only=True):
    """Somna itself noticed that the two conflict, say the same, or are related."""

    type = "edge.found"

    relation: str


class EdgePruned(Payload, frozen=True, kw_only=True):
    type = "edge.pruned"

    uses: int  # As many as its writer saw.


class ThemeGrew(Payload, frozen=True, kw_only=True):
    type = "theme.grew"

    members: tuple[str, ...]


class DreamBegan(Payload, frozen=True, kw_only=True):
    type = "dream.began"

    stock: dict[str, int]  # What had happened since the dream before.


class DreamActed(Payload, frozen=True, kw_only=True):
    """An entry of the journal. The action's effects are the other events of its change."""

    type = "dream.acted"

    action: str
    ids: tuple[str, ...]
    figures: dict[str, float]


class DreamEnded(Payload, frozen=True, kw_only=True):
    type = "dream.ended"

    seen: dict[str, int]  # The highest counter of each replica that it took into account.
    used_days: int
    model: str | None


class SessionBegan(Payload, frozen=True):
    """It makes its day a day of use, and does nothing else."""

    type = "session.began"


class ChangeUndone(Payload, frozen=True, kw_only=True):
    """The subject's events of that change no longer count, wherever they stand in the log."""

    type = "change.undone"

    change: str


class Quote(msgspec.Struct, frozen=True, omit_defaults=True):
    """A value or name that both a memory and its code hold."""

    value: str
    times: int = 1  # How often the code holds it.
    beside: str | None = None  # In a whole file, the name that it stands after.
    inline: bool = False  # The two must stay on one line.


# Consecutive lines of code. One that a memory describes is text, and one around it is a hash.
Passage = tuple[str | int, ...]


class Sighting(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A place in the code, as it looked when a memory was held true of it."""

    path: str
    kind: str  # `folder`, `file`, or the kind of symbol.
    symbol: str | None = None
    line: int | None = None
    branch: str | None = None
    digest: str = ""  # Of the file. While that is unchanged, nothing needs parsing.
    own_digest: int = 0  # Of the symbol's text, or of the file's without its comments.
    errors: int = 0  # The file's syntax errors.
    version: str = ""  # Of the grammar, and of how fingerprints are taken.
    fingerprint: str = ""
    plain_fingerprint: str = ""  # Stands in when the version differs.
    weight: int = 0
    landmarks: tuple[int, ...] = ()
    surroundings: tuple[int, ...] = ()
    uses: tuple[int, ...] = ()  # Of a trivial symbol, the lines that name it.
    unique: bool = False  # No other file defined this name.
    look_alikes: tuple[int, ...] = ()
    quotes: tuple[Quote, ...] = ()
    snippet: str | None = None
    names: tuple[str, ...] = ()  # The identifiers nearest to what the memory describes.
    passages: tuple[Passage, ...] | None = None  # `None` if an earlier release took the sighting.
    overruled: str | None = None  # The kind of evidence that was against it, if it was verified.
    targets: tuple[str, ...] = ()  # Of a Makefile or justfile, those that the memory runs.
    dead: str | None = None  # A rule named it, and it was gone already: what became of it.

    @property
    def place(self) -> Place:
        return Place(self.path, self.symbol)


class AnchorHeld(Payload, frozen=True, kw_only=True):
    type = "anchor.held"

    anchor: str  # Its first place, which goes on naming it wherever it moves.
    sighting: Sighting
    inferred: bool = False  # Only a change that bears on the memory's claim makes it stale.
    cited: bool = False  # It is inferred in that sense, but the writer named the place.


class AnchorRemoved(Payload, frozen=True, kw_only=True):
    type = "anchor.removed"

    anchor: str


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    """How a place differed from an older state of it, as hashes of three tokens in a row."""

    path: str
    symbol: str | None = None
    added: tuple[int, ...] = ()  # Without any, it only says what the code must not be.
    removed: tuple[int, ...] = ()


class Work(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The changes to the code that a memory was written about, or on top of."""

    changes: tuple[Change, ...]
    fork: str  # The last commit that its checkout had in common with the default branch.
    commit: str | None = None  # One that has the changes, if they were committed.
    checkout: int = 0  # A hash of the folder and the branch that they were made in.
    binds: bool = False  # The memory holds only where they are.
    is_guess: bool = False  # They may have no bearing on what it says.
    corrects: bool = False  # An earlier version holds without them.


class MemoryBound(Payload, frozen=True, kw_only=True):
    type = "memory.bound"

    work: Work | None = None  # `None` lets it hold on every branch.


PAYLOADS = {kind.type: kind for kind in Payload.__subclasses__()}


def read_payload(event: Event) -> Payload | None:
    """Decode an event's payload; `None` if it is purged, or of a kind this version cannot read."""
    if event.type not in PAYLOADS:
        return None
    try:
        return msgspec.json.decode(event.payload, type=PAYLOADS[event.type])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None


def is_journal(event: Event) -> bool:
    """A dream's own record, which changes no state."""
    return event.type.startswith("dream.")


def undone_changes(history: Iterable[Event]) -> set[str]:
    payloads = (read_payload(event) for event in history if event.type == ChangeUndone.type)
    return {payload.change for payload in payloads if isinstance(payload, ChangeUndone)}


def new_event_id() -> str:
    return os.urandom(12).hex()


def new_id() -> str:
    """A random id. It starts with a digit, so that no word is mistaken for a prefix of one."""
    return _spell_id(os.urandom(_ID_LENGTH))


def is_id(text: str) -> bool:
    return re.fullmatch(r"[0-9][0-9a-z]{9}", text) is not None


def derived_id(*parts: object) -> str:
    """An id that every copy of a store arrives at by itself."""
    from hashlib import blake2b

    return _spell_id(blake2b(msgspec.json.encode(parts), digest_size=_ID_LENGTH).digest())


def _spell_id(entropy: bytes) -> str:
    first, *rest = entropy
    return str(first % 10) + "".join(_ID_LETTERS[byte % 32] for byte in rest)
