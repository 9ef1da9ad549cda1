"""Find memories, and the edges between them, across the stores in reach."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from somna.errors import ErrorCode, SomnaError, bad_field
from somna.store import catalog, edges, log, word_index
from somna.store.database import Store
from somna.store.edges import SUPERSEDES, Edge
from somna.store.events import is_id
from somna.store.records import Record
from somna.text.inert import excerpt
from somna.text.terms import terms
from somna.workspace import Workspace

MOST_CANDIDATES = 8


class Located(NamedTuple):
    store: Store
    record: Record

    @classmethod
    def read(cls, store: Store, memory_id: str) -> "Located":
        for record in catalog.by_ids(store.db, [memory_id]).values():
            return cls(store, record)
        raise purged(memory_id)

    def reread(self) -> "Located":
        """The memory as it is now. Call it under the write lock before deciding anything."""
        return self.read(self.store, self.record.id)


def resolve(ws: Workspace, given: str) -> Located:
    """The one memory whose id starts this way."""
    found = with_prefix(ws, given)
    if len(found) == 1:
        return found[0]
    if found:
        raise choose_from(
            "ambiguous", f"Several ids start with {given!r}; give more of one:", found
        )
    if gone := purged_with_prefix(ws, given):
        for store in ws.stores():
            if by := log.unconfirmed_purges(store.db).get(gone[0]):
                raise SomnaError("not_found", purged_elsewhere(gone[0], by))
        raise purged(gone[0])
    refuse_teammates(ws, given)
    advice = "`somna list --all` shows them all" if ws.stores() else "there is no store here"
    if given.endswith((".db", ".jsonl")):
        advice = "`somna load` takes a snapshot or a dump"
    raise SomnaError("not_found", f"No memory has the id {excerpt(given, 40)!r}; {advice}.")


def refuse_teammates(ws: Workspace, given: str) -> None:
    """Say so, if an unknown id comes from the rule file."""
    page = ws.project.root / "AGENTS.md"
    with suppress(OSError):
        if is_id(given) and page.is_file() and f"[{given}]".encode() in page.read_bytes():
            raise SomnaError(
                "not_found",
                f"{given} is a teammate's fact in AGENTS.md, and not in this store. "
                "If it is wrong, delete its line there, and remember what is true.",
            )


def resolve_all(ws: Workspace, ids: Sequence[str]) -> list[Located]:
    if not ids:
        raise bad_field("invalid_params", "ids", "is empty. Give at least one.")
    resolved = (resolve(ws, given) for given in ids)
    return list({memory.record.id: memory for memory in resolved}.values())


def with_prefix(ws: Workspace, given: str) -> list[Located]:
    prefix = given.strip().lower()
    if not prefix:
        raise bad_field("invalid_params", "id", "is empty.")
    return [
        Located(store, record)
        for store in ws.stores()
        for record in catalog.by_prefix(store.db, prefix, MOST_CANDIDATES + 1)
    ]


def purged_with_prefix(ws: Workspace, given: str) -> list[str]:
    gone = {memory_id for store in ws.stores() for memory_id in log.purged(store.db)}
    return sorted(memory_id for memory_id in gone if memory_id.startswith(given.strip().lower()))


def with_ids(ws: Workspace, ids: Collection[str]) -> dict[str, Located]:
    return {
        record.id: Located(store, record)
        for store in (ws.stores() if ids else ())
        for record in catalog.by_ids(store.db, ids).values()
    }


def in_order(ws: Workspace, ids: Sequence[str]) -> list[Located]:
    """Each id must be known."""
    found = with_ids(ws, ids)
    return [found[memory_id] for memory_id in ids]


def holding(ws: Workspace, phrase: str) -> list[Located]:
    """The memories, in any state, that hold every word of a phrase in some inflection."""
    wanted = list(terms(phrase))
    parts = {term.key for term in wanted if not term.whole}
    # A name is also found where it is written as one word: `fetch_user` in "fetchuser".
    ways = [parts, {wanted[0].key}] if len(phrase.split()) == 1 and wanted else [parts]
    found = []
    for store in ws.stores():
        keys = {key for way in ways for key in _holding_all(store, way)}
        found += [Located(store, record) for record in catalog.by_keys(store.db, keys).values()]
    return found


def edges_touching(ws: Workspace, ids: Collection[str]) -> list[Edge]:
    return [edge for store in ws.stores() for edge in edges.touching(store.db, ids)]


def lineage(ws: Workspace, memory: Located) -> list[Located]:
    """Every version of a fact, oldest first."""
    ids = frontier = {memory.record.id}
    while frontier:
        successions = [e for e in edges_touching(ws, frontier) if e.relation == SUPERSEDES]
        frontier = {end for edge in successions for end in (edge.source, edge.target)} - ids
        ids = ids | frontier
    return chronological(with_ids(ws, ids).values())


def later_versions(ws: Workspace, record: Record) -> list[Located]:
    """The versions that followed this one and have not been purged, oldest first."""
    ids: set[str] = set()
    frontier = set(record.successors)
    while frontier:
        ids |= frontier
        successions = [e for e in edges_touching(ws, frontier) if e.relation == SUPERSEDES]
        frontier = {edge.source for edge in successions if edge.target in frontier} - ids
    return chronological(with_ids(ws, ids).values())


def latest_version(store: Store, record: Record) -> Record:
    seen = {record.id}
    while record.successors and (
        later := catalog.by_ids(store.db, record.successors.keys() - seen)
    ):
        record = max(later.values(), key=lambda each: each.place_in_log)
        seen.add(record.id)
    return record


def chronological(memories: Iterable[Located]) -> list[Located]:
    return sorted(memories, key=lambda m: (m.record.valid_from, m.record.counter, m.record.id))


def require_current(ws: Workspace, memory: Located, *, allow_expired: bool = False) -> None:
    """Refuse to act on history, and point to what the caller probably meant."""
    record = memory.record
    state = record.state(ws.now)
    if state == "superseded":
        later = later_versions(ws, record)
        advice = (
            f"The latest version is {later[-1].record.id}."
            if later
            else f"What replaced it was purged, so `somna restore {record.id}` brings it back."
        )
    elif state in ("forgotten", "archived"):
        advice = f"Run `somna restore {record.id}` first."
    elif state == "pending":
        advice = f"A person approves it with `somna review accept {record.id}`."
    elif state == "expired" and not allow_expired:
        advice = f"`somna update {record.id} --expires never` brings it back."
    else:
        return
    raise SomnaError("refused", f"Memory {record.id} is {state}. {advice}")


def choose_from(code: ErrorCode, message: str, candidates: list[Located]) -> SomnaError:
    lines = [f"  {m.record.id}  {excerpt(m.record.text)}" for m in candidates[:MOST_CANDIDATES]]
    more = ["  and more"] if len(candidates) > MOST_CANDIDATES else []
    return SomnaError(code, "\n".join([message, *lines, *more]))


def purged(memory_id: str) -> SomnaError:
    return SomnaError("not_found", f"Memory {memory_id} was purged.")


def purged_elsewhere(memory_id: str, by: str) -> str:
    return (
        f"{by} purged {memory_id}, so it is hidden. `somna purge {memory_id} --yes` erases it "
        f"here too; `somna restore {memory_id}` keeps a private copy."
    )


def _holding_all(store: Store, wanted: Collection[str]) -> set[int]:
    holders = [set(word_index.holders(store.db, term)) for term in wanted]
    return set.intersection(*holders) if holders else set()
