"""File names: readable, allowed on every system, and fit to stand in a wikilink."""

import re
import sys
import unicodedata
from pathlib import PurePosixPath

from somna.store.records import Record

PRIVATE = "private"  # The folder of private memories, which git is told to ignore.
TITLE_BYTES = 160
TEXT_CHARACTERS = 60

# Windows keeps the first for devices. Agents would load the others as their orders.
_RESERVED = r"(?i)(?:con|prn|aux|nul|com\d|lpt\d|agents?|claude|gemini|skill)(?:\.|$)"


def name_of(record: Record) -> str:
    spelled = record.title or record.text[: 8 * TEXT_CHARACTERS].strip().partition("\n")[0]
    name = "".join(c if c.isprintable() and c not in '\\/:*?"<>|#^[]`' else " " for c in spelled)
    locale = sys.getfilesystemencoding()
    name = unicodedata.normalize("NFC", name).encode(locale, "ignore").decode(locale)
    name = " ".join(name.split())
    if not record.title and len(name) > TEXT_CHARACTERS:
        name = name[: TEXT_CHARACTERS + 1].rsplit(" ", 1)[0]
    name = name.encode()[:TITLE_BYTES].decode(errors="ignore").strip(" .-")
    return f"{record.id} {name}".strip() if not name or re.match(_RESERVED, name) else name


def free_name(record: Record, taken: set[str]) -> str:
    """No two files of a vault share a name, so that a link needs no folder."""
    name = name_of(record)
    return f"{name} {record.id}" if fold(name) in taken else name


def fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def stem(path: str) -> str:
    return PurePosixPath(path).stem


def is_private(path: str) -> bool:
    return path.startswith(f"{PRIVATE}/")
