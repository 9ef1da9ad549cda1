"""Find the memories that a topic means."""

import re
from contextlib import suppress
from typing import NamedTuple

from somna.anchors import targets
from somna.errors import SomnaError
from somna.graph.wikilinks import Wiki
from somna.places.finding import memories_in
from somna.reading import lookup
from somna.reading.strength import Calendar
from somna.reading.versions import latest_version
from somna.reading.view import Located, View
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
    if re.fullmatch(r"\d[0-9a-z]{1,9}", given.lower()) and lookup.with_prefix(ws.view, given):
        store, record = lookup.resolve(ws.view, given)
        return Topic([Located(store, latest_version(ws.view, store, record))], NAMED, ITSELF)
    if named := wiki.resolve(given.removeprefix("[[").removesuffix("]]")):
        return Topic([named], NAMED, ITSELF)
    if anchored_there := _of_place(ws.view, given):
        return Topic(anchored_there, NAMED, "about that code")
    found = closest(ws, given, MOST_MATCHES)
    best = found[0][1] if found else 0
    seeds = [memory for memory, score in found[:MOST_ANSWERS] if score >= BEST_SHARE * best]
    return Topic(seeds, best, "answers the question", found)


def _of_place(view: View, given: str) -> list[Located]:
    with suppress(SomnaError, OSError, ValueError):
        for store in view.stores("project"):
            if view.checkout.exists((place := targets.read(view.checkout, given, "topic")).path):
                calendar = Calendar(store.db, view.now)
                return sorted(memories_in(view, place), key=lambda m: -calendar.strength(m.record))
    return []
