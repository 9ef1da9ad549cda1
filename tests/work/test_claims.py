from datetime import UTC, datetime

import pytest

from somna import Brain
from support import add, fails

BOT = {"by": "bot", "agent": True}


@pytest.mark.parametrize(
    ("holder", "claimant", "refusal"),
    [
        ({"session": "a"}, {"session": "b"}, None),
        (BOT | {"session": "a"}, BOT | {"session": "a"}, None),
        (BOT | {"session": "a"}, BOT, None),
        (BOT, BOT | {"session": "b"}, None),
        (
            BOT | {"session": "a"},
            BOT | {"session": "b"},
            r"bot has claimed \w+ in another session\.",
        ),
        (BOT, {"by": "ann"}, r"bot has claimed \w+\. Take another"),
        (BOT, {"by": "bot"}, "bot has claimed"),
    ],
)
def test_only_its_holder_may_claim_a_task_again(repo, holder, claimant, refusal):
    with Brain(repo, **holder) as first, Brain(repo, **claimant) as second:
        task = add(first, "Ship it", status="doing")
        if refusal:
            with fails("refused", refusal):
                second.task(task, "doing")
        else:
            second.task(task, "doing")
        assert len(first.log().events) == (2 if refusal else 3)


def test_a_tasks_fields_are_set_and_removed_one_at_a_time(brain):
    def planned(*arguments, **fields):
        memory = brain.task(task, *arguments, **fields).memory
        return memory.status, memory.due, memory.assignee

    task, due = add(brain, "Ship it"), datetime(2030, 1, 1, 23, 59, 59, 999_999, tzinfo=UTC)
    assert planned(due="2030-01-01", assignee=" Ann\n") == ("todo", due, "Ann")
    assert planned("todo", due="Never") == ("todo", None, "Ann")
    assert brain.log().events[0].details == {"due": None}
    assert planned("done", due="2030-01-01", assignee="") == ("done", due, None)
    assert planned(due="", assignee="Bob") == ("done", None, "Bob")
    assert planned(due="2030-01-01") == ("done", due, "Bob")
    assert planned(clear=True) == (None, None, None)


def test_a_successor_is_the_same_task_unless_it_is_one_already(brain, repo):
    with Brain(repo, **BOT) as bot:
        old = bot.remember("Old", status="doing", due="2030-01-01", assignee="Ann").memory
    waiting, new = add(brain, "Waiting", status="todo"), add(brain, "New")
    brain.link(waiting, old.id, "depends_on")
    brain.link(new, old.id, "supersedes")
    heir = brain.show(new).memory
    assert (heir.status, heir.due, heir.assignee, heir.claimed_by) == (
        "doing",
        old.due,
        "Ann",
        "bot",
    )
    assert brain.show(waiting).memory.blocked_by == (new,)
    brain.link(done := add(brain, "Done", status="done"), new, "supersedes")
    assert (brain.show(done).memory.status, brain.show(done).memory.due) == ("done", None)


def test_writing_a_task_down_again_takes_it_from_nobody(brain):
    add(brain, "Ship it", status="doing")
    memory = brain.remember("Ship it", status="todo", assignee="Ann").memory
    assert (memory.status, memory.assignee) == ("doing", "Ann")
    assert brain.remember("Ship it", status="done").memory.status == "done"


def test_what_has_expired_can_be_archived_once_and_restored(brain):
    past = add(brain, "Past", valid_from="2020-01-01", expires_at="2020-02-01")
    assert [brain.archive(past).memory.state for _ in range(2)] == ["archived"] * 2
    assert len(brain.log().events) == 2
    assert brain.restore(past).memory.state == "expired"
