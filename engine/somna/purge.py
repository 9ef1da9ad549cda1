"""Erase a memory for good, wherever Somna wrote it, and name the places that it cannot mend."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from somna import snapshots
from somna.api.results import PurgeResult
from somna.api.writes import OneMemory
from somna.briefing import hosts, rules, skills
from somna.code import git
from somna.distilling import failure
from somna.errors import SomnaError, cause_of
from somna.exchange.sharing import copies
from somna.exchange.vault.erasing import withdraw
from somna.history import index as history_file
from somna.history import scanning
from somna.reading import lookup
from somna.reading.versions import lineage
from somna.reading.view import View
from somna.store import (
    catalog,
    edges,
    erasure,
    events,
    location,
    log,
    notebook,
    registry,
    remotes,
    vaults,
)
from somna.store.database import Store, Writer
from somna.store.doubts import DOUBTS_FILE
from somna.store.records import Record, fold_record
from somna.text.labels import slug
from somna.workspace import Workspace
from somna.writing import ownership

MOST_LISTED = 5


def purge(ws: Workspace, request: OneMemory) -> PurgeResult:
    """Safe to repeat, so that a purge that was cut short can be finished."""
    already = (
        []
        if lookup.with_prefix(ws.view, request.id)
        else lookup.purged_with_prefix(ws.view, request.id)
    )
    if len(already) == 1:
        memory_id, versions = already[0], []
    else:
        memory = lookup.resolve(ws.view, request.id)
        ownership.require_right(ws, memory.record)
        memory_id = memory.record.id
        versions = [
            m.record.id for m in lineage(ws.view, memory.record) if m.record.id != memory_id
        ]
    stores = [store for store in ws.stores() if log.mentioning(store.db, memory_id)]
    cautions = [note for store in stores for note in _cautions(store, memory_id)]
    spots = (spot for store in stores for spot in ws.view.stated(store).spots.get(memory_id, ()))
    cautions += (
        f"{spot} still says it. Delete it there, or it will be imported again." for spot in spots
    )
    for store in stores:  # First, since its words are needed to find them.
        if record := _as_it_was(store, memory_id):
            cautions += _links_to(ws, record)
            _purge_projects(ws, store, record)
    with ws.writing(*stores) as writers:
        for writer in writers.values():
            _spare_earlier(ws.view, writer, memory_id)
            erasure.erase(writer, memory_id, ws.progress("Purging"))
    rules.withdraw_everywhere(ws)
    written = list(_told_files(ws))
    cautions += (
        f"{file} still has it. Edit or delete it." for file in _holding(written, memory_id)
    )
    try:
        for store in stores:
            named = copies.of(ws, store, log.mentioning(store.db, memory_id)[0].counter)
            written += [*named, *vaults.folders(store.db)]
            cautions += [*withdraw(store, memory_id), *copies.scrub(store, memory_id, named)]
            for backup in erasure.scrub(store, memory_id, snapshots.folders_to_purge(ws, store)):
                ws.notice(
                    f"Deleted {backup}: it is damaged, so the memory could not be taken out of it."
                )
    finally:
        for note in (*cautions, *_commits(memory_id, written)):
            ws.notice(note)
    return PurgeResult(id=memory_id, lineage=versions)


def _as_it_was(store: Store, memory_id: str) -> Record | None:
    """Also if a teammate's purge has hidden it, and its words are still here."""
    logged = log.history(store.db, memory_id)
    return fold_record([event for event in logged if event.type != events.MemoryPurged.type])


def _purge_projects(ws: Workspace, store: Store, record: Record) -> None:
    """One of the user's own may have been told to agents in any project."""
    tags = (
        t for t in record.tags if all(m.record.id == record.id for m in lookup.holding(ws.view, t))
    )
    own = [*record.all_names, *tags]
    _purge_project(ws, record, own)
    for root in registry.roots(ws.home) if store.scope == "user" else ():
        try:
            if root.is_dir() and location.locate(root).folder != ws.project.folder:
                with closing(ws.elsewhere(root)) as other, other.operation(writes=True):
                    _purge_project(other, record, own)
        except (SomnaError, OSError) as error:
            ws.notice(f"The history of {root} may still have it: {cause_of(error)}")


