from itertools import pairwise

import pytest

from somna import NewMemory
from support import add, fails, recalled, store_file


def test_recall_changes_nothing(either_mode, brain, repo):
    add(brain, "Builds use Bazel")
    brain.close()
    before = store_file(repo).read_bytes()
    assert brain.recall("Bazel").confident
    brain.close()
    assert store_file(repo).read_bytes() == before


def test_an_empty_question_is_refused(brain):
    with fails("invalid_input", "query"):
        brain.recall("  ")


def test_activation_travels_three_hops_and_no_more(brain):
    names = ["Checkout fails", "alpha", "bravo", "charlie", "delta"]
    ids = brain.remember_many([NewMemory(name) for name in names]).ids
    for near, far in pairwise(ids):
        brain.link(near, far, "depends_on")
    hits = brain.recall("checkout fails", explain=True).hits
    assert [hit.memory.text for hit in hits] == names[: len(hits)]
    assert 3 <= len(hits) <= 4
    assert [hit.weak for hit in hits[:2]] == [False, True]
    path = hits[2].explanation.path
    assert [(hop.source, hop.via, hop.target) for hop in path] == [
        (ids[0], "depends_on", ids[1]),
        (ids[1], "depends_on", ids[2]),
    ]


def test_neighbours_in_a_session_and_a_shared_name_are_edges(brain):
    add(brain, "Why did the export hang?", session="s")
    add(brain, "A lock was left behind", session="s")
    add(brain, "Coffee is on floor two")
    add(brain, "Payroll runs in LedgerBot")
    add(brain, "LedgerBot needs a VPN")
    assert recalled(brain, "export hang")[1:] == ["A lock was left behind"]
    assert recalled(brain, "payroll")[1:] == ["LedgerBot needs a VPN"]


def test_the_signals_add_up_to_the_score(with_encoder, brain):
    add(brain, "Migrations run at deploy time")
    [hit] = brain.recall("when do migartions run", explain=True).hits
    assert {"words", "meaning"} <= hit.explanation.signals.keys()
    assert sum(hit.explanation.signals.values()) == pytest.approx(hit.score, abs=1e-3)
    assert ("migrations", "typo") in [(m.found, m.how) for m in hit.explanation.matches]


def test_context_and_strength_break_ties(brain):
    api, web = "Timeouts in the api are short", "Timeouts in the web are short"
    first, _ = add(brain, api), add(brain, web)
    assert recalled(brain, "timeouts", file="src/api/client.py")[0] == api
    assert recalled(brain, "timeouts", task="fix the web form")[0] == web
    brain.pin(first)
    assert recalled(brain, "timeouts")[0] == api


def test_context_and_strength_never_beat_a_better_match(brain):
    add(brain, "The web timeout is long", pinned=True, importance=1)
    add(brain, "The upload timeout is short", confidence=0.1)
    assert recalled(brain, "upload timeout", task="web")[0] == "The upload timeout is short"


def test_near_copies_make_room_for_something_else(brain):
    stem = "The nightly backup job copies every customer table to cold storage"
    brain.remember_many([NewMemory(f"{stem} {end}") for end in ("quietly", "daily", "slowly")])
    other = (
        "Each backup is restored once a month, to prove that the drill and its scripts work well"
    )
    add(brain, f"{other}, by whoever holds the pager during that particular week")
    assert any(text.startswith(other) for text in recalled(brain, "backup", limit=2))


def test_both_sides_of_a_conflict_show_even_past_the_limit(brain):
    brain.link(add(brain, "Deploys are on Friday"), add(brain, "Never ship late"), "conflicts_with")
    assert recalled(brain, "deploys", limit=1) == ["Deploys are on Friday", "Never ship late"]


def test_a_budget_keeps_whole_hits_and_counts_the_rest(brain):
    add(brain, "Cache: short")
    add(brain, "Cache: " + "a much longer explanation " * 40)
    result = brain.recall("cache", budget=50)
    assert ([hit.memory.text for hit in result.hits], result.omitted) == (["Cache: short"], 1)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, {"cache one", "cache two", "cache three"}),
        ({"kinds": ["gotcha"]}, {"cache one"}),
        ({"tags": ["web"]}, {"cache two"}),
        ({"scope": "user"}, {"cache three"}),
        ({"until": "2020-01-01"}, {"cache one"}),
        ({"since": "2020-01-02", "scope": "project"}, {"cache two"}),
    ],
)
def test_filters_hold_for_words_meaning_and_links(either_mode, brain, filters, expected):
    one = add(brain, "cache one", kind="gotcha", valid_from="2020-01-01")
    brain.link(one, add(brain, "cache two", tags=["web"]))
    add(brain, "cache three", scope="user")
    assert set(recalled(brain, "cache", **filters)) == expected
