"""The merge rules of docs/format.md, each on a history that is made for it."""

from math import log

import msgspec
import pytest

from somna.reading.view import View
from somna.store import events as e
from somna.store.edges import Edge, fold_edges
from somna.store.records import MOST_SIGHTINGS, Stint, fold_record


def history(*steps):
    """Step n is change `cn`, at time 10 n. A pair gives a payload and its envelope's fields."""
    made = []
    for n, step in enumerate(steps, 1):
        payload, given = step if isinstance(step, tuple) else (step, {})
        who = {"author": "ann", "actor": "person", "session": "s", "surface": "library"}
        where = {"id": str(n), "replica": "r", "counter": n, "time": 10 * n, "change": f"c{n}"}
        what = {"format": 1, "type": payload.type, "subject": "a", "other": "b"}
        made.append(e.Event(**who | where | what | given, payload=msgspec.json.encode(payload)))
    return made


def state_at(now, memory):
    return View(now, list, None).state(memory)


def record(*steps, **fields):
    birth = e.MemoryRecorded(**{"text": "x", "kind": "fact", "valid_from": 5} | fields)
    return fold_record(history(birth, *steps))


def held(line, **fields):
    return e.AnchorHeld(
        anchor="f.py", sighting=e.Sighting(path="f.py", kind="file", line=line), **fields
    )


def test_the_first_recording_makes_the_memory():
    made = record(e.MemoryRecorded(text="y", kind="goal", valid_from=6))
    assert (made.text, made.by, made.actor, made.session) == ("x", "ann", "person", "s")
    assert (made.place_in_log, made.woken_at, made.known_since) == ((10, 1, "a"), 10, 10)
    assert (made.confirmations, made.disputes, made.wakings, made.status) == (0, 0, 0, None)


def test_a_clock_that_was_set_back_turns_no_time_back():
    made = record(e.MemoryConfirmed(), (e.MemoryConfirmed(known_since=3), {"time": 15}))
    assert (made.changed_at, made.woken_at, made.confirmed_at) == (20, 20, 20)
    assert (made.known_since, made.confirmations, made.wakings) == (3, 2, 2)


def test_a_dreams_journal_is_no_change():
    assert record(e.DreamActed(action="expire", ids=("a",), figures={})) == record()


@pytest.mark.parametrize(
    ("payload", "state"),
    [
        (e.MemoryConfirmed(), "live"),
        (e.MemoryRestored(), "live"),
        (e.MemoryApproved(), "live"),
        (e.MemoryArchived(archived=False), "live"),
        (e.TaskChanged(due=99), "live"),
        (e.MemoryUpdated(pinned=False), "live"),
        (e.MemoryUpdated(kind="goal"), "live"),
        (e.MemoryUpdated(importance=0.1), "live"),
        (e.MemoryUpdated(expires_at=None), "live"),
        (e.MemoryUpdated(title="T"), "dormant"),
        (e.MemoryTagged(added=("t",)), "dormant"),
        (e.MemoryDisputed(), "dormant"),
    ],
)
def test_interest_wakes_a_memory_whether_or_not_the_dream_saw_it(payload, state):
    fade = e.MemoryFaded(wakings=0)
    assert state_at(0, record(fade, payload)) == state_at(0, record(payload, fade)) == state


def test_disputes_halve_trust_until_a_confirmation():
    disputes = [e.MemoryDisputed()] * 3
    assert record(*disputes, confidence=0.8).trust == 0.1
    assert record(*disputes, e.MemoryConfirmed(), confidence=0.8).trust == 0.8


@pytest.mark.parametrize(
    ("kinds", "worth"),
    [
        ("decision convention preference command gotcha", 1.5),
        ("fact insight goal relationship", 1.0),
        ("note rfc reference", 0.7),
        ("episode observation", 0.4),
    ],
)
def test_worth_follows_kind_importance_trust_and_proof(kinds, worth):
    for kind in kinds.split():
        assert record(kind=kind).worth == worth
        proven = record(e.MemoryConfirmed(), kind=kind, importance=1, confidence=0.5)
        assert proven.worth == round(worth * 1.5 * 0.5 * (1 + log(2)), 6)


def test_a_memory_ends_with_its_earliest_successor_or_its_expiry():
    steps = e.MemorySuperseded(valid_to=70), (e.MemorySuperseded(valid_to=80), {"other": "c"})
    assert record(*steps, expires_at=90).replaced_at == 70
    assert record(*steps, e.MemoryReinstated(), e.MemoryReinstated()).successors == {"c": 80}
    assert [state_at(now, record(expires_at=90)) for now in (89, 90)] == ["live", "expired"]


