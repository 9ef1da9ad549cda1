import pytest

from somna import NewMemory
from support import add, fails, recalled, texts


def test_a_unique_prefix_is_an_id(brain):
    ids = brain.remember_many([NewMemory(f"fact {n}") for n in range(11)]).ids
    assert brain.show(ids[0][:7].upper()).memory.id == ids[0]
    shared = next(i[0] for i in ids if sum(other[0] == i[0] for other in ids) > 1)
    with fails("ambiguous"):
        brain.show(shared)


@pytest.mark.parametrize("wildcard", ["%", "_", "*", "zzz"])
def test_nothing_else_is_an_id(brain, wildcard):
    add(brain, "x")
    with fails("not_found"):
        brain.forget(wildcard)


def test_pinning_holds_full_strength(brain):
    memory_id = add(brain, "x")
    assert brain.pin(memory_id).memory.strength == 1
    assert brain.unpin(memory_id).memory.strength < 1


def test_tags_ignore_case_and_are_searched(brain):
    memory_id = add(brain, "Rotate the logs weekly")
    assert brain.tag(memory_id, ["#Ops", "ops", "cron"]).memory.tags == ["Ops", "cron"]
    assert recalled(brain, "ops") == ["Rotate the logs weekly"]
    assert brain.untag(memory_id, ["OPS"]).memory.tags == ["cron"]
    assert recalled(brain, "ops") == []


def test_update_changes_only_what_is_given(brain):
    memory_id = add(brain, "x", title="Old", importance=0.9, expires_at="in 3 days")
    memory = brain.update(memory_id, kind="gotcha", title="", expires_at="never").memory
    assert (memory.kind, memory.title, memory.expires_at) == ("gotcha", None, None)
    assert memory.importance == 0.9
    with fails("invalid_params", "Nothing to update"):
        brain.update(memory_id)


def test_forgetting_is_undone_by_restoring(brain):
    memory_id = add(brain, "Builds use Bazel")
    assert brain.forget(memory_id).memory.state == "forgotten"
    assert (recalled(brain, "Bazel"), recalled(brain, "Bazel", at="now")) == ([], [])
    assert brain.restore(memory_id).memory.state == "live"
    assert recalled(brain, "Bazel") == ["Builds use Bazel"]


@pytest.mark.parametrize(
    ("params", "expected", "total"),
    [
        ({}, "cba", 3),
        ({"all": True}, "edcba", 5),
        ({"limit": 1, "offset": 1}, "b", 3),
        ({"all": True, "limit": 2, "offset": 1}, "dc", 5),
        ({"limit": 0}, "", 3),
        ({"kinds": ["gotcha", "decision"]}, "ba", 2),
        ({"tags": ["X", "y"]}, "b", 1),
        ({"scope": "user"}, "e", 1),
        ({"states": ["forgotten"]}, "d", 1),
        ({"pinned": True}, "c", 1),
        ({"since": "2026-02-01", "until": "2026-02-01"}, "b", 1),
    ],
)
def test_list_filters_and_pages(brain, params, expected, total):
    add(brain, "a", kind="decision", tags=["x"], valid_from="2026-01-01")
    add(brain, "b", kind="gotcha", tags=["x", "y"], valid_from="2026-02-01T15:00Z")
    add(brain, "c", pinned=True, valid_from="2026-03-01")
    brain.forget(add(brain, "d"))
    add(brain, "e", scope="user")
    result = brain.list(**params)
    assert (texts(result.memories), result.total) == (list(expected), total)
