"""The one way in for a memory written in this copy. Every check on them belongs in this file.

    with admitting(ws, [draft], store) as admission:
        admission.admit(store, draft, event)

The slow steps run before the write lock is taken: the gate, finding anchors and the work that it
is bound to, and encoding. Under the lock, `admit` looks for a duplicate and logs the memory. When
the block ends, the vectors are stored, and the new memories are checked for contradictions.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from threading import Event, Thread
from typing import TYPE_CHECKING

import msgspec

from somna.api.base import DOCUMENTS, Scope
from somna.api.writes import NewMemory
from somna.encoder.files import ModelFiles
from somna.encoder.passages import passage
from somna.reading.view import Located, View
from somna.recall.advice import advise_on_model
from somna.store import catalog, events, vectors
from somna.store.database import Store, Writer
from somna.store.records import Record
from somna.text.places import Place
from somna.text.secrets import find_new_secret
from somna.workspace import Workspace
from somna.writing import anchoring, binding, clashes, gate
from somna.writing.anchoring import Held

if TYPE_CHECKING:
    from somna.encoder.model import Encoder


class Draft(msgspec.Struct, eq=False):
    """What is known of a new memory before the write lock is taken."""

    text: str
    title: str | None
    scope: Scope
    places: Sequence[Place] = ()  # The anchors that the caller gave.
    cited: Sequence[Place] = ()
    earlier: Record | None = None  # The version that it replaces, whose anchors it may inherit.
    anchors: Held | None = None  # `admitting` finds them, unless the caller has.
    vector: bytes | None = None
    everywhere: bool = False  # It holds on every branch. If not, `admitting` finds its `work`.
    work: events.Work | None = None


class Admission:
    def __init__(
        self, view: View, writers: dict[Store, Writer], basis: events.Basis | None
    ) -> None:
        self.writers = writers
        self.conflicting: list[str] = []  # Ids that contradict another. Set when the block ends.
        self._view, self._basis = view, basis
        self._drafts: dict[Store, dict[str, Draft]] = {store: {} for store in writers}

    def admit(
        self,
        store: Store,
        draft: Draft,
        event: events.MemoryRecorded,
        reuse: Callable[[Record], bool] | None = None,
        session: str | None = None,
    ) -> tuple[Record, bool]:
        """Log a memory, and return it with whether it is new.

        If another memory has the same text, and `reuse` accepts it, that one is returned instead.
        """
        duplicate = _find_duplicate(self._view, self.writers[store], event) if reuse else None
        if duplicate and reuse and reuse(duplicate) and self._can_succeed(duplicate, draft):
            work = (draft.earlier and draft.work) or duplicate.work
            binding.rebind(self.writers[store], duplicate, None if draft.everywhere else work)
            return self.attach(store, draft, duplicate.id), False
        if store.scope == "project":
            event = msgspec.structs.replace(event, basis=self._basis)
        self.writers[store].emit_admitted(event, memory_id := events.new_id(), None, session)
        if draft.work and event.kind not in DOCUMENTS:
            self.writers[store].emit(events.MemoryBound(work=draft.work), memory_id)
        return self.attach(store, draft, memory_id), True

    def attach(self, store: Store, draft: Draft, memory_id: str) -> Record:
        """Give a stored memory the draft's anchors and vector, and have it checked."""
        anchoring.hold(self.writers[store], memory_id, draft.anchors or [])
        self._drafts[store][memory_id] = draft
        return Located.read(store, memory_id).record

    def _can_succeed(self, duplicate: Record, draft: Draft) -> bool:
        """What other branches are served must not change because this one reuses it."""
        if draft.earlier is None or draft.earlier.id == duplicate.id:
            return True
        is_bound = draft.work and draft.work.binds
        return not duplicate.successors and (not is_bound or binding.is_own(self._view, duplicate))

    def finish(self, model: ModelFiles | None) -> None:
        for store, drafts in self._drafts.items():
            stored = {record.id: record for record in catalog.by_ids(store.db, drafts).values()}
            for memory_id, draft in drafts.items():
                if model and draft.vector and stored[memory_id].title == draft.title:
                    vectors.put(store.db, model.vector_key, [(memory_id, draft.vector)])
            records = [stored[memory_id] for memory_id in drafts]
            self.conflicting += clashes.flag(self._view, self.writers[store], records, model)


@contextmanager
def admitting(
    ws: Workspace, drafts: Sequence[Draft], *stores: Store, quick: bool = False
) -> Iterator[Admission]:
    """`quick` is for a hook's proposals, which get anchors and vectors when they are approved."""
    advance = ws.progress("Anchoring")
    basis = ws.view.checkout.basis if any(s.scope == "project" for s in stores) else None
    for done, draft in enumerate(drafts, 1):
        gate.admit(
            NewMemory(draft.text, title=draft.title),
            stored=True,
            find=partial(_find_secret, ws, draft),
        )
        if draft.anchors is None and draft.scope == "project" and not quick:
            draft.anchors = anchoring.take(
                ws.view.checkout, draft.text, draft.places, draft.cited, draft.earlier
            )
            advance(done, len(drafts))
        if draft.anchors is not None and draft.scope == "project" and not draft.everywhere:
            draft.work = binding.work_for(ws.view, draft.text, draft.anchors, draft.earlier)
    if encoder := None if quick else ws.model.encoder():
        passages = [passage(draft.title, draft.text) for draft in drafts]
        _encode(
            encoder, [draft for draft in drafts if draft.vector is None], ws.progress("Encoding")
        )
        advise_on_model(ws, encoder.files, passages)
    with ws.writing(*stores) as writers:
        yield (admission := Admission(ws.view, writers, basis))
        admission.finish(encoder.files if encoder else None)


@contextmanager
def encoding_meanwhile(ws: Workspace, drafts: Sequence[Draft]) -> Iterator[None]:
    """Let another core encode, while the block does other slow work. `admitting` does the rest."""
    encoder, is_over = ws.model.encoder() if drafts[1:] else None, Event()

    def work(encode: Callable[[str], bytes]) -> None:
        for draft in takewhile(lambda _: not is_over.is_set(), drafts):
            draft.vector = encode(passage(draft.title, draft.text))

    target = partial(work, encoder.encode_passage) if encoder else None
    (thread := Thread(target=target, daemon=True)).start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def _find_secret(ws: Workspace, draft: Draft, text: str) -> str | None:
    """What a memory holds already does not stop it from being approved, moved or corrected."""
    if find_new_secret(text) is None:
        return None
    same = (record for store in ws.stores() for record in catalog.by_text(store.db, draft.text))
    stored = filter(None, (draft.earlier, *same))
    return find_new_secret(text, "\n".join(f"{r.title or ''}\n{r.text}" for r in stored))


def _encode(
    encoder: "Encoder", drafts: Sequence[Draft], advance: Callable[[int, int], None]
) -> None:
    encoded = encoder.encode_passages([passage(d.title, d.text) for d in drafts], advance)
    for draft, vector in zip(drafts, encoded, strict=True):
        draft.vector = vector


def _find_duplicate(view: View, writer: Writer, new: events.MemoryRecorded) -> Record | None:
    """The memory with the same text for the same period, even if it was forgotten."""
    start, end = max(new.valid_from, writer.now), new.expires_at
    is_over = end is not None and end <= writer.now
    found = [
        record
        for record in catalog.by_text(writer.store.db, new.text)
        if not (view.successors(record) or view.is_elsewhere(record) or record.archived)
        and (record.expires_at == end if is_over else not record.has_expired(start))
        and (end is None or record.valid_from < end)
    ]
    return min(found, key=lambda record: (record.forgotten, record.pending), default=None)
