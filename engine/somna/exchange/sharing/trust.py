"""Whose events count at once: all of a trusted remote's, and those of its trusted authors."""

from collections.abc import Collection, Iterable

from somna.store import arrivals, events, held, log, remotes, themes
from somna.store.connection import Connection
from somna.store.events import Event

# These give an agent no new words.
_WORDLESS = (events.MemoryConfirmed.type, events.MemoryVerified.type, events.MemoryDisputed.type)


def writers(logged: Iterable[Event], own_replica: str) -> list[str]:
    """Who wrote some of a memory in another copy."""
    theirs = (e for e in logged if e.replica != own_replica and e.actor != events.DREAM)
    return list(dict.fromkeys(e.author for e in theirs if not (e.is_link or e.type in _WORDLESS)))


def set_remote(db: Connection, remote: remotes.Remote, trusted: bool) -> None:
    """To distrust a remote is to distrust its authors too."""
    if remote.trusted != trusted:
        remotes.set_trust(db, remote, trusted)
        themes.discard_names(db)
    if trusted:
        held.release(db, [e for each in held.waiting(db, remote.key).values() for e in each])
    elif names := remotes.trusted_authors(db, remote.key):
        set_authors(db, remote.key, names, False)


def set_authors(db: Connection, remote: int, names: Collection[str], trusted: bool) -> None:
    for name in names:
        remotes.set_author_trust(db, remote, name, trusted)
    vet_by_author(db, remote, arrivals.from_remote(db, remote))
    waiting = held.waiting(db, remote).values() if trusted else ()
    held.release(db, [event for each in waiting for event in each if event.author in names])
    themes.discard_names(db)


def vet_by_author(db: Connection, remote: int, ids: Collection[str]) -> None:
    """A memory needs no review while only trusted authors have written any of it."""
    trusted, own = remotes.trusted_authors(db, remote), log.replica(db)

    def is_by_trusted(memory_id: str) -> bool:
        names = writers(log.history(db, memory_id), own) if trusted else []
        return bool(names) and trusted.issuperset(names)

    arrivals.set_by_trusted(db, {memory_id: is_by_trusted(memory_id) for memory_id in ids})
