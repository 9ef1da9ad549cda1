"""Edit a text file that belongs to the user, keeping every byte that is not meant to change."""

import codecs
import os
import stat
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from somna.errors import SomnaError

LARGEST_BYTES = 64 << 20
ABANDONED_SECONDS = 600
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Document(NamedTuple):
    """A file as it was read. Its `path` has no symbolic links, so that writing keeps them."""

    path: Path
    content: bytes | None  # `None` if there is no file.
    text: str
    mark: bytes

    @classmethod
    def read(cls, path: Path, checkout: Path | None = None) -> "Document":
        """A link in a `checkout` may have come with a clone, so it must not lead out of that."""
        real = Path(os.path.realpath(path))
        root = checkout and checkout.resolve()
        if root and (not real.is_relative_to(root) or real.is_relative_to(root / ".git")):
            raise SomnaError("refused", "It is a link to a file outside the checkout.")
        try:
            found = real.stat()
        except FileNotFoundError:
            return cls(real, None, "", b"")
        if not stat.S_ISREG(found.st_mode) or found.st_size > LARGEST_BYTES:
            raise SomnaError("refused", f"{path} is no text file that Somna can edit.")
        content = real.read_bytes()
        mark = next((each for each in _MARKS if content.startswith(each)), b"")
        try:
            text = content[len(mark) :].decode(_MARKS.get(mark, "utf-8"), "surrogateescape")
        except UnicodeDecodeError:
            text = "\0"
        if "\0" in text:
            raise SomnaError("refused", f"{path} is not in UTF-8, or UTF-16 with its mark.")
        return cls(real, content, text, mark)

    def write(self, text: str, mode: int = 0o666) -> None:
        """All or nothing. `mode` is for a new file."""
        content = self.mark + text.encode(_MARKS.get(self.mark, "utf-8"), "surrogateescape")
        before = None if self.content is None else self.path.stat()
        if before and not (before.st_mode & 0o222 and os.access(self.path, os.W_OK)):
            raise SomnaError("refused", f"{self.path} is read-only.")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = draft_beside(self.path)
        try:
            draft.touch(0o600 if before else mode, exist_ok=False)
            _fill(draft, content)
            if before:
                _take_over(draft, before)
            self._require_unchanged()
            if before and before.st_nlink > 1:  # A new file would part it from its other names.
                _fill(self.path, content)
            else:
                draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)

    def delete(self) -> None:
        self._require_unchanged()
        self.path.unlink()

    def _require_unchanged(self) -> None:
        if (self.path.read_bytes() if self.path.exists() else None) != self.content:
            raise SomnaError("refused", f"{self.path} changed meanwhile. Try again.")


def overwrite(file: Path, content: bytes, *, durable: bool = True) -> None:
    """A file of Somna's own, which this user alone can read. A link there is not followed."""
    draft = draft_beside(file)
    try:
        draft.touch(0o600, exist_ok=False)
        (_fill if durable else Path.write_bytes)(draft, content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def draft_beside(file: Path) -> Path:
    """A name for a file that is not finished."""
    return file.with_name(f".somna-{os.urandom(4).hex()}.partial")


def sweep_drafts(folder: Path, older_than: float = ABANDONED_SECONDS) -> None:
    """Delete those that a killed process left behind."""
    for draft in folder.glob(".somna-*.partial*"):
        with suppress(OSError):
            if abs(time.time() - draft.lstat().st_mtime) >= older_than:
                draft.unlink()


def name_for(path: str | Path) -> str:
    """A file name for a record about a path."""
    spelled = os.fsencode(path)
    return f"{zlib.crc32(spelled):08x}{zlib.adler32(spelled):08x}"


def newline_of(text: str) -> str:
    return "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"


def _fill(file: Path, content: bytes) -> None:
    with file.open("r+b") as stream:
        stream.write(content)
        stream.truncate()
        stream.flush()
        os.fsync(stream.fileno())


def _take_over(draft: Path, before: os.stat_result) -> None:
    own = draft.stat()
    if hasattr(os, "chown") and (own.st_uid, own.st_gid) != (before.st_uid, before.st_gid):
        with suppress(PermissionError):
            os.chown(draft, before.st_uid, before.st_gid)
    draft.chmod(stat.S_IMODE(before.st_mode))
