import sqlite3
from contextlib import closing

import pytest

from somna.store import backups, migrations
from support import add, fails, recalled, store_file, texts


def run_sql(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


@pytest.fixture
def file(brain, repo):
    """A closed store that holds one memory."""
    add(brain, "Builds use Bazel")
    brain.close()
    return store_file(repo)


@pytest.fixture
def add_step(monkeypatch):
    """Play a later Somna, which has one more migration."""
    return lambda step: monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, step])


def test_the_store_uses_a_write_ahead_log_and_is_private(file):
    assert run_sql(file, "PRAGMA journal_mode") == [("wal",)]
    assert (file.stat().st_mode & 0o077, file.parent.stat().st_mode & 0o077) == (0, 0)


def test_an_older_format_is_migrated_after_a_backup(brain, file, add_step):
    before = len(migrations.STEPS)
    add_step(lambda db: db.rows("CREATE TABLE later (x)"))
    assert recalled(brain, "Bazel") == ["Builds use Bazel"]
    assert brain.status().stores[0].format == before + 1
    [backup] = backups.listed(file.parent / "backups")
    assert run_sql(backup, "PRAGMA user_version") == [(before,)]
    assert run_sql(backup, "SELECT count(*) FROM events") == [(1,)]


def test_three_backups_are_kept(brain, file, add_step):
    for _ in range(5):
        add_step(lambda db: None)
        brain.status()
        brain.close()
    kept = backups.listed(file.parent / "backups")
    newest = len(migrations.STEPS) - 1
    assert [run_sql(each, "PRAGMA user_version")[0][0] - newest for each in kept] == [-2, -1, 0]


def test_a_migration_that_fails_leaves_the_store_as_it_was(brain, file, add_step):
    def step(db):
        db.rows("DELETE FROM events")
        raise KeyboardInterrupt

    add_step(step)
    with pytest.raises(KeyboardInterrupt):
        brain.list()
    migrations.STEPS.pop()
    assert texts(brain.list().memories) == ["Builds use Bazel"]


def test_a_newer_format_is_refused_untouched(brain, file):
    run_sql(file, "PRAGMA user_version = 999")
    before = file.read_bytes()
    for attempt in (brain.list, brain.init, lambda: brain.remember("x")):
        with fails("store_too_new", "Upgrade"):
            attempt()
    assert file.read_bytes() == before
