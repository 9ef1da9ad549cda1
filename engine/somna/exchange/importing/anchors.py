"""Anchor imported memories so that those which the code has left behind are stale at once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from somna.anchors import targets
from somna.anchors.claim import Claim
from somna.anchors.evidence import HARD
from somna.anchors.sighting import sight
from somna.anchors.verdicts import judge, times_named
from somna.audit.rot import find_rot
from somna.code import git
from somna.code.checkout import Checkout
from somna.code.past import PastCheckout
from somna.code.source import Source
from somna.errors import SomnaError
from somna.exchange.formats.item import Item
from somna.exchange.importing.preparing import Entry
from somna.store.events import AnchorHeld, Sighting
from somna.store.records import Tie
from somna.text.places import Place
from somna.text.secrets import find_secret
from somna.workspace import Workspace
from somna.writing import anchoring
from somna.writing.anchoring import Held

MOST_DEAD = 4  # Of one memory.
MOST_NOTES = 2000  # Of more, none is searched for dead paths.

_SOURCE_PATH = re.compile(r"\w/[\w.-]+\.[a-z]")


def anchor(ws: Workspace, entries: Sequence[Entry]) -> dict[Entry, Held]:
    checkout, held, advance = ws.view.checkout, {}, ws.progress("Anchoring")
    for done, entry in enumerate(entries, 1):
        cited = list(_stated(checkout, entry.item))
        held[entry] = anchoring.take(checkout, entry.item.text, cited=cited)
        advance(done, len(entries))
    _date_back(checkout, {entry: each for entry, each in held.items() if entry.item.is_rule})
    return held


def dead_anchors(ws: Workspace, entries: Sequence[Entry]) -> dict[Entry, Held]:
    """What the audit finds dead in each rule. Of another memory, only the paths count."""
    notes = [e for e in entries if not e.item.is_rule and _SOURCE_PATH.search(e.item.text)]
    rules = [entry for entry in entries if entry.item.is_rule]
    lines: dict[str, list[str]] = defaultdict(list)
    owners: dict[tuple[str, int], Entry] = {}
    checkout = ws.view.checkout
    for entry in (*rules, *(notes if len(notes) <= MOST_NOTES else ())):
        file = entry.item.file
        path = (
            file.relative_to(checkout.root).as_posix()
            if file.is_relative_to(checkout.root)
            else file.name
        )
        for line in (*entry.item.text.split("\n"), "", "---", ""):
            lines[path].append(line)
            owners[path, len(lines[path])] = entry
    bodies = {path: "\n".join(each) for path, each in lines.items()}
    found: dict[Entry, dict[str, AnchorHeld]] = defaultdict(dict)
    kinds = ("path", "symbol", "command", "link") if rules else ("path",)
    for rot in find_rot(checkout, bodies, ws.progress("Reading code"), kinds) if bodies else ():
        entry, place = owners[rot.file, rot.line], rot.place
        is_meant = entry.item.is_rule or (rot.kind == "path" and _SOURCE_PATH.search(rot.reference))
        if is_meant and len(found[entry]) < MOST_DEAD:
            sighting = Sighting(
                path=place.path,
                symbol=place.symbol,
                kind="symbol" if place.symbol else "file",
                weight=times_named(checkout, place),
                dead=f"`{rot.reference}` is gone." if find_secret(rot.message) else rot.message,
            )
            held = AnchorHeld(anchor=str(place), sighting=sighting, inferred=True, cited=True)
            found[entry].setdefault(held.anchor, held)
    return {entry: list(each.values()) for entry, each in found.items()}


def _stated(checkout: Checkout, item: Item) -> Iterator[Place]:
    for target in dict.fromkeys(item.anchors):
        with suppress(SomnaError, ValueError):
            if checkout.exists(target.partition("::")[0]):
                yield targets.resolve(checkout, target, "anchors")


def _date_back(checkout: Checkout, rules: dict[Entry, Held]) -> None:
    """Take the anchor from when a rule was written, if its code has since lost what it quotes."""
    blame, wanted = cache(_blame), []
    for entry, anchors in rules.items():
        item = entry.item
        places = [at for at, each in enumerate(anchors) if each.sighting.kind != "folder"]
        if places and item.line and item.file.is_relative_to(checkout.root):
            own = blame(checkout.root, item.file)[item.line - 1 : item.last_line]
            if own and (commit := max(own)[1]).strip("0"):  # All zeros is what is not committed.
                wanted += [(item.text, anchors, at, commit) for at in places]
    names = list(dict.fromkeys(f"{c}:./{held[at].sighting.path}" for _, held, at, c in wanted))
    contents = dict(zip(names, git.blobs(checkout.root, names), strict=True))
    old_source = cache(Source)
    for text, anchors, at, commit in wanted:
        now = anchors[at].sighting
        content = contents[f"{commit}:./{now.path}"]
        old = old_source(now.path, content) if content else None
        if old and old.digest != now.digest and _may_have_lost(checkout, old, now.place, text):
            then = sight(PastCheckout(checkout, commit, [now.path]), now.place, text)
            evidence = judge(checkout, text, Tie(True, [then])).evidence
            if evidence and evidence.kind in HARD:
                held = anchors[at]
                anchors[at] = AnchorHeld(
                    anchor=held.anchor, sighting=then, inferred=True, cited=held.cited
                )


def _may_have_lost(checkout: Checkout, old: Source, place: Place, text: str) -> bool:
    """Whether a value or name that a text states has become rarer. It spares most of the work."""
    new, claim = checkout.source(place.path), Claim(text, place)
    items = claim.stated_in(old.text)
    if new is None or not items or (place.symbol and not old.defines(place.symbol)):
        return False
    before, after = (each.code(place.symbol) if place.symbol else each.text for each in (old, new))
    return any(before.count(item) > after.count(item) for item in items)


def _blame(root: Path, file: Path) -> list[tuple[int, str]]:
    """The time and the commit of each line."""
    report = git.run(root, "blame", "--line-porcelain", "-w", "--", str(file)) or b""
    pattern = rb"^([0-9a-f]{40,64}) \d+ \d+.*?^committer-time (\d+)"
    return [(int(time), name.decode()) for name, time in re.findall(pattern, report, re.M | re.S)]
