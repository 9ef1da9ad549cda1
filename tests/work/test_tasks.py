"""Statuses, dependencies, claims and time."""

import json
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from somna import Brain, NewMemory, SomnaError
from somna.work.network import waiting_for
from support import SOMNA, add, fails, state_of, texts

STATUSES = ("todo", "doing", "done", "dropped")


def todo(brain, text, *needs, **fields):
    task = add(brain, text, status="todo", **fields)
    for other in needs:
        brain.link(task, other, "depends_on")
    return task


def ready(brain, **params):
    return texts(brain.ready(**params).memories)


def spent(brain, **params):
    return {(w.name, w.actor): w.seconds // 60 for w in brain.work(**params).workers}


def reachable(edges, start):
    found = frontier = {start}
    while frontier := {b for a, b in edges if a in frontier} - found:
        found = found | frontier
    return found


@settings(max_examples=30, deadline=None)
@given(
    wanted=st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12),
    fates=st.lists(
        st.tuples(st.integers(0, 5), st.sampled_from([*STATUSES, "archived"])),
        min_size=3,
        max_size=8,
    ),
)
def test_cycles_are_refused_and_readiness_follows_from_the_edges(wanted, fates):
    with tempfile.TemporaryDirectory() as scratch, Brain(scratch, home=Path(scratch, "h")) as brain:
        ids = brain.remember_many([NewMemory(f"t{n}", status="todo") for n in range(6)]).ids
        edges = set()
        for a, b in wanted:
            if a in reachable(edges, b):
                with fails("refused"):
                    brain.link(ids[a], ids[b], "depends_on")
            else:
                brain.link(ids[a], ids[b], "depends_on")
                edges.add((a, b))
        states = ["todo"] * 6
        for n, fate in fates:
            with suppress(SomnaError):  # What is archived takes no status.
                brain.archive(ids[n]) if fate == "archived" else brain.task(ids[n], fate)
                states[n] = fate
            check_board(brain, ids, states, edges)


def check_board(brain, ids, states, edges):
    is_open = {n for n, state in enumerate(states) if state in ("todo", "doing")}
    edges = {(a, b) for a, b in edges if {a, b} <= is_open}
    free = [n for n in range(6) if states[n] == "todo" and not any(a == n for a, _ in edges)]
    free.sort(key=lambda n: -sum(n in reachable(edges, other) for other in is_open))
    assert ready(brain) == [f"t{n}" for n in free]
    for n in is_open:
        assert set(brain.show(ids[n]).memory.blocked_by) == {ids[b] for a, b in edges if a == n}
    for task in brain.tasks().tasks:
        n = ids.index(task.memory.id)
        assert task.stage == ("ready" if n in free else states[n].replace("todo", "blocked"))


def test_an_assignee_keeps_its_spelling_on_the_board(brain):
    names = ['["a"]', 'Zoë "Z" \\ 😀', "17"]
    for name in names:
        todo(brain, f"For {name}", assignee=name)
    assert [ready(brain, assignee=name) for name in names] == [[f"For {name}"] for name in names]


def test_a_cycle_that_a_merge_left_is_survived():
    assert waiting_for({"a": ["b"], "b": ["a", "c"], "c": [], "d": ["a"]}).keys() == set("abcd")


def test_a_cycle_is_named_and_no_other_way_makes_one(brain, repo):
    first = todo(brain, "First")
    third = todo(brain, "Third", second := todo(brain, "Second", first))
    with fails("refused", f"{first} -> {third} -> {second} -> {first}"):
        brain.link(first, third, "depends_on")
    brain.unlink(second, first)
    with Brain(repo, by="other") as other:
        other.link(first, third, "depends_on")
    with fails("refused", "cycle"):
        brain.undo()
    brain.link(first, second, "supersedes")  # Two become one, which cannot wait for itself.
    assert ready(brain) == ["Third"]


def test_dependencies_follow_a_task_to_whatever_replaces_it(brain):
    old = todo(brain, "Old")
    newer = brain.correct(old, "Newer").memory.id
    todo(brain, "Waits", old)
    assert ready(brain) == ["Newer"]
    brain.link(newest := add(brain, "Newest"), newer, "supersedes")
    assert ready(brain) == ["Newest"]
    assert brain.task(newest, clear=True).memory.status is None
    assert ready(brain) == ["Waits"]


def test_a_task_is_never_merged_into_another(brain):
    add(brain, "Update the changelog.", status="done")
    brain.correct(todo(brain, "Update the log"), "Update the changelog.")
    todo(brain, "update the changelog")
    assert [action.action for action in brain.dream().actions if "merge" in action.action] == []
    assert len(ready(brain)) == 2


def test_the_overdue_come_first_and_then_what_unblocks_most(brain):
    todo(brain, "Plain")
    todo(brain, "Soon", due="in 2 days", assignee="Ana")
    todo(brain, "Deep", todo(brain, "Middle", todo(brain, "Root")))
    todo(brain, "Late", due="2 days ago")
    assert ready(brain) == ["Late", "Root", "Soon", "Plain"]
    assert ready(brain, assignee="bo", limit=3) == ["Late", "Root", "Plain"]


