import pytest

from somna import Brain, NewMemory
from support import actions, add, fails, state_of, write

WRITES = {
    "correct": lambda brain, a, b: brain.correct(a, "Changed"),
    "confirm": lambda brain, a, b: brain.confirm([a, b]),
    "update": lambda brain, a, b: brain.update(a, kind="gotcha", title="T"),
    "tag": lambda brain, a, b: brain.untag(a, ["old"]),
    "forget": lambda brain, a, b: brain.forget(a),
    "link": lambda brain, a, b: brain.link(a, b, "depends_on"),
    "unlink": lambda brain, a, b: brain.unlink(a, b),
    "supersede": lambda brain, a, b: brain.link(b, a, "supersedes"),
    "anchor": lambda brain, a, b: brain.anchor(a, ["a.py"]),
    "remember": lambda brain, a, b: brain.remember("New"),
}


@pytest.mark.parametrize("name", WRITES)
def test_any_write_is_taken_back_exactly_by_new_events(brain, repo, name):
    write(repo, "a.py", "x = 1")
    a, b = add(brain, "Alpha", tags=["old"]), add(brain, "Beta")
    brain.link(a, b)

    def seen():
        links = [each.link for each in brain.why(b).neighbours]
        return brain.list().memories, links

    before = seen()
    WRITES[name](brain, a, b)
    assert seen() != before
    logged = brain.log(limit=99).events
    assert [each.action for each in brain.undo().undone] == [name]
    assert seen() == before
    assert brain.log(limit=99).events[-len(logged) :] == logged


def test_undoing_again_walks_back_through_ones_own_writes_only(brain, repo):
    first, second = add(brain, "First"), add(brain, "Second")
    with Brain(repo, by="colleague") as other:
        theirs = add(other, "Theirs")
    assert [brain.undo().undone[0].ids for _ in range(2)] == [[second], [first]]
    with fails("not_found", "no write by tester"):
        brain.undo()
    assert state_of(brain, theirs) == brain.restore(first).memory.state == "live"


def test_a_session_undoes_only_its_own(repo):
    with Brain(repo, session="one") as one, Brain(repo, session="two") as two:
        ours, _ = add(one, "Ours"), add(two, "Theirs")
        assert one.undo().undone[0].ids == [ours]


def test_what_others_have_built_on_is_refused(brain, repo):
    memory_id = add(brain, "Base")
    with Brain(repo, by="colleague") as other:
        other.correct(memory_id, "Better")
        with fails("refused", "a later change by colleague"):
            brain.undo()
        other.undo()
    assert brain.undo().undone[0].ids == [memory_id]


def test_what_was_purged_is_passed_over(brain):
    kept = add(brain, "Kept")
    brain.purge(add(brain, "Gone"))
    assert brain.undo().undone[0].ids == [kept]


def test_an_undone_fade_gets_a_new_grace(brain, days):
    memory_id = add(brain, "Rarely needed")
    days.work(45)
    [action] = brain.dream().actions
    brain.undo(action.key[:6])
    with fails("refused", "already"):
        brain.undo(action.key)
    assert "*(undone)*" in brain.journal().dreams[0].markdown
    days.work(44)
    assert actions(brain) == []
    days.work(1)
    assert actions(brain) == [("fade", memory_id)]


def test_a_whole_dream_is_undone_but_for_what_depends_on_it(brain, somna):
    a, a_copy, b, b_copy = (add(brain, text) for text in ("Alpha", "alpha", "Beta", "beta"))
    dream = brain.dream()
    brain.correct(b, "Gamma")
    shown = somna("undo", dream.id, status=1).stdout
    assert "Undid merge" in shown
    assert "Kept merge: a later change by tester" in shown
    assert [state_of(brain, each) for each in (a, a_copy, b_copy)] == ["live", "live", "superseded"]


def test_a_write_is_undone_by_its_key_and_only_by_its_author(brain, repo):
    first = add(brain, "Alpha.")
    key = brain.last_change
    second = add(brain, "Beta.")
    with Brain(repo, by="someone") as other, fails("not_found"):
        other.undo(key)
    brain.undo(key)
    assert [state_of(brain, each) for each in (first, second)] == ["forgotten", "live"]


