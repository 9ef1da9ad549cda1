"""What makes recall quick in a large store changes no answer."""

import pytest

from somna import Brain, NewMemory
from somna.recall import words
from somna.store import vectors
from support import add, recalled

GPS = "GPS traces are deleted 30 days after a ride ends"
REWORDED = "how long do we keep location data?"


def test_packed_vectors_follow_titles_purges_and_rebuilds(with_encoder, brain, repo, monkeypatch):
    monkeypatch.setattr(vectors, "BLOCK", 4)
    first = add(brain, "Fares are stored in cents")
    add(brain, GPS)
    titled = add(brain, "It is twelve", title="Bikes in a dock")
    brain.remember_many([NewMemory(f"Invoice {number} was paid") for number in range(9)])

    def answers(question):
        with Brain(repo) as new:
            assert recalled(new, question)[:1] == recalled(brain, question)[:1]
            return recalled(new, question)[:1]

    [store] = brain._workspace.stores()
    assert store.db.value("SELECT count(*) FROM vector_blocks") == 3
    assert (answers(REWORDED), answers("bicycles per station")) == ([GPS], ["It is twelve"])
    brain.update(titled, title="Eggs in a box")
    assert answers("bicycles per station") != answers("omelette carton") == ["It is twelve"]
    brain.purge(first)
    assert answers(REWORDED) == [GPS]
    brain.rebuild()
    assert (answers(REWORDED), answers("money")) == ([GPS], recalled(brain, "money")[:1])


@pytest.mark.parametrize("question", ["dock bike", "dock bike lamp", "lamp dock"])
def test_words_that_are_too_common_to_read_still_count(brain, monkeypatch, question):
    monkeypatch.setattr(words, "POSTINGS_READ", 5)
    best = "The dock charges the bike and its lamp"
    fillers = [f"{word} number {n} is fine" for n in range(150) for word in ("Dock", "Bike")]
    brain.remember_many([NewMemory(text) for text in (best, "A lamp glows", *fillers)])
    assert recalled(brain, question)[0] == best


def test_many_old_versions_do_not_crowd_out_the_current_one(brain):
    memory_id = add(brain, "The queue limit is high")
    ended = brain.remember_many(
        [
            NewMemory(f"Queue limit {n}", expires_at="2001-01-01", valid_from="2000-01-01")
            for n in range(300)
        ]
    )
    assert len(ended.ids) == 300
    assert [hit.memory.id for hit in brain.recall("queue limit").hits] == [memory_id]


def test_a_memory_stops_being_recalled_when_its_time_runs_out(brain, set_clock):
    set_clock("2026-01-01T00:00Z")
    add(brain, "The freeze is on", expires_at="2026-01-02T00:00Z")
    for now, found in (("01T12", 1), ("02T12", 0), ("01T13", 1)):
        set_clock(f"2026-01-{now}:00Z")
        assert len(recalled(brain, "freeze")) == found
