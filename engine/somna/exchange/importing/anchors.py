"""Anchor imported memories so that those which the code has left behind are stale at once.

A rule that git tracks is judged against the code as it was when its line was last written.
"""

import io
import re
import tarfile
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from somna.anchors import targets
from somna.anchors.evidence import HARD
from somna.anchors.mentions import MOST_MENTIONS, Mention, mentions_in
from somna.anchors.verdicts import judge
from somna.code import git
from somna.code.checkout import Checkout
from somna.code.languages import language_of
from somna.errors import SomnaError
from somna.exchange.formats.item import Item
from somna.exchange.importing.preparing import Entry
from somna.store.events import AnchorHeld, Sighting
from somna.store.location import LOCAL_FOLDER, Project
from somna.store.records import Tie
from somna.text.places import Place, leaf
from somna.workspace import Workspace
from somna.writing import anchoring
from somna.writing.anchoring import Held

MOST_COMMITS = 40
LONG_HISTORY = 10  # With this many commits, what was never there is not taken to have gone.
MOST_FILES = 300  # Of one commit.

_PATH = re.compile(r"(?:\./)?((?:\w[\w.-]*/)*\w[\w.-]*\.[A-Za-z]\w*)(?:::([\w.]+))?")
_USUAL_FOLDERS = ("src", "lib", "app", "scripts", "tests", "test", "cmd", "pkg", "internal", "api")
_USUAL_FILES = re.compile(r"__\w+__\.py|conftest\.py|index\.\w+|mod\.rs|.*\.(?:js|c|h)")
# A text with one of these may well name what is not meant to exist.
_HYPOTHETICAL = re.compile(
    r"(?i)n't\b|\be\.g\.|path/to|[*<{][^\s*<{]*[/.]\w|\b(?:not|no|never|avoid|instead|example"
    r"|such as|like|create|creates|add|generates?d?|named?|copy|if|removed|deleted|was|were"
    r"|old|former\w*)\b"
)


def anchor(ws: Workspace, entries: Sequence[Entry]) -> dict[Entry, Held]:
    held, advance = {}, ws.progress("Anchoring")
    outdated = _by_history(ws.view.checkout, [entry for entry in entries if entry.item.is_rule])
    oldest = git.run(ws.view.checkout.root, "rev-parse", "-q", "--verify", f"HEAD~{LONG_HISTORY}")
    has_past = oldest is not None
    for done, entry in enumerate(entries, 1):
        item, old = entry.item, outdated.get(entry, [])
        taken = {each.anchor for each in old}
        found = anchoring.take(
            ws.view.checkout, item.text, cited=list(_stated(ws.view.checkout, item))
        )
        gone = [] if old or (has_past and entry in outdated) else _absent(ws.view.checkout, item)
        held[entry] = [*old, *(each for each in found if each.anchor not in taken), *gone]
        advance(done, len(entries))
    return held


def _stated(checkout: Checkout, item: Item) -> Iterator[Place]:
    for target in dict.fromkeys(item.anchors):
        with suppress(SomnaError, ValueError):
            if checkout.exists(target.partition("::")[0]):
                yield targets.resolve(checkout, target, "anchors")


def _absent(checkout: Checkout, item: Item) -> Held:
    """The source files that it names as if they were here, and the symbols of one that is."""
    if _HYPOTHETICAL.search(item.text):
        return []
    checkout, mentions = checkout, mentions_in(item.text)
    places, files = [], []
    paths = ((m, named) for m in mentions if (named := _PATH.fullmatch(m.name)))
    for mention, named in islice(paths, MOST_MENTIONS):
        if language_of(named[1], b"") is None:
            continue
        path, top = named[1], named[1].partition("/")[0]
        is_bare = path == top and mention.quoted and not _USUAL_FILES.fullmatch(path)
        if found := checkout.ending_with(path):
            files += [(found[0], named[2])] if len(found) == 1 else []
        elif checkout.exists(top) or (item.is_rule and (is_bare or top in _USUAL_FOLDERS)):
            places += [] if checkout.exists(path) or _is_ignored(checkout, path) else [Place(path)]
    for path, symbol in files[:1] if len(files) == 1 and item.is_rule else ():
        source = checkout.source(path)
        names = [m.name for m in mentions if m.quoted and _is_function(m)]
        for name in [symbol] if symbol else names[:MOST_MENTIONS]:
            is_known = source is None or source.outline is None or leaf(name) in source.words
            places += (
                [] if is_known or targets.symbols_named(checkout, name) else [Place(path, name)]
            )
    return [
        AnchorHeld(
            anchor=str(place),
            sighting=Sighting(
                path=place.path, symbol=place.symbol, kind="symbol" if place.symbol else "file"
            ),
            inferred=True,
        )
        for place in dict.fromkeys(places)
    ]


