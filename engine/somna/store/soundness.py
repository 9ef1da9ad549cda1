"""Look for damage in the whole of a store. A read finds only that which lies in its way."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import attrgetter

from somna.errors import SomnaError
from somna.store import catalog, log, migrations, projection, word_index
from somna.store.connection import Connection, damaged, damaged_index
from somna.store.records import fold_record

_SLICE = 5000


@contextmanager
def suspecting(db: Connection) -> Iterator[None]:
    """Damage takes more forms than SQLite has names for, such as two rows with one key."""
    try:
        yield
    except (SomnaError, TypeError, ValueError) as error:
        if isinstance(error, SomnaError) and error.code != "internal":
            raise
        raise damaged(db.path, "it breaks its own rules") from error


def check_definitions(db: Connection) -> None:
    """Of the tables that cannot be made anew."""
    with closing(Connection(None)) as blank:
        for step in migrations.STEPS[: migrations.format_of(db)]:
            step(blank)
        if lacking := _definitions(blank) - _definitions(db):
            raise damaged(db.path, f"the definition of {min(lacking)[0]} has changed")


def check_file(db: Connection) -> None:
    """Those, its pages, and each event against its checksum."""
    check_definitions(db)
    if (verdict := db.value("PRAGMA main.integrity_check(1)")) != "ok":
        raise damaged(db.path, " ".join(str(verdict).split()))
    for start in range(0, log.last_position(db), _SLICE):
        log.select(db, "WHERE position > ?1 AND position <= ?1 + ?2", start, _SLICE)


def check_tables(db: Connection) -> None:
    """That the derived tables are there, and that each memory is what its events make of it."""
    with closing(Connection(None)) as blank:
        blank.script(projection.SCHEMA)
        if lacking := _definitions(blank) - _definitions(db):
            raise damaged_index(db.path, f"{min(lacking)[0]} is missing, or has changed")
    subjects, sound = sorted(log.subjects(db)), 0
    fingerprints: dict[str, float] = defaultdict(float)
    for start in range(0, len(subjects), _SLICE):
        some = subjects[start : start + _SLICE]
        by_key = catalog.by_ids(db, some)
        listed = {record.id: record for record in by_key.values()}
        if len(bags := word_index.bags(db, by_key)) != len(by_key):
            raise damaged_index(db.path, "a memory's words are missing")
        for key, bag in bags:
            for term, weight in bag.weights.items():
                fingerprints[term] += key * weight
        clauses = "WHERE subject BETWEEN ? AND ? ORDER BY subject, counter, id"
        logged = log.as_erased(db, log.select(db, clauses, some[0], some[-1]))
        for subject, history in groupby(logged, attrgetter("subject")):
            if fold_record(list(history)) != listed.get(subject):
                raise damaged_index(db.path, f"memory {subject} is not as the log has it")
        sound += len(listed)
    if sound != catalog.size(db):
        raise damaged_index(db.path, "it lists memories that the log lacks")
    if fingerprints != word_index.fingerprints(db):
        raise damaged_index(db.path, "its words lead to the wrong memories")


def _definitions(db: Connection) -> set[tuple[str, str]]:
    rows = db.rows("SELECT name, CAST(sql AS TEXT) FROM main.sqlite_schema WHERE sql NOT NULL")
    return {(name, " ".join(sql.split())) for name, sql in rows}
