"""Where in a project people and their agents usually keep notes, decisions and issues."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from somna.exchange import files
from somna.exchange.formats import adr
from somna.exchange.formats.source import Source

_FOLDERS = ("memory-bank", "memory_bank", "cline_docs", ".serena/memories", ".learnings")
_FOLDERS_OF_LESSONS = ("", "docs", "doc", "tasks", ".claude", ".github", ".agents")
_LESSONS = re.compile(r"(?i)(?:learnings|lessons(?:[_ -]learn(?:ed|t))?|gotchas)\.(?:md|txt)")
_ISSUES = ".beads/issues.jsonl"
_NOT_ITS_OWN = re.compile(
    r"(?i)_*(?:(?:\w+-)?tests?|testdata|fixtures?|examples?|samples?|templates?|vendor|third[_-]party"
    r"|node_modules)_*"
)


def notes(source: Source) -> Iterator[tuple[Path, list[Path]]]:
    """Each place with its files. These are looked for even where git ignores them."""
    for folder in (source.root / name for name in _FOLDERS):
        if _is_inside(source, folder):
            with source.attempt(folder):
                yield folder, list(files.notes_under(folder, files.NOTES))
    for folder in (source.root / name for name in _FOLDERS_OF_LESSONS):
        for file in sorted(folder.glob("*")) if _is_inside(source, folder) else ():
            if _LESSONS.fullmatch(file.name):
                yield file, [file]
    if _is_inside(source, source.root / _ISSUES):
        yield source.root / _ISSUES, [source.root / _ISSUES]


def decisions(source: Source) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder of decision records, with its Markdown files."""
    named = _named_by_adr_tools(source)
    found: dict[Path, list[Path]] = {}
    for path in source.view.checkout.own_files:
        if not path.lower().endswith(files.MARKDOWN):
            continue
        file = source.root / path
        if any(map(_NOT_ITS_OWN.fullmatch, path.split("/")[:-1])) or not _is_inside(source, file):
            continue
        above = [folder for folder in file.parents[:2] if source.root in folder.parents]
        if top := next((f for f in above if adr.FOLDER.fullmatch(f.name) or f == named), None):
            found.setdefault(top, []).append(file)
    return ((top, sorted(each)) for top, each in sorted(found.items()))


def is_ignored(source: Source, file: Path) -> bool:
    """Whether it is in one of these places, and its owner keeps it out of git."""
    if not file.is_relative_to(source.root) or source.view.checkout.project.git_dir is None:
        return False
    path = file.relative_to(source.root).as_posix()
    is_usual = path == _ISSUES or path.startswith(tuple(f"{name}/" for name in _FOLDERS))
    return bool(is_usual or _LESSONS.fullmatch(file.name)) and path not in source.listed


def _named_by_adr_tools(source: Source) -> Path | None:
    with suppress(OSError):
        if (file := source.root / ".adr-dir").is_file():
            return source.root / files.start_of(file, 500).decode(errors="replace").strip()
    return None


def _is_inside(source: Source, path: Path) -> bool:
    return path.exists() and path.resolve().is_relative_to(source.root)
