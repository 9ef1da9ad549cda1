"""From the store to files: one for each current memory, written only if it would differ."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from somna.documents import Document
from somna.errors import SomnaError
from somna.exchange.vault import names, properties
from somna.exchange.vault.folder import Folder, digest
from somna.reading.selection import Selection
from somna.reading.versions import latest_version
from somna.reading.view import View
from somna.store import catalog, edges, events, log
from somna.store.database import Store
from somna.store.edges import Edge
from somna.store.records import Record
from somna.store.vaults import Entry
from somna.text import frontmatter
from somna.workspace import Workspace


def write(ws: Workspace, folder: Folder) -> int:
    """Return how many memories have a file."""
    with folder.store.reading():
        records, leaving = _assign(ws.view, folder)
        links: dict[str, list[Edge]] = defaultdict(list)
        for edge in edges.touching(folder.store.db, records):
            for end in (edge.source, edge.target):
                if properties.is_shown_on(edge, end):
                    links[end].append(edge)
    for entry in leaving:
        with folder.attempt(entry.path):
            if entry.path in folder.contents:
                _document(folder, entry.path).delete()
                folder.report("removed", entry.path, entry.memory)
            folder.entries.remove(entry)
    moves = _place(folder, records)
    stems = {i: names.stem(moves.get(i, entry.path)) for i, (_, entry) in records.items()}
    advance = ws.progress("Writing")
    for done, (record, entry) in enumerate(records.values(), 1):
        if entry.path not in folder.frozen and not entry.deleted:
            ends = ((edge, records.get(edge.far_end(record.id))) for edge in links[record.id])
            shown = [edge for edge, far in ends if far and (record.private or not far[0].private)]
            with folder.attempt(moves.get(record.id, entry.path)):
                _write(folder, record, entry, shown, stems, moves.get(record.id, entry.path))
        advance(done, len(records))
    folder.entries[:] = [entry for entry in folder.entries if entry.path]
    return sum(bool(entry.path) and not entry.deleted for _, entry in records.values())


def page(record: Record, said: properties.Properties, stem_of: Callable[[str], str]) -> str:
    shown = {"id": record.id} | properties.relinked(said, lambda end: f"[[{stem_of(end)}]]")
    shown |= {"by": record.by} | ({"source_project": record.project} if record.project else {})
    return frontmatter.join(shown, record.text)


def _assign(view: View, folder: Folder) -> tuple[dict[str, tuple[Record, Entry]], list[Entry]]:
    """Each memory that is to have a file, with its entry; and the entries that are done with."""
    store = folder.store
    current = {record.id: record for record in Selection(view).newest(store.db)[::-1]}
    records, leaving = {}, []
    for entry in sorted(folder.entries, key=lambda entry: entry.memory not in current):
        head = current.get(entry.memory)
        for old in () if head else catalog.by_ids(store.db, [entry.memory]).values():
            head = latest_version(view, store, old)
            if head.id not in current and view.state(head) != "pending":
                earlier = catalog.by_ids(store.db, _earlier(store, old)).values()
                rivals = (latest_version(view, store, record) for record in earlier)
                head = next((rival for rival in rivals if rival.id in current), None)
        if head and head.id not in records:
            records[head.id] = head, entry
        elif entry.path not in folder.frozen:
            leaving.append(entry)
    for record in (record for record in current.values() if record.id not in records):
        folder.entries.append(entry := Entry(path="", memory=record.id))
        records[record.id] = record, entry
    return records, leaving


def _earlier(store: Store, record: Record) -> list[str]:
    """What an undone correction had replaced. Its file goes back to that."""
    said = log.mentioning(store.db, record.id)
    return [
        e.subject for e in said if e.type == events.MemorySuperseded.type and e.other == record.id
    ]


def _place(folder: Folder, records: dict[str, tuple[Record, Entry]]) -> dict[str, str]:
    """The new paths. A name that Somna gave follows the memory; one that a person gave stays."""
    paths = (*folder.frozen, *(entry.path for entry in folder.entries))
    taken = {names.fold(names.stem(path)) for path in paths}
    taken |= {names.fold(names.stem(p)) for p in folder.contents if (folder.path / p).exists()}
    moves = {}
    for record, entry in records.values():
        if entry.path in folder.frozen or entry.deleted:
            continue
        parent, _, file = entry.path.rpartition("/")
        wanted = names.name_of(record)
        if not entry.path or (entry.named and names.fold(entry.named) != names.fold(wanted)):
            file, entry.named = f"{names.free_name(record, taken)}.md", wanted
            taken.add(names.fold(names.stem(file)))
        if record.private != names.is_private(entry.path):
            parent = names.PRIVATE if record.private else ""
        if (path := f"{parent}/{file}".lstrip("/")) != entry.path:
            moves[record.id] = path
    return moves


def _write(
    folder: Folder,
    record: Record,
    entry: Entry,
    links: list[Edge],
    stems: dict[str, str],
    path: str,
) -> None:
    said = properties.of_memory(record, links)
    text = page(record, said, stems.__getitem__)
    rendered = digest(text.encode())
    is_unchanged = entry.memory == record.id and entry.properties == said
    is_in_step = is_unchanged and entry.path in folder.settled
    if path != entry.path or not (is_in_step or rendered in (entry.rendered, entry.digest)):
        if names.is_private(path):
            _hide_from_git(folder.path / names.PRIVATE)
        old = _document(folder, entry.path) if entry.path else None
        _document(folder, path).write(text, 0o600 if record.private else 0o666)
        if old and path != entry.path:
            old.delete()
        folder.report("written", path, record.id)
        entry.digest = rendered
    entry.former_id = entry.former_id if entry.memory == record.id else None
    entry.path, entry.memory, entry.properties, entry.rendered = path, record.id, said, rendered


def _document(folder: Folder, path: str) -> Document:
    """As it was read, so that an edit since then is not written over."""
    file = folder.path / path
    if file.resolve() != file:
        raise SomnaError("refused", "A link leads it out of its place in the vault.")
    return Document(file, folder.contents.get(path), "", b"")


def _hide_from_git(private: Path) -> None:
    if not private.is_symlink() and not (private / ".gitignore").is_symlink():
        private.mkdir(0o700, exist_ok=True)
        if not (private / ".gitignore").exists():
            (private / ".gitignore").write_bytes(b"*\n")
