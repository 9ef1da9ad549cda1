"""When a snapshot is due, and whose it is."""

import shutil
from pathlib import Path

import pytest

from somna import Brain, NewMemory
from support import add, make_repo, store_file


def taken(home):
    return len(list(home.rglob("0*.db")))


def take(brain):
    return Path(brain.backup().snapshots[0].path)


def test_an_automatic_dream_takes_one_once_the_log_has_grown_by_a_tenth(brain, home, monkeypatch):
    monkeypatch.setenv("SOMNA_AUTO_DREAM", "1")
    counts = []
    for turn, size in enumerate((500, 10, 50)):
        brain.remember_many([NewMemory(f"t{turn}n{n}x") for n in range(size)])
        counts.append(taken(home))
    assert counts == [1, 1, 2]


@pytest.mark.parametrize("lost", ["0001-project.db", "source.json"])
def test_one_is_due_once_a_part_of_the_last_is_lost(brain, home, lost):
    add(brain, "x")
    brain.dream()
    next(home.rglob(lost)).unlink()
    before = taken(home)
    brain.dream()
    assert taken(home) == before + 1


def test_they_are_named_for_their_project_and_private(brain, tmp_path):
    add(brain, "x")
    add(brain, "y", scope="user")
    with Brain(make_repo(tmp_path / ("y" * 99))) as other:
        add(other, "z")
        files = [*(Path(each.path) for each in brain.backup().snapshots), take(other)]
    assert [file.parent.name[:-9] for file in files] == ["repo", "user", "y" * 80]
    assert [file.name for file in files[:2]] == ["0001-project.db", "0001-user.db"]
    assert [path.stat().st_mode & 0o777 for path in (files[0], files[0].parent)] == [0o600, 0o700]


def test_a_moved_store_keeps_its_snapshots_and_a_copied_one_gets_its_own(brain, repo, tmp_path):
    add(brain, "x")
    first = take(brain)
    brain.close()
    with Brain(shutil.copytree(repo, tmp_path / "copy")) as copy:
        assert take(copy).parent != first.parent
    with Brain(repo.rename(tmp_path / "moved")) as moved:
        assert take(moved) == first.with_name("0002-project.db")


def test_of_two_stores_that_were_in_one_place_the_later_comes_back(brain, repo, set_clock):
    for day in (2, 1):
        set_clock(f"2026-03-0{day}T09:00:00Z")
        add(brain, f"Day {day}")
        brain.dream()
        brain.close()
        shutil.rmtree(store_file(repo).parent)
    brain.recover()
    assert [memory.text for memory in brain.list().memories] == ["Day 2"]


def test_a_snapshot_that_is_copied_into_place_opens_and_the_newest_is_named(brain, repo):
    add(brain, "x")
    old = take(brain)
    add(brain, "y")
    newest = take(brain)
    brain.close()
    shutil.copy(old, store_file(repo))
    assert brain.list().total == 1
    assert [c.fix for c in brain.doctor().checks if c.name == "snapshots"] == [
        f"somna load {newest}"
    ]


def test_only_a_purge_or_a_new_privacy_renews_one_and_only_if_there_is_one(brain, home):
    first, second, third = (add(brain, text) for text in "xyz")
    brain.update(first, private=True)
    assert taken(home) == 0
    take(brain)
    brain.update(first, private=False)
    brain.pin(first)
    assert taken(home) == 1
    brain.update(second, private=True)
    brain.purge(third)
    assert taken(home) == 3
