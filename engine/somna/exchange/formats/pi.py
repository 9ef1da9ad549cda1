"""The memory of pi's extension pi-memory: one file of stamped entries, for all projects."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from somna.errors import SomnaError
from somna.exchange import files, values
from somna.exchange.formats import privacy
from somna.exchange.formats.appended import entries
from somna.exchange.formats.item import Item
from somna.exchange.formats.source import Note, Source
from somna.exchange.formats.vocabulary import hashtags, prose_of
from somna.homes import home_of
from somna.text.decoding import decode_source

NAME = "pi-memory"
MEMORY, SCRATCHPAD = "MEMORY.md", "SCRATCHPAD.md"
START_BYTES = 8192

_STAMP = re.compile(
    r"(?m)^[ \t]*<!--\s+(?:last updated: )?(\d{4}-\d\d-\d\d)"
    r"(?: (\d\d:\d\d:\d\d) \[[^\]\n]*\]|(?= PINNED))( PINNED)?\s+-->[ \t]*$"
)
_CHECKBOX = re.compile(r"\s*[-*]\s+\[([\sxX])\]\s+(\S.*)")
_KINDS = {"lesson": "insight", "bug": "gotcha"}


def usual_place() -> str:
    return os.path.expanduser(os.environ.get("PI_MEMORY_DIR") or home_of("pi", "memory"))


def holds(folder: Path) -> bool:
    """By its stamps only in a folder of its own, since a store's other files are not read."""
    store = _store(folder)
    if store.parts[-3:] == (".pi", "agent", "memory") or _is_usual(store):
        return store.is_dir()
    if "memor" not in folder.name.lower() or not (folder / MEMORY).is_file():
        return False
    start = decode_source(files.start_of(folder / MEMORY, START_BYTES))
    return bool(_STAMP.search(values.unix_lines(start or "")))


def read(source: Source, folder: Path) -> Iterator[Item]:
    store = _store(folder)
    if any(store.glob("daily/*.md")):
        cause = "Daily logs are progress notes of every project. Import one by name to keep it."
        source.skip(store / "daily", None, cause)
    for file, reader in ((store / MEMORY, _memories), (store / SCRATCHPAD, _tasks)):
        # One that came with a repository must not write to the user's store.
        is_cloned = file.is_relative_to(source.root) and not _is_usual(store)
        with source.attempt(file):
            for item in reader(source, source.note(file)) if file.exists() else ():
                item.scope = "project" if is_cloned else "user"
                yield item


def _is_usual(store: Path) -> bool:
    return store == Path(usual_place()).resolve()


def _store(folder: Path) -> Path:
    return folder / {".pi": "agent/memory", "agent": "memory"}.get(folder.name, "")


def _memories(source: Source, note: Note) -> Iterator[Item]:
    for stamp, item in entries(note, _STAMP):
        if stamp:
            item.pinned = bool(stamp[3])
            with suppress(SomnaError):
                moment = f"{stamp[1]}T{stamp[2] or '00:00:00'}Z"
                item.valid_from = values.instant(moment, "start", source.now)
        for tag in item.tags[::-1]:
            with suppress(ValueError):
                item.kind = values.kind(_KINDS.get(tag.lower(), tag))
        yield item


def _tasks(source: Source, note: Note) -> Iterator[Item]:
    for number, line in enumerate(note.body.split("\n"), note.line):
        if box := _CHECKBOX.fullmatch(line):
            item = Item(text=box[2].rstrip(), file=note.file, within=note.file, line=number)
            item.status = "todo" if box[1].isspace() else "done"
            item.private = privacy.in_tags(hashtags(prose_of(item.text)))
            yield item
        elif line.strip() and not line.lstrip().startswith(("#", "<!--")):
            source.skip(note.file, number, "It is no item of the checklist.")
