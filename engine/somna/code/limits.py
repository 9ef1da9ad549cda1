"""How much Somna will parse. All limits but `SECONDS` depend only on a file's content."""

import re
from collections import Counter
from time import thread_time

from somna.code.languages import Language

LARGEST_BYTES = 4_000_000
MOST_STEPS = 3_000_000  # The parser's operations, and its reading, at 16 bytes to a step.
MOST_NODES = 500_000
DEEPEST = 1000
MOST_SYMBOL_BYTES = 20_000_000  # Of all symbols and their names. Nested ones count again.
SECONDS = 4  # Of processor time, so that a busy machine gives the same answer.

# A grammar's scanner keeps its open blocks in 1 KB, and some write past the end of that.
MOST_INDENTS = 120
MOST_OPEN_BYTES = 500

_MARGIN_TO_SPACES = bytes.maketrans(b"-?:\f", b"    ")
_MARGIN = re.compile(rb"[ \f]*(?:[-?:] +)*")
_HEREDOC = re.compile(rb"""<<[-~]?(?:(["'`])(.*?)\1|(\w+))""")
_OPEN_INTERPOLATIONS = re.compile(rb"(?:#\{[^}#]*+(?:#(?!\{)[^}#]*+)*+){50}")


class LimitError(Exception):
    """Its text says which limit, in words that follow a file's path."""


class SlowParseError(LimitError):
    """Another try may end otherwise, so nothing that follows from it may be stored."""


class Budget:
    """What the reading of one file may still spend."""

    def __init__(self) -> None:
        self.steps = 0
        self._deadline = thread_time() + SECONDS
        self._asked = 0
        self._is_late = False

    def is_spent(self, *_: object) -> bool:
        """Tree-sitter asks this now and then, and stops once it is true."""
        if self._asked % 16 == 0:  # This clock takes a system call.
            self._is_late = thread_time() > self._deadline
        self._asked += 1
        return self._is_late or self.steps > MOST_STEPS

    def check(self) -> None:
        if self.steps > MOST_STEPS:
            raise LimitError(f"takes more than {MOST_STEPS:,} steps to parse")
        if self._is_late:
            raise SlowParseError(f"took more than {SECONDS} seconds to parse")


def made_safe(language: Language, source: bytes) -> bytes:
    """The text to give a grammar. Raises `LimitError` for one that could crash its scanner."""
    if len(source) > LARGEST_BYTES:
        raise LimitError(f"is larger than {LARGEST_BYTES // 1_000_000} MB")
    if language.name in ("python", "yaml") and _indents(source) > MOST_INDENTS:
        raise LimitError(f"has more than {MOST_INDENTS} levels of indentation")
    if language.name == "ruby" and b"<<" in source:
        _check_heredocs(source)
    # Kotlin's scanner looks for the end of an annotation's line, and never stops if there is none.
    is_unended = language.name == "kotlin" and b"@" in source.rpartition(b"\n")[2]
    return source + b"\n" if is_unended else source


def _indents(source: bytes) -> int:
    """At how many columns a line or a YAML item begins; 0 if it is plainly few."""
    spaced = source.replace(b"\t", b" " * 8)
    if b" " * MOST_INDENTS not in spaced.translate(_MARGIN_TO_SPACES):
        return 0
    margins = {(_MARGIN.match(line) or [b""])[0] for line in spaced.splitlines() if line.strip()}
    return len({mark.start() for each in margins for mark in re.finditer(rb"[-?:]|\Z", each)})


def _check_heredocs(source: bytes) -> None:
    """Ruby's scanner keeps the open heredocs and the open strings together."""
    if _OPEN_INTERPOLATIONS.search(source):
        raise LimitError("has strings nested 50 deep")
    waiting, size = Counter[bytes](), 0
    for line in source.split(b"\n"):
        if waiting[marker := line.strip()]:
            waiting[marker] -= 1
            size -= len(marker) + 4
        for _, quoted, bare in _HEREDOC.findall(line) if b"<<" in line else ():
            waiting[quoted or bare] += 1
            size += len(quoted or bare) + 4
        if size > MOST_OPEN_BYTES:
            raise LimitError(f"has more than {MOST_OPEN_BYTES} bytes of open heredoc markers")