def test_earlier_titles_stay_as_names():
    titles = (e.MemoryUpdated(title=title) for title in ("Two", "Two", "Three"))
    assert record(*titles, title="One", aliases=("1",)).all_names == ("Three", "1", "One", "Two")
    assert record(e.MemoryUpdated(pinned=True), title="One").all_names == ("One",)


def test_the_last_word_on_each_tag_and_free_key_wins():
    made = record(
        e.MemoryTagged(added=("new", "KEPT"), removed=("OLD",)),
        e.MemoryAnnotated(fields={"b": 3, "d": 4}, removed=("a",)),
        tags=("Old", "kept"),
        fields={"a": 1, "b": 2, "c": 2},
    )
    assert (made.tags, made.fields) == (("kept", "new"), {"b": 3, "c": 2, "d": 4})


@pytest.mark.parametrize(
    ("payload", "end"),
    [
        (e.TaskChanged(status="done"), 30),
        (e.MemoryArchived(archived=True), 30),
        (e.MemoryForgotten(), 30),
        (e.MemorySuperseded(valid_to=7), 30),
        (e.TaskChanged(assignee="bob"), None),
        (e.MemoryConfirmed(), None),
    ],
)
def test_what_stops_a_tasks_clock(payload, end):
    made = record(e.TaskChanged(status="doing"), payload)
    assert made.stints == [Stint("ann", "person", "s", 20, end, inherited=False, imported=False)]


def test_only_the_last_stint_runs_and_imported_time_counts_once():
    worked = e.TaskWorked(worker="old", actor="person", start=1, end=2)
    idle = e.TaskChanged(status="doing", worker=("bot", "agent", "t"), idle=True)
    made = record(idle, worked, e.TaskChanged(status="doing"), worked, e.TaskChanged(status="todo"))
    assert made.stints == [
        Stint("old", "person", None, 1, 2, imported=True),
        Stint("bot", "agent", "t", 20, 20, inherited=True),
        Stint("ann", "person", "s", 40, 60),
    ]
    assert (made.holder, record(worked, idle).holder.worker) == (None, "bot")


def test_undoing_the_recording_forgets_and_keeps_what_came_with_it():
    claim = e.TaskChanged(status="doing"), {"change": "c1"}
    made = record(claim, e.ChangeUndone(change="c1"))
    assert (made.standing, made.status, made.stints) == ("forgotten", "doing", [])


def test_the_latest_distinct_sightings_count():
    made = record(*map(held, [*range(20), 10]))
    lines = [each.line for each in made.sightings["f.py"]]
    assert (lines, len(lines)) == ([*range(4, 10), *range(11, 20), 10], MOST_SIGHTINGS)


def test_an_anchor_is_inferred_or_not_from_its_start_to_its_removal():
    removal = e.AnchorRemoved(anchor="f.py")
    assert record(held(1, inferred=True), held(2)).anchors["f.py"].inferred is True
    assert record(held(1), held(2, inferred=True)).anchors["f.py"].inferred is False
    assert record(held(1), removal, held(2, inferred=True)).anchors["f.py"].inferred is True
    assert record(held(1), removal).sightings == {}


LINK, UNLINK, FIND = (
    kind(relation="relates_to") for kind in (e.EdgeLinked, e.EdgeUnlinked, e.EdgeFound)
)
USE = e.EdgeStrengthened()


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([LINK], (True, 0, 0)),
        ([FIND, FIND], (False, 0, 10)),
        ([USE, LINK], (True, 1, 10)),
        ([USE, (e.EdgeStrengthened(times=2), {"time": 5})], (False, 3, 10)),
        ([USE, UNLINK, USE], (False, 1, 30)),
        ([UNLINK, FIND], None),
        ([UNLINK, LINK], (True, 0, 0)),
        ([USE, e.EdgePruned(uses=1)], None),
        ([USE, USE, e.EdgePruned(uses=1)], (False, 2, 20)),
        ([LINK, e.EdgePruned(uses=0)], (True, 0, 0)),
        ([e.EdgePruned(uses=0), e.MemoryReinstated()], None),
        ([LINK, USE, e.ChangeUndone(change="c1")], (False, 1, 20)),
    ],
)
def test_an_edge_is_made_found_used_and_pruned(steps, expected):
    edges = [Edge("a", "b", "relates_to", *expected)] if expected else []
    assert fold_edges(history(*steps)) == edges


def test_a_succession_is_an_edge_from_the_successor_until_it_is_taken_back():
    step = e.MemorySuperseded(valid_to=7)
    assert fold_edges(history(step)) == [Edge("b", "a", "supersedes", made=True)]
    assert fold_edges(history(step, e.MemoryReinstated())) == []
