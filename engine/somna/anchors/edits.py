"""Compare code line by line, leaving out what a formatter changes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from somna.code.words import WORD, mark
from somna.store.events import Passage

# How alike two versions of a line must be: between the same neighbours, or anywhere.
ALIKE, NEARLY_THE_SAME = 0.55, 0.88
MOVED = 0.8
MOST_WRAPPED = 8  # Lines that a formatter makes of one.
END = "$ end $"  # Stands after the last line, so that what is added there lies inside a passage.
FEWEST_TELLING = 4  # Tokens in a line.
REACH = 4  # How far past its old end a passage is looked for.

_TOKEN = re.compile(rf"""{WORD.pattern}|[^\s\w,;()'"\\]""")

_STRING = re.compile(r"""(?<!\\)"(?:[^"\\\n]|\\.)*+"|'[^'\n]*'""")
_SIGNS = frozenset([*"!<>=+-*/&|", "not", "and", "or", "true", "false", "True", "False"])


class Edit(NamedTuple):
    old: str | None  # `None` for a line that was added.
    new: str | None  # `None` for a line that was removed.
    block: str = ""  # The new line with the new ones around it, in case it was wrapped.
    after: int = 0  # How many old lines come before it.

    @property
    def removed(self) -> list[str]:
        kept = set(tokens_of(self.block))
        return [token for token in tokens_of(self.old or "") if token not in kept]

    @property
    def is_in_place(self) -> bool:
        return bool(self.new) and 2 * len(self.removed) < len(tokens_of(self.old or ""))

    @property
    def is_renaming(self) -> bool:
        """Whether only names differ, outside strings."""
        old, new = tokens_of(self.old or ""), tokens_of(self.new or "")
        if len(old) != len(new) or _literals(self.old or "") != _literals(self.new or ""):
            return False
        return all(a == b or (_is_name(a) and _is_name(b)) for a, b in zip(old, new, strict=True))

    @property
    def alters_value(self) -> bool:
        old, new = _literals(self.old or ""), _literals(self.block)
        return bool(self.new and old - new and new - old)

    @property
    def renames(self) -> list[tuple[str, str]]:
        pairs = zip(tokens_of(self.old or ""), tokens_of(self.new or ""), strict=False)
        return [(old, new) for old, new in pairs if old != new] if self.is_renaming else []

    @property
    def adds_alternative(self) -> bool:
        old, new = (len(re.findall(r"\bor\b|\|\|", side or "")) for side in (self.old, self.new))
        return not self.removed and new > old

    @property
    def alters_logic(self) -> bool:
        """Whether it has the same names, with another operator or truth value."""
        old, new = tokens_of(self.old or ""), tokens_of(self.new or "")
        names, signs = (
            [[token for token in side if test(token)] for side in (old, new)]
            for test in (_is_name, _SIGNS.__contains__)
        )
        return bool(self.new) and names[0] == names[1] and signs[0] != signs[1]

    @property
    def alters_assigned(self) -> bool:
        """Whether what is assigned differs, as against a type or a name."""
        old, new = (
            re.split("=|: (?!.*=)", side or "", maxsplit=1)[-1] for side in (self.old, self.block)
        )
        return bool(Edit(old, new, new).removed) and not (self.is_renaming and "(" in old)


def without_strings(line: str) -> str:
    return _STRING.sub('""', line)


def _literals(line: str) -> set[str]:
    """Numbers, and strings other than messages."""
    numbers = (word.replace("_", "") for word in WORD.findall(without_strings(line)))
    strings = (string[1:-1] for string in _STRING.findall(line) if " " not in string)
    return {*(word for word in numbers if word[:1].isdigit()), *strings}


def _is_name(token: str) -> bool:
    return token.isidentifier() and token not in _SIGNS


def tokens_of(code: str) -> list[str]:
    return _TOKEN.findall(code)


def line_mark(line: str) -> int:
    return mark(" ".join(tokens_of(line)))


class Lines:
    """Some code as it is now."""

    def __init__(self, code: str, earlier: str = "") -> None:
        """`earlier` is what is known of the old code. None of its lines is taken for a new one."""
        self.code, self._earlier = code, Lines(earlier) if earlier else None

    @cached_property
    def _lines(self) -> list[str]:
        return [line for line in self.code.split("\n") if _TOKEN.search(line)]

    @cached_property
    def _spelled(self) -> list[str]:
        return [" ".join(tokens_of(line)) for line in self._lines]

    @cached_property
    def _marks(self) -> list[int]:
        return list(map(mark, self._spelled))

    @cached_property
    def _stream(self) -> str:
        return f" {' '.join(self._spelled)} "

    def has(self, line: str) -> bool:
        """However it is wrapped."""
        return f" {' '.join(tokens_of(line))} " in self._stream

    def has_like(self, line: str) -> bool:
        """Whether a line that is too long to be here by chance is here, if slightly changed."""
        from rapidfuzz import fuzz, process

        tokens = tokens_of(line)
        if len(tokens) < FEWEST_TELLING:
            return False
        alike = process.extractOne(
            " ".join(tokens), self._spelled, scorer=fuzz.ratio, score_cutoff=100 * MOVED
        )
        return self.has(line) or bool(alike and _literals(line) <= _literals(self._lines[alike[2]]))

    def edits_since(self, old: Passage, *, whole: bool = False) -> Iterator[Edit]:
        """What became of the lines of a passage that are text, and what was added between them.

        If the passage was the `whole` code, what was added before and after it counts too.
        """
        from rapidfuzz.distance import Indel

        old = tuple(line for line in old if isinstance(line, int) or tokens_of(line))
        marks = [line if isinstance(line, int) else line_mark(line) for line in old]
        start, end = (0, len(self._marks)) if whole else self._span_of(marks)
        marks_now = self._marks if whole else [*self._marks, line_mark(END)]
        blocks = Indel.editops(marks, marks_now[start:end]).as_matching_blocks()
        done = done_now = 0
        for at, at_now, size in blocks:
            new = self._lines[start + done_now : start + at_now]
            is_inside = whole or 0 < done < len(old)
            yield from self._in_gap(old[done:at], new, done, adds=is_inside)
            done, done_now = at + size, at_now + size

    def _keeps(self, line: str) -> bool:
        """A short line, such as a list's member, may be inside another by chance."""
        is_telling = len(tokens_of(line)) >= FEWEST_TELLING
        return self.has(line) if is_telling else line_mark(line) in self._marks

    def _is_new(self, line: str) -> bool:
        is_old = self._earlier and self._earlier.has(line)
        return not (is_old and len(tokens_of(line)) >= FEWEST_TELLING)

    def _span_of(self, marks: Sequence[int]) -> tuple[int, int]:
        """The stretch that holds most of these lines, counting a rare line for more."""
        counts, wanted = Counter(self._marks), set(marks)
        hits = [at for at, each in enumerate(self._marks) if each in wanted]
        width = len(marks) + REACH

        def held(start: int) -> float:
            found = wanted.intersection(self._marks[start : start + width])
            return sum(1 / counts[each] for each in found)

        best = max(hits, key=held, default=None)
        if best is None or held(best) < 1:
            return 0, len(self._marks) + 1
        return max(best - marks.index(self._marks[best]) - REACH, 0), best + width + REACH

    def _in_gap(self, old: Passage, new: list[str], after: int, *, adds: bool) -> Iterator[Edit]:
        """Pair the old lines that stood between two unchanged ones with those that do now."""
        from rapidfuzz import fuzz, process

        texts = [line for line in old if isinstance(line, str)]
        if len(texts) == len(old) and tokens_of(" ".join(texts)) == tokens_of(" ".join(new)):
            return
        spare = {at: " ".join(tokens_of(line)) for at, line in enumerate(new) if self._is_new(line)}
        growth = max(len(new) - len(old), 0)
        cutoff = 0 if len(old) == len(new) == 1 else ALIKE if growth <= REACH else NEARLY_THE_SAME
        for line in texts:
            spelled = " ".join(tokens_of(line))
            match = process.extractOne(spelled, spare, scorer=fuzz.ratio, score_cutoff=100 * cutoff)
            renamed = (at for at in spare if growth <= REACH and Edit(line, new[at]).is_renaming)
            at = match[2] if match else next(renamed, None)
            if at is not None and line_mark(line) not in self._marks:
                reach, is_part = min(growth, MOST_WRAPPED), spelled not in spare.pop(at)
                if not (growth and self.has(line) and is_part):  # Otherwise it was only wrapped.
                    block = new[max(at - reach, 0) : at + reach + 1]
                    yield Edit(line, new[at], "\n".join(block), after)
            elif not self._keeps(line):
                yield Edit(line, None, "\n".join(new[: MOST_WRAPPED * len(old)]), after)
        if adds and len(texts) == len(old):
            before = Lines("\n".join(texts))
            yield from (Edit(None, new[at], after=after) for at in spare if not before.has(new[at]))
