"""`somna mcp --http`. The whole loop over it is in `test_mcp`."""

import asyncio
import signal
import socket
import stat
from pathlib import Path

import httpx2
import pytest

from somna_protocol.mcp import http
from somna_protocol.mcp.tools import offered
from support import write

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}}
HELLO |= {"clientInfo": {"name": "raw", "version": "1"}}


def greet(server, padding="", **headers):
    sent = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO | {"x": padding}}
    usual = {"Authorization": f"Bearer {server.token}", "Accept": "application/json"}
    given = {name: value for name, value in (usual | headers).items() if value}
    return httpx2.post(server.url, json=sent, headers=given, trust_env=False).status_code


def test_it_answers_only_its_token_its_names_and_requests_of_a_fair_size(listen):
    server = listen("--allow-host", "sandbox.test")
    assert server.url.startswith("http://127.0.0.1:")
    assert greet(server) == greet(server, Host="sandbox.test:80") == 200
    assert greet(server, Origin="http://localhost:3000") == 200
    for wrong in ("", "Bearer", f"Bearer {server.token}x", f"Basic {server.token}", b"Bearer \xff"):
        assert greet(server, Authorization=wrong) == 401
    assert greet(server, Host="other.test") == 421
    assert greet(server, Origin="http://other.test") == greet(server, Origin="null") == 403
    assert (greet(server, "x" * (7 << 20)), greet(server, "x" * (8 << 20))) == (200, 413)
    server.process.terminate()
    assert server.token not in server.said + "".join(server.process.communicate(timeout=30))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
async def test_it_stops_cleanly_and_keeps_its_token(listen, stop):
    server = listen()
    token = server.token
    async with server.connect() as client:
        await client.call_tool("remember", {"text": "Kept."})
        server.process.send_signal(stop)
        assert (server.process.communicate(timeout=30), server.process.returncode) == (("", ""), 0)
    assert listen().token == token
    assert stat.S_IMODE(Path(server.kept_in).stat().st_mode) == 0o600


async def test_it_offers_what_stdio_does_and_a_reader_has_a_token_of_its_own(listen, connect):
    tokens = set()
    for flags in ((), ("--read-only",)):
        server = listen(*flags)
        tokens.add(server.token)
        async with server.connect() as remote, connect("mcp", *flags) as local:
            assert remote.instructions == local.instructions
            for listing in ("list_tools", "list_prompts", "list_resources"):
                assert await getattr(remote, listing)() == await getattr(local, listing)()
    async with server.connect() as reader:
        with pytest.raises(Exception, match="no tool 'remember'"):
            await reader.call_tool("remember", {"text": "x"})
    assert len(tokens) == 2


async def test_each_of_several_clients_has_its_name_and_its_session(brain, listen, monkeypatch):
    monkeypatch.setenv("SOMNA_MCP_TOKEN", "chosen-by-the-user")
    monkeypatch.setenv("SOMNA_SESSION", "of-the-shell")
    server = listen()

    async def work(number, name, query, mode):
        async with server.connect(name, query, mode=mode) as client:
            for n in range(3):
                await client.call_tool("remember", {"text": f"Note c{number}n{n} stands."})

    clients = [("a", "", "legacy"), ("a", "", "legacy"), ("a", "", "auto"), ("b", "", "auto")]
    clients.append(("b", "?agent=reviewer", "auto"))
    await asyncio.gather(*(work(number, *client) for number, client in enumerate(clients)))
    written = brain.list().memories
    sessions = {(memory.text[5:7], memory.by, memory.session) for memory in written}
    assert [by for _, by, _ in sorted(sessions)] == ["a", "a", "a", "b", "reviewer"]
    assert (len(written), len({memory.session for memory in written})) == (15, 5)


def test_a_session_outlasts_a_crowd_and_ends_when_idle(brain, repo, monkeypatch):
    clients, remember = http.Clients(repo), offered(read_only=False)["remember"]

    def session_of(key):
        clients.call(key, "a", remember, {"text": f"Note n{brain.list().total} stands."})
        return brain.list().memories[0].session

    first, *_ = [session_of(key) for key in range(http.MOST_OPEN + 2)]
    assert session_of(0) == first
    monkeypatch.setattr(http, "IDLE_SECONDS", -1)
    assert session_of(0) != first
    clients.close()


def test_what_keeps_it_from_starting_is_named(somna, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert (
            f"127.0.0.1:{port}. The port is in use" in somna("mcp", "--http", port, status=1).stderr
        )
    assert "HOST:PORT" in somna("mcp", "--http", "70000", status=2).stderr
    assert "no scheme" in somna("mcp", "--http", "0", "--allow-host", "a:1", status=2).stderr
    weak = somna("mcp", "--http", "0", env={"SOMNA_MCP_TOKEN": "hunter2"}, status=1).stderr
    assert ("SOMNA_MCP_TOKEN must be" in weak, "hunter2" in weak) == (True, False)
    write(tmp_path, "lacking/mcp.py", "raise ModuleNotFoundError('No module named mcp')")
    without = {"PYTHONPATH": str(tmp_path / "lacking")}
    assert "somna[http]" in somna("mcp", "--http", "0", env=without, status=1).stderr
    ping = '{"id": 1, "method": "ping"}\n'
    assert '"result":{}' in somna("mcp", env=without, stdin=ping).stdout
