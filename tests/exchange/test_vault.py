"""The vault, both ways."""

import json
import shutil
import signal
import subprocess
import time

import pytest
import yaml

from support import SOMNA, add, commit, edit, fails, files_holding, git, state_of, texts, write

AWKWARD = [
    "---\nid: x\n---\nText",
    "  indented\r\nand CRLF\n\n",
    "CLAUDE",
    "../../up",
    "[[x]] \x1b",
]


@pytest.fixture
def vault(repo):
    return repo / "memory"


@pytest.fixture
def run(brain, vault):
    return lambda **params: [(c.action, c.path) for c in brain.vault(vault, **params).changes]


@pytest.fixture
def queue(brain, run):
    memory_id = add(brain, "The queue is Redis.", title="Queue", tags=["infra"])
    add(brain, "Jobs retry twice.", title="Retries")
    run()
    return memory_id


def titled(brain, title):
    [memory] = (memory for memory in brain.list().memories if memory.title == title)
    return memory


def front(file):
    return yaml.safe_load(file.read_text().split("---\n")[1])


def test_an_unchanged_round_trip_changes_nothing(brain, repo, vault, run, fares, tmp_path):
    ids = [add(brain, text) for text in AWKWARD]
    task = add(
        brain, "Fix `ride_fare`", title='A: "b" #c', status="doing", due="2027-01-01", tags=["no"]
    )
    brain.link(task, ids[0], "depends_on")
    brain.link(ids[1], task, "is like")
    brain.link(ids[2], task)
    assert {action for action, _ in run()} == {"written"}
    said = front(vault / "A b c.md")
    assert (said["title"], said["tags"], said["depends_on"]) == (
        'A: "b" #c',
        ["no"],
        [f"[[{ids[0]}]]"],
    )
    commit(repo)
    brain.dream()
    before = brain.list().memories, brain.status().stores[0].events
    for _ in range(10):
        brain.dream()
        assert run() == []
        assert brain.load(brain.dump(tmp_path / "dump").path).added == 0
    assert git(repo, "status", "--porcelain") == ""

    for file in vault.glob("*.md"):  # As an editor on Windows saves them.
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert run() == []
    shutil.copytree(vault, tmp_path / "clone")
    assert {change.action for change in brain.vault(tmp_path / "clone").changes} <= {"written"}
    assert (brain.list().memories, brain.status().stores[0].events) == before


def test_an_edited_file_is_a_correction_and_added_keys_survive(brain, vault, run, queue):
    edit(vault, "Queue.md", "Redis", "NATS")
    edit(
        vault, "Queue.md", "  - infra\n", "  - jobs\npinned: true\nowner:\n  team: core\nseen: 2\n"
    )
    brain.tag(queue, ["old"])
    assert run()[0] == ("corrected", "Queue.md")
    memory = titled(brain, "Queue")
    assert (memory.text, memory.supersedes) == ("The queue is NATS.", [queue])
    assert (memory.tags, memory.pinned) == (["old", "jobs"], True)
    newest = brain.correct(memory.id, "The queue is SQS.").memory.id
    assert run() == [("written", "Queue.md")]
    said = front(vault / "Queue.md")
    assert (said["id"], said["owner"], said["seen"]) == (newest, {"team": "core"}, 2)


