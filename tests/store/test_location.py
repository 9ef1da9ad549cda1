import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from platformdirs import user_data_path

from somna import Brain, settings
from support import Cli, add, fails, git, make_repo, recalled, store_file, texts, unprivileged


def known_from(folder):
    with Brain(folder) as brain:
        return texts(brain.list().memories)


def write_from(folder, text):
    with Brain(folder) as brain:
        add(brain, text)


def test_subfolders_share_the_store_and_git_sees_nothing(repo):
    (repo / "a" / "b").mkdir(parents=True)
    write_from(repo / "a" / "b", "x")
    assert git(repo, "status", "--porcelain", "--ignored") == ""
    git(repo, "clean", "-fdx")
    assert known_from(repo) == ["x"]


def test_memories_outlive_the_worktree_that_wrote_them(repo, tmp_path):
    git(repo, "worktree", "add", tmp_path / "branch")
    write_from(tmp_path / "branch", "x")
    git(repo, "worktree", "remove", tmp_path / "branch")
    assert known_from(repo) == ["x"]


def test_memories_follow_a_renamed_folder(repo):
    write_from(repo, "x")
    assert known_from(repo.rename(repo.with_name("ré named #1?%20"))) == ["x"]


def test_a_nested_repository_is_another_project(repo):
    write_from(repo, "outer")
    assert known_from(make_repo(repo / "vendor")) == []


def test_outside_git_the_store_is_found_by_walking_up(tmp_path):
    (tmp_path / "plain" / "sub").mkdir(parents=True)
    write_from(tmp_path / "plain", "x")
    assert known_from(tmp_path / "plain" / "sub") == ["x"]


def test_reads_and_failed_writes_create_nothing(brain, tmp_path):
    before = sorted(tmp_path.rglob("*"))
    assert (recalled(brain, "x"), brain.list(all=True).total, brain.log().events) == ([], 0, [])
    assert (brain.entity("x").current, brain.as_of("now").memories) == ([], [])
    assert brain.status().store is None
    for attempt in (lambda: brain.show("1"), lambda: brain.forget("1"), brain.rebuild):
        with fails("not_found"):
            attempt()
    assert sorted(tmp_path.rglob("*")) == before


def test_the_home_folder_does_not_become_a_project_by_accident(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with Brain(tmp_path) as brain, fails("refused", "--user"):
        brain.remember("x")


def test_init_is_safe_to_repeat(brain):
    assert brain.init().created
    add(brain, "x")
    assert not brain.init().created
    assert brain.list().total == 1


def test_here_moves_the_store_and_warns(somna, brain, repo, tmp_path):
    add(brain, "before")
    git(repo, "worktree", "add", tmp_path / "branch")
    assert "git clean" in somna("init", "--here", "--no-rules").stderr
    add(brain, "after")
    assert not store_file(repo).parent.exists()
    assert known_from(tmp_path / "branch") == ["after", "before"]
    assert git(repo, "status", "--porcelain") == ""


def test_here_is_the_way_out_of_a_read_only_git_folder(repo):
    somna = unprivileged(repo)
    (repo / ".git").chmod(0o555)
    try:
        assert "init --here" in somna.error("remember", "x")["message"]
        somna("init", "--here")
        somna("remember", "x")
    finally:
        (repo / ".git").chmod(0o755)
    assert known_from(repo) == ["x"]


def test_a_store_that_was_deleted_is_not_written_into_the_void(brain, repo):
    add(brain, "lost")
    shutil.rmtree(store_file(repo).parent)
    add(brain, "kept")
    assert known_from(repo) == ["kept"]


def test_the_users_store_follows_into_every_project_unless_turned_off(brain, tmp_path):
    add(brain, "I prefer tabs", scope="user")
    other = make_repo(tmp_path / "other")
    with Brain(other) as there:
        add(there, "This project uses tabs")
        assert {hit.memory.scope for hit in there.recall("tabs").hits} == {"project", "user"}
        store_file(other).with_name("settings.toml").write_text("user_store = false\n")
        assert recalled(there, "tabs") == ["This project uses tabs"]
        with fails("refused", "user_store"):
            there.remember("x", scope="user")


@pytest.mark.parametrize("content", ["user_store = 'no'", "colour = 1", "model = "])
def test_a_bad_settings_file_is_named(brain, home, content):
    home.mkdir()
    (home / "settings.toml").write_text(content)
    with fails("invalid_settings", "settings.toml"):
        brain.list()


def test_processes_that_race_to_make_and_fill_a_store_lose_nothing(somna, repo):
    with ThreadPoolExecutor(8) as pool:
        ids = list(pool.map(somna.add, [f"fact {n % 12}" for n in range(16)]))
    assert len(set(ids)) == 12
    assert sorted(known_from(repo)) == sorted(f"fact {n}" for n in range(12))


def test_here_in_a_worktree_does_not_tie_the_store_to_it(brain, repo, tmp_path):
    add(brain, "x")
    git(repo, "worktree", "add", tmp_path / "branch")
    with Brain(tmp_path / "branch") as there:
        there.init(here=True, no_rules=True)
    git(repo, "worktree", "remove", tmp_path / "branch")
    assert known_from(repo) == ["x"]


def test_status_tells_of_a_store_that_hides_another(tmp_path):
    (tmp_path / "outer" / "inner").mkdir(parents=True)
    write_from(tmp_path / "outer" / "inner", "inner")
    write_from(tmp_path / "outer", "outer")
    assert "not used here" in Cli(tmp_path / "outer" / "inner")("status").stderr


def test_a_write_that_fails_on_the_other_store_writes_nothing(brain, home):
    add(brain, "before")
    (home / "user.db").write_text("junk")
    with fails("store_damaged"):
        brain.remember("after")
    (home / "user.db").unlink()
    assert texts(brain.list().memories) == ["before"]


@pytest.mark.parametrize("data", ["", "/srv/data"])
def test_the_users_folder_is_the_platforms(monkeypatch, data):
    monkeypatch.delenv("SOMNA_HOME")
    monkeypatch.setenv("XDG_DATA_HOME", data)
    assert settings.user_folder() == user_data_path("somna", appauthor=False)
