"""Bundles of context."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from somna import Brain, NewMemory
from somna.text.tokens import estimate_tokens
from support import add, edit

_PIECES = [
    "word ",
    "長",
    "\n## [0aaaaaaaaa] fact\n",
    "```",
    "````\n",
    "[[x]]",
    "\x1b",
    "<!--",
    "a" * 300,
]


@settings(max_examples=25, deadline=None)
@given(
    bodies=st.lists(st.lists(st.sampled_from(_PIECES), max_size=12), min_size=1, max_size=8),
    budgets=st.lists(st.integers(0, 900), min_size=8, max_size=8),
)
def test_it_never_exceeds_its_budget_and_accounts_for_every_member(bodies, budgets):
    with tempfile.TemporaryDirectory() as scratch, Brain(scratch, home=Path(scratch, "h")) as brain:
        new = [NewMemory(f"m{n} {''.join(body)}", "note") for n, body in enumerate(bodies)]
        ids = brain.remember_many(new).ids
        for other in ids[1:]:
            brain.link(other, ids[0], "context_for")
        for budget in (*budgets, 10**6):
            found = brain.context(ids[0], budget)
            assert estimate_tokens(found.markdown) == found.tokens <= budget
            assert {*found.ids, *found.omitted} == set(ids)
            assert "\x1b" not in found.markdown
            tokens = MarkdownIt().parse(found.markdown)
            headings = [
                tokens[n + 1].content for n, t in enumerate(tokens) if t.type == "heading_open"
            ]
            assert [text[1:11] for text in headings if text[0] == "["] == found.ids
        assert (found.ids, found.omitted) == (ids, [])


def test_the_nearest_come_first_and_briefings_before_found_edges(brain):
    names = ("task", "habit", "user", "need", "briefing", "far", "stranger")
    task, habit, user, need, briefing, far, _ = (add(brain, f"The {name}.") for name in names)
    brain.confirm([task, habit])
    brain.link(user, task, "depends_on")
    brain.link(task, need, "depends_on")
    brain.link(briefing, task, "context_for")
    brain.link(far, briefing, "context_for")
    assert brain.context(task).ids == [task, briefing, need, user, habit, far]


@pytest.mark.parametrize("topic", ["{id}", "fare rules", "fares.py", "what is never rounded?"])
def test_a_topic_is_an_id_a_title_a_path_or_a_question(brain, fares, topic):
    old = add(brain, "`ride_fare` rounds.", title="Fare Rules")
    new = brain.correct(old, "`ride_fare` never rounds.").memory.id
    add(brain, "Something else.")
    found = brain.context(topic.format(id=old[:6]))
    assert found.ids == [new]
    assert "Code: fares.py::ride_fare, line 4" in found.markdown
    assert found.markdown.endswith("never rounds.\n```\n")


def test_a_topic_that_is_too_long_is_cut_and_what_is_left_out_is_named(brain):
    long, other = add(brain, "Start. " + "word " * 5000), add(brain, "word " * 500, title="Other")
    brain.link(other, long)
    found = brain.context(long, 300)
    assert (found.ids, found.omitted) == ([long], [long, other])
    assert ("Cut here" in found.markdown, f"[{other}] Other" in found.markdown) == (True, True)


def test_it_warns_and_says_what_it_lacks(brain, repo, fares):
    symbol = add(brain, "`ride_fare` is hot.")
    match = add(brain, "Uploads time out: the night tariff migration.")
    stale, gone = add(brain, "`FREE_MINUTES` is 10."), add(brain, "Gone.")
    sides = [add(brain, f"Retries stop after {n} seconds.") for n in (30, 60)]
    task = add(brain, "Change `ride_fare` as in [[Lost]].", title="Night tariff migration")
    for other in (stale, gone, sides[0]):
        brain.link(other, task, "context_for")
    brain.forget(gone)
    edit(repo, "fares.py", "= 10", "= 5")
    found = brain.context(task)
    assert [(gap.kind, *gap.ids) for gap in found.gaps] == [
        ("dangling", task),
        ("dangling", task),
        ("stale", stale),
        ("symbol", symbol),
        ("match", match),
    ]
    for warning in ("STALE: The memory says `10`", f"CONFLICTS with {sides[1]}", "[[Lost]], and"):
        assert warning in found.markdown


def test_an_unknown_topic_is_no_error(brain, somna):
    add(brain, "Alpha.")
    assert somna.json("context", "the capital of Peru")["omitted"] == []
    assert "Nothing is known" in somna("context", "Peru").stdout


def test_what_lies_past_the_hundredth_memory_is_counted_as_omitted(brain):
    hub = add(brain, "The plan.", title="Plan")
    ids = brain.remember_many([NewMemory(f"Step {n} of the [[Plan]].") for n in range(250)]).ids
    brain.link(gone := add(brain, "Gone."), hub)
    brain.forget(gone)
    found = brain.context(hub, 10**6)
    assert (found.ids, found.omitted) == ([hub, *ids[:99]], ids[99:])
    assert "- 51 more" in found.markdown


def test_what_lies_past_the_fortieth_memory_of_a_place_is_counted_as_omitted(brain, fares):
    new = [NewMemory(f"Rule {n}.", anchors=["fares.py"]) for n in range(45)]
    ids = brain.remember_many(new).ids
    found = brain.context("fares.py", 10**6)
    assert (len(found.ids), {*found.ids, *found.omitted}) == (40, set(ids))
