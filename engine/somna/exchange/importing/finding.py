"""Work out what a path holds, and have each part read by its format."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from somna.errors import SomnaError
from somna.exchange import files
from somna.exchange.formats import (
    adr,
    beads,
    brain_memory,
    claude_code,
    codex,
    csv_files,
    dsh,
    harnmem,
    json_files,
    kimetsu,
    markdown,
    mcp_memory,
    mind,
    mindgraph,
    pi,
    rules,
    zcode,
)
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.exchange.importing import splitting, usual_places
from somna.exchange.values import unix_lines
from somna.text.decoding import decode_source

STORES = (mind, harnmem, brain_memory, mindgraph, zcode, dsh, pi, claude_code, codex)
FILES = (kimetsu, rules, adr, beads, mcp_memory, json_files, csv_files, markdown)
START_BYTES = 8192
DEEPEST_IN_A_STORE = 6

_HIDDEN_AND_WANTED = (
    ".cursor",
    ".claude",
    ".github",
    ".kimetsu",
    ".clinerules",
    ".windsurf",
    ".roo",
)
_FOREIGN = ("node_modules", "site-packages", "__pycache__", "vendor")
# In a folder, no other file is opened.
_SUFFIXES = [
    ".md",
    ".markdown",
    ".mdx",
    ".mdc",
    ".json",
    ".jsonl",
    ".ndjson",
    ".csv",
    ".tsv",
    ".db",
    ".sqlite",
    ".sql",
]
_UNREAD_PROSE = (".rst", ".adoc", ".org", ".text")
_NO_NOTE = re.compile(
    r"(?i)(?:requirements|constraints|licen[cs]e|copying|notice|robots|cmakelists|llms)(?![a-z]).*"
)


def read(source: Source, path: Path) -> list[Item]:
    """A part of a store is read as the store has it, with what its other files say of it."""
    return finished(source, path, _read(source, path))


def finished(source: Source, top: Path, items: Iterable[Item]) -> list[Item]:
    """The items that were read under a path, with long notes in parts."""
    found = list(splitting.split(source, list(items)))
    ignored = {f for f in {item.file for item in found} if usual_places.is_ignored(source, f)}
    for item in found:
        item.top = top
        item.private |= item.file in ignored
    return found


def _read(source: Source, path: Path) -> list[Item]:
    source.boundary = path
    for folder in () if _store_at(path) else path.parents[:DEEPEST_IN_A_STORE]:
        if store := _store_at(folder):
            before = len(source.skipped), len(source.warnings)
            source.boundary = folder
            found = [item for item in _by(store, source, folder) if item.file.is_relative_to(path)]
            source.boundary = path
            for problems, start in zip((source.skipped, source.warnings), before, strict=True):
                own = [p for p in problems[start:] if p.file.startswith(source.shown(path))]
                problems[start:] = own if found else []
            if found:
                return found
    return list(_folder(source, path) if path.is_dir() else read_file(source, path))


def read_file(source: Source, file: Path) -> Iterator[Item]:
    with source.attempt(file):
        if not file.is_file():
            raise SomnaError("not_found", "It is no regular file.")
        files.require_size(file)
        start = start_of(file)
        kind = next((each for each in FILES if each.fits(file, start)), None)
        if kind is None:
            is_table = "\n" in start and any(s in start.partition("\n")[0] for s in ",;\t")
            kind = csv_files if is_table else markdown if start.startswith(("---", "# ")) else None
        if kind is None:
            raise SomnaError("invalid_input", "It is in no format that Somna imports.")
        yield from _named(kind, kind.read(source, file))


def start_of(file: Path) -> str:
    start = files.start_of(file, START_BYTES)
    return unix_lines(decode_source(start) or decode_source(start.replace(b"\0", b"")) or "")


def _store_at(folder: Path) -> ModuleType | None:
    with suppress(OSError):
        return next((store for store in STORES if store.holds(folder)), None)
    return None


def _by(store: ModuleType, source: Source, folder: Path) -> Iterator[Item]:
    with source.attempt(folder):
        yield from _named(store, store.read(source, folder))


def _named(kind: ModuleType, items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        item.format = item.format or kind.NAME
        yield item


def _folder(source: Source, top: Path) -> Iterator[Item]:
    def report(error: OSError) -> None:
        source.skip(Path(error.filename), None, f"{error.strerror}.")

    seen: set[str] = set()
    for parent, folders, names in os.walk(top, onerror=report):
        folder = Path(parent)
        if store := _store_at(folder):
            yield from _by(store, source, folder)
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if _is_searched(source, folder / name))
        is_of_notes = 2 * sum(n.lower().endswith((*_SUFFIXES, ".txt")) for n in names) >= len(names)
        for file in sorted((folder / name for name in names), key=lambda f: (f.is_symlink(), f)):
            if "/.cursor/rules/" in file.as_posix() and file.suffix != ".mdc":
                source.skip(file, None, "Cursor reads only `.mdc` files there.")
                continue
            suffix = file.suffix.lower()
            is_text = suffix == ".txt" and is_of_notes and not _NO_NOTE.fullmatch(file.name)
            is_wanted = (suffix in _SUFFIXES or is_text) and not file.name.startswith(".")
            if (is_wanted or rules.fits(file, "")) and (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                yield from read_file(source, file)
            elif suffix == ".txt" and not is_wanted:
                source.skip(file, None, "It does not look like a note. Import it by name if it is.")
            elif suffix in _UNREAD_PROSE:
                source.skip(file, None, "Of prose, Somna reads only Markdown and `.txt` files.")


def _is_searched(source: Source, folder: Path) -> bool:
    if (
        folder.name.startswith(".")
        and folder.name not in _HIDDEN_AND_WANTED
        and not _store_at(folder)
    ):
        return False
    if folder.is_symlink():
        source.skip(folder, None, "It is a link to a folder. Import that by name.")
    elif folder.name in _FOREIGN or os.path.exists(folder / "pyvenv.cfg"):
        source.skip(folder, None, "It looks like a folder of dependencies. Import it by name.")
    else:
        return True
    return False
