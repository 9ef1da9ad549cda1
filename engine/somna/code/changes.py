"""What a git diff touches."""

from functools import cache

from somna.code import git, trees
from somna.code.checkout import Checkout
from somna.code.source import Source
from somna.errors import SomnaError
from somna.store.gitfiles import common_dir
from somna.text.inert import excerpt
from somna.text.places import Place


class Changes:
    """From a revision to the working tree, or over a range, as `git diff` reads them."""

    def __init__(self, checkout: Checkout, revision: str) -> None:
        self._checkout, self._is_first = checkout, False
        old, dots, new = revision.partition("..." if "..." in revision else "..")
        self.old = _commit(checkout, old)
        self._new = _commit(checkout, new) if dots else None
        if dots == "...":
            self.old = merge_base(checkout, old, new)
        self.paths = trees.changed(checkout.root, self.old, self._new) or set()
        self._source = cache(self._read)

    @classmethod
    def of_commit(cls, checkout: Checkout, name: str) -> "Changes":
        commit = _commit(checkout, name)
        has_parent = git.run(checkout.root, "rev-parse", "-q", "--verify", f"{commit}^")
        changes = cls(checkout, f"{commit}{'^' if has_parent else ''}..{commit}")
        changes._is_first = not has_parent
        return changes

    def versions(self, path: str) -> list[str]:
        """A file's text before and after."""
        sources = (self._source(end, path) for end in (self.old, self._new))
        return [source.text if source else "" for source in sources]

    def touch(self, place: Place) -> bool:
        """Whether the diff changes a symbol's shape, or anything in a file or folder."""
        if trees.holder(self.paths, place.path.rpartition("/")[0]):
            return True  # Its submodule changed, and cannot be looked into.
        if place.symbol is None:
            return any(place.holds(Place(path)) for path in self.paths)
        if place.path not in self.paths:
            return False
        sources = [self._source(end, place.path) for end in (self.old, self._new)]
        if any(source and source.obstacle for source in sources):
            return True
        before, after = (
            source.outline.shape(place.symbol).tokens
            if source and source.outline and source.defines(place.symbol)
            else None
            for source in sources
        )
        return before != after

    def commits(self) -> set[str]:
        """Those of a range."""
        if self._is_first:
            return {self.old}
        listed = git.run(self._checkout.root, "rev-list", self._new or "HEAD", f"^{self.old}")
        return set((listed or b"").decode().split())

    def _read(self, commit: str | None, path: str) -> Source | None:
        if commit is None:
            return self._checkout.source(path)
        [content] = git.blobs(self._checkout.root, [f"{commit}:./{path}"])
        return None if content is None else Source(path, content)


def merge_base(checkout: Checkout, one: str, other: str = "HEAD") -> str:
    if base := git.run(
        checkout.root, "merge-base", _commit(checkout, one), _commit(checkout, other)
    ):
        return base.decode().strip()
    names = " and ".join(repr(excerpt(name or "HEAD", 60)) for name in (one, other))
    raise SomnaError("not_found", f"{names} have no commit in common.{_if_shallow(checkout)}")


def _if_shallow(checkout: Checkout) -> str:
    if git.run(checkout.root, "rev-parse", "--is-shallow-repository") != b"true\n":
        return ""
    return " This clone is shallow: run `git fetch --unshallow`, or in CI set `fetch-depth: 0`."


def _commit(checkout: Checkout, name: str) -> str:
    root, wanted = checkout.root, f"{name or 'HEAD'}^{{commit}}"
    found = git.run(root, "rev-parse", "--verify", "--quiet", "--end-of-options", wanted)
    if found:
        return found.decode().strip()
    if refusal := git.refusal(root):
        lack = f"{root} is not in a git repository, so it has no diff."
        raise SomnaError(
            "refused", refusal if any(map(common_dir, (root, *root.parents))) else lack
        )
    shown = excerpt(name or "HEAD", 60)
    raise SomnaError("not_found", f"Git knows no commit {shown!r}.{_if_shallow(checkout)}")
