"""From files to the store: what was added, edited, renamed and deleted."""

import re

from somna.api.parsing import parse
from somna.api.writes import Correct, NewMemory, RememberMany
from somna.errors import SomnaError
from somna.exchange import values
from somna.exchange.vault import edits, names, properties
from somna.exchange.vault.folder import Folder, digest
from somna.exchange.vault.pairing import Page, Pair, Pairing, unknown
from somna.exchange.vault.properties import OWN_KEYS, Properties
from somna.graph.wikilinks import Wiki
from somna.reading.versions import latest_version
from somna.reading.view import Located
from somna.store import arrivals, catalog, edges
from somna.store.records import Record
from somna.store.vaults import Entry
from somna.text.inert import excerpt
from somna.workspace import Workspace
from somna.writing import gate
from somna.writing.correct import correct, fork
from somna.writing.remember import remember_many


class Reading:
    def __init__(self, ws: Workspace, folder: Folder) -> None:
        self._ws, self._folder, self._store = ws, folder, folder.store
        self._named = {names.fold(names.stem(e.path)): e for e in folder.entries}

    def run(self, *, adopt: bool) -> None:
        folder, found = self._folder, Pairing(self._folder)
        if not (folder.entries or adopt) and (notes := sum(p.id is None for p in found.pages)):
            raise SomnaError(
                "refused",
                f"{folder.path} holds other notes ({notes:,}). `--adopt` makes them memories, and "
                "gives them front matter. `somna import` reads them, and leaves them as they are.",
            )
        found.run()
        pairs = [*found.pairs, *self._add(found.fresh)]
        self._named |= {names.fold(names.stem(pair.page.path)): pair.entry for pair in pairs}
        for pair in pairs:
            with folder.attempt(pair.page.path):
                self._take(pair)
        for entry in folder.entries:
            was_deleted, entry.deleted = entry.deleted, found.missing.get(entry.path) is entry
            entry.memory = folder.head_id(entry.memory) if entry.deleted else entry.memory
            if entry.deleted and not was_deleted and self._is_current(entry.memory):
                note = "`somna review` asks whether to forget it."
                folder.report("deleted", entry.path, entry.memory, note)

    def _add(self, pages: list[Page]) -> list[Pair]:
        folder, new = self._folder, {}
        for page in (page for page in pages if page.body):
            with folder.attempt(page.path):
                twins = catalog.by_text(self._store.db, page.body)
                if page.body in new or any(self._ws.view.shows(twin) for twin in twins):
                    raise SomnaError(
                        "refused", "Another memory has the same text. Edit or delete it."
                    )
                new[page.body] = page, self._new_memory(page)
        ids = remember_many(self._ws, RememberMany([memory for _, memory in new.values()])).ids
        pairs = []
        for (page, _), memory_id in zip(new.values(), ids, strict=True):
            folder.entries.append(entry := Entry(path=page.path, memory=memory_id))
            entry.properties = self._held(Located.read(self._store, memory_id).record)
            folder.report("added", page.path, memory_id)
            pairs.append(Pair(page, entry, None))
        return pairs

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

    def _take(self, pair: Pair) -> None:
        folder, (page, entry, former_path) = self._folder, pair
        if not page.body:
            raise SomnaError("invalid_input", "It has no text. Delete it to forget the memory.")
        base = self._base(pair)
        head = latest_version(self._ws.view, self._store, base)
        before = properties.relinked(entry.properties, folder.head_id)
        before = self._held(base) if base.id != entry.memory or not before else before
        stated = properties.of_file(page.given, self._ws.now, self._id_of)
        said = self._meant(pair, stated, before, head)
        edits.admit(edits.news(before, said))
        if page.body not in (values.body_of(base.text), values.body_of(head.text)):
            head = self._correct(page, base, head)
            entry.named = entry.named and names.name_of(head)  # An editor has it open by its name.
        if page.body == values.body_of(head.text):
            entry.memory, entry.former_id = head.id, page.id if page.id != head.id else None
        if former_path not in (None, page.path):
            is_moved = names.stem(former_path or "") == names.stem(page.path)
            entry.named = entry.named if is_moved else None
            folder.report("renamed", page.path, head.id, f"It was {former_path}.")
        if edits.edited(before, said):
            self._update(pair, head, before, said)
        entry.properties, entry.rendered = said, ""
        entry.digest = digest(folder.contents[page.path])
        if page.id == head.id and stated == said:
            folder.settled.add(page.path)

    def _base(self, pair: Pair) -> Record:
        """The version that the file was edited from. An old copy names an earlier one."""
        page, entry, former_path = pair
        named = self._folder.record(page.id) if page.id and former_path else None
        if named and (page.id != entry.former_id or page.body == values.body_of(named.text)):
            return named
        if (base := self._folder.record(entry.memory)) is None:
            raise unknown(self._folder, entry.memory)
        return base

    def _meant(
        self, pair: Pair, stated: Properties, before: Properties, head: Record
    ) -> Properties:
        """What a file is taken to say. Only `private: false` makes a private memory public."""
        page, entry, former_path = pair
        said = dict(stated)
        if former_path is None or not page.given:  # What it does not say, it does not take back.
            said = before | said
        elif not entry.properties:  # Nothing shows which side has changed.
            said = {name: value for name, value in said.items() if name not in OWN_KEYS} | before
            if page.id == head.id and (
                unlike := [n for n in edits.edited(stated, said) if n in stated]
            ):
                self._folder.report("updated", page.path, head.id, _lost("file", unlike, stated))
        elif page.id != entry.memory and page.id == entry.former_id:
            said["valid_from"] = before["valid_from"]  # The file has that of the version before.
        old, new = names.stem(former_path or page.path), names.stem(page.path)
        if old != new and old == names.name_of(head) and said.get("title", "") == head.title:
            said["title"] = new
        is_put_away = names.is_private(page.path) and not names.is_private(former_path or "")
        if is_put_away or (head.private and page.given.get("private") is not False):
            said["private"] = True
        return said

    def _update(self, pair: Pair, head: Record, before: Properties, said: Properties) -> None:
        """A memory that has ended takes only keys of the user's own."""
        held = self._held(head)
        if not self._ws.view.shows(head):
            own = {name: value for name, value in before.items() if name in OWN_KEYS}
            said = own | {name: value for name, value in said.items() if name not in OWN_KEYS}
        edits.apply(self._ws, Located(self._store, head), before, said, held)
        if pair.former_path and set(edits.edited(before, said)) & set(edits.edited(held, said)):
            note = _lost("store", edits.overruled(before, said, held), held)
            self._folder.report("updated", pair.page.path, head.id, note)

    def _correct(self, page: Page, base: Record, head: Record) -> Record:
        ws, store = self._ws, self._store
        if head is base and ws.view.shows(base):
            new_id = correct(ws, Correct(base.id, page.body)).memory.id
            self._folder.report("corrected", page.path, new_id)
        else:
            new_id = fork(ws, Located(store, base), head, page.body)
            self._folder.report("conflict", page.path, new_id, "`somna review` has it.")
        with store.locked():  # An editor may have changed a link in a file that nobody has read.
            arrivals.pass_on(store.db, base.id, new_id)
        return Located.read(store, new_id).record

    def _held(self, record: Record) -> Properties:
        touching = edges.touching(self._store.db, [record.id])
        shown = (edge for edge in touching if properties.is_shown_on(edge, record.id))
        return properties.of_memory(
            record, (e for e in shown if self._is_current(e.far_end(record.id)))
        )

    def _id_of(self, name: str) -> str:
        if entry := self._named.get(names.fold(re.sub(r"^.*/|\.md$", "", name))):
            return self._folder.head_id(entry.memory)
        if found := Wiki(self._ws.view, [self._store]).resolve(name):
            return found.record.id
        raise SomnaError("not_found", f"It links to {excerpt(name)!r}, which is no file or memory.")

    def _is_current(self, memory_id: str) -> bool:
        record = self._folder.record(memory_id)
        return record is not None and self._ws.view.shows(record)


def _lost(side: str, keys: list[str], said: Properties) -> str | None:
    listed = ", ".join(f"{key}: {excerpt(str(said.get(key)), 100)}" for key in keys)
    return f"Overruled, in the {side}: {listed}." if keys else None
