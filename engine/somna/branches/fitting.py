"""Whether some code has a change. It goes by tokens, so squashing and formatting do not matter."""

import re
from collections.abc import Sequence

from somna.code.source import Source
from somna.code.words import WORD, mark, share_held
from somna.store.events import Change, Work

# A fit runs up to 1, for code that has all of a change.
UNDONE, UNCLEAR = -1.0, 0.0  # It is as it was before; it is like neither side.
SOME = 0.3  # Editing the tokens on both sides of a changed one leaves a third of its marks.
NEARLY_ALL = 0.9

_TOKEN = re.compile(rf"{WORD.pattern}|[-+*/%&|^~<>=!?]+")


def code_of(source: Source | None, symbol: str | None) -> str | None:
    """`None` if there is no such file or symbol."""
    if source is None or (symbol and not source.defines(symbol)):
        return None
    return source.code(symbol) if symbol else source.text


def tokens_of(code: str) -> list[str]:
    return _TOKEN.findall(code)


def marks_of(tokens: Sequence[str]) -> list[int]:
    """A hash of each three in a row. The token at `n` is in those from `n` to `n + 2`."""
    padded = ["", "", *tokens, "", ""]
    return [mark(" ".join(three)) for three in zip(padded, padded[1:], padded[2:], strict=False)]


def fit_of_change(change: Change, source: Source | None) -> float:
    code = code_of(source, change.symbol)
    if code is None:
        return UNCLEAR if change.added or (source and source.obstacle) else 1.0
    marks = set(marks_of(tokens_of(code)))
    new, old = (share_held(side, marks) if side else 0 for side in (change.added, change.removed))
    if new > old and new >= SOME:
        return new
    return UNDONE if old > new and old >= (SOME if change.added else NEARLY_ALL) else UNCLEAR


def telling(work: Work) -> list[Change]:
    """The changes that can show that the work is there. Deleted code does only if that is all."""
    return [change for change in work.changes if change.added] or list(work.changes)


def fit_of_work(work: Work, fits: Sequence[float]) -> float:
    """From the fit of each change. A memory that the work binds needs all of it."""
    if work.binds and UNDONE in fits:
        return UNDONE
    shown = telling(work)
    return max((f for f, c in zip(fits, work.changes, strict=True) if c in shown), default=UNCLEAR)
