"""Long work that is more than one transaction, and must not run twice at once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from somna.errors import SomnaError
from somna.store import connection

PATIENCE_SECONDS = 600


@contextmanager
def alone(store_file: Path, work: str) -> Iterator[None]:
    if not os.access(store_file.parent, os.W_OK):
        raise connection.read_only(store_file)
    try:
        with FileLock(store_file.with_name(f"{work}.lock"), PATIENCE_SECONDS, mode=0o600):
            yield
    except Timeout:
        raise SomnaError("store_busy", f"Another `somna {work}` is still running.") from None
