"""One file's content, and what can be read from it."""

from __future__ import annotations

import os
import stat
import threading
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from somna.code.languages import language_of
from somna.code.words import distinct_words, mark
from somna.text.decoding import decode_source

try:
    from _blake2 import blake2b as blake2b  # As hashlib's, without loading OpenSSL.
except ImportError:
    from hashlib import blake2b as blake2b

if TYPE_CHECKING:
    from somna.code.limits import LimitError
    from somna.code.outline import Outline

LARGEST_BYTES = 8_000_000  # Of a larger file, as of a binary one, only its presence is known.
MOST_RECENT = 32

# The latest digest and outline of recent paths, kept across operations.
_recent: dict[str, tuple[str, Outline | LimitError]] = {}
_recent_lock = threading.Lock()


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.is_huge = len(content) > LARGEST_BYTES
        text = None if self.is_huge else decode_source(content)
        self.is_text = text is not None
        self.text = text or ""
        self._content = self.text.encode(errors="replace")
        self.language = language_of(path, self._content) if self.is_text else None
        salt = self.language.name.encode() if self.language else b""
        self.digest = blake2b(self._content or content, digest_size=12, person=salt).hexdigest()
        self.landmarks: dict[str | None, tuple[int, ...]] = {}  # Of symbols, or of it all.

    @classmethod
    def read(cls, root: Path, path: str) -> Source | None:
        """`None` if there is no regular file. Never blocks on a pipe."""
        try:
            file = os.path.join(root, path)
            if not stat.S_ISREG(os.stat(file).st_mode):
                return None
            with open(file, "rb") as stream:
                return cls(path, stream.read(min(os.path.getsize(file), LARGEST_BYTES) + 1))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None

    @cached_property
    def outline(self) -> Outline | None:
        """`None` if Somna does not read the language, or if there is an `obstacle`."""
        return None if isinstance(self._parsed, Exception) else self._parsed

    @property
    def obstacle(self) -> str | None:
        """The limit that the file is past, in words that follow its path."""
        if self.is_huge:
            return f"is larger than {LARGEST_BYTES // 1_000_000} MB"
        return str(self._parsed) if isinstance(self._parsed, Exception) else None

    @property
    def is_out_of_time(self) -> bool:
        """Whether the obstacle was the clock, and so is no fact about the content."""
        from somna.code.limits import SlowParseError

        return isinstance(self._parsed, SlowParseError)

    @cached_property
    def _parsed(self) -> Outline | LimitError | None:
        if self.language is None:
            return None
        from somna.code.limits import LimitError
        from somna.code.outline import Outline

        with _recent_lock:
            digest, parsed = _recent.pop(self.path, ("", None))
            if parsed is None or digest != self.digest:
                earlier = parsed if isinstance(parsed, Outline) else None
                try:
                    parsed = Outline(self.language, self._content, earlier)
                except LimitError as limit:
                    parsed = type(limit)(*limit.args)  # Its traceback would keep the tree.
            _recent[self.path] = (self.digest, parsed)
            if len(_recent) > MOST_RECENT:
                del _recent[next(iter(_recent))]
        return parsed

    @cached_property
    def words(self) -> set[str]:
        return distinct_words(self._content)

    @cached_property
    def marks(self) -> set[int]:
        return set(map(mark, self.words))

    def defines(self, symbol: str) -> bool:
        return self.outline is not None and symbol in self.outline.definitions

    def code(self, symbol: str | None) -> str:
        """The text of a symbol or of the file, without comments where the language is known."""
        outline = self.outline
        if outline and symbol:
            return outline.shape(symbol).code
        # After a syntax error, such as a template's tags, the tree may lack the rest of the file.
        return outline.code if outline and not outline.errors else self.text
