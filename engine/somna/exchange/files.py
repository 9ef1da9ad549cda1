"""Read other people's files and folders."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somna.api.limits import BATCH_BYTES, FILE_RECORDS
from somna.errors import SomnaError
from somna.exchange.values import unix_lines
from somna.text import frontmatter
from somna.text.decoding import decode

MARKDOWN = (".md", ".markdown", ".mdx")
NOTES = (*MARKDOWN, ".txt")
STRAY = re.compile("\0+|[\udc80-\udcff]")
MOST_STRAY = 0.1  # A file with a larger share of stray bytes is not UTF-8 text.


def read_text(file: Path, most_bytes: int = BATCH_BYTES) -> str:
    """A stray byte stays in the text, as a match of `STRAY`, for the reader to report."""
    if not file.is_file():
        raise SomnaError("not_found", "It is missing, or no regular file.")
    require_size(file, most_bytes)
    content = file.read_bytes()
    try:
        return as_text(content)
    except SomnaError:
        text = content.decode("utf-8-sig", "surrogateescape")
        runs = sum(1 for _ in STRAY.finditer(text))
        if not runs or runs > MOST_STRAY * len(text):
            raise
        return unix_lines(text)


def start_of(file: Path, length: int) -> bytes:
    with file.open("rb") as stream:
        return stream.read(length)


def require_size(file: Path, most_bytes: int = BATCH_BYTES) -> None:
    if file.stat().st_size > most_bytes:
        raise SomnaError("too_large", f"It is larger than {most_bytes >> 20} MiB. Split it.")


def require_count(count: int, what: str) -> None:
    if count > FILE_RECORDS:
        raise SomnaError("too_large", f"It has more than {FILE_RECORDS:,} {what}. Split it.")


def as_text(content: bytes) -> str:
    text = decode(content, "the file")
    if "\0" in text:
        raise SomnaError(
            "invalid_input", "It is binary, or UTF-16 without its mark. Save it as UTF-8."
        )
    return unix_lines(text)


def as_note(text: str) -> tuple[dict[str, Any], str]:
    if frontmatter.is_unclosed(text):
        raise SomnaError("invalid_input", "Its front matter has no closing `---`.")
    return frontmatter.split(text)


def notes_under(folder: Path, suffixes: tuple[str, ...] = MARKDOWN) -> Iterator[Path]:
    """The notes, in order, outside hidden folders. No link to a folder is followed."""

    def fail(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(suffixes) and not name.startswith("."):
                yield Path(parent, name)


def copy_database(file: Path, copy: Path) -> None:
    """With its write-ahead log, since SQLite makes files beside a database even to read it."""
    for end in ("", "-wal"):
        if os.path.isfile(f"{file}{end}"):
            shutil.copyfile(f"{file}{end}", f"{copy}{end}")
