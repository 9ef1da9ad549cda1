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
    model: Annotated[
        str | None,
        doc("Ask a model: a host such as `claude` or `claude:haiku`, or a model at `url`."),
    ] = None
    url: Annotated[str | None, doc("An OpenAI-compatible server, up to its `/v1`.")] = None
    calls: Annotated[Count, doc("The most calls to the model.")] = 20
    tokens: Annotated[Count, doc("The most tokens that those calls may take.")] = 40_000
    review: Annotated[bool, doc("Have the model suggest answers to doubts and conflicts.")] = False
    synonyms: Annotated[bool, doc("Have the model suggest synonyms.")] = False
