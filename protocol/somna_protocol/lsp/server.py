"""Take each message in turn, and see that every request gets one answer.

pygls negotiates the session and speaks to the client. Requests are dispatched here, because its
dispatcher leaves some unanswered, and puts tracebacks in its errors.
"""

import json
import logging
import os
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcMethodNotFound,
    JsonRpcParseError,
    JsonRpcRequestCancelled,
    JsonRpcServerNotInitialized,
)
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from somna import SomnaError, __version__
from somna_protocol.lsp import features, schema
from somna_protocol.lsp.errors import CODES
from somna_protocol.lsp.framing import FramingLostError, Output, Unreadable, read_messages
from somna_protocol.lsp.jobs import CancelledError, Job, Scheduler
from somna_protocol.lsp.session import Session
from somna_protocol.lsp.watching import Watcher

GRACE_SECONDS = 3.0  # For long work to finish once the client has gone.

logger = logging.getLogger(__name__)


class Protocol(LanguageServerProtocol):
    output: Output

    def _send_data(self, data: Any) -> None:
        """Send a message, from any thread. msgspec encodes the engine's results."""
        data = self._converter.unstructure(data)
        try:
            body = msgspec.json.encode(data)
        except UnicodeEncodeError:  # A lone surrogate, in a file's name or from the client.
            body = json.dumps(msgspec.to_builtins(data)).encode()
        self.output.send(body)

    def send(self, **fields: object) -> None:
        self._send_data({"jsonrpc": "2.0", **fields})

    def notify(self, method: str, params: Any | None = None) -> None:
        self.send(method=method, params=params)

    def read_params(self, message: dict[str, Any]) -> Any:
        try:
            return self.structure_message(message).params
        except JsonRpcException:
            raise JsonRpcInvalidParams(
                f"The parameters of {message['method']} are malformed."
            ) from None

    def negotiate(self, params: types.InitializeParams) -> types.InitializeResult:
        try:
            next(self.lsp_initialize(params))
        except StopIteration as done:
            result: types.InitializeResult = done.value
        result.capabilities.experimental = {"somna": {"protocolVersion": schema.VERSION}}
        return result


