"""`check --strict --since` fails for what a change made stale, and for nothing else."""

import re
import shlex
import shutil
import subprocess

import pytest
import yaml

from support import ROOT, SOMNA, Cli, add, commit, edit, fails, git, texts, write
from team import Team

CLIENT = """\
MAX_RETRIES = 3


def sync_accounts(gateway, accounts):
    pending = [account for account in accounts if account.is_dirty]
    reply = gateway.push_accounts(pending, timeout=30)  # Seconds.
    return reply.accepted_accounts
"""
RETRIES, TIMEOUT = "`MAX_RETRIES` is 3.", "`sync_accounts` has `timeout=30`."


@pytest.fixture(autouse=True)
def known(brain, repo):
    write(repo, "client.py", CLIENT)
    commit(repo)
    return add(brain, RETRIES), add(brain, TIMEOUT)


def branch_off(repo):
    commit(repo)
    git(repo, "checkout", "-q", "-b", "work")


@pytest.mark.parametrize(
    ("path", "content"),
    [("README.md", "Hello"), ("client.py", CLIENT.replace("= 3", "= 7"))],
    ids=["another file", "the same line"],
)
def test_what_was_stale_before_fails_no_change(somna, repo, path, content):
    edit(repo, "client.py", "= 3", "= 5")
    branch_off(repo)
    write(repo, path, content)
    commit(repo)
    assert "Stale before these changes: 1." in somna("check", "--strict", "--since", "main").stderr
    somna("check", "--strict", status=1)


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_change_fails_for_what_it_made_stale(brain, repo, is_committed):
    edit(repo, "client.py", "= 3", "= 5")
    branch_off(repo)
    edit(repo, "client.py", "=30", "=45")
    if is_committed:
        commit(repo)
    result = brain.check(since="main")
    assert (texts(result.memories), result.already_stale) == ([TIMEOUT], 1)


def test_what_main_did_since_the_fork_is_not_the_branch_s_fault(brain, repo):
    branch_off(repo)
    git(repo, "checkout", "-q", "main")
    edit(repo, "client.py", "= 3", "= 5")
    commit(repo)
    git(repo, "checkout", "-q", "work")
    assert brain.check(since="main").memories == []
    git(repo, "merge", "-q", "main")
    assert (brain.check(since="main").memories, texts(brain.check().memories)) == ([], [RETRIES])


def test_deleting_code_that_had_moved_before_fails(brain, repo):
    first, rest = CLIENT.split("\n", 1)
    write(repo, "client.py", first)
    write(repo, "net/accounts.py", rest)
    branch_off(repo)
    assert brain.check().memories == []
    shutil.rmtree(repo / "net")
    assert texts(brain.check(since="main").memories) == [TIMEOUT]


def test_deleting_a_folder_fails_only_the_change_that_does_it(brain, repo):
    write(repo, "net/accounts.py", "")
    add(brain, "All that talks to the gateway is here.", anchors=["net"])
    branch_off(repo)
    git(repo, "rm", "-rq", "net")
    assert len(brain.check(since="main").memories) == 1
    commit(repo)
    write(repo, "net.md", "Gone")
    assert brain.check(since="HEAD").memories == []


@pytest.mark.parametrize("is_rebased", [True, False])
def test_a_memory_of_the_branch_that_the_branch_outdates_fails(brain, repo, is_rebased):
    branch_off(repo)
    write(repo, "pool.py", "def pool_size(config):\n    return config.get('pool_size', 4)\n")
    commit(repo)
    add(brain, "`pool_size` is 4 by default.")
    edit(repo, "pool.py", "4", "8")
    commit(repo)
    if is_rebased:
        git(repo, "checkout", "-q", "main")
        commit(repo, "Other")
        git(repo, "rebase", "-q", "main", "work")
    assert texts(brain.check(since="main").memories) == ["`pool_size` is 4 by default."]


