"""The chats of Cursor's editor, which are keys and values in its SQLite databases."""

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from somna.errors import SomnaError
from somna.transcripts.databases import Database, cell, columns, document, opened
from somna.transcripts.finding import Project, listing
from somna.transcripts.lines import small_json
from somna.transcripts.parsing import Parser
from somna.transcripts.records import Log
from somna.transcripts.replaying import Entries
from somna.transcripts.values import ANY, decode, dig, instant, is_failure, items, string, unpacked

_USER = 1


def find(home: Path, project: Project) -> Iterator[Log]:
    path = home / "globalStorage" / "state.vscdb"
    with suppress(OSError, SomnaError), opened(path) as database:
        for header, folder in (*_listed(database), *_in_workspaces(home, project)):
            chat = string(header, "composerId")
            if chat and project.holds(folder) and not dig(header, "subagentInfo"):
                data = cell(database, "cursorDiskKV", "value", "key", f"composerData:{chat}")
                if data:
                    yield Log("cursor", chat, path, f"{len(data)}:{zlib.crc32(data)}", folder)


def _listed(database: Database) -> Iterator[tuple[object, str]]:
    """From version 3 there is one list of chats: at first a value, and later a table."""
    headers = _chats(database, "composer.composerHeaders")
    if "value" in columns(database, "composerHeaders"):
        rows = database.execute("SELECT CAST(value AS BLOB) FROM composerHeaders")
        headers += [decode(ANY, value or b"") for (value,) in rows]
    for header in headers:
        yield header, string(header, "workspaceIdentifier", "uri", "fsPath")


def _in_workspaces(home: Path, project: Project) -> Iterator[tuple[object, str]]:
    for place in listing(home / "workspaceStorage"):
        if folder := project.folder_of(os.path.join(place.path, "workspace.json"), _workspace):
            with suppress(OSError, SomnaError), opened(Path(place.path, "state.vscdb")) as database:
                yield from ((chat, folder) for chat in _chats(database, "composer.composerData"))


def _workspace(path: Path) -> str:
    folder = unquote(string(small_json(path), "folder")).removeprefix("file://")
    return re.sub(r"^/(?=\w:)", "", folder)  # Before a drive letter.


def _chats(database: Database, key: str) -> list[object]:
    return items(document(database, "ItemTable", "value", "key", key), "allComposers")


def entries(log: Log) -> Entries:
    parser = Parser()
    with opened(log.path) as database:
        chat = document(database, "cursorDiskKV", "value", "key", f"composerData:{log.session}")
        parser.at = instant(dig(chat, "createdAt"))
        for header in items(chat, "fullConversationHeadersOnly") or items(chat, "conversation"):
            key = f"bubbleId:{log.session}:{string(header, 'bubbleId')}"
            _bubble(parser, document(database, "cursorDiskKV", "value", "key", key) or header)
            yield from parser.take()


def _bubble(parser: Parser, bubble: object) -> None:
    parser.at = instant(dig(bubble, "createdAt") or dig(bubble, "timestamp")) or parser.at
    if dig(bubble, "type") == _USER:
        parser.typed("" if dig(bubble, "isSimulatedMsg") else string(bubble, "text"))
    elif not dig(bubble, "isThought"):
        parser.add("answer", string(bubble, "text"))
    call = dig(bubble, "toolFormerData")
    result = unpacked(dig(call, "result"))
    is_refused = dig(call, "userDecision") == "rejected" or dig(result, "rejected")
    if dig(call, "status") in ("completed", "error") and not is_refused:
        parser.call("", string(call, "name"), dig(call, "params") or dig(call, "rawArgs"))
        code = dig(result, "exitCodeV2") or dig(result, "exitCode")
        failed = dig(call, "status") == "error" or is_failure(code)
        parser.result("", string(result, "output"), failed)
