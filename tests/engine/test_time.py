import time
from datetime import datetime

import pytest

from support import add, fails, recalled, texts


@pytest.fixture
def in_tokyo(monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    time.tzset()


@pytest.mark.parametrize(
    ("given", "utc"),
    [
        ("2026-03-14T09:30:00Z", "2026-03-14T09:30Z"),
        ("2026-03-14t09:30:00-04:00", "2026-03-14T13:30Z"),
        ("2026-03-14 09:30", "2026-03-14T00:30Z"),
        ("2026-03-14", "2026-03-13T15:00Z"),
        ("2026/3/14", "2026-03-13T15:00Z"),
        ("2 hours ago", "2026-06-01T18:00Z"),
        ("yesterday", "2026-05-31T15:00Z"),
        ("2 weeks ago", "2026-05-18T15:00Z"),
        ("1965-01-01T00:00Z", "1965-01-01T00:00Z"),
    ],
)
def test_times_are_local_unless_zoned_and_utc_inside(brain, in_tokyo, set_clock, given, utc):
    set_clock("2026-06-01T20:00Z")
    stored = brain.remember("x", valid_from=given).memory.valid_from
    assert (stored, stored.tzname()) == (datetime.fromisoformat(utc), "UTC")


@pytest.mark.parametrize("bad", ["", "soon", "03/04/2026", "2026-13-01", "0001-01-01", "9" * 30])
def test_a_bad_date_is_refused(brain, bad):
    with fails("invalid_params", "not a date"):
        brain.recall("x", at=bad)


def test_a_bare_date_means_the_end_of_that_local_day(brain, in_tokyo):
    add(brain, "late fact", valid_from="2026-03-14T23:59+09:00")
    add(brain, "next fact", valid_from="2026-03-15T00:00+09:00")
    assert recalled(brain, "fact", at="2026-03-14") == ["late fact"]


def test_a_clock_set_back_hides_nothing_and_keeps_the_order(brain, set_clock):
    set_clock("2026-06-01T00:00Z")
    add(brain, "Deploys are manual")
    old = add(brain, "The queue is Redis")
    set_clock("2026-01-01T00:00Z")
    assert recalled(brain, "deploys") == ["Deploys are manual"]
    brain.correct(old, "The queue is NATS")
    assert texts(brain.list().memories) == ["The queue is NATS", "Deploys are manual"]
    closed = brain.show(old).memory
    assert closed.valid_to >= closed.valid_from


def test_what_was_true_differs_from_what_was_believed(brain, set_clock):
    set_clock("2026-01-01T00:00Z")
    old = add(brain, "The queue is Redis")
    set_clock("2026-06-01T00:00Z")
    brain.correct(old, "The queue is NATS", valid_from="2026-03-01")
    assert recalled(brain, "queue", at="2026-04-01") == ["The queue is NATS"]
    [believed] = brain.recall("queue", known_at="2026-04-01").hits
    assert (believed.memory.id, believed.memory.state) == (old, "live")
    assert recalled(brain, "queue", at="2026-04-01", known_at="2026-05-01") == [
        "The queue is Redis"
    ]
    assert recalled(brain, "queue", known_at="2025-12-31") == []


def test_a_memory_expires_by_itself(brain, set_clock):
    set_clock("2026-01-01T00:00Z")
    memory_id = add(brain, "The freeze is on", expires_at="2026-01-10")
    set_clock("2026-01-10T23:00Z")
    assert recalled(brain, "freeze") == ["The freeze is on"]
    set_clock("2026-01-11T00:00Z")
    assert (recalled(brain, "freeze"), brain.show(memory_id).memory.state) == ([], "expired")
    assert recalled(brain, "freeze", at="2026-01-05") == ["The freeze is on"]
    assert brain.remember("The freeze is on").created


def test_as_of_gives_a_state_or_a_difference(brain):
    add(brain, "constant", valid_from="2026-01-01")
    brain.correct(add(brain, "old", valid_from="2026-01-02"), "new", valid_from="2026-03-01")
    assert texts(brain.as_of("2026-02-01").memories) == ["constant", "old"]
    change = brain.as_of("2026-04-01", since="2026-02-01")
    assert (texts(change.memories), texts(change.ended)) == (["new"], ["old"])
    with fails("invalid_params", "since"):
        brain.as_of("2026-02-01", since="2026-04-01")


def test_why_and_the_log_tell_every_event(brain):
    memory_id = add(brain, "x")
    brain.pin(memory_id)
    brain.pin(memory_id)
    brain.forget(memory_id, reason="obsolete")
    why = brain.why(memory_id)
    assert [e.type for e in why.events] == ["memory.recorded", "memory.updated", "memory.forgotten"]
    assert (why.origin.by, why.origin.surface) == ("tester", "library")
    assert why.events[-1].details == {"reason": "obsolete"}
    assert brain.log(limit=2).events == why.events[:0:-1]
    assert brain.log(by="nobody").events == []


@pytest.mark.parametrize("months", [("01", "06"), ("06", "01")])
def test_one_text_in_two_periods_is_two_memories(brain, set_clock, months):
    set_clock("2026-01-15T00:00Z")
    for month in months:
        add(brain, "The freeze is on", valid_from=f"2026-{month}-10", expires_at=f"2026-{month}-20")
    assert recalled(brain, "freeze", at="2026-03-01") == []
    assert brain.list().total == 2


@pytest.mark.parametrize(
    ("given", "day"), [("last week", "03-07"), ("a month ago", "02-12"), ("next week", "03-21")]
)
def test_a_span_may_be_given_in_words(brain, set_clock, given, day):
    set_clock("2026-03-14T09:00:00Z")
    assert f"{brain.remember('x', valid_from=given).memory.valid_from:%m-%d}" == day
