"""Requests about the user's own synonyms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from somna.api.base import Count, Request, doc


class AddSynonyms(Request, frozen=True):
    words: Annotated[Sequence[str], doc("Two or more words or phrases that mean the same.")]
    user: Annotated[bool, doc("Use them in every project.")] = False


class SuggestSynonyms(Request, frozen=True):
    limit: Annotated[Count, doc("The most suggestions to return.")] = 20


class CheckSynonyms(Request, frozen=True):
    words: Annotated[Sequence[str], doc("Synonyms to try in addition to yours.")] = ()
