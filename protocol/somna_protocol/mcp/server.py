"""Read requests, and answer them in both the handshake and the stateless revisions.

The official SDK takes over ten times as long to start, and a host starts this for each session.
"""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from somna import __version__
from somna.text.orders import ORDERS
from somna_protocol.stdio import Output, read_json

if TYPE_CHECKING:
    from somna_protocol.mcp.agent import Agent
    from somna_protocol.mcp.tools import Tool

Json = dict[str, Any]

HANDSHAKES = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
STATELESS = "2026-07-28"
LONGEST_LINE = 8 << 20
LARGEST_BACKLOG = 32 << 20  # The bytes of the calls that wait for their turn.
ROOTS_SECONDS = 3.0
PARSE_ERROR, INVALID_REQUEST = -32700, -32600
NO_METHOD, INVALID_PARAMS, INTERNAL = -32601, -32602, -32603
NO_RESOURCE, NO_VERSION = -32002, -32022

_META = "io.modelcontextprotocol/"
_SELF = {"name": "somna", "title": "Somna", "version": __version__}
_CAPABILITIES: Json = {"tools": {}, "resources": {}, "prompts": {}}
_AGREEMENT = {"name": "working-agreement", "description": "How to use the project's memory."}
_DISTIL = {"name": "distil", "description": "Read a stretch of history, and save what will last."}
_AGREEMENT_URI = "somna://working-agreement"
_ROOTS_ID = "somna-roots"
_NEW_ROOTS = ("notifications/initialized", "notifications/roots/list_changed")
_READ_ONLY = "\nThis server only reads. Leave what should be saved to the agent that sent you.\n"


class RefusalError(Exception):
    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        self.error = {"code": code, "message": message, **({"data": data} if data else {})}


