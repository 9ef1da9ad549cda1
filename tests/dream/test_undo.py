import pytest

from somna import Brain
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
