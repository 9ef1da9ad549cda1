"""Work out which memory each changed file stands for."""

from typing import Any, NamedTuple

from somna.errors import SomnaError
from somna.exchange import files, values
from somna.exchange.vault.folder import Folder, digest
from somna.store import log
from somna.store.events import is_id
from somna.store.vaults import Entry


class Page(NamedTuple):
    path: str
    id: str | None
    given: dict[str, Any]
    body: str


class Pair(NamedTuple):
    page: Page
    entry: Entry
    former_path: str | None  # `None` for a file that has just been added.


class Pairing:
    """A copy of a file is a new file. What is left `missing` was deleted."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        contents = folder.contents
        untouched = {
            e.path for e in folder.entries if digest(contents.get(e.path, b"")) == e.digest
        }
        self.pages: list[Page] = []
        for path in (path for path in contents if path not in untouched):
            with folder.attempt(path):
                self.pages.append(_page(path, contents[path]))
        present = untouched | folder.frozen
        self.missing = {entry.path: entry for entry in folder.entries if entry.path not in present}
        self.pairs: list[Pair] = []
        self.fresh: list[Page] = []

    def run(self) -> None:
        folder, by_path = self._folder, dict(self.missing)
        path_of = {folder.head_id(entry.memory): path for path, entry in by_path.items()}
        filed = {folder.head_id(entry.memory) for entry in folder.entries if self.pages}
        for page in sorted(self.pages, key=lambda p: (p.id is None, p.path not in by_path)):
            there, head = by_path.get(page.path), folder.head_id(page.id or "")
            is_own = there and page.id in (None, there.memory, there.former_id)
            if entry := self.missing.pop(page.path if is_own else path_of.get(head, ""), None):
                self.pairs.append(Pair(page, entry, entry.path))
                entry.path = page.path
            elif page.id is None or (page.id == head and head in filed):
                self.fresh.append(page)
            else:
                with folder.attempt(page.path):
                    self._meet(page, page.id, has_file=head in filed)
                    filed.add(head)
        for path in self.missing.keys() & folder.contents.keys():
            folder.entries.remove(self.missing.pop(path))  # Another took its place.

    def _meet(self, page: Page, memory_id: str, *, has_file: bool) -> None:
        """A file that has an id, and that Somna did not know of."""
        folder = self._folder
        if (record := folder.record(memory_id)) is None:
            raise unknown(folder, memory_id)
        if has_file and page.body == values.body_of(record.text):
            message = f"It is an earlier version of {folder.head_id(memory_id)}. Delete it."
            raise SomnaError("refused", message)
        folder.entries.append(entry := Entry(path=page.path, memory=memory_id))
        self.pairs.append(Pair(page, entry, page.path))


def unknown(folder: Folder, memory_id: str) -> SomnaError:
    if memory_id in log.purged(folder.store.db):
        return SomnaError("not_found", "Its memory was purged. Delete the file.")
    advice = "Run `somna sync`; or take out its `id` to make it a new memory."
    return SomnaError("not_found", f"This store has no memory {memory_id}. {advice}")


def _page(path: str, content: bytes) -> Page:
    given, body = files.as_note(files.as_text(content))
    stated = str(given.get("id") or "")
    if stated and not is_id(stated):
        given["source_id"] = given.pop("id")
    return Page(path, stated if is_id(stated) else None, given, values.body_of(body))
