"""Gemini CLI: a log of changes to each session, or in older versions one JSON document."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from somna.errors import SomnaError
from somna.transcripts import tools
from somna.transcripts.finding import SUBAGENT, Project, listing, stamp_of
from somna.transcripts.injected import inside
from somna.transcripts.latest import AFTER_SUMMARY
from somna.transcripts.lines import lines, open_file, small_json, small_text
from somna.transcripts.parsing import Parser
from somna.transcripts.records import LONGEST_RECORD, Batch, Log
from somna.transcripts.replaying import Entries, replay
from somna.transcripts.values import ANY, decode, dig, instant, items, string, text_of

_LARGEST_DOCUMENT = 128 << 20
_SESSION = re.compile(r'"sessionId":\s*"([^"]+)"')
_SUBAGENT = re.compile(r'"kind":\s*"subagent"')
_ATTACHED = "--- Content from referenced files ---"
_NOT_TYPED = ("System: Please continue.", "This is the Gemini CLI.", "I ran the following shell")
_EXIT = re.compile(r"^Exit Code: (-?\d+)", re.MULTILINE)
_FIELD = re.compile(r"\n(?:Error: \(none\)|(?:Exit Code|Signal|Background PIDs|Process Group).*)")
_NOT_RUN = ("Command was cancelled", "Tool execution denied", "Tool execution blocked")


class _Messages(msgspec.Struct):
    messages: list[msgspec.Raw] = []


class _Change(msgspec.Struct):
    id: str = ""
    rewind_to: str = msgspec.field(name="$rewindTo", default="")
    patch: _Messages | None = msgspec.field(name="$set", default=None)


_MESSAGES = msgspec.json.Decoder(_Messages)
_CHANGE = msgspec.json.Decoder(_Change)


def find(home: Path, project: Project) -> Iterator[Log]:
    names: dict[str, str] | None = None
    for place in listing(home):
        folder = project.recorded(os.path.join(place.path, ".project_root"), _marked)
        if not folder:
            names = _names(home, project.roots) if names is None else names
            folder = names.get(place.name, "")
        for file in listing(os.path.join(place.path, "chats")) if project.holds(folder) else ():
            if file.name.startswith("session-") and file.name.endswith((".json", ".jsonl")):
                session = project.recorded(file.path, _session_of, "#id")
                if session not in ("", SUBAGENT):
                    yield Log("gemini", session, Path(file.path), stamp_of(file.path), folder)


def folder_of(path: Path) -> str:
    if _session_of(path) == SUBAGENT:
        return SUBAGENT
    place = path.parent.parent
    return _marked(place / ".project_root") or _names(place.parent, []).get(place.name, "")


def _marked(marker: Path) -> str:
    return small_text(marker).strip()


def _names(home: Path, roots: list[str]) -> dict[str, str]:
    """The working directory for each folder's name, which in older versions is its hash."""
    from hashlib import sha256

    listed = dig(small_json(home.parent / "projects.json"), "projects")
    listed = listed if isinstance(listed, dict) else {}
    hashed = {sha256(os.fsencode(folder)).hexdigest(): folder for folder in (*roots, *listed)}
    return hashed | {string(name): folder for folder, name in listed.items()}


def _session_of(path: Path) -> str:
    header = small_text(path, 2048).partition('"messages"')[0]
    found = _SESSION.search(header)
    return SUBAGENT if _SUBAGENT.search(header) else found[1] if found else ""


def read(log: Log, cursor: bytes | None) -> Iterator[Batch]:
    return replay(lambda: _entries(log.path), cursor)


def _entries(path: Path) -> Entries:
    parser = _Gemini()
    for message in _document(path) if path.suffix == ".json" else _replayed(path):
        parser.take_in(decode(ANY, message))
        yield from parser.take()


def _document(path: Path) -> list[msgspec.Raw]:
    with open_file(path) as file:
        size = os.fstat(file.fileno()).st_size
        if size > _LARGEST_DOCUMENT:
            raise SomnaError("too_large", f"Cannot read {path}: it is one document of over 128 MB.")
        document = decode(_MESSAGES, file.read(size))
    if document is None:
        raise SomnaError("invalid_input", f"Cannot read {path}: it is not a whole session.")
    return [message for message in document.messages if len(message) <= LONGEST_RECORD]


def _replayed(path: Path) -> Iterator[bytes | msgspec.Raw]:
    """The last form of each message that stands."""
    with open_file(path) as file:
        snapshot_start, snapshot = -1, []
        for start, end, index in _places(path):
            file.seek(start)
            if index is None:
                yield file.read(end - start)
                continue
            if start != snapshot_start:
                snapshot_start, snapshot = start, _snapshot(decode(_CHANGE, file.read(end - start)))
            yield from snapshot[index : index + 1]


def _places(path: Path) -> list[tuple[int, int, int | None]]:
    """For each message, the span of its line, and its index if that line is a snapshot.

    A snapshot only adds messages. After a compaction it lacks the earlier ones, which still count.
    """
    places: dict[str, tuple[int, int, int | None]] = {}
    for line, end in lines(path):
        change, start = decode(_CHANGE, line), end - len(line)
        if change and change.id:
            places[change.id] = start, end, None
        while change and change.rewind_to in places:
            places.popitem()
        for index, raw in enumerate(_snapshot(change)):
            if (message := decode(_CHANGE, raw)) and message.id:
                places.setdefault(message.id, (start, end, index))
    return list(places.values())


def _snapshot(change: _Change | None) -> list[msgspec.Raw]:
    return change.patch.messages if change and change.patch else []


class _Gemini(Parser):
    def take_in(self, message: object) -> None:
        self.at = instant(dig(message, "timestamp"))
        text = text_of(dig(message, "content"))
        if text.lstrip().startswith("<state_snapshot>") or text.endswith("</state_snapshot>"):
            self.add("summary", inside("state_snapshot", text))
        elif dig(message, "type") == "user":
            text = text_of(dig(message, "displayContent")) or text.partition(_ATTACHED)[0]
            self.typed("" if text.startswith(_NOT_TYPED) else text)
        elif dig(message, "type") in ("gemini", "model"):
            self.add("answer", "" if text == AFTER_SUMMARY else text)
            for call in items(message, "toolCalls"):
                self._tool(call)

    def _tool(self, call: object) -> None:
        status = dig(call, "status")
        result = next(iter(items(call, "result")), None)
        response = dig(result, "functionResponse", "response")
        output = string(response, "output") or string(response, "error")
        output = output.partition("\n\n<hook_context>")[0]
        output = output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
        if status not in ("success", "error") or output.startswith(_NOT_RUN):
            return
        self.at = instant(dig(call, "timestamp")) or self.at
        self.call("", string(call, "name"), dig(call, "args"))
        if self.awaited("") == "question":
            self.typed(tools.answers(output))
        codes = _EXIT.findall(output[-1000:]) if self.awaited("") == "command" else []
        self.result("", _printed(output), status == "error" or bool(codes and int(codes[-1])))


def _printed(output: str) -> str:
    """Without the fields that the shell tool puts around it."""
    if output.startswith(("Command: ", "Output: ")):
        output = _FIELD.sub("", output.partition("Output: ")[2] or output)
    return "" if output == "(empty)" else output