def test_archiving_keeps_everything_and_stops_blocking(brain, set_clock):
    set_clock("2026-01-01T09:00:00Z")
    todo(brain, "Later", first := todo(brain, "First"))
    brain.task(first, "doing")
    set_clock("2026-01-01T09:30:00Z")
    archived = brain.archive(first).memory
    set_clock("2026-01-01T12:00:00Z")
    assert (archived.id, archived.state, archived.status) == (first, "archived", "doing")
    assert (ready(brain), spent(brain)) == (["Later"], {("tester", "person"): 30})
    brain.restore(first)
    assert ready(brain) == []


def test_open_tasks_do_not_fade_and_stay_out_of_the_facts(brain, repo, set_clock):
    set_clock("2026-01-01T09:00:00Z")
    waiting, finished = todo(brain, "Use 4 workers."), add(brain, "Use 8 workers.", status="done")
    for day in range(60):
        set_clock(f"2026-{2 + day // 28:02}-{1 + day % 28:02}T09:00:00Z")
        brain.begin_session(session=str(day))
    brain.dream()
    brain.export()
    assert [state_of(brain, each) for each in (waiting, finished)] == ["live", "dormant"]
    assert "workers" not in (repo / "AGENTS.md").read_text() + brain.brief().markdown
    assert ("Tasks: 1 to do" in brain.brief().markdown, brain.review().total) == (True, 0)


def test_of_agents_that_claim_at_once_one_wins(brain, repo):
    task = todo(brain, "Contested")
    commands = ([SOMNA, "--json", "--agent", f"a{n}", "task", task, "doing"] for n in range(5))
    racing = [
        subprocess.Popen(c, cwd=repo, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        for c in commands
    ]
    answers = [json.loads(process.communicate()[0]) for process in racing]
    [winner] = (answer["memory"]["claimed_by"] for answer in answers if "memory" in answer)
    assert sum(f"{winner} has claimed" in str(answer) for answer in answers) == 4


def test_two_sessions_of_one_agent_are_two_agents(brain, repo):
    task = todo(brain, "Contested")
    with (
        Brain(repo, by="bot", agent=True, session="a") as first,
        Brain(repo, by="bot", agent=True, session="b") as second,
    ):
        first.task(task, "doing"), first.task(task, "doing")
        second.remember("Contested", status="todo")
        with fails("refused", "another session"):
            second.task(task, "doing")


def test_time_goes_to_whoever_started_the_clock_and_follows_a_correction(brain, repo, set_clock):
    set_clock("2026-01-01T09:00:00Z")
    later = todo(brain, "Later", task := todo(brain, "Fix it", due="2026-02-01"))
    with Brain(repo, by="bot", agent=True) as bot:
        bot.task(task, "doing")
    set_clock("2026-01-01T09:20:00Z")
    new = brain.correct(task, "Fix it properly").memory
    assert (new.status, new.claimed_by, new.due.month) == ("doing", "bot", 2)
    assert brain.show(later).memory.blocked_by == (new.id,)
    set_clock("2026-01-01T09:45:00Z")
    brain.task(new.id, "todo"), brain.task(new.id, "doing")
    set_clock("2026-01-01T10:00:00Z")
    brain.task(new.id, "done")
    assert spent(brain) == {("bot", "agent"): 45, ("tester", "person"): 15}
    assert spent(brain, since="2026-01-01T09:40Z") == {
        ("bot", "agent"): 5,
        ("tester", "person"): 15,
    }
    [timed] = brain.work().tasks
    assert (timed.memory.id, timed.agent_seconds, timed.person_seconds) == (new.id, 2700, 900)


def test_undoing_a_correction_counts_no_time_twice(brain, set_clock):
    set_clock("2026-01-01T09:00:00Z")
    task = add(brain, "Fix it", status="doing")
    set_clock("2026-01-01T09:30:00Z")
    brain.correct(task, "Fix it well"), brain.undo(), brain.task(task, "done")
    set_clock("2026-01-01T15:00:00Z")
    assert spent(brain) == {("tester", "person"): 30}


@pytest.mark.parametrize(("agent", "minutes"), [(False, 480), (True, 120)])
def test_an_abandoned_clock_does_not_count_days(brain, repo, set_clock, agent, minutes):
    set_clock("2026-01-01T09:00:00Z")
    with Brain(repo, agent=agent) as worker:
        add(worker, "Left", status="doing")
    set_clock("2026-01-09T09:00:00Z")
    assert (list(spent(brain).values()), brain.work().tasks[0].abandoned) == ([minutes], True)


def test_the_commands(somna):
    task = somna.add("Ship it")
    assert somna.json("task", task, "todo")["memory"]["status"] == "todo"
    assert somna.json("ready").keys() == {"memories"}
    assert "todo, doing" in somna.error("task", task, "blocked", status=2)["message"]
    somna("task", task, "doing", "--agent", "bot")
    assert "claimed by bot" in somna("tasks").stdout
    assert "bot (agent)" in somna("work").stdout
    somna("undo", "--agent", "bot")
    assert ("Ship it" in somna("ready").stdout, somna.json("work")["workers"]) == (True, [])
