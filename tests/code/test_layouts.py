"""Submodules, sparse checkouts, bare and reftable repositories, and those that git refuses."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from somna import Brain
from somna.code import commits
from somna.code.git import object_at
from somna.store import gitfiles
from support import Cli, add, anchor_of, commit, edit, fails, git, make_repo, places, texts, write

RETRIES = "`MAX_RETRIES` is 3, because the locks throttle a fourth call."
FIVE = "`MAX_RETRIES` is 5."
CLIENT = "libs/my locks/radio/client.py"


def submodule(folder, *arguments):
    git(folder, "-c", "protocol.file.allow=always", "submodule", "-q", *arguments)


@pytest.fixture
def radio(repo, tmp_path):
    """A submodule inside a submodule."""
    inner, outer = make_repo(tmp_path / "radio"), make_repo(tmp_path / "locks")
    write(inner, "client.py", "MAX_RETRIES = 3\nTIMEOUT = 30\n")
    write(inner, "AGENTS.md", "- Always sign your commits.\n")
    commit(inner)
    submodule(outer, "add", inner, "radio")
    commit(outer)
    submodule(repo, "add", outer, "libs/my locks")
    submodule(repo, "update", "--init", "--recursive")
    commit(repo)
    return (repo / CLIENT).parent


def bump(radio):
    edit(radio, "client.py", "= 3\n", "= 5\n")
    return [commit(folder) for folder in (radio, radio.parent, radio.parents[2])][-1]


def worktree(repo, *arguments):
    git(repo, "worktree", "add", "-q", "--detach", repo.with_name("other"), *arguments)
    return repo.with_name("other")


def listed(folder):
    with Brain(folder) as brain:
        return texts(brain.list().memories)


def test_a_submodule_is_part_of_the_project(radio, brain, repo, hook):
    Cli(radio)("remember", RETRIES)
    [memory] = brain.list().memories
    assert places(memory) == [f"{CLIENT}::MAX_RETRIES"]
    assert RETRIES in hook("SessionStart", cwd=str(radio))
    read = {"tool_name": "Read", "tool_input": {"file_path": "client.py"}}
    assert RETRIES in hook("PostToolUse", session="s2", cwd=str(radio), **read)
    submodule(other := worktree(repo), "update", "--init", "--recursive")
    assert listed((other / CLIENT).parent) == [RETRIES]
    assert brain.audit().files == []


def test_a_session_in_a_submodule_is_the_projects(radio, brain, session):
    session("s1", ("typed", "Why do the locks throttle?"), folder=radio)
    assert sum(brain.scan().sessions.values()) == 1


@pytest.mark.parametrize("is_from_a_release", [True, False])
def test_a_submodule_keeps_a_store_of_its_own(radio, brain, repo, is_from_a_release):
    add(brain, "outer")
    if is_from_a_release:
        (gitfiles.own_dir(radio.parent) / "somna").mkdir()
    else:
        Cli(radio.parent)("init", "--here", "--no-rules", "--no-model")
    Cli(radio.parent)("remember", "inner")
    assert (listed(radio), listed(repo)) == (["inner"], ["outer"])
    assert "not used here" in Cli(radio)("status").stderr


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ('\ufeff[submodule "a"]\r\n\tPath = a b/ # Why\r\n', ["a b"]),
        ('[submodule "a"] path="a;b"\n# path = c\n', ["a;b"]),
        ("path = ../out\npath = /out\npath = .\npath =\npath = loop\npath = a\0\n", []),
    ],
)
def test_gitmodules_as_people_write_it(repo, line, paths):
    (repo / "loop").symlink_to(".")
    write(repo, ".gitmodules", line)
    assert gitfiles.submodules(repo) == paths


def test_diffs_look_into_submodules(radio, brain, repo):
    add(brain, RETRIES)
    add(brain, "`TIMEOUT` is 30.")
    git(repo, "config", "submodule.libs/my locks.ignore", "all")
    edit(radio, "client.py", "= 3\n", "= 4\n")
    assert texts(brain.affected().memories) == [RETRIES]
    # As in a hook of the submodule's git.
    env = {"GIT_DIR": str(gitfiles.own_dir(radio)), "GIT_INDEX_FILE": "index"}
    assert len(Cli(radio).json("affected", env=env)["memories"]) == 1
    git(radio, "checkout", ".")
    git(repo, "config", "--unset", "submodule.libs/my locks.ignore")
    bumped = bump(radio)
    assert brain.affected().memories == []
    assert texts(brain.affected("HEAD~..HEAD").memories) == [RETRIES]
    assert len(brain.affected("HEAD~2..HEAD~").memories) == 2
    assert texts(brain.check(since="HEAD~").memories) == [RETRIES]
    assert brain.check(since="HEAD").already_stale == 1
    change = commits.read_commit(repo, bumped)[1][-1]
    assert (change.path, change.hunks[0].added) == (CLIENT, ["MAX_RETRIES = 5"])
    assert object_at(repo, bumped, CLIENT) == change.blobs[1]


def test_a_submodule_that_was_removed_is_gone(radio, brain, repo):
    memory = add(brain, RETRIES)
    git(repo, "rm", "-qf", "libs/my locks")
    commit(repo)
    assert anchor_of(brain, memory).state == "missing"
    assert texts(brain.check(since="HEAD~").memories) == [RETRIES]


def test_a_correction_arrives_with_its_submodule_checked_out_or_not(radio, brain, repo):
    memory = add(brain, RETRIES)
    git(repo, "switch", "-qc", "five")
    edit(radio, "client.py", "= 3\n", "= 5\n")
    brain.correct(memory, FIVE)
    git(radio, "checkout", ".")
    bump(radio)
    other = worktree(repo, "main")
    assert (listed(repo), listed(other)) == ([FIVE], [RETRIES])
    git(other, "checkout", "-q", "--detach", "five")
    assert listed(other) == [FIVE]


@pytest.mark.parametrize("is_sparse", [True, False])
def test_what_is_not_checked_out_is_unknown(radio, brain, repo, is_sparse):
    write(repo, "src/fares.py", "FREE_MINUTES = 10\n")
    add(brain, "`FREE_MINUTES` is 10." if is_sparse else RETRIES, pinned=True)
    add(brain, "It is old.", anchors=["src" if is_sparse else CLIENT.rpartition("/")[0]])
    brain.export()
    commit(repo)
    somna = Cli(other := worktree(repo))
    if is_sparse:
        git(other, "sparse-checkout", "set", "docs")
    reasons = [m["anchors"][0]["reason"] for m in somna.json("check", "--strict")["unchecked"]]
    cause = "outside the sparse checkout" if is_sparse else "my locks, which is not checked out"
    assert [cause in reason for reason in reasons] == [True, True]
    somna("export")
    assert git(other, "status", "--porcelain") == ""
    assert "STALE" not in somna("brief").stdout
    place = "src/fares.py" if is_sparse else CLIENT
    assert cause in somna.error("remember", "x", "--anchor", place)["message"]


def test_a_sparse_checkout_still_sees_what_was_deleted(brain, repo):
    write(repo, "src/fares.py", "FREE_MINUTES = 10\n")
    write(repo, "src/docks.py", "DOCKS = 4\n")
    memory = add(brain, "`FREE_MINUTES` is 10.")
    (repo / "src/fares.py").unlink()
    commit(repo)
    git(repo, "sparse-checkout", "set", "docs")
    assert anchor_of(brain, memory).state == "missing"


def test_a_file_left_out_is_not_taken_for_a_branchs_deletion(brain, repo):
    write(repo, "src/client.py", "MAX_RETRIES = 3\n")
    commit(repo)
    memory = add(brain, RETRIES)
    git(repo, "switch", "-qc", "gone")
    git(repo, "rm", "-q", "src/client.py")
    commit(repo)
    brain.correct(memory, "Calls to the locks are never retried.")
    assert listed(repo) == ["Calls to the locks are never retried."]
    git(repo, "sparse-checkout", "set", "docs")
    git(repo, "switch", "-q", "main")
    assert listed(repo) == [RETRIES]


def test_rule_files_outside_a_sparse_checkout_still_hold(brain, repo):
    write(repo, "web/AGENTS.md", "- Run the tests with vitest.\n")
    write(repo, "AGENTS.md", "- Prices are in cents.\n")
    commit(repo)
    brain.import_("auto", apply=True)
    before = listed(repo)
    git(repo, "sparse-checkout", "set", "--no-cone", "/docs/")
    assert (len(before), listed(repo)) == (2, before)
    assert "sparse" in brain.export().files[0].reason
    assert not (repo / "AGENTS.md").exists()


def test_the_audit_does_not_report_what_may_not_be_checked_out(repo, tmp_path):
    library = make_repo(tmp_path / "library")
    for folder in (repo, library):
        write(folder, "src/fares.py", "def ride_fare():\n    pass\n")
    write(library, "rules.mk", "lint:\n\ttrue\n")
    write(library, "radio.py", "")
    write(repo, "Makefile", "include lib/rules.mk\nall:\n\ttrue\n")
    write(repo, "docs/guide.md", "# Fares\n")
    rules = "Call `ride_fare`, in `src/fares.py`.\n\nRun `make lint`.\n\nRead `radio.py`.\n\n"
    write(repo, "AGENTS.md", f"{rules}See [fares](docs/guide.md#fares) and [this](nowhere.md).\n")
    commit(library)
    commit(repo)
    git(repo, "rm", "-q", "src/fares.py")
    submodule(repo, "add", library, "lib")
    commit(repo)

    def dead(folder):
        return [each["reference"] for each in Cli(folder).json("audit")["findings"]]

    other = worktree(repo)
    assert (dead(repo), dead(other)) == (["src/fares.py", "nowhere.md"], ["nowhere.md"])
    git(other, "sparse-checkout", "set", "none")
    assert dead(other) == ["nowhere.md"]


def test_a_file_in_a_merge_conflict_is_unknown(brain, repo):
    write(repo, "app.conf", "workers 8\n")
    commit(repo)
    memory = add(brain, "There are `workers 8`.", anchors=["app.conf"])
    for branch, count in (("one", 2), ("two", 4)):
        git(repo, "switch", "-qc", branch, "main")
        write(repo, "app.conf", f"workers {count}\r\n")
        commit(repo)
    with pytest.raises(subprocess.CalledProcessError):
        git(repo, "merge", "one")
    anchor = anchor_of(brain, memory)
    assert (anchor.state, "conflict markers" in anchor.reason) == ("unknown", True)


def test_gits_refusal_is_told_with_its_cure(brain, somna, repo, tmp_path, monkeypatch):
    add(brain, "x")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    said = [somna.error(*each)["message"] for each in (["affected"], ["sync"])]
    said += [somna(each).stderr for each in ("check", "status", "audit")]
    said += [each.detail for each in brain.doctor().checks if each.name == "git"]
    assert ["another user owns it" in each for each in said] == [True] * 6
    subprocess.run(shlex.split(said[0].split("`")[1]), check=True)
    assert brain.affected().memories == []
    with Brain(tmp_path) as outside, fails("refused", "not in a git repository"):
        outside.affected()


@pytest.fixture
def recent_git(monkeypatch):
    """Reftable came with git 2.45. CI has such a git, behind the system's on the PATH."""
    for folder in os.get_exec_path():
        if program := shutil.which("git", path=folder):
            version = subprocess.check_output([program, "version"], text=True).split()[2]
            if tuple(map(int, version.split(".")[:2])) >= (2, 45):
                return monkeypatch.setenv("PATH", folder, prepend=os.pathsep)
    return (pytest.fail if os.environ.get("CI") else pytest.skip)("It needs git 2.45.")


