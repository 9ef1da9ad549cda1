"""Read what a host sends to a hook. Each host spells it a little differently."""

import re
from typing import Any, NamedTuple

from somna.api import limits
from somna_protocol.stdio import read_json

_PATCHED = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.*\S)"
_EDITING = r"(?i)edit|write|patch|replace|create|insert"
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
        return is_edit(self.text("tool_name", "toolName"))

    @property
    def paths(self) -> list[str]:
        return paths_in(self.fields.get("tool_input") or self.fields.get("toolInput"))


def is_edit(tool: str) -> bool:
    return bool(re.search(_EDITING, tool))


def paths_in(arguments: object) -> list[str]:
    """The file that a tool was given, or those of its patch."""
    if not isinstance(arguments, dict):
        return []
    if path := _first_text(arguments, *_PATH_KEYS):
        return [path]
    return re.findall(_PATCHED, _first_text(arguments, "command", "input", "patch"))


def whole_characters(text: str) -> str:
    """Of too long a text, both ends: a question stands before or after what was pasted."""
    if len(text) > limits.TEXT_CHARACTERS:
        half = limits.TEXT_CHARACTERS // 2
        text = f"{text[: half - 1]}\n{text[-half:]}"
    return text.encode(errors="replace").decode()


def _first_text(fields: dict[str, Any], *names: str) -> str:
    found = (fields.get(name) for name in names)
    return whole_characters(next((each for each in found if each and isinstance(each, str)), ""))
