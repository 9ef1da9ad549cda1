"""Requests about the user's own synonyms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Count, Request, doc


class AddSynonyms(Request, frozen=True):
    words: Annotated[Sequence[str], doc("Two or more words or phrases that mean the same.")]
    user: Annotated[bool, doc("For every project.")] = False


class SuggestSynonyms(Request, frozen=True):
    limit: Annotated[Count, doc("The most to give.")] = 20


class CheckSynonyms(Request, frozen=True):
    words: Annotated[Sequence[str], doc("A group to try out, beside those that you have.")] = ()
