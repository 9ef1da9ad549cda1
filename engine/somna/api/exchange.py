"""Requests that carry memories in and out."""

from __future__ import annotations

from typing import Annotated

from somna.api.base import Request, doc
from somna.dates import DateOrder

Own = Annotated[bool, doc("Your own store, and not the project's.")]


class Import(Request, frozen=True):
    path: Annotated[str, doc("A file or a folder; or `auto`, for the usual places.")]
    apply: Annotated[bool, doc("Store the memories. Without this, they are only shown.")] = False
    user: Annotated[bool, doc("Put them all in your own store.")] = False
    share: Annotated[bool, doc("Treat other projects' memories as this one's.")] = False
    dates: Annotated[DateOrder | None, doc("How to read a date like 01/02/2026.")] = None
    text_field: Annotated[str | None, doc("The column or key that holds the text.")] = None


class Rollback(Request, frozen=True):
    id: Annotated[str | None, doc("An import's id; by default the last one made here.")] = None


class Vault(Request, frozen=True):
    path: Annotated[str, doc("The vault's folder.")]
    user: Own = False
    adopt: Annotated[bool, doc("Take in the notes that a new vault's folder holds.")] = False


class Dump(Request, frozen=True):
    path: Annotated[str, doc("The file to write.")]
    user: Own = False


class Load(Request, frozen=True):
    path: Annotated[str, doc("A dump, or a snapshot.")]


class Backup(Request, frozen=True):
    path: Annotated[str | None, doc("A folder; by default one under `SOMNA_HOME`.")] = None


class Sync(Request, frozen=True):
    remote: Annotated[
        str | None, doc("A remote's name, a URL or a path; by default the usual one, or `origin`.")
    ] = None
    user: Own = False
    trust: Annotated[
        bool | None, doc("Whether agents may be told the remote's memories unasked, from now on.")
    ] = None
    receive_only: Annotated[bool, doc("Send nothing.")] = False
    rewrite: Annotated[bool, doc("Replace the ref's history, so that purged text leaves it.")] = (
        False
    )
    dry_run: Annotated[bool, doc("Only count what waits to be sent. Nothing is contacted.")] = False
