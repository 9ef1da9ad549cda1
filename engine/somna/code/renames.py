"""Where a file that is gone has probably gone. It is a lead, which the caller must check."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from somna.code import git, trees

if TYPE_CHECKING:
    from somna.code.checkout import Checkout

MOST_RENAMES = 5  # Of one file, one after another.
MOST_COMPARED = 3000  # Git compares edited files with new names pair by pair, up to so many.

_PAIRS = ("-z", "--name-status", "--relative", "--diff-filter=DR", "-M", f"-l{MOST_COMPARED}")


class _Known(msgspec.Struct, array_like=True):
    """What was learned while one commit was checked out: the next path of each, or an empty one."""

    head: str | None
    committed: dict[str, str] = {}
    uncommitted: dict[str, str] = {}


class Renames:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout, self._key = checkout, b"renames " + os.fsencode(checkout.root)
        try:
            known = msgspec.msgpack.decode(checkout.verdicts.get(self._key) or b"", type=_Known)
        except ValueError:
            known = _Known(None)
        self._known = known if known.head == checkout.head else _Known(checkout.head)

    def of(self, path: str) -> str | None:
        for _ in range(MOST_RENAMES):
            if not (path := self._next(path)):
                break
            if not self._checkout.missing([path]):
                return path
        return None

    def _next(self, path: str) -> str:
        """One commit, or one look at the working tree, tells of all the files that it moved."""
        checkout, known = self._checkout, self._known
        if path in known.committed:
            return known.committed[path]
        if (lead := known.uncommitted.get(path)) and not checkout.missing([lead]):
            return lead
        checkout.require_time()
        if checkout.is_edited(path):
            return self._uncommitted.get(path, "")
        pairs = dict(self._committed(path))
        # The others count only if they have not come back since.
        found = {old: pairs[old] for old in checkout.missing(pairs) if not checkout.is_edited(old)}
        known.committed = {path: ""} | found | known.committed
        self._save()
        return known.committed[path]

    def _committed(self, path: str) -> Iterator[tuple[str, str]]:
        last = git.run(self._checkout.root, "rev-list", "-1", "HEAD", "--", f":(literal){path}")
        if commit := (last or b"").decode().strip():
            yield from self._pairs("diff-tree", "-r", "--no-commit-id", commit)

    @cached_property
    def _uncommitted(self) -> dict[str, str]:
        """Git does not pair a file with an untracked one. The longest common ending does."""
        checkout = self._checkout
        untracked = trees.untracked(checkout.root)
        by_ending = {ending: path for path in untracked or () for ending in _endings(path)}
        found = {}
        for old, new in self._pairs("diff", "HEAD"):
            if lead := new or next(filter(None, map(by_ending.get, _endings(old))), None):
                found[old] = lead
        if found != self._known.uncommitted:
            self._known.uncommitted = found
            self._save()
        return found

    def _pairs(self, command: str, *arguments: str) -> Iterator[tuple[str, str]]:
        listed = git.run(self._checkout.root, command, *_PAIRS, *arguments, "--") or b""
        fields = iter(listed.decode(errors="replace").split("\0")[:-1])
        for status in fields:
            yield next(fields), next(fields) if status.startswith("R") else ""

    def _save(self) -> None:
        self._checkout.verdicts.put(self._key, msgspec.msgpack.encode(self._known))


def _endings(path: str) -> list[str]:
    """The longest first."""
    names = path.split("/")
    return ["/".join(names[start:]) for start in range(len(names))]
