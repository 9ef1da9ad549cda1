"""What a client is offered over any transport: the tools, the prompts and the resource."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from somna import __version__
from somna.text.orders import ORDERS

if TYPE_CHECKING:
    from somna_protocol.mcp.tools import Tool

Json = dict[str, Any]
Run = Callable[["Tool", object], tuple[str, bool]]  # Gives the answer, and whether it failed.

SELF = {"name": "somna", "title": "Somna", "version": __version__}
STATELESS = "2026-07-28"
LARGEST_MESSAGE = 8 << 20
INVALID_PARAMS, INTERNAL, NO_RESOURCE = -32602, -32603, -32002
COMPLETE: Json = {"resultType": "complete"}
CACHING: Json = {"cacheScope": "private", "ttlMs": 3_600_000}
METHODS = (
    *("tools/list", "tools/call", "prompts/list", "prompts/get"),
    *("resources/list", "resources/templates/list", "resources/read"),
)

_AGREEMENT = {"name": "working-agreement", "description": "How to use the project's memory."}
_DISTIL = {"name": "distil", "description": "Read a stretch of history, and save what will last."}
_AGREEMENT_URI = "somna://working-agreement"
_READ_ONLY = "\nThis server only reads. Leave what should be saved to the agent that sent you.\n"


class RefusalError(Exception):
    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        self.code, self.message, self.data = code, message, data

    @classmethod
    def of(cls, error: Exception) -> RefusalError:
        return error if isinstance(error, cls) else cls(INTERNAL, f"A fault in Somna: {error!r}.")


class Offer:
    def __init__(self, *, read_only: bool) -> None:
        self.instructions = ORDERS + _READ_ONLY if read_only else ORDERS
        self._read_only = read_only
        self._prompts = [_AGREEMENT] if read_only else [_AGREEMENT, _DISTIL]

    def answer(self, method: str, params: Mapping[str, Any], version: object, run: Run) -> Json:
        """The result of one of the `METHODS`, in a revision."""
        result: Json
        match method:
            case "tools/call":
                result = self._call_tool(str(params.get("name")), params.get("arguments"), run)
            case "prompts/get":
                result = self._get_prompt(params.get("name"), run)
            case "tools/list":
                result = {"tools": [tool.describe() for tool in self._tools().values()]}
            case "prompts/list":
                result = {"prompts": self._prompts}
            case "resources/list":
                result = {"resources": [{**_AGREEMENT, "uri": _AGREEMENT_URI}]}
            case "resources/templates/list":
                result = {"resourceTemplates": []}
            case _:
                result = self._read_resource(params.get("uri"), version)
        if version == STATELESS:
            result |= COMPLETE | (CACHING if method.endswith(("/list", "/read")) else {})
        return result

    def _tools(self) -> dict[str, Tool]:
        from somna_protocol.mcp.tools import offered

        return offered(self._read_only)

    def _call_tool(self, name: str, arguments: object, run: Run) -> Json:
        if name not in (tools := self._tools()):
            known = ", ".join(tools)
            raise RefusalError(INVALID_PARAMS, f"There is no tool {name[:60]!r}. Try: {known}.")
        text, failed = run(tools[name], arguments)
        return {"content": [{"type": "text", "text": text}], "isError": failed}

    def _get_prompt(self, name: object, run: Run) -> Json:
        names = [prompt["name"] for prompt in self._prompts]
        if name not in names:
            raise RefusalError(INVALID_PARAMS, f"The prompts are: {', '.join(names)}.")
        content = {"type": "text", "text": self.instructions}
        if name == _DISTIL["name"]:
            from somna_protocol.mcp.tools import NEXT_STRETCH

            content["text"], _ = run(NEXT_STRETCH, {})
        return {"messages": [{"role": "user", "content": content}]}

    def _read_resource(self, uri: object, version: object) -> Json:
        if uri != _AGREEMENT_URI:
            code = INVALID_PARAMS if version == STATELESS else NO_RESOURCE
            raise RefusalError(code, f"The only resource is {_AGREEMENT_URI}.")
        text = {"uri": _AGREEMENT_URI, "mimeType": "text/markdown", "text": self.instructions}
        return {"contents": [text]}
