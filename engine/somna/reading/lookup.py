"""Find memories by id or by their words, in any state, across the stores of a view."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from somna.code.checkout import Checkout
from somna.errors import ErrorCode, SomnaError, bad_field
from somna.reading.view import Located, View
from somna.store import catalog, edges, log, word_index
from somna.store.database import Store
from somna.store.edges import Edge
from somna.store.events import is_id
from somna.text.inert import excerpt
from somna.text.terms import terms

MOST_CANDIDATES = 8


def resolve(view: View, given: str) -> Located:
    """The one memory whose id starts this way."""
    found = with_prefix(view, given)
    if len(found) == 1:
        return found[0]
    if found:
        raise choose_from(
            "ambiguous", f"Several ids start with {given!r}; give more of one:", found
        )
    if gone := purged_with_prefix(view, given):
        for store in view.stores():
            if by := log.unconfirmed_purges(store.db).get(gone[0]):
                raise SomnaError("not_found", purged_elsewhere(gone[0], by))
        raise SomnaError("not_found", f"Memory {gone[0]} was purged.")
    refuse_teammates(view.checkout, given)
    advice = "`somna list --all` shows them all" if view.stores() else "there is no store here"
    if given.endswith((".db", ".jsonl")):
        advice = "`somna load` takes a snapshot or a dump"
    raise SomnaError("not_found", f"No memory has the id {excerpt(given, 40)!r}; {advice}.")


def refuse_teammates(checkout: Checkout, given: str) -> None:
    """Raise a fitting error if an unknown id is that of a teammate's fact in AGENTS.md."""
    page = checkout.root / "AGENTS.md"
    with suppress(OSError):
        if is_id(given) and page.is_file() and f"[{given}]".encode() in page.read_bytes():
            raise SomnaError(
                "not_found",
                f"{given} is a teammate's fact in AGENTS.md, and not in this store. "
                "If it is wrong, delete its line there, and remember what is true.",
            )


def resolve_all(view: View, ids: Sequence[str]) -> list[Located]:
    if not ids:
        raise bad_field("invalid_params", "ids", "is empty. Give at least one.")
    resolved = (resolve(view, given) for given in ids)
    return list({memory.record.id: memory for memory in resolved}.values())


def with_prefix(view: View, given: str) -> list[Located]:
    prefix = given.strip().lower()
    if not prefix:
        raise bad_field("invalid_params", "id", "is empty.")
    return [
        Located(store, record)
        for store in view.stores()
        for record in catalog.by_prefix(store.db, prefix, MOST_CANDIDATES + 1)
    ]


def purged_with_prefix(view: View, given: str) -> list[str]:
    gone = {memory_id for store in view.stores() for memory_id in log.purged(store.db)}
    return sorted(memory_id for memory_id in gone if memory_id.startswith(given.strip().lower()))


def with_ids(view: View, ids: Collection[str]) -> dict[str, Located]:
    return {
        record.id: Located(store, record)
        for store in (view.stores() if ids else ())
        for record in catalog.by_ids(store.db, ids).values()
    }


def in_order(view: View, ids: Sequence[str]) -> list[Located]:
    """Each id must be known."""
    found = with_ids(view, ids)
    return [found[memory_id] for memory_id in ids]


def holding(view: View, phrase: str) -> list[Located]:
    """The memories, in any state, that hold every word of a phrase in some inflection."""
    wanted = list(terms(phrase))
    parts = {term.key for term in wanted if not term.whole}
    # A name is also found where it is written as one word: `fetch_user` in "fetchuser".
    ways = [parts, {wanted[0].key}] if len(phrase.split()) == 1 and wanted else [parts]
    found = []
    for store in view.stores():
        keys = {key for way in ways for key in _holding_all(store, way)}
        found += [Located(store, record) for record in catalog.by_keys(store.db, keys).values()]
    return found


def edges_touching(view: View, ids: Collection[str]) -> list[Edge]:
    return [edge for store in view.stores() for edge in edges.touching(store.db, ids)]


def choose_from(code: ErrorCode, message: str, candidates: list[Located]) -> SomnaError:
    lines = [f"  {m.record.id}  {excerpt(m.record.text)}" for m in candidates[:MOST_CANDIDATES]]
    more = ["  and more"] if len(candidates) > MOST_CANDIDATES else []
    return SomnaError(code, "\n".join([message, *lines, *more]))


def purged_elsewhere(memory_id: str, by: str) -> str:
    return (
        f"{by} purged {memory_id}, so it is hidden. `somna purge {memory_id} --yes` erases it "
        f"here too; `somna restore {memory_id}` keeps a private copy."
    )


def _holding_all(store: Store, wanted: Collection[str]) -> set[int]:
    holders = [set(word_index.holders(store.db, term)) for term in wanted]
    return set.intersection(*holders) if holders else set()