def test_a_clone_that_lacks_the_merge_base_says_so(brain, repo, tmp_path):
    branch_off(repo)
    commit(repo, "Work")
    git(tmp_path, "clone", "-q", "--depth=1", "--no-single-branch", repo.as_uri(), "shallow")
    for revision in ("origin/main", "HEAD~5"):
        error = Cli(tmp_path / "shallow").error("check", "--since", revision)
        assert "fetch-depth: 0" in error["message"]
    git(repo, "checkout", "-q", "--orphan", "apart")
    commit(repo)
    with fails("not_found", "no commit in common.$"):
        brain.check(since="main")


def test_annotations_are_at_the_changed_lines_and_keep_text_inert(somna, brain, repo):
    write(repo, "a,b::c.py", "def gone_soon(x):\n    return x\n".join(["\n\n", ""]))
    text = "100% sure\r\n::add-mask::x\n##[group]y \x1b[31m"
    add(brain, text, anchors=["gone_soon"])
    write(repo, "a,b::c.py", "")
    edit(repo, "client.py", "=30", "=45")
    lines = somna("check", "--strict", "--format", "github", status=1).stdout.splitlines()
    parsed = [
        re.fullmatch(r"::error file=([^,:]+),line=(\d+),title=[^,:]+::(.*)", x) for x in lines
    ]
    assert [each.group(1, 2) for each in parsed] == [("client.py", "6"), ("a%2Cb%3A%3Ac.py", "3")]
    assert "%0AThe memory says `timeout=30`" in lines[0] or "%0AThe memory says `30`" in lines[0]
    assert parsed[1][3].startswith("100%25 sure ::add-mask::x ## [group]y \\x1b[31m%0A")


def test_the_documented_workflow_passes_until_a_branch_outdates_a_memory(tmp_path, monkeypatch):
    [text] = re.findall(r"```yaml\n(name: .*?)```", (ROOT / "docs/branches.md").read_text(), re.S)
    if shutil.which("actionlint"):
        subprocess.run(["actionlint", "-"], input=text.encode(), check=True)
    steps = yaml.safe_load(text)["jobs"]["memory"]["steps"]
    script = "\n".join(step["run"] for step in steps if step.get("run", "").startswith("somna "))
    monkeypatch.setenv("GITHUB_BASE_REF", "main")
    with Team(tmp_path / "team") as team:
        ann, root = team.clone("ann"), team.folder / "ann"

        def run_ci():
            ann.sync()
            git(root, "push", "-q", "origin", "main", "work")
            shutil.rmtree(team.folder / "ci", ignore_errors=True)
            git(team.folder, "clone", "-q", "-b", "work", team.remote, "ci")
            command = ["sh", "-ec", f"PATH='{SOMNA.parent}':$PATH\n{script}"]
            return subprocess.run(command, cwd=team.folder / "ci", capture_output=True, text=True)

        write(root, "client.py", CLIENT)
        git(root, "checkout", "-q", "-B", "main")
        commit(root)
        memory_id = add(ann, RETRIES)
        branch_off(root)
        assert run_ci().returncode == 0
        edit(root, "client.py", "= 3", "= 5")
        commit(root)
        done = run_ci()
        assert (done.returncode, done.stdout[:30]) == (1, "::error file=client.py,line=1,")
        ann.correct(memory_id, "`MAX_RETRIES` is 5.")
        assert run_ci().returncode == 0


def test_the_pre_commit_hook_stops_only_the_commit_that_outdates_a_memory(repo):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    command = shlex.join([str(SOMNA), *shlex.split(hook["entry"])[1:]])
    write(repo, ".git/hooks/pre-commit", f"#!/bin/sh\nexec {command}\n")
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    edit(repo, "client.py", "= 3", "= 5")
    with pytest.raises(subprocess.CalledProcessError):
        commit(repo)
    git(repo, "commit", "-q", "--no-verify", "-m", "Anyway")
    write(repo, "README.md", "Hello")
    commit(repo)
