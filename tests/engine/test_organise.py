import pytest

from somna import Brain, NewMemory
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


def test_update_says_when_a_list_keeps_nothing_of_the_old_one(repo):
    notices = []
    with Brain(repo, on_notice=notices.append) as brain:
        memory_id = add(brain, "x", tags=["a", "b"], aliases=["old"])
        notices.clear()
        brain.update(memory_id, tags=["c"], aliases=["new"])
        assert [notice.partition(".")[0] for notice in notices] == [
            "That replaced all its aliases (old)",
            "That replaced all its tags (a, b)",
        ]
        brain.undo()
        memory = brain.show(memory_id).memory
        assert (memory.tags, memory.aliases) == (["a", "b"], ["old"])
        notices.clear()
        brain.update(memory_id, tags=["A", "c"], aliases=[])
        assert notices == []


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


def test_update_sets_every_field_and_replaces_whole_lists(brain, set_clock):
    set_clock("2026-06-01T00:00Z")
    memory_id = add(brain, "x", tags=["a", "b"], aliases=["old"])
    given = {"private": True, "confidence": 0.0, "importance": 0.2, "title": "T"}
    given |= {"aliases": ["new"], "tags": ["b", "c"]}
    memory = brain.update(
        memory_id, valid_from="yesterday", expires_at="2026-07-31", **given
    ).memory
    assert {name: getattr(memory, name) for name in given} == given
    assert [f"{t:%m-%d %H}" for t in (memory.valid_from, memory.expires_at)] == [
        "05-31 00",
        "07-31 23",
    ]
    memory = brain.update(memory_id, aliases=[], tags=[], expires_at="", private=False).memory
    assert (memory.aliases, memory.tags, memory.expires_at, memory.private) == ([], [], None, False)


def test_a_write_that_changes_nothing_logs_nothing(brain):
    memory_id, gone = add(brain, "x", tags=["a"], title="T"), add(brain, "y")
    brain.forget(gone, reason="Wrong")
    logged = brain.log().events
    brain.update(memory_id, title="T", tags=["a"])
    brain.tag(memory_id, ["A"])
    brain.untag(memory_id, ["b"])
    brain.unpin(memory_id)
    brain.restore(memory_id)
    brain.forget(gone)
    assert (brain.log().events, logged[0].details) == (logged, {"reason": "Wrong"})


def test_a_memory_may_end_as_it_begins_but_not_begin_after_its_successor(brain):
    start = "2020-01-01T00:00Z"
    old = add(brain, "x", valid_from=start)
    new = brain.correct(old, "y", valid_from="2020-02-01").memory.id
    with fails("refused", "before it began"):
        brain.update(old, valid_from="2020-03-01")
    brain.update(new, valid_from=start, expires_at=start)
    assert {(m.valid_from, m.valid_to) for m in brain.why(old).lineage} == {
        (brain.show(old).memory.valid_from,) * 2
    }


def test_long_work_reports_its_progress(repo):
    reports = []
    with Brain(repo, on_progress=lambda *report: reports.append(report)) as brain:
        brain.remember_many([NewMemory("x"), NewMemory("y")])
        assert reports == [(work, n, 2) for work in ("Anchoring", "Storing") for n in (1, 2)]
        reports.clear()
        brain.rebuild()
    assert [report[1:] for report in reports] == [(1, 2), (2, 2)]
