import shutil
from contextlib import closing
from pathlib import Path

import pytest

from somna import Brain, NewMemory
from somna.store import backups, connection, erasure, migrations
from support import add, fails, files_holding, recalled, store_file, texts, unprivileged

WORDS = ["zebracorn", "quokkatitle", "narwhaltag", "okapireason", "tapirlabel"]


@pytest.mark.parametrize("scope", ["project", "user"])
def test_no_byte_is_left(either_mode, brain, repo, tmp_path, monkeypatch, scope):
    text, title, tag, reason, label = WORDS
    brain.remember_many([NewMemory(f"filler {n}", scope=scope) for n in range(30)])
    doomed = add(brain, f"The {text} is here. " * 400, title=title, tags=[tag], scope=scope)
    other = add(brain, "bystander")
    brain.link(other, doomed, label)
    brain.confirm([doomed], wrong=True, reason=reason)
    brain.close()
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, lambda db: None])
    with Brain(repo) as bystander:  # An open connection keeps the write-ahead log on disk.
        bystander.confirm([doomed], wrong=True, reason=reason)
        assert any("backups" in file.parts for file in files_holding(tmp_path, text))
        brain.purge(doomed)
        assert [files_holding(tmp_path, word) for word in WORDS] == [[]] * len(WORDS)
        assert recalled(bystander, text) == []
    assert brain.list(all=True).total == 31
    assert brain.why(other).neighbours == []


def test_a_purged_backup_still_restores_the_rest(brain, repo, monkeypatch):
    doomed, _ = add(brain, "doomed"), add(brain, "kept")
    brain.close()
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, lambda db: None])
    brain.purge(doomed)
    brain.close()
    shutil.copy(backups.listed(store_file(repo).parent / "backups")[0], store_file(repo))
    assert texts(brain.list(all=True).memories) == ["kept"]


def test_purging_a_correction_does_not_revive_the_old_fact(brain):
    old = add(brain, "old")
    assert brain.purge(brain.correct(old, "new").memory.id).lineage == [old]
    assert brain.show(old).memory.state == "superseded"
    assert brain.restore(old).memory.state == "live"


def test_a_lineage_holds_across_a_purged_version(brain):
    first = add(brain, "first")
    second = brain.correct(first, "second").memory.id
    third = brain.correct(second, "third").memory.id
    brain.purge(second)
    with fails("refused", third):
        brain.restore(first)
    assert brain.purge(third).lineage == [first]


def test_a_purged_id_says_so_and_can_be_purged_again(brain):
    memory_id = add(brain, "x")
    brain.purge(memory_id)
    with fails("not_found", "was purged"):
        brain.restore(memory_id)
    assert brain.purge(memory_id).id == memory_id
    assert [event.excerpt for event in brain.log().events] == [None, None]


def test_a_damaged_snapshot_is_deleted_only_if_it_is_the_stores_own(brain, repo, home):
    doomed = add(brain, "doomed")
    own = Path(brain.backup().snapshots[0].path)
    foreign = shutil.copytree(own.parent, home / "snapshots/foreign") / own.name
    foreign.with_name("source.json").unlink()
    for file in (own, foreign):
        file.write_bytes(b"ruined" * 999)
    notices = []
    with Brain(repo, on_notice=notices.append) as purging:
        purging.purge(doomed)
    assert [b"ruined" in file.read_bytes() for file in (own, foreign)] == [False, True]
    assert [str(own) in notice for notice in notices] == [True]


def test_a_purge_that_a_reader_holds_up_is_unfinished_until_it_is_repeated(
    brain, repo, monkeypatch
):
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0.01)
    doomed = add(brain, "zebracorn")
    with closing(connection.Connection(store_file(repo))) as reader:
        with reader.transaction(write=False):
            assert erasure.unfinished(reader) == []
            with fails("store_busy", f"{doomed} is purged, .* the same purge again"):
                brain.purge(doomed)
        assert erasure.unfinished(reader) == [doomed]
        brain.purge(doomed)
        assert (erasure.unfinished(reader), files_holding(repo, "zebracorn")) == ([], [])
    assert [event.type for event in brain.log().events] == ["memory.purged", "memory.recorded"]


def test_a_snapshot_that_cannot_be_edited_is_the_only_place_left(brain, repo, tmp_path):
    doomed = add(brain, "zebracorn")
    stuck, _ = (Path(brain.backup().snapshots[0].path) for _ in range(2))
    brain.close()
    stuck.chmod(0o400)
    somna = unprivileged(repo)
    assert f"{stuck} cannot be edited" in somna.error("purge", doomed, "--yes")["message"]
    assert files_holding(tmp_path, "zebracorn") == [stuck]
    assert "purge" in [check.name for check in brain.doctor().checks]
    stuck.chmod(0o600)
    somna("purge", doomed, "--yes")
    assert files_holding(tmp_path, "zebracorn") == []
