"""Requests about history: past sessions and commits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Count, Request, doc


class Scan(Request, frozen=True):
    words_only: Annotated[bool, doc("Leave the slow encoding for meaning to a later scan.")] = False
    seconds: Annotated[float | None, doc("Stop after so long. The next scan goes on.")] = None
    exclude: Annotated[
        Sequence[str], doc("Keep out for good a source, such as `codex` or `git`, or a ref.")
    ] = ()
    erase: Annotated[bool, doc("Delete the history, and read no more of it.")] = False


class History(Request, frozen=True):
    query: Annotated[str, doc("A question, an error, or a hit's `ref` to read more of it.")]
    limit: Annotated[Count, doc("The most hits to return.")] = 5
    budget: Annotated[Count, doc("The most tokens that the quotations may take.")] = 2000


class Distil(Request, frozen=True):
    next: Annotated[bool, doc("Only hand over the next stretch, for an agent to read.")] = False