def test_an_editor_that_does_not_reload_makes_no_conflict_with_itself(
    brain, vault, run, queue, set_clock
):
    buffer = (vault / "Queue.md").read_text()
    for day, name in enumerate(("NATS", "SQS", "Kafka"), 1):
        set_clock(f"2099-01-0{day}T00:00Z")
        write(vault, "Queue.md", buffer.replace("Redis", name))
        assert run() == [("corrected", "Queue.md"), ("written", "Queue.md")]
    assert (titled(brain, "Queue").text, brain.review().total) == ("The queue is Kafka.", 0)


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("kind: gotcha", "kind", "gotcha"),
        ("importance: 0.9", "importance", 0.9),
        ("confidence: 50%", "confidence", 0.5),
        ("aliases: [broker]", "aliases", ["broker"]),
        ("status: Todo\nassignee: ann", "assignee", "ann"),
        ("private: yes", "private", True),
        ("valid_from: 2020-01-01\nexpires: 2021-01-01", "state", "expired"),
        ("anchors: [fares.py::ride_fare]", "stale", False),
    ],
)
def test_each_property_can_be_edited(brain, vault, run, queue, fares, line, field, value):
    edit(vault, "Queue.md", "by: tester", line)
    assert (run()[0], run()) == (("updated", "Queue.md"), [])
    memory = brain.show(queue).memory
    assert (getattr(memory, field), bool(memory.anchors)) == (value, "anchors" in line)


def test_an_old_copy_of_a_file_reverts_and_publishes_nothing(brain, vault, run, queue):
    untitled = add(brain, "Deploy on Tuesday")
    run()
    old = {file.name: file.read_text() for file in vault.glob("*.md")}
    edit(vault, "Queue.md", "Redis", "NATS")
    brain.correct(untitled, "Deploy on Friday")
    brain.update(titled(brain, "Retries").id, private=True)
    run()
    before = brain.list().memories
    (vault / "private" / "Retries.md").unlink()
    for name, text in old.items():
        write(vault, name, text)
    assert [change for change in run() if change[0] == "skipped"] == [
        ("skipped", "Deploy on Tuesday.md")
    ]
    assert (brain.list().memories, (vault / "Retries.md").exists()) == (before, False)


def test_a_vault_that_was_moved_is_still_known(brain, vault, queue):
    edit(vault, "Queue.md", "infra", "jobs")
    brain.vault(vault.rename(vault.with_name("moved")))
    assert brain.show(queue).memory.tags == ["jobs"]


def test_new_files_become_memories_with_their_links(brain, vault, run, queue):
    write(
        vault, "ops/Move.md", '---\nstatus: todo\ndepends_on: "[[Plan]]"\n---\nReplace [[Queue]].'
    )
    write(vault, "Plan.md", "---\nstatus: todo\n---\nWrite it down.")
    write(vault, "Untitled.md", "")
    run()
    move = titled(brain, "Move")
    assert move.blocked_by == (titled(brain, "Plan").id,)
    assert queue in [each.memory.id for each in brain.why(move.id).neighbours]
    assert (front(vault / "ops/Move.md")["id"], run()) == (move.id, [])
    edit(vault, "ops/Move.md", 'depends_on:\n  - "[[Plan]]"\n', "")
    run()
    assert titled(brain, "Move").blocked_by == ()


def test_a_renamed_file_keeps_its_id_and_a_copy_gets_its_own(brain, vault, run, queue):
    (vault / "infra").mkdir()
    (vault / "Queue.md").rename(vault / "infra" / "Broker.md")
    assert run()[0] == ("renamed", "infra/Broker.md")
    assert (titled(brain, "Broker").id, brain.review().total) == (queue, 0)
    write(vault, "Cache.md", (vault / "infra/Broker.md").read_text().replace("queue", "cache"))
    assert run()[0] == ("added", "Cache.md")
    assert state_of(brain, queue) == "live"


@pytest.mark.parametrize(("decision", "state"), [("accept", "forgotten"), ("reject", "live")])
def test_a_deleted_file_is_only_proposed_for_forgetting(brain, vault, run, queue, decision, state):
    (vault / "Queue.md").unlink()
    assert (run(), run(), state_of(brain, queue)) == ([("deleted", "Queue.md")], [], "live")
    assert brain.decide(queue, decision).kind == "deleted"
    run()
    assert (state_of(brain, queue), (vault / "Queue.md").exists()) == (state, state == "live")


def test_a_vault_that_is_gone_is_written_again(brain, vault, run, queue):
    shutil.rmtree(vault)
    assert ([action for action, _ in run()], brain.review().total) == (["written"] * 2, 0)


