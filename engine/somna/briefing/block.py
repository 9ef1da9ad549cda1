"""Find and replace Somna's guarded block in a user's Markdown, leaving the rest as it is."""

import re
from collections.abc import Collection, Iterator, Sequence

from somna.documents import newline_of

BEGIN = "<!-- somna:begin (kept by `somna export`; write your own text outside this block) -->"
END = "<!-- somna:end -->"

_FACT = re.compile(r"- \[(\d[0-9a-z]{9})\] ")
_OMITTED = re.compile(r"\(([\d,]+) more are in the memory\.\)$")
_FENCE = re.compile(r"\s*(?:(?:[-*+>]|\d+[.)]) +)*(`{3,}(?=[^`]*$)|~{3,})(.*)", re.S)


class Page:
    """`own` has the fixed lines of a block, by which one that has lost its end is recognised."""

    def __init__(self, text: str, own: Collection[str]) -> None:
        self._newline = newline_of(text)
        self._lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", text)
        self._own = own
        self._fenced = _fenced(self._lines)
        self._blocks = list(self._find())

    @property
    def has_block(self) -> bool:
        return bool(self._blocks)

    @property
    def facts(self) -> dict[str, str]:
        """The block's facts, by id."""
        return {match[1]: line for line in self._inside() if (match := _FACT.match(line))}

    @property
    def omitted(self) -> int:
        counts = (match[1] for line in self._inside() if (match := _OMITTED.match(line)))
        return int(next(counts, "0").replace(",", "") or 0)

    @property
    def prose(self) -> str:
        """The user's own text, without its code."""
        taken = self._fenced.union(*self._blocks)
        text = "".join(line for place, line in enumerate(self._lines) if place not in taken)
        return re.sub(r"`[^`\n]+`|<!--.*?-->", "", text, flags=re.S)

    def with_block(self, content: Sequence[str]) -> str:
        newline = self._newline
        block = newline.join([BEGIN, *content, END])
        if not self._blocks:
            text = "".join(self._lines)
            if text and not text.endswith("\n"):  # So that taking it out again leaves it so.
                return text + 2 * newline + block
            return text + newline * bool(text) + block + newline
        first, *repeats = self._blocks
        lines = self._without(repeats)
        ending = newline * self._lines[first[-1]].endswith("\n")
        return "".join([*lines[: first.start], block, ending, *lines[first.stop :]])

    def without_block(self) -> str:
        return "".join(self._without(self._blocks))

    def without_facts(self, ids: Collection[str]) -> str:
        inside = set().union(*self._blocks)
        return "".join(
            line
            for place, line in enumerate(self._lines)
            if not (place in inside and (match := _FACT.match(line)) and match[1] in ids)
        )

    def _without(self, blocks: Sequence[range]) -> list[str]:
        """The blank line that was put before a block goes with it."""
        lines = list(self._lines)
        for block in blocks[::-1]:
            start = block.start - (block.start > 0 and not lines[block.start - 1].strip("\r\n"))
            if start > 0 and not lines[block[-1]].endswith("\n"):
                lines[start - 1] = lines[start - 1].removesuffix(self._newline)
            del lines[start : block.stop]
        return lines

    def _inside(self) -> list[str]:
        return [self._lines[place].rstrip() for block in self._blocks for place in block]

    def _find(self) -> Iterator[range]:
        marks = [
            (place, line.rstrip() == END)
            for place, line in enumerate(self._lines)
            if place not in self._fenced and re.match(r"<!-- somna:(begin\b.*|end) -->\s*$", line)
        ]
        for (start, is_end), (end, is_closed) in zip(marks, [*marks[1:], (0, False)], strict=False):
            if not is_end:
                yield range(start, end + 1 if is_closed else self._end_of_ours(start))

    def _end_of_ours(self, start: int) -> int:
        end = start + 1
        for place in range(start + 1, len(self._lines)):
            line = self._lines[place].rstrip()
            if line and (line in self._own or _FACT.match(line) or _OMITTED.match(line)):
                end = place + 1
            elif line:
                break
        return end


def omission(count: int) -> str:
    return f"({count:,} more are in the memory.)"


def _fenced(lines: Sequence[str]) -> set[int]:
    """A fence that is never closed does not count: a block after it must be found again."""
    inside: set[int] = set()
    start, opening = 0, ""
    for place, line in enumerate(lines):
        if fence := _FENCE.match(line):
            if not opening:
                start, opening = place, fence[1]
            elif fence[1].startswith(opening) and not fence[2].strip():
                inside.update(range(start, place + 1))
                opening = ""
    return inside
