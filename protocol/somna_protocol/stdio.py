"""Read and write JSON on the standard streams."""

import os
import sys
from _thread import allocate_lock
from contextlib import suppress
from typing import Any

import msgspec


def read_json(content: bytes) -> Any:
    """Decode JSON, allowing JavaScript's lone surrogates. Raises `ValueError`."""
    content = content.removeprefix(b"\xef\xbb\xbf")
    try:
        return msgspec.json.decode(content)
    except ValueError:
        import json

        return json.loads(content.decode(errors="surrogateescape"))


class Output:
    """The one way to the real stdout. Whatever else is printed, by any library, goes to stderr."""

    def __init__(self) -> None:
        sys.stdout.flush()
        self._descriptor = os.dup(sys.stdout.fileno())
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._lock = allocate_lock()

    def write(self, data: bytes) -> None:
        """Ignore a closed pipe: the client's exit also ends stdin."""
        left = memoryview(data)
        with self._lock, suppress(OSError):
            while left:
                left = left[os.write(self._descriptor, left) :]
