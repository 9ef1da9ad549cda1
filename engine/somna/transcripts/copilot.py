"""Copilot CLI: a file of events for each session."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec

from somna.transcripts.finding import Project, listing, stamp_of
from somna.transcripts.lines import first_records, small_text
from somna.transcripts.parsing import LineParser
from somna.transcripts.records import Batch, Log
from somna.transcripts.streaming import read_on
from somna.transcripts.values import ANY, NULL, decode, dig, instant, string

_WANTED = (
    *("user.message", "assistant.message", "session.compaction_complete"),
    *("tool.execution_start", "tool.execution_complete"),
)
_EXIT = re.compile(r"<[^<>\n]*(?:exited|completed) with exit code (-?\d+)>\s*$")
_RUNNING = re.compile(r"<command [^<>]*(?:still running|started in)[^<>]*>\s*$")
_FROM_HOOKS = re.compile(r'\n\nTool "[^"\n]+" \w+\. Additional guidance from \w+ hooks:')
_NOT_RUN = re.compile(r"denied|rejected|abort|cancel|interrupt", re.IGNORECASE)


class _Event(msgspec.Struct, gc=False, rename="camel"):
    type: str
    id: str | None = None
    timestamp: object = None
    agent_id: str | None = None
    data: msgspec.Raw = NULL


_EVENT = msgspec.json.Decoder(_Event)


def find(home: Path, project: Project) -> Iterator[Log]:
    for place in listing(home):
        session = place.name.removesuffix(".jsonl")
        path = os.path.join(place.path, "events.jsonl") if session == place.name else place.path
        if (folder := project.folder_of(path, folder_of)) and (stamp := stamp_of(path)):
            yield Log("copilot", session, Path(path), stamp, folder)


def folder_of(path: Path) -> str:
    for record in first_records(path, 20):
        if folder := string(record, "data", "context", "cwd"):
            return folder
    line = re.search(r"^cwd: (.+)", small_text(path.with_name("workspace.yaml")), re.MULTILINE)
    return line[1].strip("\r'\" ") if line else ""


def read(log: Log, cursor: bytes | None) -> Iterator[Batch]:
    return read_on(log.path, cursor, _Copilot)


class _Copilot(LineParser):
    def feed(self, line: bytes) -> None:
        event = decode(_EVENT, line)
        if event is None or event.type not in _WANTED or event.agent_id:
            return
        data = decode(ANY, event.data)
        if dig(data, "parentToolCallId"):
            return
        self.record, self.at = event.id or "", instant(event.timestamp)
        match event.type:
            case "user.message" if _is_typed(data):
                self.typed(string(data, "content"))
            case "assistant.message":
                self.add("answer", string(data, "content"))
            case "session.compaction_complete":
                self.add("summary", string(data, "summaryContent"))
            case "tool.execution_start":
                tool = string(data, "toolName")
                self.call(string(data, "toolCallId"), tool, dig(data, "arguments"))
            case "tool.execution_complete":
                self._complete(string(data, "toolCallId"), data)

    def _complete(self, call_id: str, data: object) -> None:
        output, error = string(data, "result", "content"), string(data, "error", "message")
        output = _FROM_HOOKS.split(output, maxsplit=1)[0]
        if _NOT_RUN.search(string(data, "error", "code")) or error.startswith("The user rejected"):
            self.cancel(call_id)
            self.typed(error.partition("User feedback:")[2])
        elif self.awaited(call_id) == "question":
            self.cancel(call_id)
            if output.startswith(("User selected:", "User responded:")):
                self.typed(output.partition(":")[2])
        elif _RUNNING.search(output[-400:]):
            self.cancel(call_id)
        else:
            exited = _EXIT.search(output[-200:])  # A non-zero exit still counts as a success.
            failed = dig(data, "success") is False or bool(exited and int(exited[1]))
            output = output.removesuffix(exited[0]) if exited else output
            self.result(call_id, output or error, failed)


def _is_typed(data: object) -> bool:
    return dig(data, "source") in (None, "user") and not dig(data, "isAutopilotContinuation")
