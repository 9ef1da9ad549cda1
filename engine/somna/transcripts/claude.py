"""Claude Code: a file of JSON lines for each session, in a folder named after the project."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from somna.transcripts import tools
from somna.transcripts.finding import SUBAGENT, Project, listing, stamp_of
from somna.transcripts.injected import inside, without_injected
from somna.transcripts.lines import first_records
from somna.transcripts.parsing import LineParser
from somna.transcripts.records import Batch, Log
from somna.transcripts.streaming import read_on
from somna.transcripts.values import ANY, NULL, decode, dig, instant, string, text_of

_NOT_RUN = re.compile(
    r"The user doesn't want|\[Request interrupted|<tool_use_error>|Permission (?:to|for) "
    r"|\w+:\w+ hook |Hook \w+:|Tool (?:use|permission request) |User rejected|Interrupted by user"
    r"|Claude requested permissions|This (?:Bash )?command (?:requires|contains)"
    r"|Exit code \d+\s+\[Request interrupted"
)
_REASON = re.compile(r"(?:the user said|reason for the rejection):\s*(.*)", re.DOTALL)
_AFTER_REASON = "\n\nNote: The user's next message"
_NOT_TYPED = (
    *("[Request interrupted", "Caveat: The messages below", "Stop hook feedback:"),
    "The user wants to clarify these questions.",
)
_ANSWERED = re.compile(r'"([^"]+)"="(.*?)"(?=, "|\. |\.?$)', re.DOTALL)
_PLAN = "Implement the following plan:\n"
_AFTER_PLAN = "If you need specific details from before exiting plan mode"
_SUMMARY = "This session is being continued from a previous conversation"
_AFTER_SUMMARY = re.compile(
    r"\n(?:If you need specific details from before|(?:Please c|C)ontinue the conversation from)"
)
_OWN_SHELL = "!"


class _Block(msgspec.Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: msgspec.Raw = NULL
    tool_use_id: str = ""
    content: msgspec.Raw = NULL
    is_error: bool | None = None


class _Message(msgspec.Struct, gc=False):
    content: str | list[_Block] = ""
    model: str | None = None


class _Record(msgspec.Struct, gc=False, rename="camel"):
    type: str
    uuid: str | None = None
    timestamp: str | None = None
    message: _Message | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    origin: object = None
    operation: str = ""
    content: msgspec.Raw = NULL
    attachment: msgspec.Raw = NULL
    tool_use_result: msgspec.Raw = NULL


_RECORD = msgspec.json.Decoder(_Record)


def find(home: Path, project: Project) -> Iterator[Log]:
    for place in project.places(home):
        for file in listing(place):
            is_session = file.name.endswith(".jsonl") and not file.name.startswith("agent-")
            if is_session and (folder := project.folder_of(file.path, folder_of)):
                yield Log("claude", file.name[:-6], Path(file.path), stamp_of(file.path), folder)


def folder_of(path: Path) -> str:
    for record in first_records(path, 2000):
        if folder := string(record, "cwd"):
            return SUBAGENT if dig(record, "isSidechain") and dig(record, "agentId") else folder
    return ""


def read(log: Log, cursor: bytes | None) -> Iterator[Batch]:
    return read_on(log.path, cursor, _Claude)


class _Claude(LineParser):
    def feed(self, line: bytes) -> None:
        record = decode(_RECORD, line)
        if record is None or record.is_sidechain or record.is_meta or record.type == "progress":
            return
        self.record, self.at = record.uuid or "", instant(record.timestamp)
        if record.type == "assistant" and record.message:
            self._assistant(record.message)
        elif record.type == "user" and record.message:
            self._user(record, record.message.content)
        elif record.type == "queue-operation" and record.operation == "enqueue":
            self._queued(text_of(decode(ANY, record.content)))
        elif record.type == "attachment" and b'"queued_command"' in line:
            self._attached(decode(ANY, record.attachment))

    def _assistant(self, message: _Message) -> None:
        if message.model == "<synthetic>":  # The host's own notice, such as an API error.
            return
        if isinstance(message.content, str):
            self.add("answer", message.content)
            return
        for block in message.content:
            if block.type == "text" and block.text != "(no content)":
                self.add("answer", block.text)
            elif block.name == "AskUserQuestion":  # Each question is given with its answer.
                self.call(block.id, block.name, None)
            elif block.type == "tool_use" and block.name.lower() in tools.KINDS:
                self.call(block.id, block.name, decode(ANY, block.input))

    def _user(self, record: _Record, content: str | list[_Block]) -> None:
        if not isinstance(content, str):
            for block in content:
                if block.type == "tool_result":
                    self._result(block, record)
            content = "\n".join(block.text for block in content if block.type == "text")
        if record.is_compact_summary or content.startswith(_SUMMARY):
            summary = content.partition("\n")[2] if content.startswith(_SUMMARY) else content
            self.add("summary", _AFTER_SUMMARY.split(summary)[0])
        elif content and _is_human(record.origin):
            self._prompt(content)

    def _prompt(self, text: str) -> None:
        if text.startswith("<bash-input>"):
            self.call(_OWN_SHELL, "bash", {"command": inside("bash-input", text)})
        elif text.startswith(("<bash-stdout>", "<bash-stderr>")):
            self.result(_OWN_SHELL, f"{inside('bash-stdout', text)}\n{inside('bash-stderr', text)}")
        elif text.startswith(_PLAN):  # The agent's plan, carried into a fresh session.
            self.add("answer", text.removeprefix(_PLAN).partition(_AFTER_PLAN)[0])
            self.typed(text.partition("\nUser feedback on this plan:")[2])
        elif (words := _own_words(text)) and not self.is_echo(zlib.crc32(words.encode())):
            self.add("typed", words)

    def _queued(self, text: str) -> None:
        """Older versions keep a message typed in mid-turn only here; others write it again."""
        if not text.startswith(("/", '{"')) and (words := _own_words(text)):
            self.add("typed", words)
            self.expect_echo(zlib.crc32(words.encode()))

    def _attached(self, attachment: object) -> None:
        is_prompt = dig(attachment, "commandMode") in (None, "prompt")
        if is_prompt and _is_human(dig(attachment, "origin")) and not dig(attachment, "isMeta"):
            self._prompt(text_of(dig(attachment, "prompt")))

    def _result(self, block: _Block, record: _Record) -> None:
        call_id = block.tool_use_id
        kind = self.awaited(call_id)
        if not block.is_error and kind not in ("command", "question"):
            self.result(call_id)
            return
        output = text_of(decode(ANY, block.content))
        if block.is_error and _NOT_RUN.match(output):
            self.cancel(call_id)
            if output.startswith(("The user", "Permission")) and (reason := _REASON.search(output)):
                self.add("typed", _own_words(reason[1].partition(_AFTER_REASON)[0]))
        elif kind == "question":
            self.cancel(call_id)
            self._answered(dig(decode(ANY, record.tool_use_result), "answers"), output)
        elif kind == "command" and _is_unfinished(output, record):
            self.cancel(call_id)
        else:
            output = without_injected(output) if "<system-reminder>" in output else output
            self.result(call_id, output, bool(block.is_error))

    def _answered(self, answers: object, output: str) -> None:
        pairs = answers.items() if isinstance(answers, dict) else _ANSWERED.findall(output)
        for question, answer in pairs:
            self.add("answer", question)
            self.typed(text_of(answer))


def _is_human(origin: object) -> bool:
    return dig(origin, "kind") in (None, "human")


def _is_unfinished(output: str, record: _Record) -> bool:
    if output.startswith(("Command running in background", "Command was manually backgrounded")):
        return True
    return b'"interrupted":true' in bytes(record.tool_use_result)


def _own_words(text: str) -> str:
    text = without_injected(text.strip())
    if text.startswith(("<command-name>", "<command-message>")):
        arguments = inside("command-args", text)
        return f"{inside('command-name', text)} {arguments}" if arguments else ""
    return "" if text.startswith(_NOT_TYPED) else text
