"""No write follows a link out of where it belongs, and no other user can read a store."""

import os
import shutil
from contextlib import suppress

import pytest

from somna import Brain, SomnaError
from support import add, commit, fails, git, store_file, write


def do_everything(repo, tmp_path):
    """Whatever writes a file. Any of it may be refused."""
    git(tmp_path, "init", "-q", "--bare", "remote")
    ids = []
    with Brain(repo) as brain:
        for work in (
            lambda: brain.init(no_model=True),
            lambda: ids.append(add(brain, "`ride_fare` is in cents", pinned=True)),
            lambda: add(brain, "My own note", private=True),
            lambda: add(brain, "I like tabs", scope="user"),
            lambda: brain.add_synonyms(["fare", "price"]),
            lambda: brain.add_synonyms(["tab", "indent"], user=True),
            lambda: brain.begin_session(session="s"),
            brain.export,
            brain.dream,
            lambda: brain.sync(str(tmp_path / "remote")),
            lambda: brain.vault("vault"),
            lambda: brain.purge(ids[0] if ids else "0"),
            brain.recover,
            lambda: brain.init(here=True),
        ):
            with suppress(SomnaError):
                work()
    return ids


@pytest.fixture
def outside(tmp_path):
    """A folder that must stay as it is."""
    write(tmp_path, "outside/file", "")
    (folder := tmp_path / "outside" / "folder").mkdir()
    yield tmp_path / "outside"
    assert sorted((tmp_path / "outside").rglob("*")) == [folder.with_name("file"), folder]
    assert folder.with_name("file").read_bytes() == b""


@pytest.mark.parametrize(
    ("link", "target"),
    [
        (".somna", "folder"),
        (".somna/.gitignore", "new"),
        (".somna/settings.toml", "file"),
        (".somna/project.db", "new"),
        (".git/somna/project.db", "new"),
        (".git/somna/project.db-wal", "file"),
        (".git/somna/sessions.sqlite", "file"),
        (".git/somna/code-3.db", "new"),
        (".git/somna/sync.git", "folder"),
        (".git/somna/sync.lock", "new"),
        ("AGENTS.md", "new"),
        ("CLAUDE.md", "file"),
        (".cursor", "folder"),
        (".github", "folder"),
        ("vault/private", "folder"),
        ("vault/private/.gitignore", "new"),
        ("vault/My own note.md", "new"),
    ],
)
def test_no_write_follows_a_link(repo, fares, tmp_path, outside, link, target):
    (repo / link).parent.mkdir(parents=True, exist_ok=True)
    (repo / link).symlink_to(outside / target)
    is_stored = bool(do_everything(repo, tmp_path))
    assert is_stored != link.startswith(".git/")


@pytest.mark.parametrize(("link", "target"), [(".mcp.json", "new"), (".claude", "folder")])
def test_nor_does_wiring_a_project(somna, repo, outside, link, target):
    (repo / link).symlink_to(outside / target)
    assert "link" in somna("setup", "claude", "--project", "--skill", status=1).stdout


def test_a_link_in_a_store_is_named_and_only_the_users_own_files_may_be_links(
    brain, repo, tmp_path
):
    add(brain, "Fares are in cents")
    write(tmp_path, "words.txt", "fare, tariff\n")
    store_file(repo).with_name("synonyms.txt").symlink_to(tmp_path / "words.txt")
    assert brain.recall("tariff").hits
    store_file(repo).with_name("backups").symlink_to(tmp_path)
    with fails("refused", "backups is a symbolic link"):
        brain.list()


def test_a_mirror_that_came_with_a_clone_is_not_used(brain, repo, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote")
    brain.init(here=True)
    brain.sync(str(tmp_path / "remote"))
    git(repo, "add", "-f", ".somna/sync.git/config")
    commit(repo)
    with fails("refused", "is committed"):
        brain.sync(str(tmp_path / "remote"))


def test_whatever_the_umask_nothing_is_open_to_others(repo, fares, home, tmp_path):
    home.mkdir(0o755)
    umask = os.umask(0)
    try:
        assert do_everything(repo, tmp_path)
    finally:
        os.umask(umask)
    made = [repo / ".somna", *home.iterdir(), repo / "vault" / "private"]
    assert len(made) >= 6
    assert [path for path in made if path.stat().st_mode & 0o077] == []
    assert [file for file in tmp_path.rglob("*.db") if file.stat().st_mode & 0o077] == []


def test_the_doctor_tells_of_a_store_that_was_copied_open(brain, file, somna):
    shutil.copymode(file.parent.parent, file.parent)
    file.chmod(0o644)
    check = brain.doctor().checks[0]
    assert (check.state, check.fix) == ("warning", f"chmod 600 {file}")
