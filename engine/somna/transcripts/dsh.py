"""DeepSeek Harness: a folder for each session, with a file of events for each format version."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from somna.transcripts import tools
from somna.transcripts.finding import SUBAGENT, Project, listing, stamp_of
from somna.transcripts.lines import first_records
from somna.transcripts.parsing import LineParser
from somna.transcripts.records import Batch, Log
from somna.transcripts.streaming import read_on
from somna.transcripts.values import ANY, NULL, decode, dig, instant, items, string, text_of

_FILE = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
_WANTED = ("user/message", "assistant/message", "tool/call", "tool/result", "compaction/summary")
_FAILED = re.compile(r"\[(?:exit code: -?[1-9]|timed out|killed by signal)[^\]]*\]\s*$")
_UNFINISHED = re.compile(r"^\[(?:stopped: |still running after )", re.MULTILINE)
_NOT_RUN = re.compile(r"[^\n]{0,200}(?:rejected|abort|cancel|interrupt|approval|blocked)", re.I)


class _Event(msgspec.Struct, gc=False):
    type: str
    seq: int | None = None
    time: object = None
    data: msgspec.Raw = NULL


_EVENT = msgspec.json.Decoder(_Event)


def find(home: Path, project: Project) -> Iterator[Log]:
    for place in project.places(home):
        for session in listing(place):
            path = _latest_version(session.path)
            if path and (folder := project.folder_of(path, folder_of)):
                yield Log("dsh", session.name, Path(path), stamp_of(path), folder)


def _latest_version(folder: str) -> str:
    named = ((_FILE.fullmatch(file.name), file.path) for file in listing(folder))
    return max(((int(name[1] or 0), path) for name, path in named if name), default=(0, ""))[1]


def folder_of(path: Path) -> str:
    header = next(first_records(path, 1), None)
    return SUBAGENT if dig(header, "delegationDepth") else string(header, "cwd")


def read(log: Log, cursor: bytes | None) -> Iterator[Batch]:
    return read_on(log.path, cursor, _Dsh)


class _Dsh(LineParser):
    def feed(self, line: bytes) -> None:
        event = decode(_EVENT, line)
        if event is None or event.type not in _WANTED:
            return
        data = decode(ANY, event.data)
        self.record, self.at = "" if event.seq is None else str(event.seq), instant(event.time)
        match event.type:
            case "user/message" if dig(data, "source", "kind") == "user":
                self.typed(text_of(dig(data, "content")))
            case "assistant/message":
                self.add("answer", text_of(dig(data, "message", "content")))
            case "compaction/summary":
                self.add("summary", text_of(dig(data, "summary")))
            case "tool/call":
                self.call(string(data, "callId"), string(data, "name"), dig(data, "arguments"))
            case "tool/result":
                self._result(dig(data, "message") or data)

    def _result(self, message: object) -> None:
        # Until version 4 the result is a block inside the message.
        nested = (one for one in items(message, "content") if dig(one, "type") == "tool-result")
        result = next(nested, message)
        call_id = string(result, "toolCallId") or string(message, "source", "callId")
        output, is_error = text_of(dig(result, "content")), bool(dig(result, "isError"))
        if self.awaited(call_id) == "question":
            self.typed(tools.answers(output))
        if (is_error and _NOT_RUN.match(output)) or _UNFINISHED.search(output[-300:]):
            self.cancel(call_id)
        is_command = self.awaited(call_id) == "command"
        self.result(call_id, output, is_error or bool(is_command and _FAILED.search(output[-200:])))
