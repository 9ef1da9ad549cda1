"""Take a purged memory out of its store's vaults: its file, and the links to it."""

import re
from collections.abc import Iterator
from pathlib import Path

from somna.documents import Document
from somna.errors import SomnaError
from somna.exchange import files
from somna.exchange.locks import alone
from somna.exchange.vault import names, writing
from somna.exchange.vault.folder import LARGEST_BYTES, digest
from somna.store import catalog, vaults
from somna.store.database import Store
from somna.store.vaults import Entry


def withdraw(store: Store, memory_id: str) -> Iterator[str]:
    """Says what is left. The entries go last, so that a purge that was cut short finds them."""
    with alone(store.path, "vault"):
        for vault in vaults.folders(store.db):
            entries = vaults.entries(store.db, vault)
            own = [entry for entry in entries if entry.memory == memory_id]
            if own and not vault.is_dir():
                yield f"The vault {vault} is gone. If you moved it, it still has the memory."
            elif own:
                stems = {entry.memory: names.stem(entry.path) for entry in entries}
                for entry in entries:
                    if entry.memory == memory_id or vaults.unlink(entry, memory_id):
                        _renew(store, vault, entry, stems)
                yield from _left(vault, memory_id, own)
        with store.locked():
            vaults.release(store.db, memory_id)


def _renew(store: Store, vault: Path, entry: Entry, stems: dict[str, str]) -> None:
    """Write a file as its entry now has it, or delete it with its memory. An edited one stays."""
    file = vault / entry.path
    try:
        document = Document.read(file)
        if document.path != file or digest(document.content or b"") != entry.digest:
            return
        if records := list(catalog.by_ids(store.db, [entry.memory]).values()):
            text = writing.page(records[0], entry.properties, lambda end: stems.get(end, end))
            document._replace(mark=b"").write(text)
            entry.digest = entry.rendered = digest(text.encode())
            with store.locked():
                vaults.put(store.db, vault, entry)
        else:
            document.delete()
    except (SomnaError, OSError):
        return  # `_left` names it.


def _left(vault: Path, memory_id: str, own: list[Entry]) -> Iterator[str]:
    paths = {vault / entry.path for entry in own}
    stems = "|".join(re.escape(names.fold(path.stem)) for path in paths)
    wanted = re.compile(rf"{memory_id}|\[\[(?:[^\[\]\n]*/)?(?:{stems})(?:\.md)?[]|#]")
    for file in files.notes_under(vault):
        try:
            is_note = file.is_file() and file.stat().st_size <= LARGEST_BYTES
            text = file.read_bytes().decode(errors="replace") if is_note else ""
        except OSError:
            yield f"{file} cannot be read, and may still have the memory or a link to it."
            continue
        if file in paths:
            yield f"{file} was edited since the last `somna vault`, so it is still there."
        elif wanted.search(names.fold(text)):
            yield f"{file} still has the memory, or a link to it. Edit or delete it."
