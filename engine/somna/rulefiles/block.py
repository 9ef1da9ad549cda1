"""Find and replace Somna's guarded block in a user's Markdown, and lose none of their text."""

import re
from collections.abc import Collection, Iterator, Sequence

from somna.documents import newline_of
from somna.errors import SomnaError
from somna.text.markdown import FACT_LINE
from somna.text.orders import FORMER_ORDERS, ORDERS

# A change to a block's fixed wording takes a new version: only in those that it knows can Somna
# tell the user's lines from that wording.
_KNOWN_VERSION = re.compile(r"somna:begin v[12] ")
BEGIN = "<!-- somna:begin v2 (kept by `somna export`; write your own text outside this block) -->"
END = "<!-- somna:end -->"
MOST_LINES = 500_000
OPENING = ("## Memory (Somna)", "", *ORDERS.splitlines())
FACTS_HEADING = "Known so far:"
# Zed and OpenCode stop reading CLAUDE.md once there is an AGENTS.md.
POINTER = "The project's other rules are in `CLAUDE.md`."
# The hosts of these files do not read AGENTS.md, so their block is a line that imports it.
IMPORTS = {"CLAUDE.md": "@AGENTS.md", "GEMINI.md": "@./AGENTS.md"}
CURSOR_HEADER = "---\ndescription: Project memory\nalwaysApply: true\n---\n"

_FIXED_WORDING = (*OPENING, FACTS_HEADING, POINTER, *IMPORTS.values(), *FORMER_ORDERS.splitlines())
_MARKER = re.compile(r" {0,3}<!-- somna:(?:begin\b.*|(end)) -->\s*$")
_FACT = re.compile(FACT_LINE)
_OMITTED = re.compile(r"\(([\d,]{1,12}) more (?:is|are) in the memory\.\)\s*$")
_CONFLICT = re.compile(r"(?:<{7}|>{7}|\|{7}|={7})(?: .*)?\s*$")
_SPAN = r"`[^`\n]+`"
_FENCE = re.compile(r"\s*(?:(?:[-*+>]|\d+[.)]) +)*(`{3,}(?=[^`]*$)|~{3,})(.*)", re.S)


