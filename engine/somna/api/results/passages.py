"""A quotation from a past session or commit."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from somna.api.base import Result, doc


class Quote(Result, frozen=True, kw_only=True):
    who: Annotated[str, doc("`user`, `agent`, `summary`, `command` or `commit`.")]
    text: Annotated[str, doc("Whole sentences. `…` stands for what is left out.")]


class Passage(Result, frozen=True, kw_only=True):
    """A hit in history. It is evidence of what was said then, and may no longer be true."""

    ref: Annotated[str, doc("`HOST:SESSION/TURN` or `git:HASH`, with the whole id or hash.")]
    source: Annotated[str, doc("A host's key, or `git`.")]
    at: Annotated[datetime, doc("When its thread ended.")]
    text: Annotated[str, doc("Its `outcome` as plain text, a speaker to a line.")]
    match: Annotated[str, doc("The sentences that match best, which may be the old question.")] = ""
    outcome: Annotated[list[Quote], doc("What was asked, ruled and concluded, in that order.")]
    files: Annotated[Sequence[str], doc("The files that the thread or commit changed.")] = ()
    changed: Annotated[Sequence[str], doc("Those of them that later commits changed.")] = ()
    undone: Annotated[str | None, doc("Of a commit that was reverted, or is not here.")] = None
    score: float = 0.0
    weak: Annotated[bool, doc("A lead that is unlikely to be the answer.")] = False