class Server:
    """Tools run one after another on a second thread, so that pings are answered meanwhile."""

    def __init__(self, folder: str | None, author: str | None, *, read_only: bool) -> None:
        self._folder, self._author, self._read_only = folder, author, read_only
        self._output = Output()
        self._instructions = ORDERS + _READ_ONLY if read_only else ORDERS
        self._prompts = [_AGREEMENT] if read_only else [_AGREEMENT, _DISTIL]
        self._client: Any = None
        self._offers_roots = False
        self._roots: list[str] = []
        self._has_roots = threading.Event()
        self._has_roots.set()
        self._calls: SimpleQueue[tuple[Json, int] | None] = SimpleQueue()
        self._bytes_queued = self._bytes_done = 0  # Each is written by one thread.
        self._waiting: list[object] = []  # Request ids; a list, since some clients reuse ids.
        self._agent: Agent | None = None
        self._methods: dict[str, Callable[[Json], Json]] = {
            "initialize": self._initialize,
            "server/discover": lambda params: self._greeting(supportedVersions=[STATELESS]),
            "ping": lambda params: {},
            "tools/list": self._list_tools,
            "tools/call": self._call_tool,
            "resources/list": lambda params: {"resources": [{**_AGREEMENT, "uri": _AGREEMENT_URI}]},
            "resources/templates/list": lambda params: {"resourceTemplates": []},
            "resources/read": self._read_resource,
            "prompts/list": lambda params: {"prompts": self._prompts},
            "prompts/get": self._get_prompt,
        }

    def serve(self) -> None:
        """Serve until the input ends and every call is answered."""
        worker = threading.Thread(target=self._work, daemon=True)
        worker.start()
        for line in _lines():
            self._receive(line)
        self._has_roots.set()
        self._calls.put(None)
        worker.join()

    def _receive(self, line: bytes | None) -> None:
        if line is None:
            limit = f"A message may have {LONGEST_LINE >> 20} MiB."
            return self._refuse(None, INVALID_REQUEST, limit)
        try:
            message = read_json(line)
        except (ValueError, RecursionError) as error:
            return self._refuse(None, PARSE_ERROR, f"Not JSON in UTF-8: {error}.")
        request_id = message.get("id") if isinstance(message, dict) else None
        if not isinstance(message, dict) or not isinstance(request_id, str | int | None):
            return self._refuse(None, INVALID_REQUEST, "Send one request to a line.")
        if request_id == _ROOTS_ID and "method" not in message:
            self._take_roots(message.get("result"))
        elif request_id is None:
            self._notice(message.get("method"), message.get("params"))
        elif message.get("method") in ("tools/call", "prompts/get"):
            self._queue(message, len(line))
        elif message.keys().isdisjoint(("result", "error")):
            self._answer(message)
        return None

    def _queue(self, message: Json, size: int) -> None:
        if self._bytes_queued - self._bytes_done + size > LARGEST_BACKLOG:
            limit = f"Calls of {LARGEST_BACKLOG >> 20} MiB may wait at once. Send it again later."
            self._refuse(message["id"], INVALID_REQUEST, limit)
            return
        self._bytes_queued += size
        self._waiting.append(message["id"])
        self._calls.put((message, size))

    def _work(self) -> None:
        for message, size in iter(self._calls.get, None):
            if self._take(message["id"]):
                self._answer(message)
            self._bytes_done += size
        if self._agent:
            self._agent.close()

    def _take(self, request_id: object) -> bool:
        """Remove a waiting call. Return False if it was already started or cancelled."""
        try:
            self._waiting.remove(request_id)
        except ValueError:
            return False
        return True

    def _answer(self, message: Json) -> None:
        try:
            self._send(id=message["id"], result=self._result(message))
        except RefusalError as refusal:
            self._send(id=message["id"], error=refusal.error)
        except Exception as error:
            self._refuse(message["id"], INTERNAL, f"A fault in Somna: {error!r}.")

    def _result(self, message: Json) -> Json:
        method, params = message.get("method"), message.get("params") or {}
        if not isinstance(method, str) or method not in self._methods:
            raise RefusalError(NO_METHOD, f"There is no method {str(method)[:60]!r}.")
        if not isinstance(params, dict):
            raise RefusalError(INVALID_PARAMS, "`params` must be an object.")
        version = _field(params, "_meta", f"{_META}protocolVersion")
        if version not in (None, STATELESS, *HANDSHAKES):
            versions = {"supported": [STATELESS, *HANDSHAKES], "requested": str(version)[:60]}
            raise RefusalError(NO_VERSION, "That revision is not supported.", versions)
        result = self._methods[method](params)
        if version == STATELESS or method == "server/discover":
            result |= {"resultType": "complete", "_meta": {f"{_META}serverInfo": _SELF}}
            if method.endswith(("/list", "/read", "/discover")):
                result |= {"cacheScope": "private", "ttlMs": 3_600_000}
        return result

    def _notice(self, method: object, params: object) -> None:
        cancelled = _field(params, "requestId") if method == "notifications/cancelled" else None
        if isinstance(cancelled, str | int):
            self._take(cancelled)
        elif self._offers_roots and method in _NEW_ROOTS:
            self._has_roots.clear()
            self._send(id=_ROOTS_ID, method="roots/list")

    def _take_roots(self, result: object) -> None:
        roots = _field(result, "roots")
        uris = (_field(root, "uri") for root in (roots if isinstance(roots, list) else ()))
        self._roots = [uri for uri in uris if isinstance(uri, str)]
        self._has_roots.set()

    def _initialize(self, params: Json) -> Json:
        self._client = _field(params, "clientInfo", "name")
        self._offers_roots = _field(params, "capabilities", "roots") is not None
        asked = params.get("protocolVersion")
        version = asked if asked in HANDSHAKES else HANDSHAKES[0]
        return self._greeting(protocolVersion=version, serverInfo=_SELF)

    def _greeting(self, **fields: object) -> Json:
        return {**fields, "capabilities": _CAPABILITIES, "instructions": self._instructions}

    def _list_tools(self, params: Json) -> Json:
        from somna_protocol.mcp.tools import offered

        return {"tools": [tool.describe() for tool in offered(self._read_only).values()]}

    def _call_tool(self, params: Json) -> Json:
        from somna_protocol.mcp.tools import offered

        tools, name = offered(self._read_only), str(params.get("name"))
        if name not in tools:
            known = ", ".join(tools)
            raise RefusalError(INVALID_PARAMS, f"There is no tool {name[:60]!r}. Try: {known}.")
        text, failed = self._run(tools[name], params.get("arguments"), params)
        return {"content": [{"type": "text", "text": text}], "isError": failed}

    def _run(self, tool: Tool, arguments: object, params: Json) -> tuple[str, bool]:
        from somna_protocol.mcp.agent import Agent

        self._has_roots.wait(ROOTS_SECONDS)
        self._has_roots.set()  # A client that did not answer is not waited for again.
        client = _field(params, "_meta", f"{_META}clientInfo", "name") or self._client
        self._agent = self._agent or Agent(self._folder)
        author = self._author or (client if isinstance(client, str) else None)
        return self._agent.call(tool, arguments, author, self._roots)

    def _read_resource(self, params: Json) -> Json:
        if params.get("uri") != _AGREEMENT_URI:
            raise RefusalError(NO_RESOURCE, f"The only resource is {_AGREEMENT_URI}.")
        text = {"uri": _AGREEMENT_URI, "mimeType": "text/markdown", "text": self._instructions}
        return {"contents": [text]}

    def _get_prompt(self, params: Json) -> Json:
        names = [prompt["name"] for prompt in self._prompts]
        if params.get("name") not in names:
            raise RefusalError(INVALID_PARAMS, f"The prompts are: {', '.join(names)}.")
        content = {"type": "text", "text": self._instructions}
        if params["name"] == _DISTIL["name"]:
            from somna_protocol.mcp.tools import NEXT_STRETCH

            content["text"], _ = self._run(NEXT_STRETCH, {}, params)
        return {"messages": [{"role": "user", "content": content}]}

    def _refuse(self, request_id: object, code: int, message: str) -> None:
        self._send(id=request_id, error={"code": code, "message": message})

    def _send(self, **message: object) -> None:
        self._output.write(
            json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")).encode() + b"\n"
        )


def serve(folder: str | None, author: str | None, *, read_only: bool) -> int:
    try:
        Server(folder, author or os.environ.get("SOMNA_AGENT"), read_only=read_only).serve()
    except KeyboardInterrupt:
        return 130
    return 0


def _lines() -> Iterator[bytes | None]:
    """`None` stands for a line that was too long."""
    stream = sys.stdin.buffer
    while line := stream.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE and not line.endswith(b"\n"):
            yield None
            while (rest := stream.readline(LONGEST_LINE)) and not rest.endswith(b"\n"):
                pass
        elif line.strip():
            yield line


def _field(value: object, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
