"""A clock that leaps years ahead or back, and is then set right."""

import pytest

from somna import Brain
from support import add, recalled, state_of, texts, write

RIGHT = "2026-03-02T09:00:00Z"


@pytest.fixture
def notices():
    return []


@pytest.fixture
def brain(repo, notices, set_clock):
    with Brain(repo, on_notice=notices.append) as opened:
        set_clock("2026-03-01T09:00:00Z")
        add(opened, "The queue is Redis")
        add(opened, "The freeze lasts until June", expires_at="2026-06-01")
        notices.clear()
        yield opened


@pytest.mark.parametrize("wrong", ["2036-01-01T00:00:00Z", "1970-01-01T00:00:01Z"])
def test_a_leap_is_told_once_and_hides_nothing(brain, notices, set_clock, wrong):
    set_clock(wrong)
    add(brain, "I like tabs", scope="user")
    brain.correct("queue", "The queue is NATS")
    brain.dream()
    set_clock(RIGHT)
    add(brain, "Docs use Sphinx")
    last = add(brain, "Builds use Bazel")
    night = brain.dream().id

    [told] = [notice for notice in notices if "clock" in notice]
    assert wrong[:10] in told
    assert {memory.state for memory in brain.list().memories} == {"live"}
    assert brain.list().total == 4
    assert recalled(brain, "queue") == ["The queue is NATS"]
    assert brain.journal(all=True).dreams[0].id == night
    assert brain.undo().undone[0].ids == [last]


def test_the_doctors_fix_gives_the_right_dates_back(brain, somna, set_clock):
    set_clock("2036-01-01T00:00:00Z")
    brain.correct("queue", "The queue is NATS")
    set_clock(RIGHT)
    add(brain, "Prices rise in 2030", valid_from="2030-01-01")
    assert recalled(brain, "queue", at="now") == ["The queue is Redis"]
    [check] = [check for check in brain.doctor().checks if check.name == "clock"]
    somna(*check.fix.split()[1:])
    assert recalled(brain, "queue", at="now") == ["The queue is NATS"]
    assert "clock" not in [check.name for check in brain.doctor().checks]


def test_what_was_written_in_the_past_may_fade_early_and_a_confirmation_revives_it(
    brain, set_clock
):
    for day in range(50):
        set_clock(f"2026-{4 + day // 25:02}-{1 + day % 25:02}T09:00:00Z")
        brain.begin_session(session=f"s{day}")
    set_clock("2000-01-01T00:00:00Z")
    early = add(brain, "Builds use Bazel")
    set_clock("2026-05-30T09:00:00Z")
    brain.dream()
    assert (state_of(brain, early), recalled(brain, "Bazel")) == ("dormant", ["Builds use Bazel"])
    assert texts(brain.confirm([early]).memories) == ["Builds use Bazel"]
    assert state_of(brain, early) == "live"


def test_the_last_import_and_the_last_dream_are_the_last_whatever_the_clock_said(
    brain, set_clock, tmp_path
):
    for moment in (RIGHT, "2020-01-01T00:00:00Z"):
        set_clock(moment)
        write(tmp_path, name := f"{moment[:4]}.json", f'[{{"text": "Read in {moment[:4]}"}}]')
        brain.import_(tmp_path / name, apply=True)
        night = brain.dream().id
    assert brain.journal(all=True).dreams[0].id == night
    [undone] = brain.rollback().undone
    assert brain.show(undone).memory.text == "Read in 2020"
