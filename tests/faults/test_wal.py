"""The write-ahead log: SQLite's race with checkpoints, and damage that SQLite passes over."""

import json
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from somna import Brain
from somna.store.connection import WAL_BYTES, Connection, has_wal_race, wal_of
from support import ROOT, Cli, add, store_file, texts


@pytest.mark.parametrize("minor", [(40, 1), (44, 5), (45, 9), (50, 6), (51, 2)])
def test_versions_with_the_race(minor):
    assert has_wal_race((3, *minor))


@pytest.mark.parametrize("minor", [(44, 6), (50, 7), (51, 3), (53, 0)])
def test_versions_without_it(minor):
    assert not has_wal_race((3, *minor))


@pytest.mark.skipif(sys.platform != "linux" or not has_wal_race(), reason="It forces that race.")
def test_a_write_in_the_middle_of_a_checkpoint_loses_nothing(brain):
    found = json.loads(subprocess.check_output([sys.executable, ROOT / "bench" / "wal_race.py"]))
    assert found["plain"]["lost"] > 0
    assert found["somna"] == {"overlaps": 1, "lost": 0}
    brain.init(no_rules=True)
    assert any("3.51.3" in each.detail for each in brain.doctor().checks if each.name == "sqlite")


def test_the_log_stays_short_while_a_connection_is_open(tmp_path):
    (file := tmp_path / "any.db").touch()
    with closing(Connection(file)) as db:
        assert (db.value("PRAGMA wal_autocheckpoint") == 0) == has_wal_race()
        db.script("PRAGMA journal_mode = WAL; CREATE TABLE t (filler)")
        for _ in range(20):
            with db.transaction(write=True):
                db.rows("INSERT INTO t VALUES (zeroblob(1000000))")
            assert wal_of(file).stat().st_size < 1.5 * WAL_BYTES


@pytest.fixture
def killed(brain, repo, tmp_path):
    """A copy of the project as a killed process leaves it, with its last write in the log."""
    add(brain, "Docks hold twenty bikes")
    brain.close()
    add(brain, "Locks sleep at night")
    return shutil.copytree(repo, tmp_path / "killed")


def warnings(folder):
    with Brain(folder) as brain:
        return [each for each in brain.doctor().checks if each.name == "lost writes"]


@pytest.mark.parametrize("place", [0, 20, 100, -100, None])
def test_a_write_lost_with_the_log_is_told_of(killed, place):
    wal = wal_of(store_file(killed))
    if place is None:
        wal.unlink()
    else:
        content = bytearray(wal.read_bytes())
        content[place] ^= 1
        wal.write_bytes(content)
    somna = Cli(killed)
    somna("hook", "SessionStart", stdin="{}")  # It shows no notices, so it must not use this up.
    listed = somna("list")
    assert "Locks" not in listed.stdout
    assert "has lost one or more writes" in listed.stderr
    assert "has lost" not in somna("remember", "Fares are in cents").stderr
    [check] = warnings(killed)
    subprocess.run(check.fix, shell=True, check=True)
    assert warnings(killed) == []


def test_a_whole_log_or_a_garbled_note_raises_no_alarm(killed):
    assert warnings(killed) == []
    store_file(killed).with_suffix(".last").write_bytes(b'["\xff')
    assert warnings(killed) == []
    with Brain(killed) as brain:
        assert len(texts(brain.list().memories)) == 2


def test_the_warning_ends_when_the_writes_come_back(killed, somna, tmp_path):
    wal_of(store_file(killed)).unlink()
    assert warnings(killed)
    somna("dump", str(tmp_path / "dump.jsonl"))
    Cli(killed)("load", str(tmp_path / "dump.jsonl"))
    assert warnings(killed) == []
