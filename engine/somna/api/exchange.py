"""Requests that carry memories in and out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Request, doc
from somna.api.writes import NotSecret
from somna.dates import DateOrder

Own = Annotated[bool, doc("Use your own store, not the project's.")]


class Import(Request, frozen=True):
    path: Annotated[str, doc("A file, a folder, or `auto` to search the usual places.")]
    apply: Annotated[bool, doc("Store the memories. Without this, they are only shown.")] = False
    user: Annotated[bool, doc("Import everything into your own store.")] = False
    share: Annotated[bool, doc("Treat other projects' memories as this one's.")] = False
    dates: Annotated[DateOrder | None, doc("How to read a date like 01/02/2026.")] = None
    text_field: Annotated[str | None, doc("The column or key that holds the text.")] = None


class Rollback(Request, frozen=True):
    id: Annotated[str | None, doc("An import's id; by default the last one made here.")] = None


class Vault(Request, frozen=True):
    path: Annotated[str, doc("The vault's folder.")]
    user: Own = False
    adopt: Annotated[bool, doc("Import the notes that are already in the folder.")] = False
    not_secret: NotSecret = False


class Dump(Request, frozen=True):
    path: Annotated[str, doc("The file to write.")]
    user: Own = False


class Load(Request, frozen=True):
    path: Annotated[str, doc("A dump, or a snapshot.")]
    not_secret: NotSecret = False


class Backup(Request, frozen=True):
    path: Annotated[str | None, doc("A folder; by default one under `SOMNA_HOME`.")] = None


class Sync(Request, frozen=True):
    remote: Annotated[
        str | None, doc("A git remote, URL or path; by default the first synced with, or `origin`.")
    ] = None
    user: Own = False
    trust: Annotated[
        bool | None, doc("Whether the remote's memories reach agents without review, from now on.")
    ] = None
    receive_only: Annotated[bool, doc("Send nothing.")] = False
    rewrite: Annotated[bool, doc("Rewrite the remote's log, to drop purged text.")] = False
    dry_run: Annotated[bool, doc("Only count what waits to be sent. Nothing is contacted.")] = False
    authors: Annotated[
        Sequence[str], doc("Let `trust` apply to these authors, and not to the whole remote.")
    ] = ()
    auto: Annotated[
        bool | None, doc("Whether to sync when agents' sessions start and end, from now on.")
    ] = None
    not_secret: NotSecret = False
