"""A memory about a branch's code holds where that code is, and lands when the code does."""

import os
from pathlib import Path

import pytest

from somna import Brain
from support import Cli, add, commit, edit, git, recalled, state_of, texts, write

PATH = "db/connect.go"
CONNECT = """\
package db

func Connect(path string) (*sql.DB, error) {
	pool, err := sql.Open("sqlite", path)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(1)
	return pool, nil
}
"""
ONE = "The pool in `db/connect.go` is limited to one connection, because more corrupted the log."
FOUR = "The pool in `db/connect.go` allows four connections."
SLOW, QUICK = "A full build takes ten minutes.", "A full build takes two minutes."
TIES = {"file": {}, "symbol": {"anchors": [f"{PATH}::Connect"]}, "cited": {"cites": [PATH]}}


@pytest.fixture
def tree(repo):
    write(repo, PATH, CONNECT)
    commit(repo)
    git(repo, "worktree", "add", "-q", "-b", "wider", "../tree")
    return repo.parent / "tree"


@pytest.fixture
def there(tree):
    with Brain(tree) as opened:
        yield opened


def widen(tree, size=4):
    edit(tree, PATH, "Conns(1)", f"Conns({size})")


@pytest.fixture
def corrected(brain, there, tree):
    """Before the commit, as agents do."""
    old = add(brain, ONE, **TIES["symbol"])
    widen(tree)
    there.correct(old, FOUR)
    return commit(tree, "Widen the pool")


def said(brain):
    """The versions that each surface gives. No surface may call one stale."""
    brain.export()
    pages = {
        "recall": recalled(brain, "pool connections"),
        "list": texts(brain.list().memories),
        "about": texts(brain.about(PATH).memories),
        "brief": [brain.brief().markdown],
        "prompt": [brain.advise(session=os.urandom(4).hex(), typed="pool connection").markdown],
        "file": [brain.advise(session=os.urandom(4).hex(), paths=[PATH]).markdown],
        "rules": [Path(brain.revision().root, "AGENTS.md").read_text()],
        "editor": [str(brain.annotate(PATH))],
    }
    joined = {name: "\n".join(page) for name, page in pages.items()}
    assert (brain.check().memories, [n for n in joined if "(STALE" in joined[n]]) == ([], [])
    found = {name: [t for t in (ONE, FOUR) if t in page] for name, page in joined.items()}
    assert found == dict.fromkeys(pages, found["list"])
    return found["list"]


def delete_branch(repo, tree):
    git(repo, "worktree", "remove", "--force", tree)
    git(repo, "branch", "-q", "-D", "wider")


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize("is_committed", [True, False])
def test_main_keeps_its_fact_on_every_surface(brain, somna, repo, there, tree, tie, is_committed):
    old = add(brain, ONE, **TIES[tie])
    widen(tree)
    if is_committed:
        commit(tree)
    new = there.correct(old, FOUR).memory.id
    assert (said(brain), said(there)) == ([ONE], [FOUR])
    delete_branch(repo, tree)
    assert said(brain) == [ONE]
    somna("check", "--strict")
    assert (state_of(brain, new), texts(brain.list(branch="wider").memories)) == (
        "elsewhere",
        [FOUR],
    )


def squash(repo, work):
    git(repo, "merge", "-q", "--squash", work)
    commit(repo, "Squashed")


def rebase(repo, work):
    git(repo, "rebase", "-q", "main", work)
    git(repo, "checkout", "-q", "-B", "main")


LANDINGS = {
    "merge": lambda repo, work: git(repo, "merge", "-q", "--no-edit", work),
    "squash": squash,
    "rebase": rebase,
    "cherry-pick": lambda repo, work: git(repo, "cherry-pick", work),
}


@pytest.mark.parametrize("way", LANDINGS)
def test_it_lands_with_its_work_though_the_branch_is_gone(brain, repo, tree, corrected, way):
    delete_branch(repo, tree)
    edit(repo, PATH, "package db", "// Storage.\npackage db")
    release = commit(repo)
    LANDINGS[way](repo, corrected)
    assert (said(brain), brain.review().total) == ([FOUR], 0)
    git(repo, "checkout", "-q", "--detach", release)
    assert said(brain) == [ONE]


def test_a_revert_brings_back_the_earlier_version(brain, repo, corrected):
    git(repo, "merge", "-q", "wider")
    git(repo, "revert", "--no-edit", "HEAD")
    assert said(brain) == [ONE]


def test_later_changes_make_the_landed_version_stale_and_not_the_old_one(brain, repo, corrected):
    squash(repo, corrected)
    edit(repo, PATH, "pool.SetMaxOpenConns(4)", "limit(pool, settings.Size)")
    commit(repo)
    assert texts(brain.list().memories) == texts(brain.check().memories) == [FOUR]


def test_an_old_release_gets_what_was_true_before_a_correction_on_main(brain, repo, tree):
    old = add(brain, ONE)
    git(repo, "tag", "v1")
    widen(repo)
    commit(repo)
    brain.correct(old, FOUR)
    git(repo, "checkout", "-q", "v1")
    assert said(brain) == [ONE]