def _is_function(mention: Mention) -> bool:
    """Classes and plain words are too often a library's."""
    name = mention.name
    return name.isidentifier() and (mention.called or bool(re.match(r"[a-z\d]+[_A-Z]", name)))


def _is_ignored(checkout: Checkout, path: str) -> bool:
    return git.run(checkout.root, "check-ignore", "-q", "--", path) is not None


def _by_history(checkout: Checkout, rules: Sequence[Entry]) -> dict[Entry, Held]:
    root = checkout.root
    blamed = {f: _blame(root, f) for f in {e.item.file for e in rules} if f.is_relative_to(root)}
    written: dict[tuple[int, str], list[Entry]] = defaultdict(list)
    for entry in rules:
        first, lines = (entry.item.line or 1) - 1, blamed.get(entry.item.file, [])
        own = lines[first : first + entry.item.text.count("\n") + 1] if entry.item.line else lines
        if own and max(own)[1].strip("0"):  # All zeros is what is not committed.
            written[max(own)].append(entry)
    found = {}
    for (_, commit), entries in sorted(written.items())[:MOST_COMMITS]:
        with tempfile.TemporaryDirectory() as scratch:
            _extract(root, commit, [_naming(entry.item) for entry in entries], Path(scratch))
            copy = Path(scratch).resolve()
            project = Project(copy, copy / LOCAL_FOLDER, None)
            with closing(Checkout(project, copy, lambda done, total: None, {})) as past:
                for entry in entries:
                    text = entry.item.text
                    places = anchoring.places_in(past, _naming(entry.item))
                    then = anchoring.take(past, text, named=places)
                    found[entry] = [each for each in then if _has_drifted(checkout, text, each)]
    return found


def _naming(item: Item) -> str:
    """Its text, with the commands that it gives and the places that it applies to."""
    commands = re.findall(r"(?ms)^```(?:\w*sh|shell|console)?\n(.*?)^```", item.text)
    paths = re.findall(r"(?<!\S)[\w.-]+/[\w./-]+", " ".join(commands))
    return "\n".join([item.text, *paths, *(f"./{place}" for place in item.anchors)])


def _has_drifted(checkout: Checkout, text: str, held: AnchorHeld) -> bool:
    """Code that has merely changed since says too little against a rule."""
    now = judge(checkout, text, Tie(True, [held.sighting]))
    return now.state in ("missing", "moved") or bool(now.evidence and now.evidence.kind in HARD)


def _blame(root: Path, file: Path) -> list[tuple[int, str]]:
    """The time and the commit of each line."""
    report = git.run(root, "blame", "--line-porcelain", "-w", "--", str(file)) or b""
    pattern = rb"^([0-9a-f]{40,64}) \d+ \d+.*?^committer-time (\d+)"
    return [(int(time), name.decode()) for name, time in re.findall(pattern, report, re.M | re.S)]


def _extract(root: Path, commit: str, texts: Sequence[str], folder: Path) -> None:
    """Only those files of a commit that the texts name, or that hold a name in them."""
    mentions = {mention for text in texts for mention in mentions_in(text)[:MOST_MENTIONS]}
    tails = {f"/{m.name.partition('::')[0].removeprefix('./').rstrip('/')}" for m in mentions}
    listed = git.paths(root, "ls-tree", "-r", "-z", "--name-only", commit) or []
    paths = [path for path in listed if f"/{path}".endswith(tuple(tails))]
    for tail in (
        tail
        for tail in tails
        if re.search(rf"{re.escape(tail[1:])}/|{re.escape(tail)}", "".join(texts))
    ):
        paths += [path for path in listed if f"{tail}/" in f"/{path}"][:3]
    names = sorted({leaf(targets.dotted(m.name)) for m in mentions if m.is_code} - {""})
    for name in names:
        found = git.paths(root, "grep", "-lzwIF", "-e", name, commit) or []
        holding = [path for each in found if language_of(path := each.partition(":")[2], b"")]
        paths += holding if len(holding) <= MOST_FILES // 10 else []
    wanted = [f":(literal){path}" for path in dict.fromkeys(paths)][:MOST_FILES]
    if archive := wanted and git.run(root, "archive", "--format=tar", commit, "--", *wanted):
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            for member in (m for m in tar if m.isfile()):
                place = Path(member.name)  # On Windows a backslash or a drive could lead out too.
                is_inside = not place.anchor and ".." not in place.parts
                if is_inside and (content := tar.extractfile(member)):
                    (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / member.name).write_bytes(content.read())
