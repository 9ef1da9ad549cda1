"""The forgetting curve, in figures."""

from math import exp, log, sqrt

import pytest

from somna import NewMemory
from support import add

STABILITIES = {
    8: "episode observation",
    14: "fact insight goal relationship",
    18: "decision convention preference command gotcha",
}


def strength(brain, memory_id):
    return pytest.approx(brain.show(memory_id).memory.strength, abs=1e-4)


def test_each_kind_loses_strength_at_its_own_pace(brain, days):
    paces = {kind: pace for pace, kinds in STABILITIES.items() for kind in kinds.split()}
    ids = brain.remember_many([NewMemory(kind, kind=kind) for kind in paces]).ids
    vital, task = add(brain, "Vital", importance=1), add(brain, "Task", status="todo")
    days.work(3)
    assert [strength(brain, each) for each in ids] == [0.5 * exp(-3 / n) for n in paces.values()]
    assert (strength(brain, vital), strength(brain, task)) == (0.5 * exp(-3 / 21), 0.5)


def test_confirmations_and_the_days_before_them_establish_a_memory(brain, days):
    memory_id = add(brain, "Alpha")
    brain.confirm([memory_id])
    assert strength(brain, memory_id) == 1 - 0.5 / sqrt(1 + 0.25 * log(2))
    days.work(2)
    brain.confirm([memory_id])
    days.work(3)
    growth = 1 + 0.25 * log(3) + 3 * 2 / 14
    assert strength(brain, memory_id) == exp(-3 / (14 * growth)) * (1 - 0.5 / sqrt(growth))


def test_a_clock_that_was_set_back_adds_no_strength(brain, days):
    days.work(2)
    a, b = add(brain, "Alpha"), add(brain, "Beta")
    brain.confirm([a, b])
    before = brain.why(a)
    days.rest(-1)
    assert brain.why(a).memory.strength == before.memory.strength
    assert brain.why(a).neighbours[0].link.weight == before.neighbours[0].link.weight == 0.4


def test_each_joint_use_makes_an_edge_heavier_and_more_lasting(brain, days):
    a, b = add(brain, "Alpha"), add(brain, "Beta")
    for _ in range(3):
        brain.confirm([a, b])
    days.work(2)
    [neighbour] = brain.why(a).neighbours
    assert neighbour.link.weight == pytest.approx((1 - 0.6**3) * exp(-2 / 54), abs=1e-3)


def test_what_outlasts_the_grace_fades_on_the_day_that_a_tenth_is_left(brain, days):
    memory_id = add(brain, "Alpha", importance=0.95)
    a, b = add(brain, "Beta", pinned=True), add(brain, "Gamma", pinned=True)
    brain.confirm([a, b])
    days.work(46)
    [prune] = brain.dream().actions
    assert (prune.action, prune.ids) == ("prune", sorted([a, b]))
    assert prune.figures == {"idle_days": 46, "stability": 18, "retention": 0.078, "uses": 1}
    days.work(1)
    [fade] = brain.dream().actions
    assert (fade.action, fade.ids) == ("fade", [memory_id])
    assert fade.figures == {"idle_days": 47, "stability": 20.3, "retention": 0.099}


def test_expiries_are_noted_oldest_first_and_anew_for_a_new_date(brain, days):
    ids = [add(brain, text, expires_at="in 1 day") for text in ("Alpha", "Beta", "Gamma")]
    days.rest(3)
    assert [action.ids[0] for action in brain.dream().actions] == ids
    brain.update(ids[1], expires_at="in 1 day")
    days.rest(3)
    assert [(action.action, action.ids) for action in brain.dream().actions] == [
        ("expire", [ids[1]])
    ]