class Page:
    """The fixed wording of a block is known again after a formatter has been by."""

    def __init__(self, text: str) -> None:
        if text.count("\n") > MOST_LINES:
            raise SomnaError("too_large", f"It has more than {MOST_LINES:,} lines.")
        self._newline = newline_of(text)
        self._lines: list[str] = re.findall(r"[^\n]*\n|[^\n]+", text)
        self._own = [_words(line) for line in _FIXED_WORDING]
        self._fenced = _fenced(self._lines)
        self._fact_at = dict(self._facts())
        self._blocks = list(self._find())

    @property
    def has_block(self) -> bool:
        return bool(self._blocks)

    @property
    def block_lines(self) -> range:
        """Those of the first block, counted from 0."""
        return self._blocks[0] if self._blocks else range(0)

    @property
    def facts(self) -> dict[str, str]:
        """The block's facts, by id, each on one line."""
        found: dict[str, list[str]] = {}
        for place in (place for place in self._inside() if place in self._fact_at):
            line, memory_id = self._lines[place].strip(), self._fact_at[place]
            if _FACT.match(line):
                found[memory_id] = []
            found.setdefault(memory_id, []).append(line)
        return {memory_id: " ".join(lines) for memory_id, lines in found.items()}

    @property
    def omitted(self) -> int:
        counts = (m[1] for place in self._inside() if (m := _OMITTED.match(self._lines[place])))
        return int(next(counts, "").replace(",", "") or 0)

    @property
    def outside(self) -> str:
        """The user's own text. The block's lines are left blank, to keep the line numbers."""
        ours = {place for place in self._inside() if self._is_ours(place)}
        ours.update(
            p for b in self._blocks if not _KNOWN_VERSION.search(self._lines[b.start]) for p in b
        )
        return "".join("\n" if at in ours else line for at, line in enumerate(self._lines))

    @property
    def prose(self) -> str:
        """The user's own text, without its code."""
        taken = self._fenced.union(self._inside())
        text = "".join(line for place, line in enumerate(self._lines) if place not in taken)
        # A comment that is never closed is prose, and is searched for its end only once.
        pattern = rf"{_SPAN}|<!--(?:.*?-->|(.*))"
        return re.sub(pattern, lambda m: re.sub(_SPAN, "", m[0]) if m[1] else "", text, flags=re.S)

    def with_block(self, content: Sequence[str]) -> str:
        """What the user wrote inside the block moves to just below it."""
        newline = self._newline
        block = newline.join([BEGIN, *content, END])
        if not self._blocks:
            text = "".join(self._lines)
            if text and not text.endswith("\n"):  # So that taking it out again leaves it so.
                return text + 2 * newline + block
            return text + (newline if text else "") + block + newline
        first, *repeats = self._blocks
        lines, theirs = self._without(repeats), self._theirs(first)
        ending = newline * (2 if theirs else self._lines[first[-1]].endswith("\n"))
        return "".join([*lines[: first.start], block, ending, *theirs, *lines[first.stop :]])

    def without_block(self) -> str:
        return "".join(self._without(self._blocks))

    def without_facts(self, ids: Collection[str]) -> str:
        gone = {place for place in self._inside() if self._fact_at.get(place) in ids}
        return "".join(line for place, line in enumerate(self._lines) if place not in gone)

    def _without(self, blocks: Sequence[range]) -> list[str]:
        """The blank line that was put before a block goes with it."""
        self._require_no_open_conflict()
        lines = list(self._lines)
        for block in blocks[::-1]:
            theirs, start = self._theirs(block), block.start
            if not theirs:
                start -= start > 0 and not lines[start - 1].strip("\r\n")
                if start > 0 and not lines[block[-1]].endswith("\n"):
                    lines[start - 1] = lines[start - 1].removesuffix(self._newline)
            lines[start : block.stop] = theirs
        return lines

    def _inside(self) -> list[int]:
        return [place for block in self._blocks for place in block]

    def _theirs(self, block: range) -> list[str]:
        """The user's lines in a block, with the blank ones between them."""
        places = [place for place in block[1:] if not self._is_ours(place)]
        if not places or not _KNOWN_VERSION.search(self._lines[block.start]):
            return []
        between, theirs = range(places[0], places[-1] + 1), set(places)
        return [self._lines[at] for at in between if at in theirs or not self._lines[at].strip()]

    def _is_ours(self, place: int) -> bool:
        line = self._lines[place]
        if place in self._fenced:
            return False
        if not line.strip() or place in self._fact_at:
            return True
        is_fixed = _words(line).strip() and any(_words(line) in own for own in self._own)
        return bool(is_fixed or any(each.match(line) for each in (_MARKER, _OMITTED, _CONFLICT)))

    def _facts(self) -> Iterator[tuple[int, str]]:
        """Each line of a fact, also of one that was wrapped."""
        current = None
        for place, line in enumerate(self._lines):
            if match := _FACT.match(line):
                current = match[1]
            elif not re.match(r" +(?![-*+] |<!--)\S", line):
                current = None
            if current:
                yield place, current

    def _find(self) -> Iterator[range]:
        marks = [
            (place, bool(marker[1]))
            for place, line in enumerate(self._lines)
            if place not in self._fenced and (marker := _MARKER.match(line))
        ]
        for (start, is_end), (end, is_closed) in zip(marks, [*marks[1:], (0, False)], strict=False):
            if not is_end:
                yield range(start, end + 1 if is_closed else self._end_of_ours(start))

    def _end_of_ours(self, start: int) -> int:
        """Of a block that has lost its end marker."""
        end = start + 1
        for place in range(start + 1, len(self._lines)):
            if not self._is_ours(place) or _MARKER.match(self._lines[place]):
                break
            end = place + 1 if self._lines[place].strip() else end
        return end

    def _require_no_open_conflict(self) -> None:
        """One that lies wholly inside the block is settled by writing that anew."""
        taken = self._fenced.union(self._inside())
        for place, line in enumerate(self._lines):
            if place not in taken and line.startswith(("<<<<<<< ", ">>>>>>> ")):
                raise SomnaError(
                    "refused", f"Line {place + 1} is in a merge conflict. Settle that."
                )


def outside_block(text: str) -> str:
    """What people wrote in a rule file, on the lines where they wrote it."""
    return Page(text).outside if "somna:" in text else text


def is_only_block(text: str) -> bool:
    """Whether a file is of Somna's own making."""
    return (
        "<!-- somna:begin" in text and not outside_block(text).removeprefix(CURSOR_HEADER).strip()
    )


def omission(count: int) -> str:
    return f"({count:,} more {'is' if count == 1 else 'are'} in the memory.)"


def _words(line: str) -> str:
    return f" {' '.join(line.split()).lstrip('-*+ ')} "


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