def test_two_branches_each_get_their_own_correction(brain, repo, there, corrected):
    git(repo, "checkout", "-q", "-b", "widest")
    widen(repo, 9)
    nine = FOUR.replace("four", "nine")
    brain.correct(brain.list().memories[0].id, nine)
    assert (texts(brain.list().memories), brain.review().total) == ([nine], 0)
    assert said(there) == [FOUR]


def test_a_memory_of_new_code_stays_with_it_and_a_lesson_is_shared(brain, repo, there, tree):
    write(tree, "db/retry.go", "package db\n\nfunc RetryBusy(times int) int { return times * 3 }\n")
    commit(tree)
    own, lesson = "`RetryBusy` triples the attempts.", "`Connect` opens SQLite by its path."
    for text in (own, lesson, SLOW):
        add(there, text)
    assert set(texts(brain.list().memories)) == {lesson, SLOW}
    squash(repo, "wider")
    assert set(texts(brain.list().memories)) == {own, lesson, SLOW}


def test_everywhere_overrides_the_guess(brain, there, tree):
    old = add(brain, ONE)
    widen(tree)
    Cli(tree)("correct", old, FOUR, "--everywhere")
    assert texts(brain.list().memories) == [FOUR]


def test_show_and_why_give_the_branch_and_commit(brain, somna, there, tree):
    old = add(brain, ONE)
    widen(tree)
    work = commit(tree)
    new = there.correct(old, FOUR).memory.id
    for command in ("show", "why"):
        printed = somna(command, new).stdout
        assert ("wider" in printed, work[:7] in printed) == (True, True)


@pytest.fixture
def lesson(brain, there, tree):
    """A correction that names no code."""
    old = add(brain, SLOW)
    write(tree, "Makefile", "all:\n\tgo build -p 8 ./...\n")
    commit(tree)
    return there.correct(old, QUICK).memory.id


def test_a_corrected_lesson_is_shared_at_once_and_names_its_branch(brain, repo, tree, lesson):
    assert texts(brain.list().memories) == [QUICK]
    assert ("wider" in brain.brief().markdown, brain.review().total) == (True, 0)
    squash(repo, "wider")
    delete_branch(repo, tree)
    assert ("wider" in brain.brief().markdown, brain.review().total) == (False, 0)


@pytest.mark.parametrize(
    ("decision", "text", "left"),
    [("accept", None, QUICK), ("reject", None, SLOW), ("edit", "It takes five.", "It takes five.")],
)
def test_it_comes_up_for_review_if_the_branch_dies(brain, repo, tree, lesson, decision, text, left):
    delete_branch(repo, tree)
    [question] = brain.review().questions
    assert (question.kind, "wider" in question.reason) == ("abandoned", True)
    brain.decide(lesson, decision, text=text)
    assert (texts(brain.list().memories), brain.review().total) == ([left], 0)
    assert "wider" not in brain.brief().markdown
    brain.undo()
    assert brain.review().counts == {"abandoned": 1}


def test_a_renamed_branch_is_not_abandoned(brain, repo, lesson):
    git(repo, "branch", "-m", "wider", "faster")
    assert brain.review().total == 0


def test_a_stray_file_does_not_pass_for_the_branch_s_work(brain, repo, tree):
    old = add(brain, SLOW)
    write(repo, "a-scratch-file", "left here on every branch")
    git(repo, "checkout", "-q", "-b", "faster")
    widen(repo)
    git(repo, "commit", "-qam", "Widen")
    new = brain.correct(old, QUICK).memory.id
    git(repo, "checkout", "-q", "main")
    assert brain.show(new).memory.unmerged


@pytest.mark.parametrize("is_merged", [True, False])
def test_a_correction_with_no_anchor_is_bound_by_its_words(brain, repo, there, tree, is_merged):
    never = "A busy database is never retried."
    retried = "A busy database is retried, with a growing delay."
    old = add(brain, never)
    write(tree, "db/busy.go", "package db\n\nfunc RetryWhileBusy(database DB, delay int) {}\n")
    widen(tree)
    commit(tree)
    assert not there.correct(old, retried).memory.anchors
    assert (texts(brain.list().memories), texts(there.list().memories)) == ([never], [retried])
    if is_merged:
        squash(repo, "wider")
    delete_branch(repo, tree)
    assert texts(brain.list().memories) == [retried if is_merged else never]
    assert brain.review().counts == ({} if is_merged else {"abandoned": 1})


def test_naming_a_file_does_not_bind_a_memory_to_unrelated_edits_in_it(brain, repo):
    write(repo, "test_logs.py", "def test_list():\n    assert logs()\n")
    commit(repo)
    old = add(brain, "Run the tests with `just test`.")
    edit(repo, "test_logs.py", "logs()\n", 'logs()\n\n\ndef test_model():\n    run(["-m", 4])\n')
    text = "Run the tests with `python -m pytest`. test_logs.py is slow."
    assert not brain.correct(old, text).memory.bound


def test_a_branch_is_not_blamed_for_code_that_it_has_too(brain, there, repo, tree):
    memory_id = add(brain, ONE, anchors=[f"{PATH}::Connect"])
    widen(repo)
    commit(repo)
    git(tree, "merge", "-q", "main")
    memory = there.show(memory_id).memory
    assert (memory.stale, "branch" in memory.anchors[0].reason) == (True, False)
