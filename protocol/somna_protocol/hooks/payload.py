"""Read what a host sends to a hook. Each host spells it a little differently."""

import re
from typing import Any, NamedTuple

from somna.api import limits
from somna_protocol.stdio import read_json

_PATCHED = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.*\S)"
_EDITING = r"(?i)edit|write|patch|replace|create|insert"
_SHELL = r"(?i)bash|shell|exec_command"
_FAILED = r"(?im)^(?:exit code:?|process exited with code) [1-9]"
_OUTPUT_KEYS = ("output", "stdout", "stderr", "llmContent")
_PATH_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "path")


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
    def session(self) -> str:
        return self.text("session_id", "sessionId", "conversation_id")[: limits.LABEL_CHARACTERS]

    @property
    def roots(self) -> list[str]:
        roots = self.fields.get("workspace_roots")
        return [root for root in roots if isinstance(root, str)] if isinstance(roots, list) else []

    @property
    def is_edit(self) -> bool:
        return bool(re.search(_EDITING, self.text("tool_name", "toolName")))

    @property
    def paths(self) -> list[str]:
        """The file that a tool was given, or those of its patch."""
        if path := _first_text(self._arguments, *_PATH_KEYS):
            return [path]
        return re.findall(_PATCHED, _first_text(self._arguments, "command", "input", "patch"))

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
        result = self.fields.get("tool_response") or self.fields.get("tool_output")
        parts = result if isinstance(result, dict) else {"output": result}
        printed = "\n".join(filter(None, (_first_text(parts, key) for key in _OUTPUT_KEYS)))
        status = parts.get("exit_code", parts.get("exitCode"))
        has_failed = parts.get("error") or re.search(_FAILED, printed) if status is None else status
        return self.text("error", "error_message") or (
            whole_characters(printed) if has_failed else None
        )

    @property
    def _arguments(self) -> dict[str, Any]:
        arguments = self.fields.get("tool_input") or self.fields.get("toolInput")
        return arguments if isinstance(arguments, dict) else {}


def whole_characters(text: str) -> str:
    """Of too long a text, both ends: a question stands before or after what was pasted."""
    if len(text) > limits.TEXT_CHARACTERS:
        half = limits.TEXT_CHARACTERS // 2
        text = f"{text[: half - 1]}\n{text[-half:]}"
    return text.encode(errors="replace").decode()


def _first_text(fields: dict[str, Any], *names: str) -> str:
    found = (fields.get(name) for name in names)
    return whole_characters(next((each for each in found if each and isinstance(each, str)), ""))
