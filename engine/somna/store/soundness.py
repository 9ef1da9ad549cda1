"""Look for damage in the whole of a store. A read finds only that which lies in its way."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import attrgetter

from somna.errors import SomnaError
from somna.store import catalog, held, log, migrations, projection, word_index
from somna.store.connection import Connection, damaged, damaged_index
from somna.store.records import fold_record

_SLICE = 5000
_COMPARED = ("edges", "members", "days", "tags", "places", "titles", "mentions")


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
    """That the derived tables are there, and hold what the events make of them.

    Spellings and entities are left out: to read every text again would take as long as a rebuild.
    """
    with closing(Connection(None)) as expected:
        expected.script(projection.SCHEMA)
        if lacking := _definitions(expected) - _definitions(db):
            raise damaged_index(db.path, f"{min(lacking)[0]} is missing, or has changed")
        with expected.transaction(write=True):
            _check_memories(db, expected)
        for table in _COMPARED:
            if set(db.rows(sql := f"SELECT * FROM {table}")) != set(expected.rows(sql)):
                raise damaged_index(db.path, f"its {table} are not as the log has them")


def _check_memories(db: Connection, expected: Connection) -> None:
    """And their words. On the way it fills the tables that are to be compared."""
    subjects, sound = sorted(log.subjects(db)), 0
    not_counted = held.listed(db)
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
        logged = log.select(db, clauses, some[0], some[-1])
        projection.mark_days(expected, logged)
        for subject, its_own in groupby(logged, attrgetter("subject")):
            history = projection.as_folded(db, [e for e in its_own if e.id not in not_counted])
            if fold_record(history) != listed.get(subject):
                raise damaged_index(db.path, f"memory {subject} is not as the log has it")
            projection.project_graph(expected, subject, history)
        for key, record in by_key.items():
            catalog.label(expected, key, record)
        sound += len(listed)
    if sound != catalog.size(db):
        raise damaged_index(db.path, "it lists memories that the log lacks")
    if fingerprints != word_index.fingerprints(db):
        raise damaged_index(db.path, "its words lead to the wrong memories")


def _definitions(db: Connection) -> set[tuple[str, str]]:
    rows = db.rows("SELECT name, CAST(sql AS TEXT) FROM main.sqlite_schema WHERE sql NOT NULL")
    return {(name, " ".join(sql.split())) for name, sql in rows}
