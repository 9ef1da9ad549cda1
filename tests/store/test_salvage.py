"""Salvage reads from the bytes of a real file exactly what SQLite wrote there."""

import io
from contextlib import closing

import pytest

from somna.store import database, log, salvage
from somna.store.connection import PAGE_BYTES, Connection, wal_of
from somna.store.events import Event

FRAME = 24 + PAGE_BYTES


@pytest.fixture
def db(tmp_path):
    database.create(tmp_path / "project.db")
    with closing(Connection(tmp_path / "project.db")) as opened:
        yield opened


def event(n, payload=b"{}", time=0):
    who = ("ånn", "person", None, "")
    return Event(f"{n:04}", "r", n, time, 1, *who, "c", "type", "subject", None, payload)


def commit(db, events):
    with db.transaction(write=True):
        log.append(db, events)
    return events


def checkpointed(db):
    db.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    return db.path.read_bytes()


def salvaged(content, wal=b""):
    return salvage.events_in(io.BytesIO(content), wal)


def test_a_row_of_any_length_is_read_whole(db):
    """The ranges hold the lengths at which a row takes one more page, and one more again."""
    sizes = [*range(130), *range(3980, 4040), *range(8070, 8130), 4500, 4600, 50_000]
    pattern = bytes(range(251)) * 200
    written = commit(db, [event(n, pattern[:size]) for n, size in enumerate(sizes)])
    assert salvaged(checkpointed(db)) == dict(enumerate(written, 1))


def test_an_integer_of_any_width_is_read(db):
    times = [0, 1, *(sign << bits for bits in range(1, 63, 4) for sign in (1, -1))]
    written = commit(db, [event(n, time=time) for n, time in enumerate(times)])
    assert salvaged(checkpointed(db)) == dict(enumerate(written, 1))


def test_a_changed_row_is_left_out_and_its_neighbours_are_kept(db):
    first, _, third = commit(db, [event(1), event(2, b"sound"), event(3)])
    assert salvaged(checkpointed(db).replace(b"sound", b"wound")) == {1: first, 3: third}


def test_no_damaged_byte_of_a_page_stops_it_or_invents_an_event(db):
    written = commit(db, [event(1, b"needle"), event(2, b"long" * 1100)])
    content = checkpointed(db)
    page = content[content.index(b"needle") // PAGE_BYTES * PAGE_BYTES :][:PAGE_BYTES]
    assert list(salvaged(page).values()) == written[:1]
    for at in [*range(12), *range(PAGE_BYTES - 600, PAGE_BYTES)]:
        for ruin in (b"\0", b"\xff" * 9):
            found = salvaged((page[:at] + ruin + page[at + len(ruin) :])[:PAGE_BYTES])
            assert set(found.values()) <= set(written)


def test_a_bad_sector_costs_only_its_own_page(db):
    written = commit(db, [event(n, b"%04d" % n * 750) for n in range(3)])
    content = checkpointed(db)

    class Scratched(io.BytesIO):
        def read(self, size):
            if written[1].payload in (page := super().read(size)):
                raise OSError
            return page

    assert salvage.events_in(Scratched(content), b"") == {1: written[0], 3: written[2]}


def test_the_write_ahead_log_counts_up_to_its_last_whole_transaction(db):
    written = commit(db, [event(1)])
    content = checkpointed(db)
    written += commit(db, [event(2, b"long" * 3000)]) + commit(db, [event(3)])
    wal = wal_of(db.path).read_bytes()
    assert list(salvaged(content, wal).values()) == written
    assert list(salvaged(content, bytes(32) + wal[32:]).values()) == written
    for cut in (1, FRAME):
        assert list(salvaged(content, wal[:-cut]).values()) == written[:2]
    assert list(salvaged(content, wal[:40] + bytes(8) + wal[48:]).values())[-1] == written[-1]


def test_frames_from_before_a_checkpoint_bring_no_erased_payload_back(db):
    for n in range(5):
        commit(db, [event(n, b"secret")])
    db.rows("PRAGMA wal_checkpoint(RESTART)")
    with db.transaction(write=True):
        log.erase(db, "subject")
    wal = wal_of(db.path).read_bytes()
    assert b"secret" in wal
    assert [each.payload for each in salvaged(db.path.read_bytes(), wal).values()] == [b""] * 5