def test_branches_in_a_reftable(recent_git, tmp_path):
    git(tmp_path, "init", "-q", "-b", "main", "--ref-format=reftable", "table")
    write(repo := tmp_path / "table", "client.py", "MAX_RETRIES = 3\n")
    commit(repo)
    memory = Cli(repo).add(RETRIES)
    git(other := worktree(repo), "switch", "-qc", "five")
    edit(other, "client.py", "3", "5")
    commit(other)
    Cli(other)("correct", memory, FIVE)
    assert (listed(repo), listed(other)) == ([RETRIES], [FIVE])
    assert FIVE in json.dumps(Cli(other).json("list", "--branch", "five"))
    git(other, "switch", "-q", "--detach")
    Cli(other).add("Detached")
    assert Cli(other).json("list", "--branch", ".invalid")["total"] == 0


def test_a_bare_repository_outlasts_its_worktrees(brain, repo, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", repo, bare := tmp_path / "bare.git")
    for name in ("one", "two"):
        git(bare, "worktree", "add", "-q", tmp_path / name)
    Cli(tmp_path / "one").add("x")
    git(bare, "worktree", "remove", tmp_path / "one")
    assert [(p.root, p.memories) for p in brain.projects().projects] == [(str(tmp_path / "two"), 1)]
    git(bare, "worktree", "remove", tmp_path / "two")
    assert "no worktree" in brain.projects().projects[0].problem
    assert brain.prune_projects().removed == []
    shutil.rmtree(bare)
    assert len(brain.prune_projects().removed) == 1
