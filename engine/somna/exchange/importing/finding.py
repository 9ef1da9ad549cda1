"""Work out what a path holds, and have each part read by its format."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from somna.errors import SomnaError
from somna.exchange import files
from somna.exchange.formats import (
    brain_memory,
    claude_code,
    csv_files,
    cursor,
    harnmem,
    json_files,
    kimetsu,
    markdown,
    mcp_memory,
    mind,
    mindgraph,
    rules,
)
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Source
from somna.text.decoding import decode_source

STORES = (mind, harnmem, brain_memory, mindgraph, claude_code)
FILES = (kimetsu, rules, cursor, markdown, mcp_memory, json_files, csv_files)
START_BYTES = 8192
DEEPEST_IN_A_STORE = 6

_HIDDEN_AND_WANTED = (".cursor", ".claude", ".github", ".kimetsu")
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


def read(source: Source, path: Path) -> list[Item]:
    """A part of a store is read as the store has it, with what its other files say of it."""
    found = _read(source, path)
    for item in found:
        item.top = path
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
        start = decode_source(files.start_of(file, START_BYTES)) or ""
        kind = next((each for each in FILES if each.fits(file, start)), None)
        if kind is None:
            is_table = "\n" in start and any(s in start.partition("\n")[0] for s in ",;\t")
            kind = csv_files if is_table else markdown if start.startswith(("---", "# ")) else None
        if kind is None:
            raise SomnaError("invalid_input", "It is in no format that Somna imports.")
        yield from _named(kind, kind.read(source, file))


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
        for file in sorted((folder / name for name in names), key=lambda f: (f.is_symlink(), f)):
            if "/.cursor/rules/" in file.as_posix() and file.suffix != ".mdc":
                source.skip(file, None, "Cursor reads only `.mdc` files there.")
                continue
            is_wanted = file.suffix.lower() in _SUFFIXES and not file.name.startswith(".")
            if (is_wanted or rules.fits(file, "")) and (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                yield from read_file(source, file)
            elif file.suffix.lower() == ".txt":
                source.skip(file, None, "Plain text is not read in a folder. Rename it to `.md`.")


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
