"""The rules that a checkout's files have now. While a file is unchanged, that costs one `stat`."""

from __future__ import annotations

import os
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from somna.api.limits import NOTE_BYTES
from somna.code import git, listing
from somna.documents import name_for, overwrite
from somna.errors import SomnaError
from somna.rulefiles import names
from somna.store.database import Store
from somna.text.decoding import decode_leniently

if TYPE_CHECKING:
    from somna.rulefiles.reading import RuleFile

FOLDER = "rules-1"  # Renumber it with any change to `Content`, or to how files are split.


class Content(msgspec.Struct, array_like=True, gc=False):
    """It holds no text, so a purge can leave it alone."""

    stamp: str
    checksum: int
    lines: dict[str, int] | None  # By each rule's key; `None` if the file cannot be read for now.
    followed: int = -1  # The checksum at which the store last had all of its rules.


class Contents:
    def __init__(self, store: Store, root: Path) -> None:
        self._root, self._is_users = root, store.scope == "user"
        self._file = store.path.parent / FOLDER / ("user" if self._is_users else name_for(root))
        self._known: dict[str, Content] = {}
        self._is_saved = True
        with suppress(OSError, msgspec.DecodeError):
            self._known = msgspec.msgpack.decode(self._file.read_bytes(), type=dict[str, Content])

    def path_of(self, label: str) -> Path | None:
        """`None` unless a rule file could have that name, since another clone may have sent it."""
        if self._is_users:
            return names.user_file(label)
        is_plain = label.isprintable() and not re.search(r"^/|\\|(?:^|/)\.(?:\.|git)/", label)
        is_rules = label.endswith((".md", ".mdc")) or names.identify(label)
        return self._root / label if is_plain and is_rules else None

    def of(self, label: str) -> Content | None:
        """`None` if there is no such file."""
        try:
            path = self.path_of(label)
            stamp = listing.stamp(os.stat(path)) if path else None
        except (OSError, ValueError):
            return None
        known = self._known.get(label)
        if stamp is None or (known and stamp and known.stamp == stamp):
            return None if stamp is None else known
        text = self._text(label)
        checksum = zlib.crc32((text or "").encode())
        is_same = known and known.checksum == checksum and known.lines is not None
        lines = known.lines if known and is_same else self._lines(label, text)
        self._known[label] = Content(stamp, checksum, lines, known.followed if known else -1)
        self._is_saved &= self._known[label] == known
        return self._known[label]

    def read(self, label: str) -> RuleFile | None:
        from somna.rulefiles import reading

        text = self._text(label)
        return None if text is None else reading.read(label, text)

    def note_followed(self, label: str, checksum: int) -> None:
        if content := self.of(label):
            content.followed, self._is_saved = checksum, False

    def save(self) -> None:
        with suppress(OSError):
            if not self._is_saved:
                self._file.parent.mkdir(0o700, exist_ok=True)
                overwrite(self._file, msgspec.msgpack.encode(self._known), durable=False)
        self._is_saved = True

    def _text(self, label: str) -> str | None:
        with suppress(OSError, SomnaError):
            path = self.path_of(label)
            if path and (self._is_users or path.resolve().is_relative_to(self._root)):
                return read_text(path)
        return None

    def _lines(self, label: str, text: str | None) -> dict[str, int] | None:
        from somna.rulefiles import reading

        with suppress(SomnaError):
            rules = None if text is None else reading.read(label, text).rules
            return (
                None
                if rules is None
                else {reading.key_of(label, r.text, r.title): r.line for r in rules}
            )
        return None


def read_text(file: Path) -> str:
    if not file.is_file():
        raise SomnaError("not_found", "It is missing, or no regular file.")
    if file.stat().st_size > NOTE_BYTES:
        raise SomnaError("too_large", f"It is larger than {NOTE_BYTES >> 20} MiB. Split it.")
    text = decode_leniently(file.read_bytes())
    if text.count("\0") + text.count("\ufffd") > len(text) / 5:
        raise SomnaError("invalid_input", "It is not UTF-8 text. Save it as UTF-8.")
    if git.has_conflict_markers(text):
        raise SomnaError("refused", "It is in a merge conflict. Settle that first.")
    return text
