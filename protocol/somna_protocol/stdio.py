"""The one way to the real stdout. Whatever else is printed, by any library, goes to stderr."""

import os
import sys
from _thread import allocate_lock


class Output:
    def __init__(self) -> None:
        sys.stdout.flush()
        self._descriptor = os.dup(sys.stdout.fileno())
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._lock = allocate_lock()

    def write(self, data: bytes) -> None:
        """A client that has gone is no error: its end of stdin closes too."""
        left = memoryview(data)
        with self._lock:
            try:
                while left:
                    left = left[os.write(self._descriptor, left) :]
            except OSError:
                pass
