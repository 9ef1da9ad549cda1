"""Decisions on what came through a sync. They hold on this machine alone, and are not logged."""

from collections import defaultdict
from collections.abc import Iterable

from somna.exchange.sharing import trust
from somna.review.questions import Open
from somna.store import arrivals, held, log
from somna.store.database import Store

KINDS = ("incoming", "contested")


def judge(question: Open, *, accepted: bool) -> None:
    (store, record), *successors = question.memories
    with store.locked():
        if question.kind == "incoming":
            arrivals.judge(store.db, record.id, accepted=accepted)
        elif accepted:
            held.release(store.db, held.waiting(store.db).get(record.id, []))
        else:
            held.refuse(store.db, [e.id for e in held.waiting(store.db).get(record.id, [])])
        for successor in successors:
            arrivals.judge(store.db, successor.record.id, accepted=accepted)


def authors(questions: Iterable[Open]) -> dict[tuple[Store, int], set[str]]:
    """Who wrote what the questions are about, for each store and remote."""
    found = defaultdict(set)
    for question in questions:
        store, record = question.memories[0]
        if question.kind == "incoming":
            theirs = log.history(store.db, record.id)
            names = trust.writers(theirs, log.replica(store.db))
            found[store, arrivals.remote_of(store.db, record.id)].update(names)
        for event in held.waiting(store.db).get(record.id, []):
            found[store, held.remote_of(store.db, event)].add(event.author)
    return {(store, remote): names for (store, remote), names in found.items() if remote}


def trust_all(found: dict[tuple[Store, int], set[str]]) -> tuple[str, ...]:
    for (store, remote), names in found.items():
        with store.locked():
            trust.set_authors(store.db, remote, names, True)
    return tuple(sorted(set().union(*found.values())))
