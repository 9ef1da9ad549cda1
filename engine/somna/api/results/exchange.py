"""What imports, vaults, dumps and syncs return."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Result, doc


class Problem(Result, frozen=True, kw_only=True):
    """A part of a file that was skipped, or imported with a warning."""

    file: str
    line: int | None
    cause: str


class ImportedItem(Result, frozen=True, kw_only=True):
    """One memory of the source."""

    action: Annotated[str, doc("`new`, `changed` or `known`.")]
    id: Annotated[str | None, doc("Null for a new memory in a dry run.")]
    excerpt: str
    was: Annotated[str | None, doc("The start of its old text, if that changed.")]
    format: str
    file: str
    line: int | None
    state: Annotated[str, doc("As the source has it.")]
    scope: str
    private: bool
    source_project: str | None
    anchors: list[str]
    stale: Annotated[str | None, doc("Why it no longer matches the code.")]


class ImportResult(Result, frozen=True, kw_only=True):
    id: Annotated[str | None, doc("The id for `rollback`; null if nothing was stored.")]
    applied: bool
    items: list[ImportedItem]
    skipped: Annotated[list[Problem], doc("What was left out.")]
    warnings: Annotated[list[Problem], doc("Problems in what was imported.")]
    foreign: Annotated[int, doc("Other projects' memories: private, or skipped by `auto`.")]
    vanished: Annotated[list[str], doc("What the source no longer has. Only rules end with that.")]


class RollbackResult(Result, frozen=True, kw_only=True):
    id: str
    undone: Annotated[list[str], doc("The memories that were reverted or forgotten.")]
    kept: Annotated[dict[str, str], doc("Memories not rolled back, each with the reason.")]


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
    """A problem found in a merge, for a person to settle."""

    kind: Annotated[str, doc("`conflict`, `cycle`, `claim`, `purge` or `ended`.")]
    ids: list[str]
    detail: str


class Quarantined(Result, frozen=True, kw_only=True):
    """An incoming event that failed validation, and was not stored."""

    event: Annotated[str, doc("Its id, or else its position.")]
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
    missing: Annotated[int, doc("Events that a truncated dump lacks.")]
    quarantined: list[Quarantined]
    findings: list[Finding]


class SyncResult(Result, frozen=True, kw_only=True):
    remote: str
    ref: str
    received: Annotated[int, doc("Events received.")]
    sent: Annotated[int, doc("Events sent.")]
    withheld: Annotated[int, doc("Private memories that were not sent.")]
    trusted: bool
    unvetted: Annotated[int, doc("Current memories that wait to be accepted here.")]
    quarantined: Annotated[list[Quarantined], doc("Events that this sync refused.")]
    findings: list[Finding]
    address: Annotated[str, doc("The remote's URL, without credentials, or its path.")]
    first: Annotated[bool, doc("This is the first sync with that remote.")] = False
    trusted_authors: Sequence[str] = ()
