"""about, check, affected, verify, anchor and unanchor."""

from subprocess import CalledProcessError

import pytest

from support import Cli, add, anchor_of, commit, edit, fails, git, places, texts

CLIENT = "locks/client.py"
RETRIES, RELEASE, FARE = "`MAX_RETRIES` is 3.", "release_bike is slow.", "compute_fare caps."


@pytest.fixture
def ids(brain):
    return {text: add(brain, text) for text in (RETRIES, RELEASE, FARE)}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (".", {RETRIES, RELEASE, FARE}),
        ("locks", {RETRIES, RELEASE}),
        (CLIENT, {RETRIES, RELEASE}),
        (f"{CLIENT}::LockClient", {RELEASE}),
        (f"{CLIENT}:10", {RELEASE}),
        ("release_bike", {RELEASE}),
        (f"{CLIENT}::run", set()),
    ],
)
def test_about_lists_what_lies_in_a_place(brain, ids, target, expected):
    assert set(texts(brain.about(target).memories)) == expected


def test_about_follows_moves_and_knows_what_is_gone(brain, repo, ids):
    git(repo, "mv", "billing/fares.py", "locks/fares.py")
    assert texts(brain.about("locks/fares.py").memories) == [FARE]
    (repo / CLIENT).unlink()
    assert set(texts(brain.about(CLIENT).memories)) == {RETRIES, RELEASE}
    assert texts(brain.about("release_bike").memories) == [RELEASE]
    with fails("not_found", "locks/fares.py"):
        brain.about("locks/fairs.py")


def test_strict_check_fails_while_anything_is_stale(somna, repo, ids):
    assert somna.json("check", "--strict")["memories"] == []
    edit(repo, CLIENT, "= 3", "= 5")
    somna("check")
    shown = somna("check", "--strict", status=1).stdout
    assert "The memory says `3`, but `MAX_RETRIES` now has `5`." in shown
    assert "+ MAX_RETRIES = 5" in shown
    somna("forget", ids[RETRIES])
    somna("check", "--strict")


def test_strict_check_fails_without_a_store_and_no_read_makes_one(somna, repo):
    assert somna.error("check", "--strict")["code"] == "not_found"
    for command in (["check"], ["about", CLIENT], ["about", "run"], ["affected"], ["ingest"]):
        somna(*command)
    assert not (repo / ".git" / "somna").exists()


def test_check_runs_as_a_pre_commit_hook(somna, repo, ids):
    hook = repo / ".git" / "hooks" / "pre-commit"
    hook.write_text(f"#!/bin/sh\nexec '{somna.command[0]}' check --strict\n")
    hook.chmod(0o755)
    edit(repo, "billing/fares.py", "compute_fare", "price_ride")
    commit(repo)
    edit(repo, CLIENT, "= 3", "= 5")
    with pytest.raises(CalledProcessError) as refusal:
        commit(repo)
    assert "now has `5`" in refusal.value.stderr


def test_code_stays_text_on_the_terminal(somna, repo, ids):
    edit(repo, CLIENT, "= 3", "= '[red]\x1b]0;title\x07'")
    shown = somna.on_terminal("check")
    assert "[red]" in shown
    assert "\x1b]" not in shown


def test_affected_goes_by_the_symbols_that_a_diff_touches(brain, repo, ids):
    assert brain.affected().memories == []
    edit(repo, CLIENT, "timeout=30", "timeout=60")
    edit(repo, CLIENT, "= 3", "= 3  # Enough.")
    assert texts(brain.affected().memories) == [RELEASE]
    git(repo, "switch", "-c", "slower")
    commit(repo)
    edit(repo, "billing/fares.py", "1500", "1800")
    assert texts(brain.affected().memories) == [FARE]
    assert texts(brain.affected("main...HEAD").memories) == [RELEASE]
    assert set(texts(brain.affected("main").memories)) == {RELEASE, FARE}


def test_affected_takes_only_revisions(brain, ids, tmp_path):
    with fails("not_found", "no commit"):
        brain.affected(f"--output={tmp_path}/written")
    assert not (tmp_path / "written").exists()
    assert "not in a git repository" in Cli(tmp_path).error("affected")["message"]


def test_verifying_on_a_branch_leaves_main_fresh(brain, repo, ids):
    git(repo, "switch", "-c", "slower")
    edit(repo, CLIENT, "timeout=30", "timeout=60")
    commit(repo)
    [verified] = brain.verify([ids[RELEASE]]).memories
    assert (verified.stale, verified.verifications) == (False, 1)
    git(repo, "switch", "main")
    assert anchor_of(brain, ids[RELEASE]).state == "fresh"
    edit(repo, CLIENT, "timeout=30", "timeout=90")
    assert anchor_of(brain, ids[RELEASE]).state == "changed"


def test_verify_refuses_what_it_cannot_see_and_then_does_nothing(brain, repo, ids):
    edit(repo, CLIENT, "= 3", "= 5")
    (repo / "billing/fares.py").unlink()
    with fails("refused", "is gone"):
        brain.verify([ids[RETRIES], ids[FARE]])
    assert brain.show(ids[RETRIES]).memory.stale
    with fails("refused", "has no anchor"):
        brain.verify([add(brain, "Nothing to do with code.")])


def test_anchor_and_unanchor(somna, brain, repo, ids):
    assert "@ pyproject.toml" in somna("anchor", ids[FARE], "pyproject.toml").stdout
    (repo / "billing/fares.py").unlink()
    memory = brain.unanchor(ids[FARE], ["billing/fares.py::compute_fare"]).memory
    assert (places(memory), memory.stale) == (["pyproject.toml"], False)
    with fails("not_found", "It has: pyproject.toml"):
        brain.unanchor(ids[FARE], [CLIENT])


def test_verifying_a_value_that_the_code_has_lost_is_allowed_with_a_warning(somna, repo):
    wrong = somna.add("`MAX_RETRIES` is 3.")
    right = somna.add("`MAX_RETRIES` guards against throttling.")
    edit(repo, "locks/client.py", "MAX_RETRIES = 3", "MAX_RETRIES = 5")
    warnings = somna("verify", wrong, right).stderr
    assert f"{wrong}: The memory says `3`" in warnings
    assert right not in warnings
    somna("check", "--strict")
