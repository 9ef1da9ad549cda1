"""Which memories a checkout's rule files state. It is derived on reading, and never logged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from somna.store import catalog, rule_lines
from somna.store.database import Store

if TYPE_CHECKING:
    from somna.code.checkout import Checkout
    from somna.rulefiles.contents import Contents
    from somna.rulefiles.splitting import Rule


class Spot(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Stated(NamedTuple):
    """All but `behind` are about memories, by id."""

    spots: Mapping[str, list[Spot]] = {}
    reworded: Mapping[str, Rule] = {}  # Their lines were edited, and the edit is not logged yet.
    absent: frozenset[str] = frozenset()  # They are copies of lines that no file here has.
    of_files: frozenset[str] = frozenset()  # They came from files that are here.
    side_by_side: frozenset[tuple[str, str]] = (
        frozenset()
    )  # A line, and what was taken for its edit.
    behind: Sequence[str] = ()  # The followed files that have changed since they were last read.


def stated_in(store: Store, checkout: Callable[[], Checkout]) -> Stated:
    if not (rows := rule_lines.rows(store.db)):
        return Stated()
    from somna.rulefiles.contents import Contents

    contents = Contents(store, checkout().root)
    files = {file: contents.of(file) for file in {row.file for row in rows}}
    spots: dict[str, list[Spot]] = defaultdict(list)
    owners: dict[str, str] = {}  # Teammates who import the same line make a memory each.
    unseen = {file for file in files if not files[file] and checkout().absence(file)}
    unknown = set()
    for row in rows:
        content = files[row.file]
        lines = content.lines if content else None
        if lines is None and (content or row.file in unseen or store.scope == "user"):
            unknown.add(row.memory)  # As on another machine, or outside a sparse checkout.
        elif lines and row.rule in lines and owners.setdefault(row.rule, row.memory) == row.memory:
            spots[row.memory].append(Spot(row.file, lines[row.rule]))
    behind = sorted(
        file
        for file in {row.file for row in rows if row.follows}
        if (now := files[file]) and now.lines is not None and now.followed != now.checksum
    )
    absent = {row.memory for row in rows if row.is_copy} - spots.keys() - unknown
    reworded = {}
    for file in behind:
        gone = {
            r.memory for r in rows if r.file == file and r.memory in absent and r.rule not in owners
        }
        for memory_id, rule in _rewordings(store, contents, file, gone, owners) if gone else ():
            reworded[memory_id] = rule
            spots[memory_id].append(Spot(file, rule.line))
            absent.remove(memory_id)
    contents.save()
    pairs = ((owners.get(row.former_key or ""), row.memory) for row in rows if row.rule in owners)
    return Stated(
        spots=dict(spots),
        reworded=reworded,
        absent=frozenset(absent),
        of_files=frozenset(row.memory for row in rows if files[row.file] or row.file in unseen),
        side_by_side=frozenset((old, new) for old, new in pairs if old and old != new),
        behind=behind,
    )


def _rewordings(
    store: Store, contents: Contents, file: str, gone: set[str], known: Mapping[str, str]
) -> Iterator[tuple[str, Rule]]:
    """Of a rule's versions, the latest that a new line is like."""
    from somna.rulefiles.reading import key_of
    from somna.text.rewording import rewordings

    said = contents.read(file)
    new = [r for r in (said.rules if said else ()) if key_of(file, r.text, r.title) not in known]
    records = catalog.by_ids(store.db, gone).values() if new else ()
    waiting = sorted(records, key=lambda record: record.counter, reverse=True)
    for loosely in (False, True):
        for record in list(waiting):
            for place in rewordings(record.text, [rule.text for rule in new], loosely=loosely):
                if not loosely or new[place].title == record.title:
                    waiting.remove(record)
                    yield record.id, new.pop(place)
                    break