def _purge_project(ws: Workspace, record: Record, labels: Sequence[str]) -> None:
    """What the project keeps beside its store. Only history is no cache."""
    _purge_history(ws, record.text, labels)
    failure.clear(ws.project)
    for store in ws.stores("project"):
        notebook.discard(store)
    for file in _holding([ws.project.folder / DOUBTS_FILE], record.id):
        file.unlink(missing_ok=True)


def _purge_history(ws: Workspace, text: str, labels: Sequence[str]) -> None:
    file = history_file.file_of(ws.project)
    if file.exists() and not history_file.is_on(ws.project):
        ws.notice(f"{file} may have it, and is left alone: it may have come with a clone.")
    try:
        taken, left = scanning.purge(ws, text, labels)
    except SomnaError as error:
        if error.code != "store_damaged":
            raise
        history_file.erase(ws.project)
        ws.notice("Deleted the history: it is damaged, so the memory could not be taken out of it.")
        return
    if taken:
        ws.notice(
            f"Took {_listed(taken)} out of Somna's history. The transcript or commit still has it."
        )
    if left:
        ws.notice(
            f"The history of {ws.project.root} has its title, an alias or a tag in "
            f"{_listed(left)}, perhaps by chance. `somna scan --exclude REF` takes one out."
        )


def _spare_earlier(view: View, writer: Writer, memory_id: str) -> None:
    """A correction that holds only elsewhere must not take with it the version that holds here."""
    if memory_id in view.served.elsewhere:
        for old, new in edges.successions(writer.store.db):
            if new == memory_id:
                writer.emit(events.MemoryReinstated(), old, new)


def _cautions(store: Store, memory_id: str) -> Iterator[str]:
    """Where its words live on."""
    if names := [remote.name for remote in remotes.holding(store.db, memory_id)]:
        yield (
            f"Its text is still in the git history of the memory on {', '.join(names)}, in the "
            "copy of that beside this store, and with each teammate until they confirm the purge. "
            "`somna sync` sends the purge, and `somna sync --rewrite` also replaces that history. "
            "If it was a secret, change it."
        )
    for payload in map(events.read_payload, log.history(store.db, memory_id)):
        if isinstance(payload, events.MemoryImported):
            yield f"It came from {payload.file}. Delete it there, or an import brings it back."


def _links_to(ws: Workspace, record: Record) -> Iterator[str]:
    """Another memory's text never changes."""
    names = set(map(slug, record.all_names))
    linking = (each.id for store in ws.stores() for each in catalog.mentioning(store.db, names))
    if ids := sorted(set(linking) - {record.id}):
        yield f"A [[link]] in {', '.join(ids)} still names it. Correct, then purge, each of those."


def _told_files(ws: Workspace) -> Iterator[Path]:
    """The rule files and skills of every checkout, and the user's skills."""
    for root in location.checkouts(ws.project):
        yield from (root / target.path for target in hosts.targets(root))
        yield from skills.folders(root, "project")
    yield from skills.folders(ws.project.root, "user")


def _holding(places: Sequence[Path], memory_id: str) -> Iterator[Path]:
    """Somna writes a memory's id wherever it writes its words."""
    spellings = [memory_id.encode(encoding) for encoding in ("utf-8", "utf-16-le")]
    for file in (each for place in places for each in (place, *place.glob(f"*/{skills.FILE}"))):
        with suppress(OSError):
            content = file.read_bytes() if file.is_file() else b""
            if any(spelling in content for spelling in spellings):
                yield file


def _commits(memory_id: str, places: Sequence[Path]) -> Iterator[str]:
    """Of the project's repository, and of any other that a vault or a dump lies in."""
    by_root: dict[Path, list[str]] = {}
    for place in places:
        roots = (each for each in (place, *place.parents) if (each / ".git").exists())
        if root := next(roots, None):
            by_root.setdefault(root, []).append(f":(literal){place.relative_to(root).as_posix()}")
    options = ("--all", "--no-textconv", "--format=", "--name-only", "-z", f"-S{memory_id}")
    for root, paths in by_root.items():
        if found := git.paths(root, "log", *options, "--", *paths):
            yield f"Git's history of {root} still has it, in {_listed(found)}."


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_LISTED]) + (" and more" if names[MOST_LISTED:] else "")
