"""A memory's state as a fold over its own events. The merge rule of every field is here."""

import re
from collections.abc import Sequence
from math import log1p
from typing import Any

import msgspec
from msgspec.structs import replace

from somna.api.base import DOCUMENTS
from somna.store import events
from somna.store.events import Basis, Event, Payload, Sighting, Work
from somna.text.labels import distinct
from somna.text.places import Place

DISPUTE_FACTOR = 0.5
RULE_FORMATS = ("rule file", "Cursor rules")
MOST_SIGHTINGS = 16  # Of one anchor; the latest are kept.
KIND_WORTH = {
    **dict.fromkeys(("decision", "convention", "preference", "command", "gotcha"), 1.5),
    **dict.fromkeys(DOCUMENTS, 0.7),
    **dict.fromkeys(("episode", "observation"), 0.4),
}

_WAKING = (
    events.MemoryConfirmed,
    events.MemoryRestored,
    events.MemoryApproved,
    events.MemoryArchived,
    events.TaskChanged,
)


class Tie(msgspec.Struct):
    """One anchor. It has no sightings once it is removed."""

    inferred: bool
    sightings: list[Sighting]
    cited: bool = False

    @property
    def is_given(self) -> bool:
        return self.cited or not self.inferred


class Stint(msgspec.Struct):
    """One run of a task's clock."""

    worker: str
    actor: str
    session: str | None
    start: int
    end: int | None = None
    inherited: bool = False  # It was running already, on the version before.
    imported: bool = False


class Look(msgspec.Struct, array_like=True):
    """A time when someone held a memory true of the code."""

    time: int
    basis: Basis | None


class RuleLine(msgspec.Struct, array_like=True, frozen=True):
    """Where a memory was read as a rule. The rest is as in `MemoryImported`."""

    file: str
    former_key: str | None
    follows: bool
    joined: bool
    finds_more: bool


class Record(msgspec.Struct, kw_only=True):
    """What the log says of one memory. Whatever depends on the present is derived on reading."""

    id: str
    text: str
    kind: str
    title: str | None
    aliases: tuple[str, ...]
    tags: tuple[str, ...]
    pinned: bool
    private: bool
    confidence: float
    importance: float
    valid_from: int
    expires_at: int | None
    recorded_at: int
    changed_at: int
    counter: int
    by: str
    actor: str
    session: str | None
    successors: dict[str, int] = {}  # Each with the time at which it took over.
    forgotten: bool = False
    confirmations: int = 0
    confirmed_at: int | None = None
    disputes: int = 0  # Reports that it is wrong, since it was last confirmed.
    anchors: dict[str, Tie] = {}
    pending: bool = False
    replaces: str | None = None
    dormant: bool = False
    wakings: int = 0  # Times that someone showed an interest, such as by confirming it.
    woken_at: int
    known_since: int
    former_names: tuple[str, ...] = ()
    archived: bool = False
    status: str | None = None
    due: int | None = None
    assignee: str | None = None
    stints: list[Stint] = []
    project: str | None = None
    fields: dict[str, Any] = {}
    rule_file: str | None = None  # The one that it was imported from.
    rule_lines: dict[str, RuleLine] = {}  # By key.
    applies_to: tuple[str, ...] | None = None
    basis: Basis | None = None
    verifications: int = 0
    later_looks: list[Look] = []
    settled: tuple[int, ...] = ()
    work: Work | None = None

    @property
    def all_names(self) -> tuple[str, ...]:
        return *self.names, *self.former_names

    @property
    def holder(self) -> Stint | None:
        """The last stint of a task that is under way."""
        return self.stints[-1] if self.status == "doing" and self.stints else None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.title, *self.aliases) if self.title else self.aliases

    @property
    def is_copy(self) -> bool:
        """Whether it holds only in checkouts whose rule files have one of its lines."""
        lines = self.rule_lines
        return bool(lines) and any(line.follows and not line.joined for line in lines.values())

    @property
    def looks(self) -> list[Look]:
        return [Look(self.recorded_at, self.basis), *self.later_looks]

    @property
    def ties(self) -> dict[str, Tie]:
        """The anchors that it still has."""
        return {key: tie for key, tie in self.anchors.items() if tie.sightings}

    @property
    def sightings(self) -> dict[str, list[Sighting]]:
        return {key: tie.sightings for key, tie in self.ties.items()}

    @property
    def places(self) -> list[Place]:
        """Wherever its anchors have been seen."""
        return list(dict.fromkeys(s.place for tie in self.anchors.values() for s in tie.sightings))

    @property
    def replaced_at(self) -> int | None:
        return min(self.successors.values(), default=None)

    @property
    def standing(self) -> str:
        """The state by its own events. `View.state` adds later versions, branches and time."""
        if self.forgotten:
            return "forgotten"
        return "pending" if self.pending else "archived" if self.archived else "live"

    @property
    def trust(self) -> float:
        """The stated confidence, lowered by each open dispute."""
        return self.confidence * DISPUTE_FACTOR**self.disputes

    @property
    def worth(self) -> float:
        """How much it deserves an agent's tokens. Unlike strength, it does not move with time."""
        proof = 1 + log1p(self.confirmations)
        return round(
            KIND_WORTH.get(self.kind, 1.0) * (0.5 + self.importance) * self.trust * proof, 6
        )

    @property
    def rank(self) -> tuple[bool, float, int, int]:
        """Among equals the newest is first, but a file's rules keep their author's order."""
        return (
            self.pinned,
            self.worth,
            self.woken_at,
            -self.counter if self.rule_file else self.counter,
        )

    @property
    def age(self) -> tuple[int, int, str]:
        """Sorts the memory that began earlier first."""
        return self.valid_from, self.counter, self.id

    @property
    def place_in_log(self) -> tuple[int, int, str]:
        return self.recorded_at, self.counter, self.id

    def restated(self, **changes: Any) -> events.MemoryRecorded:
        """The event that makes a new version of it, which has all its attributes but these."""
        kept = {name: getattr(self, name) for name in events.MemoryRecorded.__struct_fields__}
        kept.update(pending=False, replaces=None, basis=None)
        return events.MemoryRecorded(**kept | changes)

    def has_expired(self, now: int) -> bool:
        return self.expires_at is not None and self.expires_at <= now