NAMED = {
    "archive": lambda brain, a, b: brain.archive(a),
    "task": lambda brain, a, b: brain.task(a, "todo"),
    "restore": lambda brain, a, b: brain.restore(brain.forget(a).memory.id),
    "promote": lambda brain, a, b: brain.promote(a),
    "confirm": lambda brain, a, b: brain.confirm([a], wrong=True),
    "verify": lambda brain, a, b: brain.verify([a]),
    "unanchor": lambda brain, a, b: brain.unanchor(a, ["a.py"]),
    "unlink": lambda brain, a, b: brain.unlink(brain.correct(a, "New").memory.id, a, "supersedes"),
}


@pytest.mark.parametrize("name", NAMED)
def test_what_was_undone_is_named_with_its_key_time_and_memories(brain, repo, days, name):
    write(repo, "a.py", "x = 1")
    a = brain.remember("Alpha", anchors=["a.py"] * (name != "promote")).memory
    write(repo, "a.py", "y = 2")
    NAMED[name](brain, a.id, None)
    key = brain.last_change
    [undone] = brain.undo().undone
    assert (undone.action, undone.key, undone.time) == (name, key, a.recorded_at)
    assert (a.id in undone.ids, undone.obstacle) == (True, None)


LATER = WRITES | {
    "restore": lambda brain, a, b: brain.restore(a),
    "pin other": lambda brain, a, b: brain.pin(b),
    "forget other": lambda brain, a, b: brain.forget(b),
    "retitle": lambda brain, a, b: brain.update(a, title="U"),
}


@pytest.mark.parametrize(
    ("first", "then", "obstacle"),
    [
        ("update", "retitle", "{a} updated"),
        ("update", "tag", None),
        ("update", "pin other", None),
        ("confirm", "confirm", None),
        ("link", "unlink", "{a} unlinked"),
        ("link", "update", None),
        ("forget", "restore", "{a} restored"),
        ("supersede", "forget other", "{b} forgotten"),
        ("supersede", "pin other", None),
    ],
)
def test_an_earlier_write_is_undone_unless_a_later_one_builds_on_it(brain, first, then, obstacle):
    a, b = add(brain, "Alpha", tags=["old"]), add(brain, "Beta")
    LATER[first](brain, a, b)
    key = brain.last_change
    LATER[then](brain, a, b)
    if obstacle:
        with fails("refused", rf"^Cannot undo {first}: .* \({obstacle.format(a=a, b=b)}\)\.$"):
            brain.undo(key)
        brain.undo()
    assert [each.action for each in brain.undo(f" {key.upper()}").undone] == [first]


def test_a_write_about_what_was_purged_stays(brain):
    a, b = add(brain, "Alpha"), add(brain, "Beta")
    brain.link(a, b)
    key = brain.last_change
    brain.purge(b)
    with fails("refused", f"{b} was purged"):
        brain.undo(key)


def test_an_undoing_cannot_be_undone(brain):
    add(brain, "Alpha")
    brain.undo()
    with fails("not_found"):
        brain.undo(brain.last_change)


def test_a_dream_is_undone_backwards_past_what_it_only_noted_or_is_undone(brain, days):
    for text in ("Alpha", "alpha", "Beta", "beta", "Gamma", "gamma"):
        add(brain, text)
    add(brain, "Brief", expires_at="in 1 day")
    days.rest(3)
    dream = brain.dream()
    first, second, third = (each.key for each in dream.actions if each.action == "merge")
    brain.undo(second)
    result = brain.undo(dream.id)
    assert ([each.key for each in result.undone], result.kept) == ([third, first], [])


def test_a_dream_that_did_nothing_is_known_and_a_shared_prefix_is_ambiguous(brain):
    add(brain, "Alpha")
    assert brain.undo(brain.dream().id).undone == []
    brain.remember_many([NewMemory(f"{word} {n}") for n in range(11) for word in ("Job", "job")])
    starts = [action.key[0] for action in brain.dream().actions]
    with fails("ambiguous", "give more of one"):
        brain.undo(max(starts, key=starts.count))


def test_that_a_memory_is_stale_cannot_be_undone(brain, repo):
    write(repo, "a.py", "x = 1")
    add(brain, "Alpha", anchors=["a.py"])
    (repo / "a.py").unlink()
    [action] = brain.dream().actions
    with fails("refused", "`somna verify` clears that"):
        brain.undo(action.key)


def test_the_last_write_is_found_after_a_promotion_and_a_clock_set_back(brain, set_clock):
    set_clock("2026-01-05T09:00:00Z")
    brain.promote(brain.remember("Alpha is first.").memory.id)
    set_clock("2026-01-04T09:00:00Z")
    brain.remember("Alpha is first.")
    assert brain.undo().undone[0].action != "promote"
