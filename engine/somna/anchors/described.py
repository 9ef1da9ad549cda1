"""Find the lines of a symbol or file that a memory describes."""

import re
from collections import Counter
from itertools import islice

from somna.anchors import stated
from somna.anchors.claim import Claim
from somna.anchors.edits import END, line_mark, tokens_of
from somna.store.events import Passage
from somna.text.secrets import may_hold_secret

MOST_LINES_READ = 20_000
MOST_CHARACTERS_READ = 1_000_000
LONGEST_LINE = 300
MOST_BEST = 4
MOST_KEPT = 24
FEW_LINES = 6  # In so little code, one shared word is no chance.
RARE = 2  # Lines that hold a word.
BEST_SHARE = 0.6
CONTEXT = 3


def passages_in(claim: Claim, code: str, *, is_symbol: bool) -> tuple[Passage, ...]:
    """The described lines, each among the hashes of its neighbours."""
    if len(code) > MOST_CHARACTERS_READ:
        code = code[:MOST_CHARACTERS_READ].rpartition("\n")[0]
    written = code.split("\n", MOST_LINES_READ)[:MOST_LINES_READ]
    lines = [line for line in written if tokens_of(line)]
    found = _Matches(claim, lines, is_symbol).described()
    described = [at for at in found if not may_hold_secret(lines[at])][:MOST_KEPT]
    lines.append(END)
    around = {near for at in described for near in range(at - CONTEXT, at + CONTEXT + 1)}
    passages: list[list[str | int]] = []
    for at in sorted(around.intersection(range(len(lines)))):
        if not passages or at - 1 not in around:
            passages.append([])
        passages[-1].append(lines[at].strip() if at in described else line_mark(lines[at]))
    return tuple(map(tuple, passages))


class _Matches:
    """What each line shares with a claim. A word that few lines hold counts for more."""

    def __init__(self, claim: Claim, lines: list[str], is_symbol: bool) -> None:
        self._claim, self._is_symbol = claim, is_symbol
        self._lines = {at: line for at, line in enumerate(lines) if len(line) <= LONGEST_LINE}
        self._items = stated.held(
            "\n".join(self._lines.values()), [*claim.stated, *claim.converted]
        )
        self._held = {at: stated.held(line, self._items) for at, line in self._lines.items()}
        self._shared = {
            at: claim.shared_with(line).union(filter(stated.is_number, self._held[at]))
            for at, line in self._lines.items()
        }
        self._counts = Counter(key for keys in self._shared.values() for key in keys)
        self._scores = {
            at: sum(self._counts[key] ** -0.5 for key in sorted(keys))
            for at, keys in self._shared.items()
            if keys or self._held[at]
        }
        self._ranked = sorted(self._scores, key=lambda at: -self._scores[at])

    def described(self) -> list[int]:
        """The surest first."""
        telling = [at for at in self._ranked if self._is_telling(at)]
        best = [at for at in telling if self._scores[at] >= BEST_SHARE * self._scores[telling[0]]]
        sure = [*self._stating(set(telling)), *best[:MOST_BEST]]
        rare = [at for at in self._ranked if self._rare_keys(at)]
        beside = [at for at in rare if any(abs(at - other) == 1 for other in sure)]
        members = [at for at in rare if self._rare_keys(at) & self._claim.members][:MOST_KEPT]
        listed = [at for at in members if any(0 < abs(at - other) <= CONTEXT for other in members)]
        return list(dict.fromkeys([*sure, *listed, *beside]))

    def _is_telling(self, at: int) -> bool:
        """It shares two words, sets what the memory speaks of, or names a product that it does."""
        if len(self._shared[at]) > 1 or len(self._lines) <= FEW_LINES:
            return True
        rare = self._rare_keys(at)
        return bool(
            rare and (self._claim.is_set_by(self._lines[at]) or rare & self._claim.products)
        )

    def _stating(self, telling: set[int]) -> list[int]:
        """For each stated value or name, the best line that does not hold it by chance."""
        holders: dict[str, list[int]] = {item: [] for item in self._items}
        for at in self._ranked:
            for item in self._held[at]:
                holders[item].append(at)
        found: list[int] = []
        for item, lines in holders.items():
            is_sure = stated.is_distinctive(item) or (self._is_symbol and len(lines) == 1)
            as_string = re.compile(rf"""["']{re.escape(item)}["']""")
            sure = (
                at for at in lines if is_sure or at in telling or as_string.search(self._lines[at])
            )
            found += islice(sure, 1)
        return found

    def _rare_keys(self, at: int) -> frozenset[str]:
        return frozenset(key for key in self._shared[at] if self._counts[key] <= RARE)
