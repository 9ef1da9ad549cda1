"""A step is taken only if what it was planned on still holds."""

from contextlib import closing

import pytest

from somna.clock import DAY
from somna.dream.steps import Step, take
from somna.reading.view import View
from somna.store import log
from somna.store.database import Author, Store
from support import actions, add, fails, state_of, store_file

DREAMER = Author(name="dream", actor="dream", session="night", surface="library")


def taken(repo, action, *ids, occasion=None, now=20_500 * DAY):
    """The types of the events that the step writes after its entry; `None` if it is dropped."""
    step = Step(action, ids, {"uses": 0}, occasion)
    with closing(Store(store_file(repo), "project")) as store:
        with store.writing(DREAMER, now, "night") as writer:
            assert take(View(now, lambda: [store], None), writer, step) == writer.has_written
        return (
            [e.type for e in log.of_change(store.db, step.key)[1:]] if writer.has_written else None
        )


@pytest.mark.parametrize("action", ["conflict", "propose_merge", "merge"])
@pytest.mark.parametrize("relation", ["conflicts_with", "same_as"])
def test_a_verdict_gives_way_to_what_someone_said_meanwhile(brain, repo, action, relation):
    a, b, c = (add(brain, text) for text in ("Alpha", "Beta", "Gamma"))
    brain.link(a, b, relation)
    brain.link(a, c)
    assert taken(repo, action, a, b) is None
    assert taken(repo, "link", a, b) == ["edge.found"]
    assert taken(repo, action, a, c)


def test_only_a_pruning_outlives_one_of_its_memories(brain, repo):
    a, b = add(brain, "Alpha"), add(brain, "Beta")
    brain.forget(b)
    for other in (b, "0elsewhere"):
        assert taken(repo, "link", a, other) is None
        assert taken(repo, "prune", a, other) == ["edge.pruned"]


def test_a_memory_fades_once_and_not_after_it_was_woken(brain, repo):
    brain.confirm([a := add(brain, "Alpha")])
    assert taken(repo, "fade", a, occasion=0) is None
    assert (taken(repo, "fade", a, occasion=1), state_of(brain, a)) == (["memory.faded"], "dormant")
    assert taken(repo, "fade", a, occasion=1) is None


def test_an_expiry_that_was_lifted_is_not_noted(brain, repo, days):
    a, b = (add(brain, text, expires_at="in 1 day") for text in ("Alpha", "Beta"))
    brain.update(b, expires_at="never")
    assert (taken(repo, "expire", a), taken(repo, "expire", b)) == ([], None)


def test_a_steps_key_depends_on_all_but_its_figures_and_the_order_of_its_ids():
    step = Step("link", ("a", "b"), {}, 1)
    assert step._replace(ids=("b", "a"), figures={"likeness": 1}).key == step.key
    others = [step._replace(action="merge"), step._replace(ids=("a",)), step._replace(occasion=2)]
    assert step.key not in [other.key for other in others]


def test_what_is_merged_does_not_fade_in_the_same_dream(brain, days):
    kept, copy, other = (add(brain, text) for text in ("Alpha", "alpha", "Beta"))
    days.work(45)
    assert actions(brain) == [("fade", other), ("merge", kept, copy)]


def test_a_dream_takes_stock_only_of_what_is_new(brain):
    a = add(brain, "Alpha")
    first = brain.dream()
    assert (first.id is None, brain.dream().id) == (False, None)
    brain.confirm([a])
    second = brain.dream()
    assert (first.stock.learned, second.stock.learned, second.stock.confirmed) == (1, 0, 1)


@pytest.mark.parametrize(
    ("action", "relation"),
    [("conflict", "conflicts_with"), ("propose_merge", "same_as"), ("link", "relates_to")],
)
def test_a_finding_is_an_edge_that_nobody_made(brain, repo, action, relation):
    a, b = add(brain, "Alpha"), add(brain, "Beta")
    taken(repo, action, max(a, b), min(a, b))
    [link] = [each.link for each in brain.why(a).neighbours]
    assert (link.source, link.relation, link.inferred) == (min(a, b), relation, True)


def test_a_finding_cannot_be_undone_once_someone_has_taken_it_up(brain, repo):
    a, b, c = (add(brain, text) for text in ("Alpha", "Beta", "Gamma"))
    for other in (b, c):
        taken(repo, "link", a, other)
    brain.link(a, b)
    with fails("refused", "Cannot undo link"):
        brain.undo(Step("link", (a, b), {}).key)
    assert brain.undo(Step("link", (a, c), {}).key).undone[0].ids == [a, c]


def test_what_has_expired_neither_fades_nor_is_compared(brain, days):
    add(brain, "The staging database listens on port 5432.", pinned=True)
    brain.dream()
    past = {"valid_from": "2025-01-01", "expires_at": "2025-02-01"}
    old = add(brain, "The staging database listens on port 6432.", **past)
    days.work(45)
    assert actions(brain, dry_run=True) == [("expire", old)]
