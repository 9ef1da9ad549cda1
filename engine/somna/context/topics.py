"""Find the memories that a topic means."""

import re
from contextlib import suppress
from typing import NamedTuple

from somna.errors import SomnaError
from somna.memory import lookup
from somna.memory.lookup import Located, latest_version
from somna.memory.wikilinks import Wiki
from somna.recall.search import closest
from somna.workspace import Workspace

MOST_ANSWERS = 3
MOST_MATCHES = 6
BEST_SHARE = 0.7
ITSELF = "the topic"
NAMED = 100.0  # Above any score of recall.


class Topic(NamedTuple):
    seeds: list[Located]
    score: float  # How surely they are meant.
    how: str
    matches: list[tuple[Located, float]] | None = None  # Of a question.


def find(ws: Workspace, wiki: Wiki, given: str) -> Topic:
    """An id counts before a title, that before a place in the code, and that before a question."""
    if re.fullmatch(r"\d[0-9a-z]{1,9}", given.lower()) and lookup.with_prefix(ws, given):
        store, record = lookup.resolve(ws, given)
        return Topic([Located(store, latest_version(store, record))], NAMED, ITSELF)
    if named := wiki.resolve(given.removeprefix("[[").removesuffix("]]")):
        return Topic([named], NAMED, ITSELF)
    if ids := _of_place(ws, given):
        return Topic(lookup.in_order(ws, ids), NAMED, "about that code")
    found = closest(ws, given, MOST_MATCHES)
    best = found[0][1] if found else 0
    seeds = [memory for memory, score in found[:MOST_ANSWERS] if score >= BEST_SHARE * best]
    return Topic(seeds, best, "answers the question", found)


def _of_place(ws: Workspace, given: str) -> list[str]:
    with suppress(SomnaError, OSError, ValueError):
        if ws.stores("project") and ws.checkout.exists(_path(ws, given)):
            from somna.api.reads import About
            from somna.memory.anchored import about

            found = about(ws, About(given)).memories
            return [memory.id for memory in sorted(found, key=lambda memory: -memory.strength)]
    return []


def _path(ws: Workspace, given: str) -> str:
    from somna.anchors import targets

    return targets.read(ws, given, "topic").path
