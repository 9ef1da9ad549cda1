"""Score how likely it is that a commit has made a memory false."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from math import inf, log
from typing import NamedTuple

from somna.anchors.edits import Edit, tokens_of
from somna.code import listing
from somna.code.commits import FileChange, Hunk
from somna.code.words import words_in
from somna.store.records import Record
from somna.text.statements import denied_in, is_absolute
from somna.text.terms import word_keys
from somna.truth.signs import is_announced

READ_CHARACTERS = 2000
LEAST_WEIGHT = 4.2  # Of a memory's words. To share most of a shorter one proves little.
MESSAGE_CHARACTERS = 300
SHORTEST_BODY = 20
LONGEST_RENAMING = 200  # Lines.

Keys = frozenset[str]


class Signals(NamedTuple):
    """A word weighs from 0 to 1, by its rarity in the store. A *share* is of a memory's weight."""

    meaning: float  # The likeness of the memory and the commit's message.
    absolute: float  # The same, if the memory denies something or gives a closed list.
    subject: float  # The weight of its words in the commit's subject.
    denied: float  # The same, for the words that it denies.
    removed: float  # The share in the lines that one hunk removed.
    turned: float  # The share among the words that one file's changed lines gained or lost.
    aside: float  # As `removed`, for tests and documents.
    anchored: float  # 1 if its words are in the changes to a file that it is anchored in.


# Logistic regressions on the tuning sets of `bench/truth.py`, so a score is in log odds.
WEIGHTS, BAR = Signals(5.6, 2.0, 0.7, 2.9, 24, 29, 17, 0.7), 7.0
WEIGHTS_BY_WORDS, BAR_BY_WORDS = Signals(0, 0, 1.8, 3.8, 25, 31, 19, 0.9), 6.5
# A message that comes this close needs no other sign: to a denial or closed list, or to any claim.
CLOSE_TO_ABSOLUTE, CLOSE = 0.52, 0.62
USUAL_SIZE = 120  # The bar follows the store's size, so that a commit raises about as many doubts.
MOST_RELIEF = 0.6
TELLING_SIZE = 80  # In a smaller store every word seems rare, so each weighs less.
RARE = 0.7
ANNOUNCED = 1.0  # The score of a commit that `signs.py` picks out.
MESSAGE_WEIGHT = 10
# A commit that seems to touch on many memories is more likely large than fatal to them all.
RANK_PENALTY = 0.8


class _File(NamedTuple):
    change: FileChange
    is_product: bool
    hunks: list[tuple[Keys, Keys]]  # The words that each removed, and those of its place.
    removed: Keys
    turned: Keys


class Commit:
    """A commit's words."""

    def __init__(self, subject: str, changes: list[FileChange]) -> None:
        self.subject, self.changes = subject[:MESSAGE_CHARACTERS], changes
        self.subject_keys = _keys(_topic_of(subject))
        self.files = list(map(_read, changes))
        self.paths = {path for change in changes for path in (change.old_path, change.path)}

    @property
    def keys(self) -> Counter[str]:
        """To find candidates by. Its subject's words count for more."""
        changed = frozenset().union(*(file.removed | file.turned for file in self.files))
        return Counter([*changed, *list(self.subject_keys) * 3])


class MemoryWords:
    def __init__(self, record: Record) -> None:
        self.record, self.text = record, (text := record.text[:READ_CHARACTERS])
        self.keys = _keys(text)
        self.denied = _keys(denied_in(text))
        self.is_absolute = is_absolute(text)
        self.symbols = _keys(" ".join(place.symbol or "" for place in record.places))
        self.paths = {place.path for place in record.places}


class Match(NamedTuple):
    score: float  # By all the signals.
    outright: float  # By what the message says alone.
    shares: list[tuple[float, FileChange]]  # Of each file that has any, the closest first.

    def margin(self, rank: int) -> float:
        """Above zero, it is a doubt. `rank` is among the commit's matches, counting from 1."""
        return max(self.score - RANK_PENALTY * log(rank), self.outright)

    @property
    def priority(self) -> float:
        """Of a memory's doubts, one whose message is close is the easiest to judge."""
        return self.score + self.outright


