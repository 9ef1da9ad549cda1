"""`init` offers the other first steps."""

import os

import pytest

from support import texts, write


@pytest.fixture
def account(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "account"))
    monkeypatch.setenv("PATH", os.defpath)
    (tmp_path / "account").mkdir()
    return tmp_path / "account"


@pytest.mark.parametrize(
    ("hosts", "files"),
    [
        ([], ["AGENTS.md"]),
        ([".claude"], ["AGENTS.md", "CLAUDE.md"]),
        ([".gemini"], ["AGENTS.md", "GEMINI.md"]),
    ],
)
def test_no_file_is_made_for_a_host_that_is_not_there(brain, repo, account, hosts, files):
    for host in hosts:
        (account / host).mkdir()
    brain.init(no_model=True)
    assert sorted(file.name for file in repo.glob("*.md")) == files


@pytest.mark.parametrize("answer", ["y", "n"])
def test_on_a_terminal_each_step_is_offered(somna, brain, repo, account, answer):
    (account / ".claude").mkdir()
    write(repo, "CLAUDE.md", "- See HOOKS.md.\n")
    write(repo, "Makefile", "test:\n\tpytest -x\n")
    shown = somna.on_terminal("init", "--no-model", typed=f"{answer}\n" * 5)
    summary = shown.partition("Somna is ready")[2]
    is_taken = answer == "y"
    assert ("`HOOKS.md` does not exist." in summary) == is_taken
    assert ("See HOOKS.md." in texts(brain.list().memories)) == is_taken
    assert any("make test" in text for text in texts(brain.list().memories)) == is_taken
    assert (account / ".claude" / "settings.json").exists() == is_taken
    assert (brain.status().history is not None) == is_taken
    assert summary.count("left for later") == (0 if is_taken else 5)


def test_a_script_is_asked_nothing_unless_it_says_yes(somna, brain, repo, account):
    write(repo, "CLAUDE.md", "- Use tabs.\n")
    somna("init", "--no-model")
    assert brain.list().total == 0
    assert somna.json("init", "--no-model", "--yes")["created"] is False
    assert brain.list().total == 1
