"""A client for `somna lsp` that shares no code with it. The tests use it too."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

Message = dict[str, Any]
PATIENCE_SECONDS = 60


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Client:
    def __init__(self, folder: Path, *flags: str, env: Mapping[str, str] | None = None) -> None:
        self.process = subprocess.Popen(
            [Path(sys.executable).with_name("somna"), "lsp", *flags],
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.inbox: list[Message] = []
        self.errors = b""
        self._ids = count(1)
        self._arrived = threading.Condition()
        self._readers = [threading.Thread(target=f) for f in (self._read, self._read_errors)]
        for reader in self._readers:
            reader.start()

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, **fields: object) -> None:
        self.write(frame(json.dumps({"jsonrpc": "2.0", **fields}).encode()))

    def notify(self, method: str, **params: object) -> None:
        self.send(method=method, params=params)

    def ask(self, method: str, **params: object) -> int:
        request_id = next(self._ids)
        self.send(id=request_id, method=method, params=params)
        return request_id

    def answer(self, request_id: object) -> Message:
        return self.take(lambda m: "method" not in m and m["id"] == request_id)

    def call(self, method: str, **params: object) -> Any:
        answer = self.answer(self.ask(method, **params))
        assert "result" in answer, answer
        return answer["result"]

    def told(self, method: str, is_wanted: Callable[[Any], object] = bool) -> Any:
        """The parameters of the first such notification or request of the server's."""
        return self.take(lambda m: m.get("method") == method and is_wanted(m["params"]))["params"]

    def take(self, is_wanted: Callable[[Message], object]) -> Message:
        with self._arrived:
            found = self._arrived.wait_for(
                lambda: next(filter(is_wanted, self.inbox), None), PATIENCE_SECONDS
            )
            assert found, (self.inbox, self.errors)
            self.inbox.remove(found)
            return found

    def close(self) -> int:
        """End its input, and return its exit status."""
        assert self.process.stdin
        try:
            self.process.stdin.close()
            return self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()
            for reader in self._readers:
                reader.join()

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as stream:
            while header := stream.readline():
                length = int(header.removeprefix(b"Content-Length: "))
                assert stream.readline() == b"\r\n"
                message = json.loads(stream.read(length).decode())
                if "id" in message and "method" in message:
                    with suppress(OSError, ValueError):
                        self.send(
                            id=message["id"],
                            result={"success": True}
                            if "uri" in (message.get("params") or {})
                            else None,
                        )
                with self._arrived:
                    self.inbox.append(message)
                    self._arrived.notify_all()

    def _read_errors(self) -> None:
        assert self.process.stderr
        with self.process.stderr as stream:
            self.errors = stream.read()
