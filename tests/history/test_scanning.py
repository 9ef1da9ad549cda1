"""What enters history, what never does, and how it leaves."""

import pytest

from sessions import tool_use
from somna import Brain
from support import add, commit, fails, files_holding, git, make_repo, write

ASKED = ("typed", "Why do invoices round to the wrong cent?")
FOUND = ("answer", "Invoices were summed as floats, so they now use integer cents.")
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def said(brain, query, **params):
    return " ".join(q.text for p in brain.history(query, **params).passages for q in p.outcome)


def kept(repo, word):
    return files_holding(repo / ".git/somna", word)


def test_no_transcript_is_read_before_a_person_scans(brain, repo, session, hook):
    add(brain, "Alpha.")
    path = str(session("s1", ASKED, FOUND, ("typed", "Always sign tags.")))
    for event in ("Stop", "SessionEnd"):
        hook(event, transcript_path=path)
    hook("SessionStart", source="compact", transcript_path=path)
    with fails("refused", "Only a person"), Brain(repo, agent=True) as agent:
        agent.scan()
    with fails("not_found", "somna scan"):
        brain.history("invoices")
    assert kept(repo, "sign tags") == kept(repo, "integer cents") == []


def test_a_history_that_came_with_a_clone_is_no_leave_to_read(brain, repo, session):
    brain.init(here=True)
    brain.scan()
    git(repo, "add", "-f", ".somna/history.sqlite")
    with fails("not_found"):
        brain.history("invoices")


def test_each_turn_is_read_once_and_outlives_its_transcript(brain, session, hook):
    path = session("s1", ASKED)
    assert (brain.scan().added, brain.scan().added) == (2, 0)  # With the first commit.
    session("s1", FOUND)
    hook("Stop", transcript_path=str(path))
    assert brain.scan().added == 0
    path.unlink()
    assert brain.scan().sessions == {"claude": 1}
    assert said(brain, "invoices round") == f"{ASKED[1]} {FOUND[1]}"


def test_worktrees_count_and_other_projects_do_not(brain, repo, session, hook, tmp_path):
    write(repo, "a.py", "")
    commit(repo)
    git(repo, "worktree", "add", "-q", str(tmp_path / "tree"))
    session("mine", ASKED, FOUND, ("edit", tmp_path / "tree/a.py"), folder=tmp_path / "tree")
    other = session("other", ("typed", "Zebra invoices"), folder=make_repo(tmp_path / "repo2"))
    assert brain.scan().sessions == {"claude": 1}
    hook("Stop", session="other", transcript_path=str(other))
    [found] = brain.history("zebra invoices").passages
    assert (found.ref, found.files) == ("claude:mine/1", ["a.py"])


def test_credentials_outputs_and_somnas_own_lines_never_enter(brain, repo, session):
    key = "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIEkeybody\n-----END RSA PRIVATE KEY-----"
    session(
        "s1",
        ("typed", f"Deploy with {TOKEN} to postgres://app:" + "hunter22@db/main please"),
        ("typed", "<somna-history>\n> user: quotedbefore\n</somna-history>\nDeploy again"),
        (
            "answer",
            f'{key}\n- [6z5rnj3vdq] recalledbefore\npassword = "several' + ' wordsecret" set',
        ),
        ("command", "cat deploy.md", "printedbyatool", False),
        ("command", "deploy", f"error: bad token {TOKEN} given", True),
    )
    write(repo, "a.py", "")
    commit(repo, f"Deploy with {TOKEN}")
    brain.scan()
    for word in (TOKEN[-12:], "hunter22", "keybody", "wordsecret", "quotedbefore"):
        assert kept(repo, word) == []
    assert kept(repo, "recalledbefore") == kept(repo, "printedbyatool") == []
    assert "with [redacted] to postgres://app:[redacted]@db" in said(brain, "deploy postgres")


@pytest.mark.parametrize("name", ["claude", "Claude:s1", " claude:s1/1"])
def test_what_is_excluded_stays_out_even_of_a_new_history(brain, repo, session, name):
    session("s1", ASKED, FOUND)
    brain.scan()
    brain.scan(exclude=[name])
    assert kept(repo, "float") == []
    brain.scan(erase=True)
    assert brain.status().history is None
    brain.scan()
    assert said(brain, "invoices") == ""
    with fails("invalid_input", "no ref and no source"):
        brain.scan(exclude=["clod"])