def fold_record(history: Sequence[Event]) -> Record | None:
    """Replay one subject's events, given in log order. A tombstone anywhere wins."""
    if any(event.type == events.MemoryPurged.type for event in history):
        return None
    record, birth, undone = None, "", events.undone_changes(history)
    for event in history:
        payload = events.read_payload(event)
        if record is None and isinstance(payload, events.MemoryRecorded):
            record, birth = _begin(event, payload), event.change
        elif record is not None and payload is not None and not events.is_journal(event):
            if isinstance(payload, events.ChangeUndone) and payload.change == birth:
                record.forgotten = True  # And not erased, so that it can be restored.
                record.stints = []
                record.rule_lines = {}
            elif event.change == birth or event.change not in undone:
                _apply(record, event, payload)
            record.changed_at = max(record.changed_at, event.time)
    return record


def _begin(event: Event, payload: events.MemoryRecorded) -> Record:
    return Record(
        **msgspec.structs.asdict(payload),
        id=event.subject,
        recorded_at=event.time,
        changed_at=event.time,
        woken_at=event.time,
        known_since=event.time,
        counter=event.counter,
        by=event.author,
        actor=event.actor,
        session=event.session,
    )


def _apply(record: Record, event: Event, payload: Payload) -> None:
    if _wakes(payload):
        record.dormant = False
        record.wakings += 1
        record.woken_at = max(record.woken_at, event.time)
    if record.stints and record.stints[-1].end is None and _stops_the_clock(payload):
        record.stints[-1].end = event.time
    match payload:
        case events.MemoryFaded(wakings=wakings) if wakings == record.wakings:
            record.dormant = True
        case events.MemoryImported(format=format) if format in RULE_FORMATS:
            _tie_to_file(record, payload, is_first=event.time == record.recorded_at)
        case events.MemoryUnfollowed(file=file):
            lines = record.rule_lines.items()
            record.rule_lines |= {
                k: replace(v, follows=False, joined=True) for k, v in lines if v.file == file
            }
        case events.MemoryApproved():
            record.pending = False
        case events.MemoryUpdated():
            title = record.title
            _set(record, msgspec.structs.asdict(payload))
            if title and title != record.title:
                record.former_names = distinct([*record.former_names, title])
        case events.MemoryArchived(archived=archived):
            record.archived = archived
        case events.TaskChanged(status=status, due=due, assignee=assignee, worker=worker):
            _set(record, {"status": status, "due": due, "assignee": assignee})
            if status == "doing":
                who = worker or (event.author, event.actor, event.session)
                end = event.time if payload.idle else None
                record.stints.append(Stint(*who, event.time, end, inherited=worker is not None))
        case events.TaskWorked(worker=name, actor=actor, start=start, end=end):
            if (stint := Stint(name, actor, None, start, end, imported=True)) not in record.stints:
                record.stints.insert(0, stint)  # The last one says who holds the task.
        case events.MemoryAnnotated(fields=fields, removed=removed):
            record.fields = {k: v for k, v in record.fields.items() if k not in removed} | fields
        case events.MemoryTagged(added=added, removed=removed):
            gone = {tag.casefold() for tag in removed}
            record.tags = distinct([*(t for t in record.tags if t.casefold() not in gone), *added])
        case events.MemoryConfirmed(known_since=since):
            record.known_since = min(record.known_since, since or record.known_since)
            record.confirmations += 1
            record.confirmed_at = max(event.time, record.confirmed_at or event.time)
            record.disputes = 0
        case events.MemoryVerified(basis=basis, settled=settled):
            looks = [*record.later_looks, *([Look(event.time, basis)] if basis else [])]
            record.later_looks = looks[-MOST_SIGHTINGS:]
            record.verifications += 1
            record.settled += settled
            record.disputes = 0
        case events.MemoryBound(work=work):
            record.work = work
        case events.MemoryDisputed():
            record.disputes += 1
        case events.MemorySuperseded(valid_to=valid_to) if event.other:
            record.successors[event.other] = valid_to
        case events.MemoryReinstated() if event.other:
            record.successors.pop(event.other, None)
        case events.MemoryForgotten():
            record.forgotten = True
        case events.MemoryRestored():
            record.forgotten = False
        case events.AnchorHeld(anchor=key, sighting=sighting, inferred=inferred, cited=cited):
            tie = record.anchors.get(key)
            earlier = [each for each in tie.sightings if each != sighting] if tie else []
            if tie and tie.sightings:
                inferred, cited = tie.inferred, tie.cited
            record.anchors[key] = Tie(inferred, [*earlier, sighting][-MOST_SIGHTINGS:], cited)
        case events.AnchorRemoved(anchor=key):
            record.anchors[key] = Tie(False, [])


