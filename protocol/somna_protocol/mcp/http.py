"""Serve several clients over Streamable HTTP, with the official SDK."""

import hmac
import ipaddress
import os
import signal
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from anyio import to_thread
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import RequestParams
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from somna import Brain
from somna_protocol.mcp import access, offer
from somna_protocol.mcp.agent import LONGEST_NAME, Agent, project_of
from somna_protocol.mcp.offer import Json, Offer, RefusalError
from somna_protocol.mcp.tools import Tool

PATH = "/mcp"
IDLE_SECONDS = 1800  # After so long without a call, a client's next one begins a new session.
MOST_OPEN = 8  # Clients whose stores stay open, with their caches.
STOPPING_SECONDS = 5

_LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")


class Clients:
    """An `Agent` for each client, the most recent last."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._agents: dict[Hashable, tuple[Agent, float]] = {}
        self._lock = threading.Lock()

    def call(self, key: Hashable, name: str, tool: Tool, arguments: object) -> tuple[str, bool]:
        now = time.monotonic()
        with self._lock:
            idle = [k for k, (_, seen) in self._agents.items() if now - seen > IDLE_SECONDS]
            resting = [self._agents.pop(each)[0] for each in idle]
            agent, _ = self._agents.pop(key, (Agent(), now))
            if len(self._agents) >= MOST_OPEN:
                resting.append(list(self._agents.values())[-MOST_OPEN][0])
            self._agents[key] = agent, now
        for other in resting:
            other.close()
        return agent.call(tool, arguments, name, self._folder)

    def close(self) -> None:
        for agent, _ in self._agents.values():
            agent.close()


class _TokenCheck:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] != "lifespan" and not self._has_token(Headers(scope=scope)):
            advice = "Send `Authorization: Bearer TOKEN`. The server said where its token is.\n"
            app = PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})
        await app(scope, receive, send)

    def _has_token(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_right = hmac.compare_digest(given.strip().encode(), self._token)
        return is_right and scheme.lower() == "bearer"


def serve(
    folder: str | None,
    author: str | None,
    address: str,
    other_names: Sequence[str],
    *,
    read_only: bool,
    tell: Callable[[str], None],
) -> None:
    """Serve until Ctrl-C. The project is the server's: a sandbox's paths mean nothing here."""
    project, names = project_of(folder, os.getcwd()), list(map(access.host_name, other_names))
    with Brain(project) as brain:
        root = brain.revision().root
    listener, host = access.listen(address)
    with listener, closing(Clients(project)) as clients, suppress(KeyboardInterrupt):
        token, kept_in = access.token_for(root, read_only=read_only)
        server = _server(Offer(read_only=read_only), clients, author)
        config = uvicorn.Config(
            _app(server, token, [*_LOCAL_NAMES, host, *names]),
            ws="none",
            proxy_headers=False,
            log_level="warning",
            timeout_graceful_shutdown=STOPPING_SECONDS,
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        bound, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(bound).is_loopback:
            tell("Other machines may reach this address, and nothing on it is encrypted.")
        tell(f"The bearer token is in {kept_in}")
        tell(f"Serving {root} at http://{host}:{port}{PATH}")
        uvicorn.Server(config).run([listener])


def _app(server: Server[Any], token: str, names: Sequence[str]) -> Starlette:
    hosts = [f"{name}{port}" for name in names for port in ("", ":*")]  # A forwarder's may differ.
    security = TransportSecuritySettings(
        allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
    )
    sessions = StreamableHTTPSessionManager(
        server,
        json_response=True,
        security_settings=security,
        session_idle_timeout=IDLE_SECONDS,
        max_request_body_size=offer.LARGEST_MESSAGE,
    )
    return Starlette(
        # Somna sends nothing unasked, so it has no stream for a GET to hold open.
        routes=[Route(PATH, StreamableHTTPASGIApp(sessions), methods=["POST", "DELETE"])],
        middleware=[Middleware(_TokenCheck, token=token)],
        lifespan=lambda app: sessions.run(),
    )


def _server(offered: Offer, clients: Clients, author: str | None) -> Server[Any]:
    async def handle(context: ServerRequestContext[Any, Request], params: RequestParams) -> Json:
        run = partial(clients.call, *_identity(context, author))
        asked = context.method, context.params or {}, context.protocol_version
        try:
            return await to_thread.run_sync(offered.answer, *asked, run)
        except Exception as error:
            refusal = RefusalError.of(error)
            raise MCPError(refusal.code, refusal.message, refusal.data) from None

    name, title, version = (offer.SELF[key] for key in ("name", "title", "version"))
    server: Server[Any] = Server(
        name, title=title, version=version, instructions=offered.instructions
    )
    for method in offer.METHODS:
        server.add_request_handler(method, RequestParams, handle)
    return server


def _identity(
    context: ServerRequestContext[Any, Request], author: str | None
) -> tuple[Hashable, str]:
    """What tells a client apart, and its name. A stateless one has only a name and an address."""
    request, greeting = context.request, context.session.client_params
    assert request
    own = request.query_params.get("agent") or (greeting.client_info.name if greeting else "")
    own = own[: 2 * LONGEST_NAME]
    session = request.headers.get("mcp-session-id") or (request.client and request.client.host)
    return (session, own), author or own
