"""Recognise an error when it comes again, and find what made it pass the last time."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from somna.history.index import Index, Said
from somna.text.shell import only_looks, programs, writes_file

MOST_LINES = 6
LINE_CHARACTERS = 200
FEWEST_WORDS = 3
MOST_STEPS = 2  # Between a failure and the run that passed.
MOST_READ = 12  # Of the commands after a failure.
MOST_TRIED = 20

_TROUBLE = (
    r"(?i)error|fail|fatal|panic|exception|denied|not found|no such|cannot|can't|undefined"
    r"|unknown|unable|missing|invalid|refus|not (?:a|an|be|installed|allowed|permitted)\b"
)
_VERDICT = r"(?i)\W*(?:exit (?:code|status) \d+|fail(?:ed)?\b(?:\s+\S+){0,2}|traceback\b.*)\W*"
_VARYING = r"(?:[A-Za-z]:)?[\w.~-]*(?:[/\\][\w.@-]+)+|\b[0-9a-f]{7,}\b|\d+"


class Fix(NamedTuple):
    failure: Said
    steps: list[str]  # The commands that were run next, ending with the one that passed.


def gist(output: str) -> str:
    """The lines of an output that tell of the error, or else its last ones."""
    lines = [line.strip()[:LINE_CHARACTERS] for line in output.splitlines() if line.strip()]
    lines = [line for line in dict.fromkeys(lines) if not re.fullmatch(_VERDICT, line)]
    trouble = [line for line in lines if re.search(_TROUBLE, line)]
    return "\n".join(trouble[:MOST_LINES] or lines[-2:])


def sign(error: str) -> str | None:
    """The same for two errors whose telling lines differ only in paths and numbers."""
    lines = (line for line in error.splitlines() if re.search(_TROUBLE, line))
    words = re.findall(r"\w+", re.sub(_VARYING, " ", "\n".join(lines)))
    return f"{zlib.crc32(' '.join(words).encode()):x}" if len(words) >= FEWEST_WORDS else None


def fixes(index: Index, command: str, error: str) -> Iterator[Fix]:
    """Of the same error from the same program, the latest first."""
    if found := sign(gist(error)):
        own = programs(command)
        for failure in index.select("sign = ?", [found], f"at DESC LIMIT {MOST_TRIED}"):
            is_alike = not own.isdisjoint(programs(failure.text))
            if is_alike and (steps := steps_after(index, failure)):
                yield Fix(failure, steps)


def steps_after(index: Index, failure: Said) -> list[str]:
    """Nothing if a file was edited in between, since the commands alone were then not the cure."""
    steps: list[str] = []
    where = "source = ? AND entries.turn = ? AND entries.id > ? AND kind IN ('command', 'edit')"
    place: list[object] = [failure.source, failure.turn, failure.id]
    for said in index.select(where, place, f"entries.id LIMIT {MOST_READ}"):
        if said.kind == "edit" or writes_file(said.text) or len(steps) > MOST_STEPS:
            break
        if said.error is None and _is_retry(failure, said.text):
            return [*steps, said.text] if steps or said.text != failure.text else []
        if said.error is None and not only_looks(said.text):
            steps.append(said.text)
    return []


def _is_retry(failure: Said, later: str) -> bool:
    """It lacks only flags and paths that the error names, and nothing new hides its status."""
    before, after = set(failure.text.split()), set(later.split())
    is_blamed = all(
        (word[0] == "-" or "/" in word) and word in (failure.error or "") for word in before - after
    )
    hides = any(later.count(sign) > failure.text.count(sign) for sign in "|;\n")
    return is_blamed and len(before & after) > len(before) / 2 and not hides
