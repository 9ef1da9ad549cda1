"""What imports, vaults, dumps and syncs return."""

from __future__ import annotations

from typing import Annotated

from somna.api.base import Result, doc


class Problem(Result, frozen=True, kw_only=True):
    """Something in a file that was not taken as it stands."""

    file: str
    line: int | None
    cause: str


class ImportedItem(Result, frozen=True, kw_only=True):
    """One memory of the source."""

    action: Annotated[str, doc("`new`, `changed` or `known`.")]
    id: Annotated[str | None, doc("Null for one that a dry run would add.")]
    excerpt: str
    was: Annotated[str | None, doc("The start of the text that it had, if that changed.")]
    format: str
    file: str
    line: int | None
    state: Annotated[str, doc("As the source has it.")]
    scope: str
    private: bool
    source_project: str | None
    anchors: list[str]
    stale: Annotated[str | None, doc("Why the code no longer bears it out.")]


class ImportResult(Result, frozen=True, kw_only=True):
    id: Annotated[str | None, doc("What `rollback` takes; null if nothing was stored.")]
    applied: bool
    items: list[ImportedItem]
    skipped: Annotated[list[Problem], doc("What was left out.")]
    warnings: Annotated[list[Problem], doc("What was imported with something amiss.")]
    foreign: Annotated[
        int, doc("How many are other projects'. `auto` leaves them; otherwise they are private.")
    ]
    vanished: Annotated[list[str], doc("Memories that the source no longer has. They stay.")]


class RollbackResult(Result, frozen=True, kw_only=True):
    id: str
    undone: Annotated[list[str], doc("The memories that are as they were before, or forgotten.")]
    kept: Annotated[dict[str, str], doc("Those that later changes depend on, each with why.")]


class VaultChange(Result, frozen=True, kw_only=True):
    """What became of one file."""

    action: Annotated[
        str,
        doc(
            "From a file: `added`, `corrected`, `updated`, `renamed`, `deleted`, `conflict` or "
            "`skipped`. To a file: `written` or `removed`."
        ),
    ]
    path: Annotated[str, doc("From the vault's folder.")]
    id: str | None
    note: str | None = None


class VaultResult(Result, frozen=True, kw_only=True):
    folder: str
    files: Annotated[int, doc("How many memories have a file.")]
    changes: list[VaultChange]


class Finding(Result, frozen=True, kw_only=True):
    """Something that a merge has left for a person."""

    kind: Annotated[str, doc("`conflict`, `cycle`, `claim`, `purge` or `ended`.")]
    ids: list[str]
    detail: str


class Quarantined(Result, frozen=True, kw_only=True):
    """An event that failed the write gate, and was kept out."""

    event: Annotated[str, doc("Its id, or where it stands.")]
    by: str
    cause: str


class Snapshot(Result, frozen=True, kw_only=True):
    """A copy of one store."""

    scope: str
    path: str
    events: int


class BackupResult(Result, frozen=True, kw_only=True):
    snapshots: list[Snapshot]


class LoadResult(Result, frozen=True, kw_only=True):
    scope: str
    added: Annotated[int, doc("Events that were new.")]
    known: int
    missing: Annotated[int, doc("Events that a dump announces, and does not hold.")]
    quarantined: list[Quarantined]
    findings: list[Finding]


class SyncResult(Result, frozen=True, kw_only=True):
    remote: str
    ref: str
    received: Annotated[int, doc("Events.")]
    sent: Annotated[int, doc("Events.")]
    withheld: Annotated[int, doc("Private memories, of which nothing was sent.")]
    trusted: bool
    unvetted: Annotated[int, doc("Current memories that wait to be accepted here.")]
    quarantined: Annotated[list[Quarantined], doc("By this sync.")]
    findings: list[Finding]
    address: Annotated[str, doc("The remote's URL, without credentials, or its path.")]
    first: Annotated[bool, doc("No memory had been exchanged with it before.")] = False
