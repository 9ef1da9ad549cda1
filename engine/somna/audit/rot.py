"""Find the dead references of rule files, and say what became of each."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from somna.audit.commands import Commands
from somna.audit.evidence import Dead, Evidence
from somna.audit.paths import Paths
from somna.audit.references import Reference, references_in
from somna.audit.symbols import Symbols, parts_of
from somna.code.checkout import Checkout
from somna.code.languages import language_of
from somna.rulefiles import names
from somna.text.inert import excerpt
from somna.text.places import Place

MOST_REFERENCES = 3000  # Of one file.


class Rot(NamedTuple):
    file: str
    line: int
    kind: str
    reference: str
    message: str
    commit: str | None
    successor: str | None
    place: Place


def find_rot(
    checkout: Checkout,
    bodies: Mapping[str, str],
    advance: Callable[[int, int], None],
    kinds: Collection[str] = ("path", "symbol", "command", "link"),
) -> list[Rot]:
    """`bodies` has the text to check of each file, on its own lines."""
    given = {file: _first_references(body, kinds) for file, body in bodies.items()}
    every = [each for references in given.values() for each in references]
    words = {word for each in every for word in parts_of(each.name.rstrip("/").rpartition("/")[2])}
    evidence = Evidence(checkout, words | {w[0].upper() + w[1:] for w in words}, advance)
    paths, commands = Paths(evidence), Commands(evidence)
    symbols = Symbols(evidence, [each for each in every if each.kind == "symbol"])
    found: dict[tuple[str, int, str], tuple[Reference, Dead]] = {}
    for file, references in given.items():
        folder = (names.identify(file) or [""])[0]
        located = [each for each in references if each.kind in ("path", "link")]
        dead = [
            *paths.judge(file, folder, located),
            *_in_code(checkout, references, commands, symbols),
        ]
        for each, verdict in dead:
            if each.kind == "link" or not evidence.may_be_in_submodule(verdict):
                found.setdefault((file, each.line, each.name), (each, verdict))
    subjects = evidence.history.subjects(d.removal.commit for _, d in found.values() if d.removal)
    return [_told(file, *pair, subjects) for (file, *_), pair in sorted(found.items())]


def _first_references(body: str, kinds: Collection[str]) -> list[Reference]:
    wanted = (each for each in references_in(body) if each.kind in kinds)
    return list(dict.fromkeys(islice(wanted, MOST_REFERENCES)))


def _in_code(
    checkout: Checkout, references: Sequence[Reference], commands: Commands, symbols: Symbols
) -> Iterator[tuple[Reference, Dead]]:
    files: dict[int, list[str]] = defaultdict(list)
    for each in (each for each in references if each.kind == "path" and language_of(each.name)):
        files[each.line] += checkout.ending_with(each.name.removeprefix("./")) or ["", ""]
    is_file = {(e.line, e.name) for e in references if e.kind == "path" and _has_suffix(e.name)}
    judge_command = cache(commands.judge)
    for each in references:
        dead = judge_command(each._replace(line=0)) if each.kind == "command" else None
        if each.kind == "symbol" and (each.line, each.name) not in is_file:
            dead = symbols.judge(each, files[each.line])
        if dead:
            yield each, dead


def _has_suffix(name: str) -> bool:
    return bool(language_of(name) or re.search(r"\.(?:md|txt|html|lock|sql|css|erb)$", name))


def _told(file: str, reference: Reference, dead: Dead, subjects: Mapping[str, str]) -> Rot:
    name = f"{reference.detail} {reference.name}" if reference.kind == "command" else reference.name
    message, edit = f"`{name}` {dead.lack}.", dead.removal
    if edit:
        where = f" from {edit.path}" if dead.place.symbol else ""
        commit = f'in {edit.commit[:8]}, "{excerpt(subjects.get(edit.commit, ""), 60)}"'
        when = commit if edit.commit else "by an uncommitted change"
        message = f"`{name}` was removed{where} {when}."
    if dead.successor:
        message += f" It may now be `{dead.successor}`."
    commit = edit.commit if edit else ""
    return Rot(
        file,
        reference.line,
        reference.kind,
        name,
        message,
        commit or None,
        dead.successor,
        dead.place,
    )