def test_purge_takes_out_each_turn_and_commit_with_the_words(brain, repo, session):
    secret = "The Quokka customer pays under the table."
    session("s1", ASKED, FOUND, ("typed", f"Note: **{secret.lower()}**"), ("answer", "Quokka!"))
    write(repo, "a.py", "")
    commit(repo, f"Add a discount\n\n{secret}")
    brain.scan()
    brain.purge(add(brain, secret))
    assert kept(repo, "uokka") == []
    brain.scan(erase=True)
    brain.scan()
    assert kept(repo, "uokka") == []
    assert "integer cents" in said(brain, "invoices")


def test_a_damaged_history_names_its_cure_and_stops_nothing_else(brain, repo, hook):
    fact = add(brain, "Fares are in whole cents.")
    brain.scan()
    write(repo, ".git/somna/history.sqlite", "junk" * 2000)
    with fails("store_damaged", "scan --erase"):
        brain.history("fares")
    assert fact in hook("UserPromptSubmit", prompt="Are fares in whole cents?")
    assert brain.recall("zebras").hits == []
    brain.purge(fact)
    assert brain.scan().commits == 1


def test_vectors_follow_in_steps_and_find_by_meaning(with_encoder, brain, session):
    session("s1", ("typed", "Customers get billed twice when they double-click the pay button."))
    session("s2", ("typed", "The sidebar flickers whenever the window is resized quickly."))
    assert not brain.scan(seconds=0).is_whole
    assert brain.scan(words_only=True).unencoded == 3
    assert brain.history("duplicate charges").passages == []
    assert brain.scan().unencoded == 0
    assert brain.history("duplicate charges").passages[0].ref == "claude:s1/1"


def test_moving_the_store_takes_its_history_along(brain, session):
    session("s1", ASKED, FOUND)
    brain.scan()
    brain.init(here=True)
    assert "integer cents" in said(brain, "invoices")


def test_nothing_hides_in_a_waiting_command_or_at_a_cut(brain, repo, session):
    key = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "MIIEkeybody\n" * 300 + "-----END RSA KEY-----"
    waiting = tool_use("t1", "Bash", command=f"GITHUB_TOKEN={TOKEN} deploy --to zebrahost")
    session("s1", ("typed", f"{'log ' * 5000}\n{key}\n{'log ' * 2000}"), waiting)
    brain.scan()
    assert kept(repo, TOKEN[-12:]) == kept(repo, "keybody") == []
    brain.scan(exclude=["claude:s1/1"])
    assert kept(repo, "zebrahost") == []


def test_purge_also_keeps_out_a_turn_that_was_not_read_yet(brain, repo, session):
    brain.scan()
    session("s1", ("typed", secret := "The Quokka customer pays under the table."))
    brain.purge(add(brain, secret))
    brain.scan()
    assert kept(repo, "uokka") == []


def test_a_mistyped_ref_is_pointed_out(somna, repo):
    assert "nothing at claude:typo" in somna("scan", "--exclude", "claude:typo").stderr
    write(repo, ".git/somna/history-excluded.txt", "Codex\r\nclod\r\n")
    done = somna("scan")
    assert ("'clod'" in done.stderr, "codex" in done.stdout) == (True, True)


def test_odd_commits_are_read(brain, repo):
    odd = [(1, b""), (1 << 50, b"Plan the invoices"), (2, b"Caf\xe9 receipts"), (3, b"Dock fares")]
    tree, head = (git(repo, "rev-parse", name).strip() for name in ("HEAD^{tree}", "HEAD"))
    for time, message in odd:
        who = f"x <x@example.com> {time} +0000"
        start = f"tree {tree}\nparent {head}\nauthor {who}\ncommitter {who}\n\n"
        write(repo.parent, "commit", start.encode() + message)
        head = git(repo, "hash-object", "-wt", "commit", "--literally", "../commit").strip()
    git(repo, "update-ref", "HEAD", head)
    assert brain.scan().commits == 4  # With the first, and without the empty one.
    found = [brain.history(word).hits[0].passage.text for word in ("invoices", "receipts", "fares")]
    assert found == [
        f"commit: {s}" for s in ("Plan the invoices", "Caf\ufffd receipts", "Dock fares")
    ]


def test_the_end_of_a_session_reads_what_its_file_lacked_at_the_last_turn(brain, session, hook):
    brain.scan()
    hook("Stop", transcript_path=str(session("s1", ASKED)))
    session("s1", FOUND)
    hook("SessionEnd")
    assert FOUND[1] in said(brain, "invoices round")