def wordings(subject: str, body: str) -> list[str]:
    """What the encoder reads of a message: its subject, and its body without trailers."""
    told = re.sub(r"(?m)^[\w-]+: .*$", "", body[: 10 * MESSAGE_CHARACTERS]).strip()
    return [_topic_of(subject), *([told[:MESSAGE_CHARACTERS]] if told[SHORTEST_BODY:] else [])]


def match(
    memory: MemoryWords,
    commit: Commit,
    rarity: Mapping[str, float],
    likeness: float | None,
    store_size: int,
) -> Match:
    """There is no likeness without an encoder."""

    def weight(keys: Keys) -> float:
        return trust * sum(rarity[key] for key in sorted(memory.keys & keys))

    def best(groups: Iterable[tuple[Keys, Keys]]) -> float:
        """Much text holds many words by chance. A place's words count only beside others."""
        matching = (own | place for own, place in groups if memory.keys & own - place)
        return max((weight(keys) / total / log(8 + len(keys)) for keys in matching), default=0)

    trust = min(log(store_size + 10) / log(TELLING_SIZE + 10), 1)
    total = max(weight(memory.keys), LEAST_WEIGHT)
    files = [file for file in commit.files if memory.keys & (file.removed | file.turned)]
    product = [file for file in files if file.is_product]
    subject = commit.subject_keys - memory.symbols  # To name a symbol says only where.
    signals = Signals(
        meaning=likeness or 0,
        absolute=(likeness or 0) if memory.is_absolute else 0,
        subject=weight(subject),
        denied=weight(subject & memory.denied),
        removed=best(hunk for file in product for hunk in file.hunks),
        turned=best((file.turned, frozenset()) for file in product),
        aside=best(hunk for file in files if not file.is_product for hunk in file.hunks),
        anchored=any(file.change.old_path in memory.paths for file in files),
    )
    weights, bar = (WEIGHTS_BY_WORDS, BAR_BY_WORDS) if likeness is None else (WEIGHTS, BAR)
    crowding = max(log(store_size / USUAL_SIZE), -MOST_RELIEF)
    score = sum(a * b for a, b in zip(weights, signals, strict=True)) - bar - crowding
    spare = (likeness or 0) - (CLOSE_TO_ABSOLUTE if memory.is_absolute else CLOSE)
    rare = frozenset(key for key in memory.keys if rarity[key] >= RARE)
    is_said = is_announced(memory.text, commit.subject, commit.changes, rare)
    outright = max(MESSAGE_WEIGHT * spare, ANNOUNCED if is_said else -inf) - max(crowding, 0)
    shares = [(weight(file.removed | file.turned) / total, file) for file in files]
    shares.sort(key=lambda each: (not each[1].is_product, -each[0]))
    return Match(
        score,
        outright,
        [(share, file.change) for share, file in shares],
    )


def _topic_of(subject: str) -> str:
    """A subject without its pull request's number or its type: "auth: x" for "fix(auth): x"."""
    plain = re.sub(r"\(#\d+\)", "", subject[:MESSAGE_CHARACTERS]).strip()
    return re.sub(r"^\w+(?:\((.*?)\))?!?:\s*", lambda m: f"{m[1]}: " if m[1] else "", plain)


def _read(change: FileChange) -> _File:
    """A path's words count as changed if the file is new, gone or renamed."""
    real = [(hunk.heading, *_difference(hunk)) for hunk in change.hunks]
    path = _keys(change.old_path)
    hunks = [(_keys(removed), _keys(heading) | path) for heading, removed, _ in real if removed]
    removed = frozenset().union(*(keys for keys, _ in hunks))
    added = frozenset().union(*(_keys(added) for *_, added in real))
    renamed = path ^ _keys(change.path) if all(change.blobs) or not any(change.blobs) else path
    return _File(change, listing.is_product(change.path), hunks, removed, removed ^ added | renamed)


def _difference(hunk: Hunk) -> tuple[str, str]:
    """What it removed and added: of a renaming only the names, and of formatting nothing."""
    edit = Edit(" ".join(hunk.removed), " ".join(hunk.added))
    if len(hunk.removed) <= LONGEST_RENAMING and edit.is_renaming:
        old, new = (set(tokens_of(side or "")) for side in (edit.old, edit.new))
        return " ".join(old - new), " ".join(new - old)
    return edit.old or "", edit.new or ""


def _keys(text: str) -> Keys:
    return frozenset().union(*map(word_keys, set(words_in(text))))
