"""Codex: a file of JSON lines for each session, in folders by date. Old ones are compressed."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from somna.transcripts import tools
from somna.transcripts.finding import SUBAGENT, Project, listing, stamp_of
from somna.transcripts.lines import first_records
from somna.transcripts.parsing import LineParser
from somna.transcripts.records import Batch, Log
from somna.transcripts.streaming import read_on
from somna.transcripts.values import (
    ANY,
    NULL,
    decode,
    dig,
    instant,
    is_failure,
    string,
    text_of,
    unpacked,
)

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_EVENTS = ("user_message", "agent_message", "item_completed", "exec_command_end", "patch_apply_end")
_REQUEST = "## My request for Codex:"  # An editor puts its open files before this.
_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
_NOT_RUN = re.compile(r"[^\n]{0,200}(?:rejected|aborted by user)|aborted|failed to parse", re.I)
_FAILED = ("execution error", "failed in sandbox", "apply_patch verification failed")


class _Record(msgspec.Struct, gc=False):
    type: str
    timestamp: str | None = None
    payload: msgspec.Raw = NULL


class _Kind(msgspec.Struct, gc=False):
    type: str = ""


_RECORD = msgspec.json.Decoder(_Record)
_KIND = msgspec.json.Decoder(_Kind)


def find(home: Path, project: Project, depth: int = 3) -> Iterator[Log]:
    for file in listing(home):
        if not file.name.endswith((".jsonl", ".jsonl.zst")):
            yield from find(Path(file.path), project, depth - 1) if depth else ()
        elif folder := project.folder_of(file.path, folder_of):
            session = project.recorded(file.path, _session_of, "#id")
            yield Log("codex", session, Path(file.path), stamp_of(file.path), folder)


def folder_of(path: Path) -> str:
    header = _header(path)
    is_child = dig(header, "source", "subagent") or dig(header, "thread_source") == "subagent"
    return SUBAGENT if is_child else string(header, "cwd")


def _session_of(path: Path) -> str:
    header = _header(path)
    return string(header, "id") or string(header, "session_id") or path.name.partition(".")[0]


def _header(path: Path) -> object:
    headers = (one for one in first_records(path, 20) if dig(one, "type") == "session_meta")
    return dig(next(headers, None), "payload")


def read(log: Log, cursor: bytes | None) -> Iterator[Batch]:
    return read_on(log.path, cursor, _Codex)


class _Codex(LineParser):
    """Turns come from events, since the messages sent to the model also hold injected text.

    A command or a patch may be there both as a call with its output and as an event.
    """

    def feed(self, line: bytes) -> None:
        record = decode(_RECORD, line)
        if record is None or (kind := decode(_KIND, record.payload)) is None:
            return
        self.record, self.at = "", instant(record.timestamp)
        if record.type == "compacted":
            self.add("summary", string(decode(ANY, record.payload), "message"))
        elif record.type == "event_msg" and kind.type in _EVENTS:
            event = decode(ANY, record.payload)
            self._event(dig(event, "item") or event)
        elif kind.type in _CALLS:
            self._call(decode(ANY, record.payload))
        elif kind.type in _OUTPUTS and self.calls:
            self._output(decode(ANY, record.payload))

    def _event(self, event: object) -> None:
        words = string(event, "message") or text_of(dig(event, "content"))
        match string(event, "type"):
            case "user_message" | "UserMessage":
                self.typed(words.rpartition(_REQUEST)[2])
            case "agent_message" | "AgentMessage" | "Plan":
                self.add("answer", words or string(event, "text"))
            case "exec_command_end" | "CommandExecution" if self._is_new(event):
                self._executed(event)
            case "patch_apply_end" | "FileChange" if self._is_new(event):
                self._patched(event)

    def _is_new(self, event: object) -> bool:
        call_id = string(event, "call_id") or string(event, "id")
        self.cancel(call_id)
        return not self.is_echo(zlib.crc32(call_id.encode()))

    def _executed(self, event: object) -> None:
        line = tools.command_line(dig(event, "command"))
        for call_id in [key for key, call in self.calls.items() if call == ("polled", [line])]:
            self.cancel(call_id)
        status = string(event, "status")
        if status not in ("declined", "in_progress"):
            output = string(event, "aggregated_output")
            output = output or f"{string(event, 'stdout')}\n{string(event, 'stderr')}"
            self.command(line, output, status == "failed" or is_failure(dig(event, "exit_code")))

    def _patched(self, event: object) -> None:
        changes = dig(event, "changes")
        is_done = dig(event, "status") in (None, "completed") and dig(event, "success") is not False
        for path in changes if is_done and isinstance(changes, dict) else ():
            self.add("edit", path)

    def _call(self, call: object) -> None:
        call_id, tool = string(call, "call_id"), string(call, "name") or "shell"
        arguments = dig(call, "arguments") or dig(call, "input") or dig(call, "action")
        process = (
            f"process {dig(unpacked(arguments), 'session_id')}" if tool == "write_stdin" else ""
        )
        if process in self.calls:
            self.calls[call_id] = self.calls.pop(process)
        else:
            self.call(call_id, tool, arguments)

    def _output(self, result: object) -> None:
        call_id, body = string(result, "call_id"), dig(result, "output")
        kind = self.awaited(call_id)
        text = text_of(body) or string(body, "text") or string(body, "content")
        if kind == "question":
            self.typed(tools.answers(text))
        output, code, process = _outcome(text) if kind else ("", None, "")
        if kind in ("", "question") or (code is None and not process and _NOT_RUN.match(text)):
            self.cancel(call_id)
        elif process:  # Its end comes in the output of a later `write_stdin`.
            self.calls[f"process {process}"] = "polled", self.calls.pop(call_id)[1]
        else:
            if kind == "polled":
                self.calls[call_id] = "command", self.calls[call_id][1]
            self.record = call_id
            self.result(call_id, output, is_failure(code) or text.startswith(_FAILED))
            self.expect_echo(zlib.crc32(call_id.encode()))


def _outcome(text: str) -> tuple[str, object, str]:
    """The output, the exit code, and the number of the process if it still runs."""
    wrapped = unpacked(text)
    if (code := dig(wrapped, "metadata", "exit_code")) is not None:
        return string(wrapped, "output"), code, ""
    header, found, output = text.partition("\nOutput:")
    exited, running = _EXIT.search(header[:500]), _RUNNING.search(header[:500])
    if not (found and (exited or running)):
        return text, None, ""
    return output, int(exited[1]) if exited else None, running[1] if running else ""