@pytest.mark.parametrize("is_rewritten", [False, True])
def test_an_edit_on_both_sides_loses_neither(brain, vault, run, queue, is_rewritten):
    buffer = (vault / "Queue.md").read_text()
    theirs = brain.correct(queue, "The queue is NATS.").memory.id
    if is_rewritten:
        run()
    write(vault, "Queue.md", buffer.replace("Redis", "Kafka"))
    assert run()[0] == ("conflict", "Queue.md")
    [question] = brain.review().questions
    assert set(texts(question.memories)) == {"The queue is NATS.", "The queue is Kafka."}
    assert [len(files_holding(vault, name)) for name in ("NATS", "Kafka")] == [1, 1]
    brain.decide(question.id, "accept", keep=theirs)
    run()
    assert [len(files_holding(vault, name)) for name in ("NATS", "Kafka")] == [1, 0]


def test_an_edit_of_what_was_forgotten_goes_to_review(brain, vault, run, queue):
    brain.forget(queue)
    edit(vault, "Queue.md", "Redis", "Kafka")
    run()
    [question] = brain.review().questions
    assert (question.kind, texts(question.memories)) == ("pending", ["The queue is Kafka."])


def test_undoing_an_edit_puts_the_file_back(brain, vault, run, queue):
    before = (vault / "Queue.md").read_text()
    edit(vault, "Queue.md", "Redis", "Kafka")
    run()
    brain.undo()
    assert (run(), (vault / "Queue.md").read_text()) == ([("written", "Queue.md")], before)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Redis", "ghp_" + "a1B2" * 9),
        ("kind: fact", "kind: rumour"),
        ("kind: fact", "expires: 01/02/2027"),
        ("kind: fact", 'relates_to: "[[Nowhere]]"'),
        ("---\n\nThe", "The"),
        ("The queue is Redis.", ""),
    ],
)
def test_a_file_that_cannot_be_taken_in_is_left_as_it_is(brain, vault, run, queue, old, new):
    edit(vault, "Queue.md", old, new)
    before = (vault / "Queue.md").read_text()
    brain.pin(queue)
    assert run() == run() == [("skipped", "Queue.md")]
    assert ((vault / "Queue.md").read_text(), state_of(brain, queue)) == (before, "live")


def test_private_memories_stay_out_of_git_and_purged_ones_go(brain, repo, vault, run, queue):
    brain.link(titled(brain, "Retries").id, queue, "depends_on")
    run()
    brain.update(queue, private=True)
    run()
    commit(repo)
    assert git(repo, "ls-files").split() == ["memory/Retries.md"]
    assert files_holding(vault, "Queue") == [vault / "private" / "Queue.md"]
    brain.purge(queue)
    assert files_holding(vault, "Queue") == files_holding(repo / ".git", "Queue.md") == []


def test_a_folder_of_other_notes_is_taken_only_when_asked(brain, vault, run, tmp_path):
    write(vault, "Diary.md", "Dear diary")
    with fails("refused", "--adopt"):
        run()
    assert run(adopt=True)[0] == ("added", "Diary.md")
    (vault / "private").symlink_to(tmp_path)
    add(brain, "Mine", private=True)
    assert run() == [("skipped", "private/Mine.md")]
    assert not (tmp_path / "Mine.md").exists()


def test_watch_follows_both_sides(brain, repo, vault, queue):
    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    command = [SOMNA, "vault", "memory", "--watch", "--json"]
    with subprocess.Popen(command, cwd=repo, stdout=subprocess.PIPE) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["files"] == 2
            edit(vault, "Queue.md", "Redis", "NATS")
            wait_for(lambda: state_of(brain, queue) == "superseded")
            add(brain, "Later")
            wait_for((vault / "Later.md").exists)
        finally:
            watcher.send_signal(signal.SIGINT)
    assert watcher.returncode == 130
