"""A store's file: how it is made, opened and copied."""

import os
from contextlib import ExitStack, closing

import pytest

from somna.store import backups, database, events, log, projection
from somna.store.connection import Connection
from somna.store.database import Author, Store
from support import fails

ANN = Author(name="ann", actor="person", session=None, surface="library")


@pytest.fixture
def open_store(tmp_path):
    with ExitStack() as stores:

        def opened(name, scope="project"):
            (tmp_path / name).mkdir(exist_ok=True)
            database.create(file := database.file_in(tmp_path / name, scope))
            return stores.enter_context(closing(Store(file, scope)))

        yield opened


@pytest.fixture
def store(open_store):
    return open_store("shop")


def grow(store, count=1):
    with store.writing(ANN, 0, "change") as writer:
        for _ in range(count):
            event = events.MemoryRecorded(text="x", kind="fact", valid_from=0)
            writer.emit_admitted(event, events.new_id(), None, None)


def test_a_backup_holds_the_log_and_nothing_that_is_derived(store, tmp_path):
    grow(store, 2)
    store.db.rows("INSERT INTO vectors VALUES (1, 'model', 'memory', x'00')")
    backup = backups.take(store.db, tmp_path / "new/folder", "label")
    with closing(Connection(backup)) as db:
        assert log.everything(db) == log.everything(store.db)
        tables = set(db.column("SELECT upper(name) FROM sqlite_schema"))
        assert tables.isdisjoint(map(str.upper, projection.TABLES))
        assert (db.rows("SELECT * FROM vectors"), projection.generation(db)) == ([], None)
    assert backup.parent.stat().st_mode & 0o777 == 0o700
    with pytest.raises(FileExistsError):
        backups.copy(store.db, backup)


def test_backups_count_on_from_the_highest_and_leave_other_files_alone(store, tmp_path):
    (folder := tmp_path / "kept").mkdir()
    for name in ("9999-a-b.db", "10000-a.db", "12-mine.db", "notes.db"):
        (folder / name).touch()
    (folder / "0001-link.db").symlink_to(folder / "notes.db")
    backups.take(store.db, folder, "b", None)
    assert [f.name for f in backups.listed(folder)] == ["9999-a-b.db", "10000-a.db", "10001-b.db"]
    backups.take(store.db, folder, "c", 1)
    assert set(os.listdir(folder)) == {"10002-c.db", "12-mine.db", "notes.db", "0001-link.db"}


@pytest.mark.parametrize("has_links", [True, False])
def test_a_store_is_made_once_on_any_file_system(tmp_path, monkeypatch, has_links):
    def refuse(*paths):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    file = tmp_path / "user.db"
    assert database.create(file) is True
    content = file.read_bytes()
    assert database.create(file) is False
    assert file.read_bytes() == content
    assert sorted(os.listdir(tmp_path)) == ["user.db", "user.replica"]
    with closing(Connection(file)) as db:
        assert (log.scope(db), db.value("PRAGMA journal_mode")) == ("user", "wal")


def test_nothing_is_written_to_a_store_that_has_moved(store):
    assert not store.is_outdated()
    store.path.rename(store.path.with_name("elsewhere.db"))
    with fails("store_busy", str(store.path)):
        grow(store)


def test_a_read_only_store_is_read_through_a_copy_that_knows_when_it_is_behind(
    store, open_store, monkeypatch
):
    grow(store)
    monkeypatch.setattr(os, "access", lambda path, mode: path != store.path.parent)
    with closing(Store(store.path, "project")) as reader:
        assert (log.size(reader.db), reader.db.path, reader.is_outdated()) == (1, store.path, False)
        with fails("store_read_only", str(store.path)):
            grow(reader)
        grow(store)
        assert reader.is_outdated()
    store.close()
    with closing(Store(store.path, "project")) as reader:
        assert log.size(reader.db) == 2
