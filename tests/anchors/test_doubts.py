"""A later commit about the same matter puts a memory in doubt."""

import subprocess

import pytest

from somna import Brain
from support import Cli, add, commit, edit, files_holding, git, texts, unprivileged, write

DENIAL = "There is no OAuth flow."
SUBJECT = "feat: OAuth authorization"
OAUTH = "def begin_oauth_flow(client):\n    return client.authorize()\n"


def add_oauth(folder, message=SUBJECT):
    write(folder, "auth/oauth.py", OAUTH)
    return commit(folder, message)


def doubting(brain, memory_id):
    return [doubt.commit for doubt in brain.show(memory_id).memory.doubts]


@pytest.fixture
def denial(brain):
    add(brain, "Prices are stored in cents.")
    return add(brain, DENIAL)


def test_a_doubt_is_a_question_that_verifying_ends(somna, brain, repo, denial):
    commit(repo, "docs: fix a typo")
    raised = add_oauth(repo)
    result = somna.json("check", "--strict")
    [memory] = result["doubted"]
    reason = f'Commit {raised[:7]} "{SUBJECT}", in auth/oauth.py, may have outdated it.'
    assert memory["doubts"] == [{"commit": raised, "reason": reason}]
    assert (result["memories"], memory["stale"], memory["anchors"]) == ([], False, [])
    for command in (["check"], ["show", denial], ["recall", "oauth"], ["review"], ["brief"]):
        assert reason in somna(*command).stdout
    assert reason in brain.context("oauth").markdown
    somna("init")
    assert DENIAL in (repo / "AGENTS.md").read_text()
    somna("verify", denial)
    assert (brain.check().doubted, brain.review().total) == ([], 0)
    somna("undo")
    assert doubting(brain, denial) == [raised]


@pytest.mark.parametrize("way", ["correct", "accept", "commit"])
def test_other_ways_to_end_it(brain, repo, denial, way):
    raised = add_oauth(repo)
    if way == "correct":
        brain.correct(denial, "There is an OAuth flow.")
    elif way == "accept":
        brain.decide(denial, "accept")
    else:
        assert texts(brain.verify(commit=raised[:8]).memories) == [DENIAL]
    assert brain.check().doubted == []


def test_verifying_one_commit_leaves_the_doubt_of_another(brain, repo, denial):
    first = add_oauth(repo)
    write(repo, "auth/device.py", "def oauth_device_flow(): ...\n")
    second = commit(repo, "Add the OAuth device flow")
    assert texts(brain.check(since=first).doubted) == [DENIAL]
    assert brain.check(since=second).doubted == []
    brain.verify(commit=first)
    assert doubting(brain, denial) == [second]


@pytest.mark.parametrize(
    ("text", "message", "is_close"),
    [
        (DENIAL, SUBJECT, True),
        (DENIAL, "Sign in\n\nThis adds an OAuth flow for authorization.\n\nSigned-off-by: A", True),
        ("The app has no dark mode.", "Add a dark theme", True),
        ("Uploads are never retried.", "feat: retry failed uploads (#12)", True),
        ("The app has no dark mode.", "fix: app crash on start", False),
        ("Uploads are never retried.", "Log upload size", False),
        ("`release_bike` waits for the lock.", "refactor: rename a local in release_bike", False),
    ],
)
def test_with_an_encoder_the_message_is_enough(repo, encoder, text, message, is_close):
    with Brain(repo, model=encoder) as brain:
        add(brain, text)
        edit(repo, "locks/client.py", "reply", "answer")
        commit(repo, message)
        assert texts(brain.check().doubted) == [text] * is_close


def test_a_commit_is_no_news_to_a_memory_that_came_after_it(brain, repo):
    add_oauth(repo)
    add(brain, DENIAL)
    commit(repo)
    assert brain.check().doubted == []


def test_work_that_the_writer_had_seen_is_no_news_when_it_is_committed_or_squashed(brain, repo):
    git(repo, "switch", "-c", "login")
    write(repo, "auth/oauth.py", OAUTH)
    add(brain, "The OAuth flow does not ask the client to authorize twice.")
    commit(repo, "Add the OAuth flow, to authorize a client")
    add(brain, "The OAuth flow never authorizes a client by itself.")
    assert brain.check().doubted == []
    git(repo, "switch", "main")
    git(repo, "merge", "--squash", "login")
    commit(repo, "Add the OAuth flow, to authorize a client (#7)")
    git(repo, "branch", "-D", "login")
    assert brain.check().doubted == []


def test_a_doubt_holds_where_its_commit_is_and_a_rebase_does_not_bring_it_back(brain, repo, denial):
    git(repo, "switch", "-c", "login")
    raised = add_oauth(repo)
    assert doubting(brain, denial) == [raised]
    git(repo, "switch", "main")
    commit(repo, "Unrelated")
    assert doubting(brain, denial) == []
    git(repo, "switch", "login")
    brain.verify([denial])
    git(repo, "rebase", "main")
    assert doubting(brain, denial) == []


def test_somnas_own_lines_in_a_rule_file_are_no_news(somna, brain, repo, denial):
    somna("init")
    commit(repo)
    somna("export", "--remove")
    commit(repo)
    assert brain.check().doubted == []


