"""What the operations on code return."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Result, doc
from somna.api.results.exchange import Problem
from somna.api.results.memories import Anchor, Memory


class CheckResult(Result, frozen=True, kw_only=True):
    memories: Annotated[list[Memory], doc("Stale memories, contradicted ones first.")]
    doubted: Annotated[list[Memory], doc("Other memories, which a later commit puts in doubt.")]
    checked: Annotated[int, doc("How many memories have anchors.")]
    unchecked: Annotated[list[Memory], doc("Memories whose files cannot be read or parsed.")]
    drifted: Annotated[Sequence[Memory], doc("With `all`, others whose code has changed.")] = ()
    unread: Annotated[int, doc("How many new commits were left out, of very many.")] = 0
    already_stale: Annotated[int, doc("With `since`, how many were stale at the merge base.")] = 0


class AuditFinding(Result, frozen=True, kw_only=True):
    """Something that is wrong at a line of a rule file."""

    file: str
    line: int
    kind: Annotated[str, doc("`path`, `symbol`, `command`, `link`, `contradiction` or `size`.")]
    message: str
    reference: Annotated[str | None, doc("What is dead, or the `file:line` contradicted.")] = None
    commit: Annotated[str | None, doc("The one that removed it.")] = None
    successor: Annotated[str | None, doc("What it has likely become.")] = None


class AuditResult(Result, frozen=True, kw_only=True):
    findings: Annotated[list[AuditFinding], doc("By file and line.")]
    files: Annotated[list[str], doc("The files that were checked.")]
    skipped: Annotated[list[Problem], doc("The files that could not be.")]
    has_history: Annotated[bool, doc("If not, as in a shallow clone, less can be found.")]


class Note(Result, frozen=True, kw_only=True):
    """A memory at its place in a file."""

    memory: Memory
    anchor: Annotated[Anchor, doc("Its anchor at this place.")]
    line: Annotated[int, doc("The symbol's line, from 1; if it is gone, where it was.")]
    column: Annotated[int, doc("In characters, counting from 1.")]
    length: Annotated[int, doc("The name's length; 0 for a file or a missing symbol.")]


class NotesResult(Result, frozen=True, kw_only=True):
    notes: Annotated[list[Note], doc("In the order of the file.")]


class Proposal(Result, frozen=True, kw_only=True):
    """A fact that a manifest states."""

    text: str
    kind: str
    anchor: str
    action: Annotated[
        str, doc("`new` or `known`; if the manifest changed, `corrects` or `verifies`.")
    ]
    id: Annotated[str | None, doc("The memory that states it, or that it corrects.")]


class IngestResult(Result, frozen=True, kw_only=True):
    proposals: list[Proposal]
    applied: bool


class IndexResult(Result, frozen=True, kw_only=True):
    files: int
    symbols: int
    parsed: Annotated[int, doc("How many files were parsed.")]
