"""Long work that is more than one transaction, and must not run twice at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from somna.errors import SomnaError
from somna.store import connection
from somna.store.database import Store

PATIENCE_SECONDS = 600


@contextmanager
def alone(store: Store, work: str) -> Iterator[None]:
    if not store.writable:
        raise connection.read_only(store.path)
    try:
        with FileLock(store.path.with_name(f"{work}.lock"), PATIENCE_SECONDS, mode=0o600):
            yield
    except Timeout:
        raise SomnaError("store_busy", f"Another `somna {work}` is still running.") from None
