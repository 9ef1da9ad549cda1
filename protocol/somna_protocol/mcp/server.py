"""Serve one client over stdio, in both the handshake and the stateless revisions.

The official SDK takes over ten times as long to start, and a host starts this for each session.
"""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Iterator
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from somna_protocol.mcp import offer
from somna_protocol.mcp.offer import (
    INVALID_PARAMS,
    LARGEST_MESSAGE,
    SELF,
    STATELESS,
    Json,
    Offer,
    RefusalError,
)
from somna_protocol.stdio import Output, read_json

if TYPE_CHECKING:
    from somna_protocol.mcp.agent import Agent
    from somna_protocol.mcp.tools import Tool

HANDSHAKES = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
LARGEST_BACKLOG = 32 << 20  # The bytes of the calls that wait for their turn.
LONGEST_BATCH = 100
ROOTS_SECONDS = 3.0
PARSE_ERROR, INVALID_REQUEST, NO_METHOD, NO_VERSION = -32700, -32600, -32601, -32022

_META = "io.modelcontextprotocol/"
_CAPABILITIES: Json = {"tools": {}, "resources": {}, "prompts": {}}
_ROOTS_ID = "somna-roots"
_NEW_ROOTS = ("notifications/initialized", "notifications/roots/list_changed")


class Server:
    """Tools run one after another on a second thread, so that pings are answered meanwhile."""

    def __init__(self, folder: str | None, author: str | None, *, read_only: bool) -> None:
        self._folder, self._author, self._start = folder, author, _working_directory()
        self._offer = Offer(read_only=read_only)
        self._output = Output()
        self._client: Any = None
        self._offers_roots = False
        self._roots: list[str] = []
        self._has_roots = threading.Event()
        self._has_roots.set()
        self._calls: SimpleQueue[tuple[list[Any], bool, int] | None] = SimpleQueue()
        self._bytes_queued = self._bytes_done = 0  # Each is written by one thread.
        self._waiting: list[object] = []  # Request ids; a list, since some clients reuse ids.
        self._agent: Agent | None = None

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
            limit = f"A message may have {LARGEST_MESSAGE >> 20} MiB."
            return self._send(_error(None, INVALID_REQUEST, limit))
        try:
            sent = read_json(line)
        except (ValueError, RecursionError) as error:
            return self._send(_error(None, PARSE_ERROR, f"Not JSON in UTF-8: {error}."))
        is_batch = isinstance(sent, list)
        if is_batch and not 0 < len(sent) <= LONGEST_BATCH:
            limit = f"A batch may have from 1 to {LONGEST_BATCH} messages."
            return self._send(_error(None, INVALID_REQUEST, limit))
        requests = [each for each in (sent if is_batch else [sent]) if not self._absorb(each)]
        if any(_field(each, "method") in ("tools/call", "prompts/get") for each in requests):
            return self._queue(requests, is_batch, len(line))
        return self._reply([self._answer(each) for each in requests], is_batch)

    def _absorb(self, message: Any) -> bool:
        """Take in a notification or a response. Return False for what needs an answer."""
        if not _is_message(message):
            return False
        if message.get("id") is None:
            self._notice(message.get("method"), message.get("params"))
            return True
        if message["id"] == _ROOTS_ID and "method" not in message:
            self._take_roots(message.get("result"))
            return True
        return "method" not in message and ("result" in message or "error" in message)

    def _queue(self, requests: list[Any], is_batch: bool, size: int) -> None:
        ids = [_id_of(each) for each in requests]
        if self._bytes_queued - self._bytes_done + size > LARGEST_BACKLOG:
            limit = f"Calls of {LARGEST_BACKLOG >> 20} MiB may wait at once. Send it again later."
            self._reply([_error(each, INVALID_REQUEST, limit) for each in ids], is_batch)
            return
        self._bytes_queued += size
        self._waiting.extend(ids)
        self._calls.put((requests, is_batch, size))

    def _work(self) -> None:
        for requests, is_batch, size in iter(self._calls.get, None):
            self._reply([self._answer(r) for r in requests if self._take(_id_of(r))], is_batch)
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

    def _answer(self, message: Any) -> Json:
        if not _is_message(message):
            return _error(None, INVALID_REQUEST, "That is no JSON-RPC request.")
        try:
            return {"jsonrpc": "2.0", "id": message["id"], "result": self._result(message)}
        except Exception as error:
            refusal = RefusalError.of(error)
            return _error(message["id"], refusal.code, refusal.message, refusal.data)

    def _result(self, message: Json) -> Json:
        method, params = message.get("method"), message.get("params") or {}
        if method not in ("initialize", "server/discover", "ping", *offer.METHODS):
            raise RefusalError(NO_METHOD, f"There is no method {str(method)[:60]!r}.")
        if not isinstance(params, dict):
            raise RefusalError(INVALID_PARAMS, "`params` must be an object.")
        version = _field(params, "_meta", f"{_META}protocolVersion")
        if version not in (None, STATELESS, *HANDSHAKES):
            versions = {"supported": [STATELESS, *HANDSHAKES], "requested": str(version)[:60]}
            raise RefusalError(NO_VERSION, "That revision is not supported.", versions)
        match method:
            case "initialize":
                result = self._initialize(params)
            case "server/discover":
                result = self._greeting(supportedVersions=[STATELESS], **offer.CACHING)
            case "ping":
                result = {}
            case _:
                result = self._offer.answer(method, params, version, partial(self._run, params))
        if version == STATELESS or method == "server/discover":
            result |= offer.COMPLETE | {"_meta": {f"{_META}serverInfo": SELF}}
        return result

    def _notice(self, method: object, params: object) -> None:
        cancelled = _field(params, "requestId") if method == "notifications/cancelled" else None
        if isinstance(cancelled, str | int):
            self._take(cancelled)
        elif self._offers_roots and method in _NEW_ROOTS:
            self._has_roots.clear()
            self._send({"jsonrpc": "2.0", "id": _ROOTS_ID, "method": "roots/list"})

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
        return self._greeting(protocolVersion=version, serverInfo=SELF)

    def _greeting(self, **fields: object) -> Json:
        return {**fields, "capabilities": _CAPABILITIES, "instructions": self._offer.instructions}

    def _run(self, params: Json, tool: Tool, arguments: object) -> tuple[str, bool]:
        from somna_protocol.mcp.agent import Agent, project_of

        self._has_roots.wait(ROOTS_SECONDS)
        self._has_roots.set()  # A client that did not answer is not waited for again.
        client = _field(params, "_meta", f"{_META}clientInfo", "name") or self._client
        self._agent = self._agent or Agent(os.environ.get("SOMNA_SESSION"))
        author = self._author or (client if isinstance(client, str) else None)
        folder = project_of(self._folder, self._start, self._roots)
        return self._agent.call(tool, arguments, author, folder)

    def _reply(self, answers: list[Json], is_batch: bool) -> None:
        if answers:
            self._send(answers if is_batch else answers[0])

    def _send(self, message: Json | list[Json]) -> None:
        self._output.write(json.dumps(message, separators=(",", ":")).encode() + b"\n")


def serve(folder: str | None, author: str | None, *, read_only: bool) -> int:
    try:
        Server(folder, author or os.environ.get("SOMNA_AGENT"), read_only=read_only).serve()
    except KeyboardInterrupt:
        return 130
    return 0


def _working_directory() -> str:
    """By name, since the folder may be deleted and made anew while the server runs."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.environ.get("PWD") or os.sep


def _lines() -> Iterator[bytes | None]:
    """`None` stands for a line that was too long."""
    stream = sys.stdin.buffer
    while line := stream.readline(LARGEST_MESSAGE):
        if len(line) == LARGEST_MESSAGE and not line.endswith(b"\n"):
            yield None
            while (rest := stream.readline(LARGEST_MESSAGE)) and not rest.endswith(b"\n"):
                pass
        elif line.strip():
            yield line


def _is_message(value: object) -> bool:
    return isinstance(value, dict) and isinstance(value.get("id"), str | int | None)


def _id_of(request: Any) -> object:
    return request["id"] if _is_message(request) else None


def _error(request_id: object, code: int, message: str, data: Json | None = None) -> Json:
    error = {"code": code, "message": message, **({"data": data} if data else {})}
    return {"jsonrpc": "2.0", "id": request_id, "error": error}


def _field(value: object, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
