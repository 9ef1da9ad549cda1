"""Where a file that is gone has probably gone. It is a lead, which the caller must check."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from somna.code import git

if TYPE_CHECKING:
    from somna.code.checkout import Checkout

MOST_RENAMES = 5  # Of one file, one after another.
MOST_COMPARED = 3000  # Git compares edited files with new names pair by pair, up to so many.


class Renames:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._known = checkout.verdicts.renames()

    def of(self, path: str) -> str | None:
        for _ in range(MOST_RENAMES):
            if path not in self._known:
                self._learn(path)
            later = list(filter(None, self._known[path]))
            if here := [each for each in later if not self._checkout.missing([each])]:
                return here[-1]
            if not later:
                break
            path = later[-1]
        return None

    def _learn(self, path: str) -> None:
        """One commit, or one look at the working tree, tells of all the files that it moved."""
        checkout = self._checkout
        checkout.require_time()
        if checkout.is_edited(path):
            found = self._uncommitted if path in self._uncommitted else {}
        else:
            found = {path: ""} | dict(self._committed(path))
        checkout.verdicts.put_renames(found)
        self._known.setdefault(path, [])
        for old, new in found.items():
            self._known.setdefault(old, []).append(new)

    def _committed(self, path: str) -> Iterator[tuple[str, str]]:
        root = self._checkout.root
        last = git.run(root, "rev-list", "-1", "HEAD", "--", f":(literal){path}") or b""
        options = ("-r", "-z", "--no-commit-id", "--name-status", "--relative", "--diff-filter=DR")
        commit = last.decode().strip()
        listed = commit and git.run(root, "diff-tree", *options, "-M", f"-l{MOST_COMPARED}", commit)
        fields = iter((listed or b"").decode(errors="replace").split("\0")[:-1])
        for status in fields:
            yield next(fields), next(fields) if status.startswith("R") else ""

    @cached_property
    def _uncommitted(self) -> dict[str, str]:
        """Git does not pair a file with an untracked one. The longest common ending does."""
        edited = sorted(self._checkout.edited or ())
        gone = set(self._checkout.missing(edited))
        by_ending = {
            ending: path for path in edited if path not in gone for ending in _endings(path)
        }
        leads = ((path, [by_ending[e] for e in _endings(path) if e in by_ending]) for path in gone)
        return {path: found[0] for path, found in leads if found}


def _endings(path: str) -> list[str]:
    """The longest first."""
    names = path.split("/")
    return ["/".join(names[start:]) for start in range(len(names))]
