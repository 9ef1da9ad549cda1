"""What a purge leaves outside the store."""

import os
import subprocess
from pathlib import Path

import pytest

from somna import Brain
from support import add, commit, edit, git, make_repo, texts, write

MARK = "zebracorn"
TEXT = f"To ship the {MARK} build from `fares.py`:\n\n1. Run make.\n2. Tag the commit."
NAMES = {"title": f"{MARK} release", "aliases": [f"{MARK} way"], "tags": [f"{MARK}s"]}


def traces(*folders):
    """The files that have the word in their name or bytes, and git's stores that have it."""
    found = []
    for path in (each for folder in folders for each in folder.rglob("*")):
        content = os.fsencode(path.name) + (path.read_bytes() if path.is_file() else b"")
        if path.name == "objects":
            command = [
                "git",
                "--git-dir",
                path.parent,
                "cat-file",
                "--batch-all-objects",
                "--batch",
            ]
            content += subprocess.check_output(command)
        if MARK.encode() in content.lower():
            found.append(path)
    return found


@pytest.fixture
def notices():
    return []


@pytest.fixture
def brain(repo, notices, request):
    if "either_mode" in request.fixturenames:
        request.getfixturevalue("either_mode")
    with Brain(repo, on_notice=notices.append) as opened:
        yield opened


def test_the_words_are_nowhere(
    either_mode, brain, notices, repo, home, fares, session, hook, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(account := tmp_path / "account"))
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(repo, "remote", "add", "origin", tmp_path / "remote.git")
    write(repo, "CLAUDE.md", "Be brief.\n")
    commit(repo)
    git(repo, "worktree", "add", "-q", tree := tmp_path / "tree")
    brain.init(no_model=True)
    doomed = add(brain, TEXT, kind="command", pinned=True, anchors=["fares.py"], **NAMES)
    others = [add(brain, f"Fares in zone {n} are paid by {n}", tags=["fares"]) for n in "abc"]
    brain.link(others[0], doomed, "depends_on")
    brain.link(others[1], doomed, f"{MARK} label")
    brain.link(doomed, others[2])
    brain.link(others[0], others[1])
    brain.confirm([doomed, *others])
    brain.confirm([doomed], question=f"how is {MARK} shipped")
    brain.export()
    brain.export(skill=doomed)
    with Brain(tree) as there:
        there.export()
    session("aaaaaaaa", ("typed", TEXT), ("answer", f"The {MARK} is shipped."))
    session("bbbbbbbb", ("typed", "Why are fares in cents?"), ("answer", "Floats drifted."))
    brain.scan()
    hook("SessionStart")
    hook("UserPromptSubmit", prompt=f"How do we ship the {MARK} build?")
    hook("SessionEnd")
    write(repo, "justfile", "ship:\n")
    git(repo, "add", "justfile")
    git(repo, "commit", "-qm", "Ship the build with just instead of make")
    brain.check()
    brain.dream()
    brain.vault("notes")
    brain.sync()
    dump = brain.dump("out/dump.jsonl").path
    [snapshot] = brain.backup("out").snapshots
    brain.backup()
    places = repo, tree, home, account
    before = {path.relative_to(tmp_path).as_posix() for path in traces(*places)}
    assert before >= {
        *("repo/AGENTS.md", "tree/AGENTS.md", "repo/out/dump.jsonl", "repo/out/0001-project.db"),
        *(f"repo/.agents/skills/{MARK}-release", "repo/notes/Fares in zone a are paid by a.md"),
        *("repo/.git/somna/history.sqlite", "repo/.git/somna/sessions.sqlite"),
    }

    notices.clear()
    brain.purge(doomed)
    assert {path.relative_to(repo).parts[2] for path in traces(*places)} == {"sync.git"}
    assert ["sync --rewrite" in each for each in notices if "was removed" not in each] == [
        False,
        True,
    ]
    brain.sync(rewrite=True)
    assert traces(*places) == []

    assert brain.vault("notes").changes == []
    assert "zone b" in (repo / "notes/Fares in zone a are paid by a.md").read_text()
    assert brain.history("fares in cents").hits
    for number, copy in enumerate((dump, snapshot.path)):
        with Brain(make_repo(tmp_path / f"new{number}")) as fresh:
            loaded = fresh.load(copy)
            assert (loaded.missing, loaded.quarantined) == (0, [])
            assert {memory.id for memory in fresh.list(all=True).memories} == set(others)


def test_what_cannot_be_rewritten_is_named(brain, notices, repo, session):
    brain.init(no_model=True)
    early = Path(brain.dump("early.jsonl").path)
    doomed = add(brain, TEXT, **NAMES)
    linking = add(brain, f"See [[{MARK} way]]")
    brain.link(add(brain, "Edited"), doomed)
    brain.export(skill=doomed)
    brain.vault("notes")
    moved, mangled, locked = (Path(brain.dump(f"{name}.jsonl").path) for name in "abc")
    commit(repo)
    session("aaaaaaaa", ("typed", f"What is the {MARK} way?"))
    brain.scan()
    early.unlink()
    moved.rename(repo / "elsewhere")
    mangled.write_text(mangled.read_text(), "utf-16")
    locked.chmod(0o400)
    edit(repo, skill := f".agents/skills/{MARK}-release/SKILL.md", "Run make", "Run just")
    edit(repo, "notes/Edited.md", "\nEdited", "\nEdited by hand")
    (repo / f"notes/{MARK} release.md").rename(repo / "notes/renamed.md")
    notices.clear()
    brain.purge(doomed)
    said = "\n".join(notices)
    named = [moved, mangled, locked, skill, "notes/Edited.md", "notes/renamed.md", linking]
    assert [n for n in (*named, "aaaaaaaa", "Git's history") if str(n) not in said] == []
    assert str(early) not in said
    assert "by hand" in (repo / "notes/Edited.md").read_text()


def test_a_memory_of_the_users_goes_from_every_project(brain, repo, home, session, tmp_path):
    doomed = add(brain, TEXT, scope="user")
    with Brain(make_repo(tmp_path / "other")) as other:
        add(other, "Kept")
        session("aaaaaaaa", ("answer", TEXT), folder=tmp_path / "other")
        other.scan()
        assert traces(tmp_path / "other")
        brain.purge(doomed)
        assert traces(tmp_path / "other", repo, home) == []
        assert texts(other.list().memories) == ["Kept"]


def test_history_loses_a_text_whose_secret_it_had_blanked(brain, repo, session):
    doomed = add(brain, text := f"The {MARK} has the password " + "hunter2", not_secret=True)
    session("aaaaaaaa", ("typed", text))
    brain.scan()
    brain.purge(doomed)
    assert traces(repo) == []
