"""Find the work that a new memory depends on: how its code differs from that of other checkouts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from somna.anchors import stated
from somna.anchors.claim import Claim
from somna.anchors.evidence import SMALL
from somna.anchors.sighting import SNIPPET_CHARACTERS
from somna.anchors.verdicts import judge
from somna.branches.fitting import code_of, marks_of, tokens_of
from somna.branches.presence import own_mark
from somna.branches.wording import closest_file
from somna.code import git, listing, refs
from somna.code.checkout import Checkout
from somna.code.source import Source
from somna.store.events import AnchorHeld, Change, Sighting, Work
from somna.store.records import Record
from somna.text.places import Place

MOST_MARKS = 24
MOST_PLACES = 6
MOST_FILES = 500
MOST_VERSIONS = 40  # Of a file, searched for the one that an earlier memory saw.
MOST_LINES = 20_000


class _Hunk(NamedTuple):
    old: str
    new: str
    removed: list[int]
    added: list[int]


class _Subject(NamedTuple):
    """A place that the new memory, or its earlier version, is anchored to."""

    seen: Sighting
    is_sensitive: bool  # Any change in it bears on the memory.


def work_of(
    checkout: Checkout, text: str, anchors: Sequence[AnchorHeld], earlier: Record | None
) -> Work | None:
    """`None` if the memory is about code that is the same everywhere, as far as can be told."""
    if not (checkout.fork and (anchors or earlier)):
        return None
    texts = [text, earlier.text] if earlier else [text]
    subjects = _subjects(checkout, anchors, earlier)
    differing = [each for each in subjects if each.seen.path in checkout.differing]
    at_fork = _sources(checkout, checkout.fork, [each.seen.path for each in differing])
    sure: list[Change] = []
    guessed: list[Change] = []
    for subject, source in zip(differing, at_fork, strict=True):
        for change, bears in _compare(
            checkout, subject, code_of(source, subject.seen.symbol), texts
        ):
            (sure if bears else guessed).append(change)
    past = list(_since_earlier(checkout, subjects, earlier, texts)) if earlier else []
    work = Work(changes=(), fork=checkout.fork, checkout=own_mark(checkout), corrects=bool(earlier))
    if sure:
        return _with(checkout, work, [*sure, *_only_removed(past, sure)])
    if earlier is None or _is_on_default(checkout) or any(change.added for change in past):
        return _with(checkout, work, past) if past else None
    if guessed := guessed or _by_wording(checkout, work, earlier.text, text):
        return _with(checkout, work, [*guessed, *_only_removed(past, guessed)], is_guess=True)
    return _with(checkout, work, past) if past else _sample(checkout, work)


def _with(checkout: Checkout, work: Work, changes: list[Change], **fields: bool) -> Work:
    paths = {change.path for change in changes}
    commit = checkout.head if paths & checkout.differing else checkout.fork
    return replace(
        work,
        changes=tuple(changes),
        commit=None if any(map(checkout.is_edited, paths)) else commit,
        **{"binds": True} | fields,
    )


def _only_removed(past: list[Change], own: list[Change]) -> list[Change]:
    """Beside a branch's own changes, older ones can only tell that the work is not there."""
    return [
        Change(each.path, each.symbol, (), each.removed)
        for each in past
        if each.removed and all(set(each.removed) != set(other.removed) for other in own)
    ]


def _is_on_default(checkout: Checkout) -> bool:
    """A checkout with no branch counts while it has no commit of its own."""
    if checkout.branch is None or not checkout.default_branch:
        return checkout.head == checkout.fork
    return any(ref.endswith(f"/{checkout.branch}") for ref in checkout.default_branch)


def _subjects(
    checkout: Checkout, anchors: Sequence[AnchorHeld], earlier: Record | None
) -> list[_Subject]:
    found = [(held.sighting, not held.inferred) for held in anchors]
    for tie in earlier.ties.values() if earlier else ():
        drift = judge(checkout, earlier.text if earlier else "", tie)
        found.append((drift.sighting, drift.stale))
    subjects: dict[Place, _Subject] = {}
    for seen, is_sensitive in found:
        known = subjects.get(seen.place)
        is_small = bool(seen.symbol) and seen.weight <= SMALL
        is_sensitive = is_sensitive or is_small or bool(known and known.is_sensitive)
        subjects[seen.place] = _Subject(seen, is_sensitive)
    return [each for each in subjects.values() if each.seen.kind != "folder"][:MOST_PLACES]


def _since_earlier(
    checkout: Checkout, subjects: list[_Subject], earlier: Record, texts: list[str]
) -> Iterator[Change]:
    """What bears on the memory, of all that has changed since its earlier version held."""
    for subject in (each for each in subjects if each.seen.place in earlier.places):
        if (before := _as_seen(checkout, subject.seen, earlier)) is not None:
            yield from (c for c, bears in _compare(checkout, subject, before, texts) if bears)


