"""Copies of a store: when one is due, whose it is, and what it holds."""

import os
import shutil
from contextlib import ExitStack, closing

import pytest

from somna.clock import DAY
from somna.store import backups, database, events, log, projection, snapshots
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
            writer.emit(events.MemoryRecorded(text="x", kind="fact", valid_from=0), events.new_id())


def take(home, store, now=0):
    return snapshots.take(home, store, store.path.parent, now)


def test_a_snapshot_is_due_for_news_and_if_sparing_for_a_tenth_more_or_a_new_day(home, store):
    def due(now=DAY - 1):
        return [snapshots.is_due(home, store, now, sparing=each) for each in (False, True)]

    assert due() == [False, False]
    grow(store)
    assert due() == [True, True]
    grow(store, 9)
    take(home, store)
    assert due() == due(DAY) == [False, False]
    grow(store)
    assert (due(), due(DAY)) == ([True, False], [True, True])
    grow(store)
    assert due() == [True, True]


@pytest.mark.parametrize("lost", ["*/snapshots/*/*.db", "*/snapshots/*/source.json", "*/*.replica"])
def test_a_snapshot_is_due_once_a_part_of_the_last_is_lost(home, store, tmp_path, lost):
    grow(store)
    take(home, store)
    [file] = tmp_path.glob(lost)
    file.unlink()
    assert snapshots.is_due(home, store, 0, sparing=True)


def test_snapshots_are_named_for_their_project_and_private(home, store, open_store):
    ours, mine = take(home, store), take(home, open_store("x" * 99, "user"))
    long = take(home, open_store("y" * 99))
    assert [file.parent.name[:-9] for file in (ours, mine, long)] == ["shop", "user", "y" * 80]
    assert (ours.name, mine.name) == ("0001-project.db", "0001-user.db")
    assert [path.stat().st_mode & 0o777 for path in (ours, ours.parent)] == [0o600, 0o700]


def test_a_moved_store_keeps_its_snapshots_and_a_copied_one_gets_its_own(
    home, store, open_store, tmp_path
):
    grow(store)
    first = take(home, store)
    store.close()
    shutil.copytree(tmp_path / "shop", tmp_path / "copy")
    assert snapshots.own_folders(home, open_store("copy")) == []
    assert snapshots.of_place(home, tmp_path / "copy/project.db") == []
    (tmp_path / "shop").rename(tmp_path / "moved")
    moved = open_store("moved")
    assert snapshots.is_due(home, moved, 0, sparing=True)
    second = take(home, moved)
    assert snapshots.of_place(home, moved.path) == [second, first]


def test_of_two_stores_in_one_place_kinship_decides_and_then_the_day(home, open_store, tmp_path):
    taken = {}
    for day in (2, 1):
        grow(store := open_store("shop"), 3 - day)
        taken[log.replica(store.db)] = take(home, store, day * DAY)
        store.close()
        shutil.rmtree(tmp_path / "shop")
    assert snapshots.of_place(home, store.path) == [*taken.values()][:1]
    for replica, file in taken.items():
        assert snapshots.of_place(home, store.path, [replica]) == [file]


def test_only_the_newest_snapshot_that_is_ahead_of_the_store_is_named(home, store, open_store):
    grow(store)
    old = take(home, store)
    grow(store)
    newest = take(home, store)
    assert snapshots.ahead_of(home, store) == []
    store.close()
    shutil.copy(old, store.path)
    restored = open_store("shop")
    assert snapshots.ahead_of(home, restored) == [newest]
    assert (restored.db.value("PRAGMA journal_mode"), log.size(restored.db)) == ("wal", 1)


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
    assert (file.read_bytes(), os.listdir(tmp_path)) == (content, ["user.db"])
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
