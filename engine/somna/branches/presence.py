"""How each memory's work stands in a checkout. What was found is kept in a file of the checkout's.

While no file of the work and no commit is new, that costs one `stat` for each file, and no git.
"""

import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

import msgspec

from somna.branches.fitting import UNCLEAR, fit_of_change, fit_of_work
from somna.code import git
from somna.code.checkout import Checkout
from somna.code.words import mark
from somna.documents import name_for, overwrite
from somna.store.events import Work

FOLDER = "checkouts-1"  # Renumber it with any change to `Finding`, or to how a fit is measured.
KEPT_SECONDS = 60 * 86_400
SAVE_SECONDS = 0.5  # So that a hook which runs out of time has not worked in vain.


class Finding(msgspec.Struct, array_like=True, gc=False):
    work: Work
    fit: float = UNCLEAR
    stamps: tuple[str, ...] = ()  # Of its files when the fit was measured, and of their content.
    digests: tuple[str, ...] = ()
    has_arrived: bool = False  # It is in the history of `head`, or was made in this very checkout.
    head: str = ""
    found_in: str | None = None  # A commit that has it.
    not_in: str | None = None  # A commit whose history lacks it.


def own_mark(checkout: Checkout) -> int:
    return mark(f"{checkout.root}\0{checkout.branch}")


class Presence:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._file = checkout.store_folder / FOLDER / name_for(checkout.root)
        self._findings = self._load()
        self._stamp = cache(checkout.stamp)
        self._changed_at: float | None = None

    def of(self, works: Mapping[str, Work]) -> dict[str, Finding]:
        """`has_arrived` is known only where the fit leaves it open."""
        known, head = self._findings, f"{self._checkout.head} {self._checkout.branch}"
        self._findings = {
            key: known[key] if key in known and known[key].work == work else Finding(work)
            for key, work in works.items()
        }
        for finding in self._findings.values():
            self._measure(finding)
        if due := {k: f for k, f in self._findings.items() if f.fit <= UNCLEAR and f.head != head}:
            self._trace(due, head)
        self._save()
        return self._findings

    def _measure(self, finding: Finding) -> None:
        changes = finding.work.changes
        stamps = tuple([self._stamp(change.path) for change in changes])
        if stamps == finding.stamps and all(stamps):
            return
        with suppress(OSError):  # A file that cannot be read leaves things as they were.
            sources = [self._checkout.source(change.path) for change in changes]
            absences = [self._checkout.absence(change.path) or "" for change in changes]
            digests = tuple(s.digest if s else a for s, a in zip(sources, absences, strict=True))
            if (digests, stamps) != (finding.digests, finding.stamps):
                self._note_change()
            if digests != finding.digests:
                found = zip(map(fit_of_change, changes, sources), absences, strict=True)
                fits = [UNCLEAR if absence else fit for fit, absence in found]
                finding.fit = fit_of_work(finding.work, fits)
            finding.digests, finding.stamps = digests, stamps

    def _trace(self, findings: dict[str, Finding], head: str) -> None:
        """Each search of the history goes on from where the last one ended."""
        from somna.branches.arrival import search

        checkout = self._checkout
        commits = {c for f in findings.values() for c in (f.found_in, f.work.commit) if c}
        reached = checkout.reached([commit for commit in commits if git.is_hash(commit)])
        ranges: dict[str, dict[str, Finding]] = defaultdict(dict)
        for key, each in findings.items():
            each.has_arrived = not reached.isdisjoint([each.found_in, each.work.commit])
            if each.has_arrived:
                each.head = head
            else:
                ranges[each.not_in or each.work.fork][key] = each
        for start, group in ranges.items():
            works = {key: each.work for key, each in group.items()}
            is_sound = checkout.head and git.is_hash(start)
            found = dict(search(checkout.root, works, "HEAD", f"^{start}")) if is_sound else {}
            for key, each in group.items():
                each.found_in = found.get(key, each.found_in)
                each.not_in = each.not_in if key in found else checkout.head
                each.has_arrived, each.head = key in found or self._is_own(each.work), head
            self._note_change()
        self._note_change()

    def _is_own(self, work: Work) -> bool:
        """Whether it was left uncommitted here, and was not then committed on another branch."""
        from somna.branches.arrival import search

        if not (work.changes or work.commit or work.binds) and self._checkout.head != work.fork:
            return True  # The branch had no work yet, so any new commit may be its.
        if work.commit or work.checkout != own_mark(self._checkout):
            return False
        others = git.run(self._checkout.root, "rev-parse", "--branches") or b""
        tips = [*others.decode().split(), "^HEAD"]
        return work.corrects or not any(search(self._checkout.root, {"": work}, *tips))

    def _load(self) -> dict[str, Finding]:
        """A new worktree starts from the latest findings of another, which it checks as its own."""
        with suppress(OSError, ValueError, msgspec.DecodeError):
            file = self._file
            if is_new := not file.exists():
                file = max(file.parent.glob("[!.]*"), key=lambda each: each.stat().st_mtime)
            found = msgspec.msgpack.decode(file.read_bytes(), type=dict[str, Finding])
            for finding in found.values() if is_new else ():
                finding.head, finding.stamps = "", ()
            return found
        return {}

    def _note_change(self) -> None:
        self._changed_at = self._changed_at or time.monotonic()
        if time.monotonic() - self._changed_at > SAVE_SECONDS:
            self._save()
            self._changed_at = time.monotonic()

    def _save(self) -> None:
        if self._changed_at is None:
            return
        self._changed_at = None
        with suppress(OSError):
            if not self._file.exists():
                self._file.parent.mkdir(0o700, exist_ok=True)
                for other in self._file.parent.iterdir():
                    if time.time() - other.stat().st_mtime > KEPT_SECONDS:
                        other.unlink()
            overwrite(self._file, msgspec.msgpack.encode(self._findings), durable=False)
