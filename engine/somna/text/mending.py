"""Take the broken lines out of a note's front matter, so that the others can be read."""

import re
from typing import NamedTuple

from somna.text.spaces import plain_spaces

_FENCE = re.compile(r"-{2,}|\.\.\.|[—–]-*")
_KEY = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s#:"'-][^:]*):""")
_PLAIN_KEY = re.compile(r"[\w-]+ *:(?: |$)")
_LEAD = re.compile(r"[\s\u200b\ufeff]*+(?:-\s+)?")


class Mended(NamedTuple):
    text: str
    block: str  # The front matter as it was written.
    problems: list[tuple[int, str]]  # Each with its line.


def mend(text: str) -> Mended:
    if not plain_spaces(text[:1000]).lstrip().startswith("---"):
        return Mended(text, "", [])
    lines = text.split("\n")
    plain = plain_spaces(text).split("\n")
    start = next(row for row, line in enumerate(plain) if line.strip()) + 1
    if plain[start - 1].strip() != "---" or not (ends := _end(plain, start)):
        return Mended(text, "", [])
    end, is_closed = ends
    broken = _broken(plain, start, end)
    problems = [(row + 1, "This line of its front matter is no `key: value`.") for row in broken]
    if not is_closed:
        problems.append((end, "Its front matter has no closing `---`, so it was ended here."))
    kept = [_respaced(lines[row]) for row in range(start, end) if row not in broken]
    kept[:1] = [line.lstrip() for line in kept[:1]]
    mended = ["---", *kept, "---", *lines[end + 1 if is_closed else end :]]
    return Mended("\n".join(mended), "\n".join(lines[start:end]), problems)


def _end(lines: list[str], start: int) -> tuple[int, bool] | None:
    """The row after the last key, and whether a fence is there. `None` if it is all prose."""
    rows = range(start, len(lines))
    fence = next((row for row in rows if _FENCE.fullmatch(lines[row].rstrip())), None)
    if fence is not None:
        broken = _broken(lines, start, fence)
        keys = sum(bool(_PLAIN_KEY.match(line.lstrip())) for line in lines[start:fence])
        has_prose = any(not lines[row - 1].strip() for row in broken)
        if len(broken) <= keys and not (has_prose and len(broken) > 1):
            return fence, True
    if not rows or not _PLAIN_KEY.match(lines[start]):
        return None
    ends = (row for row in rows if not (_PLAIN_KEY.match(lines[row]) or _continues(lines[row])))
    return next(ends, len(lines)), False


def _broken(lines: list[str], start: int, end: int) -> dict[int, None]:
    broken: dict[int, None] = {}
    has_key = is_open = False
    for row in range(start, end):
        line = lines[row].rstrip()
        if key := _KEY.match(line if has_key else line.lstrip()):
            value = key.string[key.end() :].strip()
            has_key, is_open = True, value.startswith(tuple("\"'[{")) and not _closes(value[1:])
        elif is_open or not line or line.startswith("#") or (has_key and _continues(line)):
            is_open = is_open and not _closes(line)
        else:
            broken[row] = None
    return broken


def _closes(line: str) -> bool:
    return line.endswith(tuple("\"']}"))


def _continues(line: str) -> bool:
    return line.startswith((" ", "\t", "- ")) and bool(line.strip())


def _respaced(line: str) -> str:
    """YAML indents with plain spaces only."""
    return _LEAD.sub(lambda lead: plain_spaces(lead[0]), line, count=1)
