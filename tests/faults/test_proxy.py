"""`model pull` behind a SOCKS proxy."""

import os
import socketserver
import threading

import pytest


class Proxy(socketserver.StreamRequestHandler):
    """Speaks SOCKS 5, and then answers in the hub's place that it has no such file."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        self.rfile.read(10)
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        self.server.requests.append(self.rfile.readline())
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\n")


@pytest.fixture
def proxy(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.TCPServer(("127.0.0.1", 0), Proxy) as server:
        server.requests, server.address = [], f"127.0.0.1:{server.server_address[1]}"
        monkeypatch.setenv("HF_ENDPOINT", f"http://{server.address}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_the_download_goes_through_it(somna, proxy):
    error = somna.error("model", "pull", "a/b", env={"ALL_PROXY": f"socks5://{proxy.address}"})
    assert proxy.requests[0].startswith(b"HEAD /a/b/")
    assert "it has neither" in error["message"]


def test_another_kind_is_refused_with_those_that_work(somna, proxy):
    error = somna.error("model", "pull", "a/b", env={"ALL_PROXY": f"socks://{proxy.address}"})
    assert "socks5://" in error["message"]
