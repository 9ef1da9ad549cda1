import pytest

import soak
from support import actions, add, fails, recalled, state_of, texts


def test_a_holiday_erases_nothing(brain, days):
    for number in range(20):
        add(brain, f"Decision {number} stands.", kind="decision")
    for _ in range(6):
        days.rest(10)
        brain.dream()
    assert [memory.state for memory in brain.list(all=True).memories] == ["live"] * 20


@pytest.mark.parametrize("kind", ["episode", "fact", "decision"])
def test_what_nobody_confirms_fades_when_its_grace_ends(brain, days, kind):
    memory_id = add(brain, "The cache is flushed on deploys.", kind=kind)
    days.work(44)
    assert actions(brain) == []
    days.work(1)
    [action] = brain.dream().actions
    assert (action.action, action.ids, action.figures["idle_days"]) == ("fade", [memory_id], 45)
    assert state_of(brain, memory_id) == "dormant"


def test_agents_are_told_that_there_is_more_than_what_has_not_faded(brain, repo, days):
    add(brain, "Never deploy on Fridays.", pinned=True)
    add(brain, "The cache is flushed on deploys.")
    add(brain, "My token is in the keychain.", private=True)
    days.work(45)
    brain.dream()
    brain.export()
    assert "Left out: 2 more" in brain.brief().markdown
    assert "(1 more is in the memory.)" in (repo / "AGENTS.md").read_text()


def test_pins_documents_and_what_matters_last(brain, days):
    add(brain, "Pinned", pinned=True)
    add(brain, "A design", kind="rfc")
    add(brain, "Vital", kind="decision", importance=1)
    days.work(50)
    assert actions(brain) == []


def test_a_confirmation_counts_for_more_after_a_gap(brain, days):
    crammed, spaced = add(brain, "Crammed"), add(brain, "Spaced")
    brain.confirm([crammed])
    brain.confirm([crammed])
    days.work(20)
    brain.confirm([spaced])
    days.work(100)
    assert actions(brain) == [("fade", crammed)]


@pytest.mark.parametrize("wake", ["confirm", "restore", "pin", "remember"])
def test_a_dormant_memory_is_still_found_and_can_be_woken(brain, days, wake):
    old = add(brain, "Backups go to the cold bucket.")
    days.work(45)
    add(brain, "Logs go to the cold bucket.")
    brain.dream()
    assert "Backups go to the cold bucket." not in texts(brain.list().memories)
    assert recalled(brain, "cold bucket")[1] == recalled(brain, "backups bucket")[0]
    argument = {"confirm": [old], "remember": "Backups go to the cold bucket."}.get(wake, old)
    getattr(brain, wake)(argument)
    days.work(2)
    brain.dream()
    assert state_of(brain, old) == "live"


def test_an_expiry_is_noted_once(brain, days):
    memory_id = add(brain, "The freeze is on.", expires_at="in 2 days")
    days.rest(5)
    [action] = brain.dream().actions
    assert (action.action, action.reason) == ("expire", "It expired on 2026-01-03.")
    assert (actions(brain), state_of(brain, memory_id)) == ([], "expired")
    with fails("refused", "--expires never"):
        brain.undo(action.key)


def test_only_edges_that_grew_by_themselves_are_pruned(brain, days):
    a, b, c = (add(brain, text, pinned=True) for text in ("Alpha", "Beta", "Gamma"))
    brain.confirm([a, b])
    brain.link(a, c)

    def weights():
        return {each.memory.id: each.link.weight for each in brain.why(a).neighbours}

    days.work(18)
    assert weights() == {b: pytest.approx(0.4 / 2.718, abs=0.001), c: 1}
    days.work(27)
    [action] = brain.dream().actions
    assert (action.action, weights()) == ("prune", {c: 1})
    brain.undo(action.key)
    assert (actions(brain), weights().keys()) == ([], {b, c})


def test_months_of_use():
    outcome = soak.soak(140, "none")
    assert not any(outcome.faults.values()), outcome.faults
    assert outcome.most_live < outcome.written / 2
