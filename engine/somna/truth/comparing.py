"""Compare new commits with the memories that were written before them, and cache the doubts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from math import log
from typing import TYPE_CHECKING

from somna.api.base import NO_CLAIMS
from somna.branches.arrival import brings
from somna.code import commits, git
from somna.code.commits import Ancestry, Entry, FileChange
from somna.code.words import mark
from somna.store import catalog, word_index
from somna.store.database import Store
from somna.store.doubts import Raised
from somna.store.records import Look, Record
from somna.text.inert import excerpt
from somna.text.secrets import find_secret
from somna.truth.closeness import Commit, Match, MemoryWords, match, wordings
from somna.workspace import Workspace

if TYPE_CHECKING:
    from somna.encoder.comparing import Vectors

CANDIDATES = 150
CLOSEST_IN_MEANING = 20
MOST_HOLDERS = 1000  # A word that more memories have finds no candidates.
BAR_PER_VERIFICATION = 0.4
MOST_VERIFICATIONS = 4
RELEVANT_SHARE = 0.2
MOST_FILES_CHECKED = 5
SHORT_HASH = 7
SUBJECT_CHARACTERS = 75


class Comparer:
    def __init__(self, ws: Workspace, store: Store, ancestry: Ancestry) -> None:
        self._view, self._store, self._ancestry = ws.view, store, ancestry
        self._root, self._encoder = ws.project.root, ws.model.encoder()
        self._size = catalog.size(store.db)
        self._holders: dict[str, int] = {}
        self._rarity: dict[str, float] = {}
        self._words: dict[int, MemoryWords | None] = {}

    def promise(self, entry: Entry) -> float:
        """A quick guess, from its subject alone, of how close a commit is to any memory."""
        best = self._best_holders(Commit(entry.subject, []).keys, 1)
        return best[0][1] if best else 0

    def doubts(self, entry: Entry) -> Iterator[Raised]:
        body, changes = commits.read_commit(self._root, entry.hash)
        commit, likenesses = Commit(entry.subject, changes), self._likenesses(entry, body)
        matches = []
        for key, words in self._candidates(commit, likenesses).items():
            if not any(self._had_seen(look, entry) for look in words.record.looks):
                likeness = None if likenesses is None else float(likenesses[key : key + 1].sum())
                matches.append(
                    (match(words, commit, self._rarity, likeness, self._size), words.record)
                )
        matches.sort(key=lambda each: (-each[0].score, each[1].id))
        for rank, (found, record) in enumerate(matches, 1):
            bar = BAR_PER_VERIFICATION * min(record.verifications, MOST_VERIFICATIONS)
            if found.margin(rank) > bar and not self._is_old_news(record, found, changes):
                own_mark = commits.mark_of(entry.subject, changes)
                yield Raised(record.id, entry.hash, own_mark, found.priority, _reason(entry, found))

    def _likenesses(self, entry: Entry, body: str) -> Vectors | None:
        """By each memory's key."""
        if self._encoder is None:
            return None
        import numpy as np

        from somna.recall.meaning import VectorCache

        table = self._store.cache(VectorCache)
        table.refresh(self._encoder, self._store, self._size)
        asked = map(self._encoder.encode_question, wordings(entry.subject, body))
        return reduce(np.maximum, map(table.likenesses, asked))

    def _candidates(self, commit: Commit, likenesses: Vectors | None) -> dict[int, MemoryWords]:
        db = self._store.db
        if self._size <= CANDIDATES:
            keys = list(self._words or catalog.select(db))
        else:
            keys = [key for key, _ in self._best_holders(commit.keys, CANDIDATES)]
        keys += catalog.anchored_at(db, commit.paths)[-CANDIDATES:]
        keys += [] if likenesses is None else likenesses.argsort()[-CLOSEST_IN_MEANING:].tolist()
        for key, record in catalog.by_keys(db, set(keys) - self._words.keys()).items():
            can_be_false = (
                record.kind not in NO_CLAIMS
                and not record.status
                and not self._view.successors(record)
            )
            self._words[key] = words = MemoryWords(record) if can_be_false else None
            self._count(words.keys if words else ())
        return {key: words for key in keys if (words := self._words.get(key))}

    def _best_holders(self, counts: Mapping[str, int], limit: int) -> list[tuple[int, float]]:
        self._count(counts)
        worths = {
            key: count * self._rarity[key]
            for key, count in counts.items()
            if 0 < self._holders[key] <= MOST_HOLDERS
        }
        return word_index.best_holders(self._store.db, worths, limit)

    def _count(self, keys: Iterable[str]) -> None:
        new, size = [key for key in keys if key not in self._holders], self._size + 10
        for key, holders in word_index.count_holders(self._store.db, new) if new else ():
            self._holders[key] = holders
            self._rarity[key] = log(size / (max(holders, 1) + 0.5)) / log(size / 1.5)

    def _had_seen(self, look: Look, entry: Entry) -> bool:
        """Whether a commit was in a look's history. If that is not in this clone, time decides."""
        if look.basis and self._ancestry.knows(look.basis.commit):
            return self._ancestry.leads_to(entry.hash, look.basis.commit)
        return entry.time * 1_000_000 <= look.time

    def _is_old_news(self, record: Record, found: Match, changes: list[FileChange]) -> bool:
        """Whether the commit holds work that the memory's writer had in front of them.

        That work was then not yet committed, or has since been squashed or rebased.
        """

        def is_known(change: FileChange) -> bool:
            for basis in (look.basis for look in record.looks if look.basis):
                if git.is_hash(basis.commit) and self._ancestry.knows(basis.commit):
                    then, (before, after) = (
                        git.object_at(self._root, basis.commit, change.path),
                        change.blobs,
                    )
                    if then == after != before or (
                        then == before and mark(change.path) in basis.edited
                    ):
                        return True
            return False

        if record.work and brings(self._root, record.work, {c.path: c.blobs for c in changes}):
            return True
        if relevant := [change for share, change in found.shares if share >= RELEVANT_SHARE]:
            return is_known(relevant[0])
        return bool(changes) and all(map(is_known, changes[:MOST_FILES_CHECKED]))


def _reason(entry: Entry, found: Match) -> str:
    """Only the reader can tell whether it did."""
    subject = (
        "" if find_secret(entry.subject) else f' "{excerpt(entry.subject, SUBJECT_CHARACTERS)}"'
    )
    paths = [change.path for share, change in found.shares if share >= RELEVANT_SHARE]
    where = f", in {excerpt(paths[0], SUBJECT_CHARACTERS)}," if paths else ""
    return f"Commit {entry.hash[:SHORT_HASH]}{subject}{where} may have outdated it."