class Server:
    def __init__(self, start: Path, agent: str | None) -> None:
        self._start, self._agent = start, agent
        self._ls = LanguageServer(
            "somna", __version__, types.TextDocumentSyncKind.Full, protocol_cls=Protocol
        )
        assert isinstance(self._ls.protocol, Protocol)
        self._protocol = self._ls.protocol
        self._protocol.output = Output()
        features.declare(self._ls)
        self._scheduler = Scheduler()
        self._session: Session | None = None
        self._watcher: Watcher | None = None
        self._is_shut_down = False

    def serve(self) -> int:
        """Serve until `exit` or the end of the input, and return the exit status."""
        try:
            for message in read_messages(sys.stdin.buffer):
                if isinstance(message, dict) and message.get("method") == types.EXIT:
                    return 0 if self._is_shut_down else 1
                self._take(message)
            return 0
        except FramingLostError as error:
            cause = f"Cannot tell where the next message begins: {error}."
            self._fail(None, JsonRpcParseError(cause))
            sys.stderr.write(f"error: {cause}\n")
            return 1
        finally:
            self._wind_up(GRACE_SECONDS)

    def die(self, signal_number: int) -> None:
        """Exit at once. SQLite rolls back an unfinished, unacknowledged write."""
        if self._session:
            self._session.pages.close()
        os._exit(128 + signal_number)

    def _take(self, message: Any) -> None:
        if isinstance(message, Unreadable):
            self._fail(*message)
            return
        fields = message if isinstance(message, dict) else {}
        request_id = fields.get("id") if type(fields.get("id")) in (int, str) else None
        is_request = "id" in fields and "method" in fields
        try:
            if fields.get("jsonrpc") != "2.0" or (is_request and request_id is None):
                raise JsonRpcInvalidRequest(
                    "Not a JSON-RPC 2.0 message with a number or string as id."
                )
            if "method" not in fields and fields.keys() & {"result", "error"}:
                self._take_response(fields)
            elif not isinstance(fields.get("method"), str):
                raise JsonRpcInvalidRequest("`method` must be a string.")
            elif is_request:
                self._take_request(request_id, fields)
            elif self._session and self._watcher and not self._is_shut_down:
                self._take_notification(self._session, self._watcher, fields)
        except Exception as error:
            self._fail(request_id, error)

    def _take_response(self, message: dict[str, Any]) -> None:
        try:
            self._protocol.handle_message(self._protocol.structure_message(message))
        except Exception as error:
            logger.warning("Ignored a malformed response: %r", error)

    def _take_notification(
        self, session: Session, watcher: Watcher, message: dict[str, Any]
    ) -> None:
        """There is nobody to answer, so a fault is only logged."""
        method = message["method"]
        try:
            if method == types.CANCEL_REQUEST:
                meant = self._protocol.read_params(message).id
                self._scheduler.cancel(lambda job, request_id: request_id == meant)
            elif method == types.WINDOW_WORK_DONE_PROGRESS_CANCEL:
                token = self._protocol.read_params(message).token
                self._scheduler.cancel(lambda job, request_id: job.token == token)
            elif handler := features.NOTIFICATIONS.get(method):
                for uri in handler(session, self._protocol.read_params(message)):
                    watcher.check(uri)
        except Exception as error:
            logger.warning("Ignored %s: %r", method, error)

    def _take_request(self, request_id: object, message: dict[str, Any]) -> None:
        method, session = message["method"], self._session
        if self._is_shut_down or (session and method == types.INITIALIZE):
            state = "shut down" if self._is_shut_down else "initialised"
            raise JsonRpcInvalidRequest(f"The server is {state} already.")
        if method == types.INITIALIZE:
            self._initialize(request_id, message)
        elif session is None:
            raise JsonRpcServerNotInitialized("Send `initialize` first.")
        elif method == types.SHUTDOWN:
            self._is_shut_down = True
            self._wind_up(0)
            self._protocol.send(id=request_id, result=None)
        elif method in schema.METHODS:
            kind, token, work = features.operate(session, method, message.get("params"))
            self._submit(request_id, method, Job(self._ls, kind, token), work)
        elif handler := features.REQUESTS.get(method):
            params = self._protocol.read_params(message)
            kind = "write" if method == types.WORKSPACE_EXECUTE_COMMAND else "glance"
            job = Job(self._ls, kind, getattr(params, "work_done_token", None))
            self._submit(request_id, method, job, partial(handler, session, params))
        else:
            raise JsonRpcMethodNotFound(f"There is no method {method[:80]!r}.")

    def _initialize(self, request_id: object, message: dict[str, Any]) -> None:
        given = message.get("params")
        if isinstance(given, dict):  # Small clients leave these out, and Lua cannot write `{}`.
            message["params"] = {
                "processId": None,
                **given,
                "capabilities": given.get("capabilities") or {},
            }
        params = self._protocol.read_params(message)
        result = self._protocol.negotiate(params)
        session = Session(self._ls, params, self._start, self._agent)
        self._protocol.send(id=request_id, result=result)
        self._session, self._watcher = session, Watcher(session)

    def _submit(
        self, request_id: object, method: str, job: Job, work: Callable[[], object]
    ) -> None:
        assert self._session
        work = self._session.documents.as_they_are(work)

        def answer() -> None:
            try:
                result = job.run(work, f"Somna: {method.rpartition('/')[2]}")
                self._protocol.send(id=request_id, result=result)
            except Exception as error:
                self._fail(request_id, error)

        self._scheduler.submit(job, request_id, answer)

    def _fail(self, request_id: object, error: Exception) -> None:
        if isinstance(error, CancelledError):
            error = JsonRpcRequestCancelled("The request was cancelled.")
        if isinstance(error, JsonRpcException):
            self._protocol.send(id=request_id, error={"code": error.code, "message": error.message})
            return
        if not isinstance(error, SomnaError):
            logger.error("A fault in Somna", exc_info=error)
            error = SomnaError(
                "internal", f"A fault in Somna ({type(error).__name__}). Its log has more."
            )
        data = {"code": error.code, "field": error.field}
        self._protocol.send(
            id=request_id, error={"code": CODES[error.code], "message": error.message, "data": data}
        )

    def _wind_up(self, grace: float) -> None:
        self._scheduler.finish(grace)
        if self._session and self._watcher:
            self._watcher.stop(GRACE_SECONDS)
            self._session.close()
            self._watcher = None


def serve(start: Path, agent: str | None) -> int:
    logging.basicConfig(format="somna: %(message)s", level=logging.WARNING)
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = Server(start, agent)
    for name in ("SIGTERM", "SIGHUP", "SIGINT"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, frame: server.die(number))
    return server.serve()
