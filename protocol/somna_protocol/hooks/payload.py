"""Read what a host sends to a hook. Each host spells it a little differently."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from somna.api import limits
from somna.text.patches import patched_paths
from somna_protocol.stdio import read_json

_EDITING = r"(?i)edit|write|patch|replace|create|insert|delete"
_SHELL = r"(?i)bash|shell|exec_command"
_FAILED = r"(?im)^(?:exit code:?|process exited with code|<[^<>\n]* with exit code) [1-9]"
# What Gemini CLI and Copilot CLI put around a command's output.
_FRAME = r"\A(?:<untrusted_context>\n)?Output: |\n<[^<>\n]* with exit code \d+>\s*\Z"
_RESULT_KEYS = ("tool_response", "tool_output", "tool_result", "toolResult")
_OUTPUT_KEYS = (
    *("output", "stdout", "stderr"),
    *("llmContent", "textResultForLlm", "text_result_for_llm"),
)
_PATH_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "path")
_LARGEST_SEARCHED = 4_000_000  # Bytes.


class Payload(NamedTuple):
    fields: dict[str, Any]

    @classmethod
    def read(cls, content: bytes) -> "Payload":
        fields = read_json(content.strip() or b"{}")
        if not isinstance(fields, dict):
            raise ValueError("the input is no JSON object")
        return cls(fields)

    def text(self, *names: str) -> str:
        return _first_text(self.fields, *names)

    @property
    def is_cursor(self) -> bool:
        return "conversation_id" in self.fields and "workspace_roots" in self.fields

    @property
    def is_copilot(self) -> bool:
        """To a hook in Claude Code's settings, it sends Claude Code's names."""
        if "sessionId" in self.fields and not self.event:
            return True
        return "timestamp" in self.fields and "COPILOT_PROJECT_DIR" in os.environ

    @property
    def is_gemini(self) -> bool:
        return self.event in ("BeforeAgent", "AfterTool")

    @property
    def is_codex(self) -> bool:
        return "turn_id" in self.fields

    @property
    def event(self) -> str:
        """As the host names it."""
        return self.text("hook_event_name", "hookEventName")

    @property
    def session(self) -> str:
        return self.text("session_id", "sessionId", "conversation_id")[: limits.LABEL_CHARACTERS]

    @property
    def roots(self) -> list[str]:
        roots = self.fields.get("workspace_roots")
        return [root for root in roots if isinstance(root, str)] if isinstance(roots, list) else []

    @property
    def has_edited(self) -> bool:
        """Whether the tool changes files, and did not say that it failed."""
        is_edit = re.search(_EDITING, self.text("tool_name", "toolName"))
        has_failed = self._result.get("error") or re.match(_FAILED, self.printed)
        return bool(is_edit) and not has_failed and self._arguments.get("command") != "view"

    @property
    def paths(self) -> list[str]:
        """The file that a tool was given, or those of its patch."""
        if path := _first_text(self._arguments, *_PATH_KEYS):
            return [path]
        return patched_paths(_first_text(self._arguments, "command", "input", "patch"))

    def lines_in(self, file: str) -> list[int]:
        """The first and last line that a tool read or wrote, if it tells."""
        given = self._arguments
        if new := _first_text(given, "new_string", "new_str"):
            with suppress(OSError, ValueError):
                is_small = os.path.isfile(file) and os.path.getsize(file) <= _LARGEST_SEARCHED
                text = Path(file).read_text("utf-8") if is_small else ""
                ends = (text.index(new), text.rindex(new) + len(new.rstrip("\n")))
                return [text.count("\n", 0, end) + 1 for end in ends]
            return []
        match given:
            case {"limit": int(limit)} if limit > 0:
                first = offset if isinstance(offset := given.get("offset"), int) else 0
                return [first, first + limit] if first >= 0 else []
            case {"start_line": int(first), "end_line": int(last)} | {
                "view_range": [int(first), int(last)]
            }:
                return [first, last] if 0 <= first <= last else []
        return []

    @property
    def command(self) -> str:
        """The line that a shell was given, unless it is a patch."""
        is_shell = re.search(_SHELL, self.text("tool_name", "toolName")) and not self.paths
        return _first_text(self._arguments, "command", "cmd") if is_shell else ""

    @property
    def error(self) -> str | None:
        """What a tool printed, if it failed. Some hosts say so only in the text of its result."""
        if self.fields.get("is_interrupt"):
            return None
        parts, printed = self._result, self.printed
        status = parts.get("exit_code", parts.get("exitCode"))
        has_failed = parts.get("error") or re.search(_FAILED, printed) if status is None else status
        return self.text("error", "error_message") or (
            re.sub(_FRAME, "", printed) if has_failed else None
        )

    @property
    def printed(self) -> str:
        parts = self._result
        found = (_first_text(parts, key) for key in _OUTPUT_KEYS)
        return whole_characters("\n".join(filter(None, found)))

    @property
    def _result(self) -> dict[str, Any]:
        result = next(filter(None, map(self.fields.get, _RESULT_KEYS)), None)
        result = _unpacked(result) if self.is_cursor else result
        return result if isinstance(result, dict) else {"output": result}

    @property
    def _arguments(self) -> dict[str, Any]:
        given = map(self.fields.get, ("tool_input", "toolInput", "toolArgs"))
        arguments = _unpacked(next(filter(None, given), None))
        return arguments if isinstance(arguments, dict) else {"input": arguments}


def _unpacked(value: Any) -> Any:
    """Some hosts send an object as JSON inside a string."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError, RecursionError):
            return read_json(value.encode(errors="replace"))
    return value


def whole_characters(text: str) -> str:
    """Of too long a text, both ends: a question stands before or after what was pasted."""
    if len(text) > limits.TEXT_CHARACTERS:
        half = limits.TEXT_CHARACTERS // 2
        text = f"{text[: half - 1]}\n{text[-half:]}"
    return text.encode(errors="replace").decode()


def _first_text(fields: dict[str, Any], *names: str) -> str:
    found = (fields.get(name) for name in names)
    return whole_characters(next((each for each in found if each and isinstance(each, str)), ""))
