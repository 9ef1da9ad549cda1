"""From files to the store: what was added, edited, renamed and deleted."""

import re
from typing import Any, NamedTuple

from somna.api.parsing import parse
from somna.api.writes import Correct, NewMemory, RememberMany
from somna.errors import SomnaError
from somna.exchange import files, values
from somna.exchange.vault import edits, names, properties
from somna.exchange.vault.folder import Folder, digest
from somna.exchange.vault.properties import Properties
from somna.memory.lookup import Located, latest_version
from somna.memory.wikilinks import Wiki
from somna.store import catalog, edges, events, log
from somna.store.edges import CONFLICTS_WITH
from somna.store.records import Record
from somna.store.vaults import Entry
from somna.text import frontmatter
from somna.text.inert import excerpt
from somna.workspace import Workspace
from somna.writing import gate
from somna.writing.correct import correct
from somna.writing.encoding import Encoded
from somna.writing.remember import remember_many

_ID = re.compile(r"\d[0-9a-z]{9}")
_INHERITED = "kind title aliases tags pinned private confidence importance project fields"


class Page(NamedTuple):
    path: str
    id: str | None
    given: dict[str, Any]
    body: str


class Reading:
    def __init__(self, ws: Workspace, folder: Folder) -> None:
        self._ws, self._folder, self._store = ws, folder, folder.store
        self._named = {names.fold(names.stem(e.path)): e for e in folder.entries}

    def run(self, *, adopt: bool) -> None:
        folder = self._folder
        is_new, contents = not folder.entries, folder.contents
        untouched = {
            e.path for e in folder.entries if digest(contents.get(e.path, b"")) == e.digest
        }
        pages = []
        for path in (path for path in contents if path not in untouched):
            with folder.attempt(path):
                pages.append(_page(path, contents[path]))
        if is_new and not adopt and (notes := sum(page.id is None for page in pages)):
            raise SomnaError(
                "refused",
                f"{folder.path} holds other notes ({notes:,}). `--adopt` makes them memories, and "
                "gives them front matter. `somna import` reads them, and leaves them as they are.",
            )
        present = untouched | folder.frozen
        missing = {entry.path: entry for entry in folder.entries if entry.path not in present}
        paired, fresh = self._pair(pages, missing)
        paired += self._add(fresh)
        self._named |= {names.fold(names.stem(page.path)): entry for page, entry, _ in paired}
        for page, entry, origin in paired:
            with folder.attempt(page.path):
                self._take(page, entry, origin)
        for entry in folder.entries:
            was_deleted, entry.deleted = entry.deleted, missing.get(entry.path) is entry
            entry.memory = self._head_id(entry.memory) if entry.deleted else entry.memory
            if entry.deleted and not was_deleted and self._is_current(entry.memory):
                note = "`somna review` asks whether to forget it."
                folder.report("deleted", entry.path, entry.memory, note)

    def _pair(
        self, pages: list[Page], missing: dict[str, Entry]
    ) -> tuple[list[tuple[Page, Entry, str]], list[Page]]:
        """Give each page its entry, which leaves `missing`. A copy of a file is a new file."""
        folder, paired, fresh = self._folder, [], []
        by_head = {self._head_id(entry.memory): entry for entry in missing.values()}
        by_path, was_at = dict(missing), {id(entry): path for path, entry in missing.items()}
        filed = {self._head_id(entry.memory) for entry in folder.entries} if pages else set()
        for page in sorted(pages, key=lambda page: (page.id is None, page.path not in by_path)):
            at_path = by_path.get(page.path)
            is_own = at_path and page.id in (None, at_path.memory, at_path.former_id)
            entry = at_path if is_own else by_head.get(self._head_id(page.id or ""))
            if entry and missing.pop(was_at[id(entry)], None):
                paired.append((page, entry, entry.path))
                entry.path = page.path
            elif page.id is None or self._head_id(page.id) in filed:
                fresh.append(page)
            elif self._record(page.id):
                folder.entries.append(entry := Entry(path=page.path, memory=page.id))
                filed.add(self._head_id(page.id))
                paired.append((page, entry, page.path))
            else:
                with folder.attempt(page.path):
                    raise self._unknown(page.id)
        for path in missing.keys() & folder.contents.keys():
            folder.entries.remove(
                missing.pop(path)
            )  # Another took its place, so it gets a new one.
        return paired, fresh

    def _add(self, pages: list[Page]) -> list[tuple[Page, Entry, str]]:
        folder, new = self._folder, {}
        for page in (page for page in pages if page.body):
            with folder.attempt(page.path):
                twins = [
                    r.id
                    for r in catalog.by_text(self._store.db, page.body)
                    if r.is_current(self._ws.now)
                ]
                if twins or page.body in new:
                    raise SomnaError(
                        "refused", "Another memory says just this. Edit it, or delete it."
                    )
                new[page.body] = page, self._new_memory(page)
        ids = remember_many(self._ws, RememberMany([memory for _, memory in new.values()])).ids
        paired = []
        for (page, _), memory_id in zip(new.values(), ids, strict=True):
            folder.entries.append(entry := Entry(path=page.path, memory=memory_id))
            entry.properties = self._held(Located.read(self._store, memory_id).record)
            folder.report("added", page.path, memory_id)
            paired.append((page, entry, ""))
        return paired

    def _new_memory(self, page: Page) -> NewMemory:
        said = properties.of_file(page.given, self._ws.now, lambda name: "")
        edits.admit(said)
        stem = names.stem(page.path)
        params = {
            "text": page.body,
            "scope": self._store.scope,
            "title": said.get("title") or (None if re.fullmatch(r"Untitled[ \d]*", stem) else stem),
            "kind": said.get("kind") or values.kind_of_note(page.body),
            "tags": said.get("tags"),
            "private": said.get("private") or names.is_private(page.path),
        }
        gate.admit(memory := parse(params, NewMemory), stored=True)
        return memory

    def _take(self, page: Page, entry: Entry, former_path: str) -> None:
        """`former_path` is empty for a file that has just been added."""
        folder = self._folder
        is_stale_copy = former_path and page.id not in (None, entry.memory, entry.former_id)
        base = self._record(page.id if is_stale_copy and page.id else entry.memory)
        if base is None:
            raise self._unknown(entry.memory)
        if not page.body:
            raise SomnaError("invalid_input", "It has no text. Delete it to forget the memory.")
        head = latest_version(self._store, base)
        before = properties.relinked(entry.properties, self._head_id) or self._held(head)
        said = self._said(page, entry, before, former_path, head)
        edits.admit(said)
        action = None
        if page.body not in (values.body_of(base.text), values.body_of(head.text)):
            action, head = self._correct(page, base, head)
        if page.body == values.body_of(head.text):
            entry.former_id = page.id if page.id != head.id else None
            entry.memory = head.id
        if action:
            folder.report(
                action,
                page.path,
                head.id,
                "`somna review` has both." * (action == "conflict") or None,
            )
        if former_path and former_path != page.path:
            entry.named = entry.named if names.stem(former_path) == names.stem(page.path) else None
            folder.report("renamed", page.path, head.id, f"It was {former_path}.")
        if head.is_current(self._ws.now) and edits.edited(before, said):
            held = self._held(head)
            edits.apply(self._ws, Located(self._store, head), before, said, held)
            both = edits.overruled(before, said, held) if not action else []
            lost = ", ".join(f"{name} was {excerpt(str(held.get(name)), 60)!r}" for name in both)
            if former_path and edits.edited(held, said):
                folder.report(
                    "updated", page.path, head.id, (lost and f"In the store, {lost}.") or None
                )
        entry.properties, entry.digest = said, digest(folder.contents[page.path])
        entry.rendered = ""
        if page.id == head.id and self._said_plainly(page) == said:
            folder.settled.add(page.path)

    def _said(
        self, page: Page, entry: Entry, before: Properties, former_path: str, head: Record
    ) -> Properties:
        said = self._said_plainly(page)
        if not former_path or not page.given:  # What it does not say, it does not take back.
            said = before | said
        elif not entry.properties:  # Nothing shows which side has changed, so the store's stands.
            said = {k: v for k, v in said.items() if k not in properties.OWN_KEYS} | before
        old, new = names.stem(former_path), names.stem(page.path)
        if (
            old != new
            and head.title
            and old == names.name_of(head)
            and said.get("title") == head.title
        ):
            said["title"] = new
        if former_path and names.is_private(page.path) and not names.is_private(former_path):
            said["private"] = True
        return said

    def _said_plainly(self, page: Page) -> Properties:
        return properties.of_file(page.given, self._ws.now, self._id_of)

    def _correct(self, page: Page, base: Record, head: Record) -> tuple[str, Record]:
        """If the store has moved on too, the file's text stands beside it until someone decides."""
        ws, store = self._ws, self._store
        gate.admit(request := Correct(base.id, page.body), stored=True)
        if head is base and base.is_current(ws.now):
            return "corrected", Located.read(store, correct(ws, request).memory.id).record
        is_contested = head.is_current(ws.now)
        kept = {name: getattr(head, name) for name in _INHERITED.split()}
        recorded = events.MemoryRecorded(
            text=page.body, valid_from=ws.now, pending=not is_contested, **kept
        )
        encoded = Encoded(ws, [(head.title, page.body)])
        with ws.writing(store) as writers:
            writers[store].emit(recorded, new_id := events.new_id())
            if is_contested:
                writers[store].emit(
                    events.MemorySuperseded(valid_to=max(ws.now, base.valid_from)), base.id, new_id
                )
                ends = edges.ends(head.id, new_id, CONFLICTS_WITH)
                writers[store].emit(events.EdgeFound(relation=CONFLICTS_WITH), *ends)
            encoded.store(new := Located.read(store, new_id))
        return "conflict", new.record

    def _held(self, record: Record) -> Properties:
        touching = edges.touching(self._store.db, [record.id])
        shown = (edge for edge in touching if properties.is_shown_on(edge, record.id))
        return properties.of_memory(
            record, (e for e in shown if self._is_current(e.far_end(record.id)))
        )

    def _id_of(self, name: str) -> str:
        if entry := self._named.get(names.fold(re.sub(r"^.*/|\.md$", "", name))):
            return self._head_id(entry.memory)
        if found := Wiki([self._store], self._ws.now).resolve(name):
            return found.record.id
        raise SomnaError("not_found", f"It links to {excerpt(name)!r}, which is no file or memory.")

    def _record(self, memory_id: str) -> Record | None:
        return next(iter(catalog.by_ids(self._store.db, [memory_id]).values()), None)

    def _is_current(self, memory_id: str) -> bool:
        record = self._record(memory_id)
        return record is not None and record.is_current(self._ws.now)

    def _head_id(self, memory_id: str) -> str:
        record = self._record(memory_id)
        return latest_version(self._store, record).id if record else memory_id

    def _unknown(self, memory_id: str) -> SomnaError:
        if memory_id in log.purged(self._store.db):
            return SomnaError("not_found", "Its memory was purged. Delete the file.")
        advice = "Run `somna sync`; or take out its `id` to make it a new memory."
        return SomnaError("not_found", f"This store has no memory {memory_id}. {advice}")


def _page(path: str, content: bytes) -> Page:
    text = files.as_text(content)
    if frontmatter.is_unclosed(text):
        raise SomnaError("invalid_input", "Its front matter has no closing `---`.")
    given, body = frontmatter.split(text)
    stated = str(given.get("id") or "").zfill(10 * isinstance(given.get("id"), int))
    if stated and not _ID.fullmatch(stated):
        given["source_id"] = given.pop("id")
    return Page(path, stated if _ID.fullmatch(stated) else None, given, values.body_of(body))
