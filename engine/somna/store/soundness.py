"""Look for damage in the whole of a store. A read finds only that which lies in its way."""

from itertools import groupby
from operator import attrgetter

from somna.store import catalog, log, projection
from somna.store.connection import Connection, damaged, damaged_index
from somna.store.records import fold_record

_SLICE = 5000


def check_file(db: Connection) -> None:
    """Its pages, and each event against its checksum."""
    if (verdict := db.value("PRAGMA main.integrity_check(1)")) != "ok":
        raise damaged(db.path, " ".join(str(verdict).split()))
    for start in range(0, log.last_position(db), _SLICE):
        log.select(db, "WHERE position > ?1 AND position <= ?1 + ?2", start, _SLICE)


def check_tables(db: Connection) -> None:
    """That the derived tables are there, and that each memory is what its events make of it."""
    for table in projection.TABLES:
        db.rows(f"SELECT 1 FROM {table} LIMIT 1")
    subjects, sound = sorted(log.subjects(db)), 0
    for start in range(0, len(subjects), _SLICE):
        some = subjects[start : start + _SLICE]
        listed = {record.id: record for record in catalog.by_ids(db, some).values()}
        clauses = "WHERE subject BETWEEN ? AND ? ORDER BY subject, counter, id"
        logged = log.as_erased(db, log.select(db, clauses, some[0], some[-1]))
        for subject, history in groupby(logged, attrgetter("subject")):
            if fold_record(list(history)) != listed.get(subject):
                raise damaged_index(db.path, f"memory {subject} is not as the log has it")
        sound += len(listed)
    if sound != catalog.size(db):
        raise damaged_index(db.path, "it lists memories that the log lacks")
