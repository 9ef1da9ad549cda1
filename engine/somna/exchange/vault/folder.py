"""A vault during one pass: its files, what they held before, and what has been done."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

from msgspec.structs import replace

from somna.api.results import VaultChange
from somna.errors import SomnaError, cause_of
from somna.exchange import files
from somna.reading.versions import latest_version
from somna.reading.view import View
from somna.store import catalog, vaults
from somna.store.database import Store
from somna.store.records import Record

LARGEST_BYTES = 2 << 20


class Folder:
    def __init__(self, view: View, path: Path, store: Store) -> None:
        self._view, self.path, self.store = view, path, store
        self._before = {entry.path: entry for entry in vaults.entries(store.db, path)}
        self.entries = [replace(entry) for entry in self._before.values()]
        self.changes: list[VaultChange] = []
        self.frozen: set[str] = set()  # Files that could not be taken in. They are left alone.
        self.contents: dict[str, bytes] = {}
        self.settled: set[str] = set()  # Files that were edited, and have been taken in.
        for file in files.notes_under(path):
            with self.attempt(name := file.relative_to(path).as_posix()):
                self.contents[name] = _read(file, name)

    def record(self, memory_id: str) -> Record | None:
        return next(iter(catalog.by_ids(self.store.db, [memory_id]).values()), None)

    def head_id(self, memory_id: str) -> str:
        record = self.record(memory_id)
        return latest_version(self._view, self.store, record).id if record else memory_id

    def report(
        self, action: str, path: str, memory_id: str | None, note: str | None = None
    ) -> None:
        shown = path.encode(errors="replace").decode()
        self.changes.append(VaultChange(action=action, path=shown, id=memory_id, note=note))

    @contextmanager
    def attempt(self, path: str) -> Iterator[None]:
        try:
            yield
        except (SomnaError, OSError) as error:
            if isinstance(error, SomnaError) and error.code.startswith("store_"):
                raise
            self.frozen.add(path)
            self.report("skipped", path, None, cause_of(error))

    def save(self) -> None:
        now = {entry.path: entry for entry in self.entries}
        if now != self._before:
            with self.store.locked():
                for path in self._before.keys() - now.keys():
                    vaults.drop(self.store.db, self.path, path)
                for entry in (e for path, e in now.items() if self._before.get(path) != e):
                    vaults.put(self.store.db, self.path, entry)
            self._before = {path: replace(entry) for path, entry in now.items()}


def digest(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()


def _read(file: Path, name: str) -> bytes:
    if not name.isprintable():
        raise SomnaError("invalid_input", "Its name is not plain UTF-8 text.")
    if file.is_symlink() or not file.is_file():
        raise SomnaError("refused", "It is a link, or no regular file.")
    if file.stat().st_size > LARGEST_BYTES:
        raise SomnaError("too_large", "It is too large for a memory. Split it.")
    return file.read_bytes()
