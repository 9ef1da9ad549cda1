"""When git refuses a repository, nothing shows that a `.somna` did not come with the clone."""

import shutil

import pytest

from somna import Brain
from somna.sessions import syncing
from support import add, fails, git, texts


@pytest.fixture
def refuse(monkeypatch):
    return lambda: monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")


def test_a_history_is_no_leave_to_read(brain, repo, refuse):
    brain.init(here=True)
    brain.scan()
    git(repo, "add", "-f", ".somna/history.sqlite")
    refuse()
    with fails("refused", "safe.directory"):
        brain.history("invoices")


def test_a_history_outside_git_is_the_users_own(tmp_path):
    (tmp_path / "plain").mkdir()
    with Brain(tmp_path / "plain") as brain:
        brain.scan()
        assert brain.history("invoices").hits == []


def test_no_sync_starts_and_no_mirror_is_used(brain, repo, tmp_path, refuse, monkeypatch):
    started = []
    monkeypatch.setattr(syncing, "in_background", lambda ws, work: started.append(work))
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    brain.init(here=True)
    add(brain, "x")
    brain.sync(remote := str(tmp_path / "remote.git"), auto=True)
    brain.end_session("one")
    assert started == ["sync"]
    git(repo, "add", "-f", ".somna")
    refuse()
    brain.end_session("two")
    assert started == ["sync"]
    with fails("refused", "safe.directory"):
        brain.sync(remote)


def test_a_lost_store_is_still_recovered(brain, repo, refuse):
    add(brain, "Kept")
    brain.backup()
    brain.close()
    shutil.rmtree(repo / ".git/somna")
    refuse()
    assert "somna recover" in [check.fix for check in brain.doctor().checks]
    brain.recover()
    assert texts(brain.list().memories) == ["Kept"]
