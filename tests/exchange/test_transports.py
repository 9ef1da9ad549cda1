"""Sync through real SSH and HTTP servers on loopback."""

import asyncio
import base64
import os
import shutil
import subprocess
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple

import asyncssh
import pytest
from anyio.from_thread import start_blocking_portal

from support import Cli, add, fails, git, texts, write

PASSWORD, WRONG = "sesame", "barley"


class Door(NamedTuple):
    """Git's settings for a login that is let in, and for one that is not."""

    right: dict[str, str]
    wrong: dict[str, str]
    refusal: str


class GitOverHttp(BaseHTTPRequestHandler):
    """A login in front of git's own server."""

    def do_GET(self):
        token = base64.b64encode(f"ann:{PASSWORD}".encode()).decode()
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = b"Status: 401\r\nWWW-Authenticate: Basic\r\n\r\n"
        if self.headers.get("Authorization") == f"Basic {token}":
            path, _, query = self.path.partition("?")
            request = {
                "GIT_PROJECT_ROOT": str(self.server.root),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REMOTE_USER": "ann",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            }
            command = ["git", "http-backend"]
            answer = subprocess.check_output(command, input=body, env=os.environ | request)
        head, _, content = answer.partition(b"\r\n\r\n")
        headers = BytesParser().parsebytes(head)
        self.send_response(int(headers.get("Status", "200")[:3]))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET()


@pytest.fixture
def http(team, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), GitOverHttp) as server:
        server.root = team.folder
        Thread(target=server.serve_forever, args=[0.02]).start()
        url = f"http://ann:{{}}@127.0.0.1:{server.server_port}/remote.git"
        logins = ({"remote.origin.url": url.format(word)} for word in (PASSWORD, WRONG))
        yield Door(*logins, "Authentication failed")
        server.shutdown()


@pytest.fixture
def ssh(team, tmp_path):
    """OpenSSH's client, and a server that needs no account on this machine."""
    if not shutil.which("ssh"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no ssh.")
    keys = {n: asyncssh.generate_private_key("ssh-ed25519") for n in ("host", "right", "wrong")}
    for name, key in keys.items():
        key.write_private_key(tmp_path / name)
        (tmp_path / name).chmod(0o600)
    keys["right"].write_public_key(tmp_path / "allowed")

    serving = []

    async def serve(client):
        serving.append(asyncio.current_task())
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        program = await asyncio.create_subprocess_shell(client.command, **pipes)
        await client.redirect(stdin=program.stdin, stdout=program.stdout)
        status = await program.wait()
        await client.stdout.drain()
        client.exit(status)
        await client.wait_closed()

    async def close(server):
        server.close()
        await asyncio.wait_for(asyncio.gather(*serving), 30)

    async def listen():
        allowed = {
            "server_host_keys": [keys["host"]],
            "authorized_client_keys": f"{tmp_path}/allowed",
        }
        return await asyncssh.listen("127.0.0.1", process_factory=serve, encoding=None, **allowed)

    with start_blocking_portal() as portal:
        server = portal.call(listen)
        url = f"ssh://ann@127.0.0.1:{server.get_port()}{team.remote}"
        options = f"UserKnownHostsFile {tmp_path}/hosts\nStrictHostKeyChecking no\n"
        write(tmp_path, "ssh", f"{options}BatchMode yes\nIdentitiesOnly yes\n")
        commands = (f"ssh -F {tmp_path}/ssh -i {tmp_path}/{key}" for key in ("right", "wrong"))
        logins = ({"remote.origin.url": url, "core.sshCommand": each} for each in commands)
        yield Door(*logins, "Permission denied")
        portal.call(close, server)


@pytest.mark.parametrize("transport", ["http", "ssh"])
def test_a_refused_login_and_a_refused_ref_lose_nothing(team, ann, bob, transport, request):
    door, somna = request.getfixturevalue(transport), Cli(team.folder / "ann")

    def log_in(name, settings):
        for key, value in settings.items():
            git(team.folder / name, "config", key, value)

    add(ann, "The queue is Redis")
    log_in("ann", door.wrong)
    printed = somna("sync", status=1).stderr + somna("status").stdout
    assert door.refusal in printed
    assert WRONG not in printed
    log_in("ann", door.right)
    git(team.remote, "config", "receive.hideRefs", "refs/somna")
    with fails("remote_failed", "(?s)hidden ref.*Nothing is lost"):
        ann.sync()
    git(team.remote, "config", "--unset", "receive.hideRefs")
    result = ann.sync()
    assert (result.sent, PASSWORD in repr(result), ann.status().sharing.failure) == (1, False, None)
    log_in("bob", door.right)
    bob.sync()
    assert texts(bob.list().memories) == ["The queue is Redis"]
