"""Run a program on a pseudo-terminal, and note when each thing that it prints arrives."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a]*\a)")


class Terminal:
    def __init__(
        self, command: Sequence[str | Path], folder: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self._screen, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.printed = b""
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            command,
            cwd=folder,
            env={**inherited, "TERM": "xterm-256color", "NO_COLOR": "", **(env or {})},
            stdin=device,
            stdout=device,
            stderr=device,
        )
        os.close(device)
        self._chunks: list[tuple[float, bytes]] = []

    def type(self, keys: str) -> None:
        self._chunks.clear()
        os.write(self._screen, keys.encode())

    def read(self, seconds: float) -> bool:
        """Take what comes first within that time; false if nothing does."""
        try:
            ready = select.select([self._screen], [], [], seconds)[0]
            chunk = os.read(self._screen, 1 << 16) if ready else b""
        except OSError:  # The program has ended.
            return False
        self._chunks.append((time.monotonic(), chunk))
        self.printed += chunk
        return bool(chunk)

    def arrival(self, words: str, after: float = 0.0) -> float | None:
        """When the words came, since the last keys."""
        seen = b""
        for moment, chunk in self._chunks:
            seen += chunk if moment > after else b""
            if words in _ESCAPE.sub("", seen.decode(errors="replace")):
                return moment
        return None

    def wait_for(self, words: str) -> float:
        deadline = time.monotonic() + 60
        while (moment := self.arrival(words)) is None:
            if not self.read(1) and (
                self.process.poll() is not None or time.monotonic() > deadline
            ):
                raise TimeoutError(f"No {words!r} in {self.printed[-2000:]!r}")
        return moment

    def close(self) -> int:
        """Quit as a user would."""
        try:
            self.type("\x11")
            while self.read(60):
                pass
            return self.process.wait(60)
        finally:
            self.process.kill()
            os.close(self._screen)