def _as_seen(checkout: Checkout, seen: Sighting, record: Record) -> str | None:
    """The code that a sighting was taken of or, failing that, the last commit's before it."""
    if seen.snippet and len(seen.snippet) < 0.8 * SNIPPET_CHARACTERS:
        return seen.snippet
    bases = [look.basis.commit for look in record.looks[::-1] if look.basis]
    names = [f"{commit}:./{seen.path}" for commit in bases if git.is_hash(commit)]
    sources = [Source(seen.path, blob) for blob in git.blobs(checkout.root, names) if blob]
    if all(source.digest != seen.digest for source in sources):
        versions = refs.versions(checkout.root, [seen.path], "HEAD")[seen.path][-MOST_VERSIONS:]
        blobs = git.blobs(checkout.root, [blob for _, blob in versions])
        sources += (s for b in blobs if b and (s := Source(seen.path, b)).digest == seen.digest)
    sources.sort(key=lambda source: source.digest != seen.digest)
    return code_of(sources[0], seen.symbol) if sources else None


def _sample(checkout: Checkout, work: Work) -> Work:
    """Some of all that a branch has changed, by which to tell later whether it was merged.

    Committed files are preferred, because a stray one stays in its folder on any branch.
    """
    paths = sorted(p for p in checkout.differing if not listing.is_foreign(p))
    paths = [path for path in paths if not checkout.is_edited(path)] or paths
    changes = _of_files(checkout, work, paths[:MOST_PLACES], [])
    commit = None if checkout.head == work.fork else checkout.head
    return replace(work, changes=tuple(changes), commit=commit, corrects=False)


def _by_wording(checkout: Checkout, work: Work, old_text: str, new_text: str) -> list[Change]:
    """For a correction whose anchors, if it has any, lead to nothing that the branch changed."""
    now = {}
    for path in sorted(filter(listing.is_product, checkout.differing))[:MOST_FILES]:
        with suppress(OSError):
            if (source := checkout.source(path)) is None or source.is_text:
                now[path] = source
    files = zip(now, _sources(checkout, work.fork, list(now)), now.values(), strict=True)
    found = closest_file(files, old_text, new_text)
    return _of_files(checkout, work, [found] if found else [], [old_text, new_text])


def _of_files(checkout: Checkout, work: Work, paths: list[str], texts: list[str]) -> list[Change]:
    return [
        change
        for path, source in zip(paths, _sources(checkout, work.fork, paths), strict=True)
        for subject in [_Subject(Sighting(path=path, kind="file"), True)]
        for change, _ in _compare(checkout, subject, code_of(source, None), texts)
    ]


def _sources(checkout: Checkout, commit: str, paths: list[str]) -> list[Source | None]:
    blobs = git.blobs(checkout.root, [f"{commit}:./{path}" for path in paths])
    return [None if b is None else Source(p, b) for p, b in zip(paths, blobs, strict=True)]


def _compare(
    checkout: Checkout, subject: _Subject, before: str | None, texts: list[str]
) -> Iterator[tuple[Change, bool]]:
    """The change to a place if there is one, with whether it bears on any of the texts."""
    place = subject.seen.place
    if checkout.absence(place.path):
        return
    with suppress(OSError):
        now = code_of(checkout.source(place.path), place.symbol)
        claims = [Claim(text, place) for text in texts]
        hunks = list(_hunks(before or "", now or ""))
        weights = [max((_weight(claim, hunk) for claim in claims), default=0) for hunk in hunks]
        best = [h for h, weight in zip(hunks, weights, strict=True) if 2 * weight >= max(weights)]
        added = () if now is None else _spread([mark for hunk in best for mark in hunk.added])
        removed = () if before is None else _spread([m for hunk in best for m in hunk.removed])
        if added or (now is None and removed):
            is_whole = before is None or now is None
            bears = is_whole or subject.is_sensitive or max(weights) >= 1
            yield Change(place.path, place.symbol, added, removed), bears


def _hunks(before: str, after: str) -> Iterator[_Hunk]:
    """Each run of changed lines, with the marks that only one side has."""
    sides = [code.split("\n", MOST_LINES)[:MOST_LINES] for code in (before, after)]
    tokens = [[tuple(tokens_of(line)) for line in lines] for lines in sides]
    marks = [marks_of([token for line in lines for token in line]) for lines in tokens]
    starts = [[0, *accumulate(map(len, lines))] for lines in tokens]
    shared, ends = set(marks[0]) & set(marks[1]), (0, 0)
    for *found, size in Indel.editops(*tokens).as_matching_blocks():
        old, new = ("\n".join(sides[n][ends[n] : found[n]]) for n in (0, 1))
        removed, added = (
            [m for m in marks[n][starts[n][ends[n]] : starts[n][found[n]] + 2] if m not in shared]
            for n in (0, 1)
        )
        if tuple(found) != ends and (removed or added):
            yield _Hunk(old, new, removed, added)
        ends = (found[0] + size, found[1] + size)


def _weight(claim: Claim, hunk: _Hunk) -> float:
    """How much a hunk bears on a claim. From 1 on, that is no chance. A lone letter is."""
    items = [*claim.stated, *claim.converted, *(["1"] if "one" in claim.words else [])]
    old, new = (set(stated.held(side, items)) for side in (hunk.old, hunk.new))
    had, has = ({k for k in claim.shared_with(s) if k[1:]} for s in (hunk.old, hunk.new))
    return len(old ^ new) + 0.5 * len(had ^ has) + 0.25 * len((old & new) | (had & has))


def _spread(marks: list[int]) -> tuple[int, ...]:
    distinct = list(dict.fromkeys(marks))
    return tuple(distinct[:: len(distinct) // MOST_MARKS + 1])
