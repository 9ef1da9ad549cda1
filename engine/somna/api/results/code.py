"""What the operations on code return."""

from __future__ import annotations

from typing import Annotated

from somna.api.base import Result, doc
from somna.api.results.memories import Anchor, Memory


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