def _tie_to_file(record: Record, origin: events.MemoryImported, *, is_first: bool) -> None:
    """Before rule files were followed, an import left it to the file's place to give the scope."""
    record.rule_file = origin.file
    record.rule_lines.pop(origin.former_key or "", None)
    line = RuleLine(
        origin.file, origin.former_key, origin.follows, origin.joined, origin.finds_more
    )
    record.rule_lines[origin.key] = line
    folder = re.sub(r"(?:(?<![^/])\.(?:claude|cursor|github)/.*|[^/]*)$", "", origin.file)
    if is_first and folder and not origin.follows:
        record.applies_to = record.applies_to or (folder,)


def _set(record: Record, fields: dict[str, object]) -> None:
    for field, value in fields.items():
        if value is not msgspec.UNSET:
            setattr(record, field, value)


def _stops_the_clock(payload: Payload) -> bool:
    if isinstance(payload, events.TaskChanged):
        return payload.status is not msgspec.UNSET
    return isinstance(
        payload, events.MemoryArchived | events.MemoryForgotten | events.MemorySuperseded
    )


def _wakes(payload: Payload) -> bool:
    if isinstance(payload, events.MemoryUpdated):
        bearing = (payload.pinned, payload.kind, payload.importance, payload.expires_at)
        return any(value is not msgspec.UNSET for value in bearing)
    return isinstance(payload, _WAKING)
