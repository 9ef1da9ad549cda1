"""What the operations on stores and the encoder return."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated

from somna.api.base import Result, doc
from somna.api.results.agents import RuleFile, Usage


class StoreStatus(Result, frozen=True, kw_only=True):
    """The project's store, or the user's."""

    scope: str
    folder: str
    format: int
    read_only: bool
    bytes: int
    events: int
    memories: Annotated[dict[str, int], doc("How many are in each state.")]
    disputed: Annotated[int, doc("Current memories that were reported wrong.")]
    unencoded: Annotated[int, doc("Memories that have no vector from the encoder in use.")]
    unvetted: Annotated[int, doc("Current memories that wait to be accepted here.")] = 0


class Sharing(Result, frozen=True, kw_only=True):
    """How the project's store stands with its remote, as far as is known without asking it."""

    remote: str
    has_synced: bool
    synced_at: Annotated[datetime | None, doc("When a sync last succeeded, if that is known.")]
    unsent: Annotated[int, doc("Memories written or changed here that the remote lacks.")]
    automatic: Annotated[bool, doc("Agents' sessions start a sync.")]
    sends: Annotated[bool, doc("Such a sync sends too, and does not only receive.")]
    failure: Annotated[str | None, doc("Why the last sync failed, if it did.")]
    trusted: bool
    trusted_authors: list[str]


class StatusResult(Result, frozen=True, kw_only=True):
    store: Annotated[str | None, doc("The folder of the project's store; null if it has none.")]
    model: Annotated[str | None, doc("The encoder's name; null when recall uses words alone.")]
    model_note: Annotated[str | None, doc("Why there is no encoder, and how to get one.")]
    root: Annotated[str, doc("The project's folder.")]
    stores: list[StoreStatus]
    sharing: Annotated[Sharing | None, doc("Null if the project has no usual remote.")] = None
    history: Annotated[dict[str, int] | None, doc("Its sessions by host, and `git`'s commits.")] = (
        None
    )
    usage: Annotated[Usage | None, doc("Null if the hooks have given nothing.")] = None


class InitResult(Result, frozen=True, kw_only=True):
    store: Annotated[str, doc("The store's folder.")]
    created: bool
    moved_from: Annotated[str | None, doc("The old folder, if `here` moved the store.")]
    model: str | None
    model_note: str | None
    rule_files: list[RuleFile]
    sharing: Annotated[Sharing | None, doc("Null if the project has no usual remote.")] = None


class Check(Result, frozen=True, kw_only=True):
    """One thing that `doctor` looked at."""

    name: str
    state: Annotated[str, doc("`ok`, `warning` or `failure`.")]
    detail: str
    fix: Annotated[str | None, doc("A command that puts it right.")] = None


class DoctorResult(Result, frozen=True, kw_only=True):
    checks: list[Check]


class ModelResult(Result, frozen=True, kw_only=True):
    model: str
    encoded: Annotated[int, doc("How many memories were given vectors.")]


class RebuildResult(Result, frozen=True, kw_only=True):
    events: int
    memories: int


class Recovery(Result, frozen=True, kw_only=True):
    """The outcome of `recover` for one store."""

    scope: str
    path: str
    state: Annotated[str, doc("`sound` or `recovered`.")]
    events: Annotated[int, doc("How many it has now.")]
    snapshot: Annotated[str | None, doc("The snapshot that was restored, if any.")] = None
    salvaged: Annotated[int, doc("Later events, read from the damaged file.")] = 0
    missing: Annotated[int, doc("Events known to be lost.")] = 0
    reaches: Annotated[
        datetime | None, doc("The time of its last event, if later ones may be lost.")
    ] = None
    unvetted: Annotated[int, doc("Memories from elsewhere that wait to be accepted.")] = 0
    kept_in: Annotated[str | None, doc("The folder that the damaged files went to.")] = None


class RecoverResult(Result, frozen=True, kw_only=True):
    stores: list[Recovery]


class RevisionResult(Result, frozen=True, kw_only=True):
    revision: Annotated[str, doc("Changes after any write, or with the commit if that matters.")]
    root: Annotated[str, doc("The project's folder.")]
    is_project: Annotated[bool, doc("Whether that is a git repository, or has a store.")]
