"""Cursor: a file of JSON lines for each chat, with no folder, ids or results of tools."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from somna.transcripts.finding import SUBAGENT, Project, listing, stamp_of
from somna.transcripts.injected import inside
from somna.transcripts.lines import lines, small_json
from somna.transcripts.parsing import Parser
from somna.transcripts.records import Batch, Log
from somna.transcripts.replaying import Entries, replay
from somna.transcripts.values import ANY, decode, dig, instant, items, string, text_of

_TRUSTED = ".workspace-trusted"
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_TIME = re.compile(
    r"(\w{3})\w* (\d\d?), (\d{4}), (\d\d?):(\d\d)\s([AP])M \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)


def find(home: Path, project: Project) -> Iterator[Log]:
    if home.name == "User":
        from somna.transcripts import cursor_editor

        yield from cursor_editor.find(home, project)
        return
    for place in project.places(home):
        marked = project.recorded(os.path.join(place, _TRUSTED), _trusted)
        folders = [marked] if marked else _named(os.path.basename(place), project.roots)
        if folders and all(map(project.holds, folders)):
            for chat in listing(os.path.join(place, "agent-transcripts")):
                session = chat.name.removesuffix(".jsonl")
                is_file = session != chat.name
                path = Path(chat.path) if is_file else Path(chat.path, f"{session}.jsonl")
                if stamp := stamp_of(path):
                    yield Log("cursor", session, path, stamp, folders[0])


def folder_of(path: Path) -> str:
    if path.parent.name == "subagents":
        return SUBAGENT
    for parent in path.parents[:2]:
        if parent.name == "agent-transcripts":
            folders = _named(parent.parent.name, [os.path.abspath(path)])
            return _trusted(parent.parent / _TRUSTED) or (folders[0] if len(folders) == 1 else "")
    return ""


def _trusted(marker: Path) -> str:
    return string(small_json(marker), "workspacePath")


def _named(name: str, known: list[str]) -> list[str]:
    """Every folder that Cursor would give this name, for `a/b-c` and `a/b/c` share one."""
    slug = _slug(name)
    drives = {Path(folder).anchor for folder in known}
    found = [folder for folder in known if _slug(folder) == slug]
    return found + [folder for drive in drives for folder in _descend(drive, slug)]


def _descend(folder: str, slug: str) -> Iterator[str]:
    for child in listing(folder):
        start = _slug(child.path)
        if _slug(child.name) and f"{slug}-".startswith(f"{start}-") and os.path.isdir(child.path):
            yield from [child.path] if start == slug else _descend(child.path, slug)


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")


def read(log: Log, cursor: bytes | None) -> Iterator[Batch]:
    if log.path.suffix == ".vscdb":
        from somna.transcripts import cursor_editor

        return replay(lambda: cursor_editor.entries(log), cursor)
    return replay(lambda: _entries(log.path), cursor)


def _entries(path: Path) -> Entries:
    parser = Parser()
    for line, _ in lines(path):
        record = decode(ANY, line)
        content = dig(record, "message", "content")
        if dig(record, "role") == "user":
            _prompt(parser, text_of(content))
        elif dig(record, "role") == "assistant":
            parser.add("answer", text_of(content).removesuffix("[REDACTED]"))  # Hidden thinking.
            for block in items(content):
                parser.call("", string(block, "name"), dig(block, "input"))
                parser.result("")
        yield from parser.take()


def _prompt(parser: Parser, text: str) -> None:
    parser.at = _time(inside("timestamp", text)[:100]) or parser.at
    if "<user_query>" in text:
        parser.typed(inside("user_query", text))
    elif not text.lstrip().startswith("<"):
        parser.typed(text)


def _time(text: str) -> int | None:
    """As in "Monday, Mar 2, 2026, 9:05 AM (UTC+1)", whatever our own locale is."""
    found = _TIME.search(text)
    if not found or found[1] not in _MONTHS:
        return None
    name, day, year, hour, minute, half, sign, hours, minutes = found.groups("0")
    month, day_hour = _MONTHS.index(name) // 3 + 1, int(hour) % 12 + (12 if half == "P" else 0)
    zone = f"{'-' if sign == '-' else '+'}{hours:0>2}:{minutes:0>2}"
    return instant(f"{year}-{month:02}-{day:0>2}T{day_hour:02}:{minute}{zone}")