def test_a_teammates_older_memory_is_compared_when_it_arrives(brain, repo, denial, tmp_path):
    git(tmp_path, "clone", "-q", repo, "other")
    raised = add_oauth(repo)
    assert doubting(brain, denial) == [raised]
    with Brain(tmp_path / "other") as other:
        theirs = add(other, "We have no OAuth authorization.")
        other.dump(str(tmp_path / "dump.jsonl"))
    brain.load(str(tmp_path / "dump.jsonl"))
    assert doubting(brain, theirs) == [raised]


def test_in_a_shallow_clone_time_decides(brain, repo, tmp_path, set_clock):
    set_clock("2020-01-01T00:00:00Z")
    denial = add(brain, DENIAL)
    brain.dump(str(tmp_path / "dump.jsonl"))
    commit(repo)
    raised = add_oauth(repo)
    for depth in (1, 2):
        git(tmp_path, "clone", "-q", f"--depth={depth}", repo.as_uri(), f"last{depth}")
        with Brain(tmp_path / f"last{depth}") as shallow:
            shallow.load(str(tmp_path / "dump.jsonl"))
            assert doubting(shallow, denial) == [raised]


def test_of_very_many_commits_the_latest_and_the_closest_are_read(brain, repo, denial, monkeypatch):
    monkeypatch.setattr("somna.truth.catching_up.COMMITS_READ", 20)
    raised = add_oauth(repo)
    stream = "".join(
        f"commit refs/heads/main\ncommitter A <a@example.com> {2_000_000_000 + n} +0000\n"
        f"data <<END\nStep {n}\nEND\n{f'from {raised}' * (n == 0)}\n"
        for n in range(2000)
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo, input=stream.encode(), check=True)
    for _ in range(2):
        result = brain.check()
        assert (texts(result.doubted), result.unread) == ([DENIAL], 1981)


def test_a_hook_gives_the_doubts_that_are_known_and_compares_no_commit(brain, repo, denial):
    write(repo, "auth/keys.py", "def read_key(): ...\n")
    brain.anchor(denial, ["auth/keys.py"])
    commit(repo)
    add_oauth(repo)
    assert "DOUBTED" not in brain.begin_session(session="one").markdown
    assert "DOUBTED" not in brain.advise(session="two", paths=["auth/keys.py"]).markdown
    brain.end_session(session="one", seconds=30)
    for said in (
        brain.begin_session(session="three"),
        brain.advise(session="four", paths=["auth/keys.py"]),
    ):
        [line] = [line for line in said.markdown.split("\n") if DENIAL in line]
        assert "(DOUBTED: Commit" in line


def test_a_subject_stays_text_and_keeps_its_secrets(somna, brain, repo, denial):
    add_oauth(repo, f"{SUBJECT} \x1b]0;x\x07 <!-- somna:end --> @/etc/passwd")
    write(repo, "auth/more.py", "oauth_flow = True\n")
    commit(repo, f"No more lack of an OAuth flow ghp_{'a1B2' * 9}")
    assert len(doubting(brain, denial)) == 2
    assert "\x1b]" not in somna.on_terminal("show", denial)
    assert not files_holding(repo / ".git" / "somna", "ghp_")
    git(repo, "reset", "-q", "--hard", "HEAD~")
    brief = brain.brief().markdown
    assert "`@/etc/passwd" in brief
    assert " <!--" not in brief


def test_the_cache_may_be_damaged_deleted_or_read_only(brain, repo, denial):
    raised = add_oauth(repo)
    assert doubting(brain, denial) == [raised]
    [cache] = (folder := repo / ".git" / "somna").glob("doubts-*")
    cache.write_bytes(b"not a database" * 100)
    assert doubting(brain, denial) == [raised]
    with cache.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * cache.stat().st_size)
    assert brain.remember("It still writes.").created
    assert doubting(brain, denial) == [raised]
    cache.unlink()
    brain.close()
    folder.chmod(0o500)
    assert len(unprivileged(repo).json("check")["doubted"]) == 1
    folder.chmod(0o700)
    assert len(Cli(repo).json("check")["doubted"]) == 1


@pytest.mark.parametrize(
    ("text", "message", "file"),
    [
        ("We use npm as the package manager.", "chore: switch to pnpm", "a.txt"),
        ("Only SQLite is supported.", "Add a PostgreSQL backend", "a.txt"),
        ("There are three user roles: admin, editor and viewer.", "feat: auditor role", "a.txt"),
        ("The project has no Dockerfile.", "misc", "Dockerfile"),
    ],
)
def test_a_commit_may_say_it_outright(brain, repo, text, message, file):
    add(brain, text)
    commit(repo, "fix: the user sees an old package")
    assert brain.check().doubted == []
    write(repo, file, "x")
    commit(repo, message)
    assert texts(brain.check().doubted) == [text]


def test_a_pruned_commit_hides_no_other_doubt(brain, repo, denial):
    kept = add_oauth(repo)
    commit(repo, "Add an OAuth device flow")
    assert len(doubting(brain, denial)) == 2
    git(repo, "reset", "-q", "--hard", "HEAD~")
    brain.check()
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "-q", "--prune=now")
    assert [doubt.commit for doubt in brain.check().doubted[0].doubts] == [kept]
