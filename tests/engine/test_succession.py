"""What one memory takes over when it takes another's place, or says the same again."""

from datetime import UTC, datetime

import pytest

from somna import NewMemory
from support import add, places, state_of, texts

NOW = "2026-06-01T00:00Z"


@pytest.fixture(autouse=True)
def _summer(set_clock):
    set_clock(NOW)


def day(month, number=1):
    return datetime(2026, month, number, tzinfo=UTC)


def attributes(memory, names):
    return {name: getattr(memory, name) for name in names}


def links(brain, memory_id):
    return {
        (n.link.source, n.link.relation, n.link.target) for n in brain.why(memory_id).neighbours
    }


def settle(brain, relation, old, new):
    brain.link(old, new, relation)
    brain.decide(old, "accept", keep=new)
    return brain.show(new).memory


def test_a_correction_inherits_all_but_the_words(brain):
    given = {"kind": "gotcha", "title": "T", "aliases": ["A"], "tags": ["t"], "private": True}
    given |= {"confidence": 0.7, "importance": 0.9, "pinned": True}
    old = add(brain, "Old", valid_from="2026-01-01", expires_at="2026-09-01T00:00Z", **given)
    new = brain.correct(old, "New", valid_from="2026-02-01").memory
    assert attributes(new, given) == given
    assert (new.valid_from, new.expires_at, new.supersedes) == (day(2), day(9), [old])
    assert brain.correct(new.id, "Newer", title=" A\n name ").memory.title == "A name"
    assert brain.correct("Newer", "Newest", title="").memory.title is None


def test_a_correction_of_what_has_expired_does_not_expire(brain):
    old = add(brain, "Old", valid_from="2026-01-01", expires_at="2026-03-01")
    new = brain.correct(old, "New", valid_from="2026-02-01").memory
    assert (new.state, new.expires_at, new.pinned, new.private) == ("live", None, False, False)


@pytest.mark.parametrize("when", ["2026-03-01", "2026-03-01T12:00Z"])
def test_a_correction_on_the_facts_first_day_begins_with_it(brain, when):
    old = brain.remember("Old", valid_from="2026-03-01T12:00Z").memory
    assert brain.correct(old.id, "New", valid_from=when).memory.valid_from == old.valid_from


def test_a_hint_that_is_a_whole_text_beats_those_that_only_hold_it(brain):
    exact, _ = add(brain, "Use tabs\n"), add(brain, "Use tabs in Makefiles")
    assert brain.correct(" Use tabs", "Use spaces", valid_from=NOW).memory.supersedes == [exact]


def test_an_id_beats_a_memory_that_quotes_it(brain):
    old = add(brain, "Old")
    add(brain, old.upper())
    assert brain.correct(f" {old.upper()} ", "New").memory.supersedes == [old]


@pytest.mark.parametrize("fields", [{"kind": "note"}, {"status": "todo"}])
def test_a_document_or_task_never_becomes_another_with_its_text(brain, fields):
    old, twin = add(brain, "Old", **fields), add(brain, "New")
    assert brain.correct(old, "New").memory.id not in (old, twin)


def test_a_correction_to_a_known_text_gives_that_memory_its_labels(brain):
    old = add(brain, "Old", tags=["t"], aliases=["A"], pinned=True, valid_from="2026-01-01")
    twin = add(brain, "New", aliases=["B"])
    new = brain.correct(old, "New", valid_from="2026-02-01").memory
    assert (new.id, new.tags, new.aliases, new.pinned) == (twin, ["t"], ["B", "A"], True)
    assert (new.valid_from, new.confirmations) == (day(2), 1)


def test_links_follow_a_correction_but_conflicts_and_cycles_stay_behind(brain):
    old, twin, x, y = (add(brain, text) for text in ("Old", "New", "Ex", "Why"))
    mine = add(brain, "Mine", scope="user")
    for link in [(old, x, "cites"), (mine, old, "cites"), (old, y, "conflicts_with"), (old, twin)]:
        brain.link(*link)
    brain.link(old, y, "depends_on")
    brain.link(y, twin, "depends_on")
    brain.correct(old, "New")
    assert {each for each in links(brain, twin) if old not in each} == {
        (twin, "cites", x),
        (mine, "cites", twin),
        (y, "depends_on", twin),
    }


def test_what_wins_a_conflict_takes_the_losers_labels_links_and_task(brain):
    fields = {"kind": "gotcha", "tags": ["t"], "aliases": ["A"], "pinned": True, "status": "todo"}
    old = add(brain, "Alpha", valid_from="2026-01-01", **fields)
    new, other = add(brain, "Beta", valid_from="2026-02-01"), add(brain, "Gamma")
    brain.link(other, old, "cites")
    assert attributes(settle(brain, "conflicts_with", old, new), fields) == fields
    assert (other, "cites", new) in links(brain, new)
    assert brain.show(old).memory.valid_to == day(2)


@pytest.mark.parametrize(("expiry", "end"), [(None, day(8)), ("2026-07-01T00:00Z", day(7))])
def test_a_fact_holds_until_the_winner_begins(brain, expiry, end):
    old, new = add(brain, "Alpha", expires_at=expiry), add(brain, "Beta", valid_from="2026-08-01")
    assert settle(brain, "conflicts_with", old, new).conflicts == []
    assert (state_of(brain, old), brain.show(old).memory.expires_at) == ("live", end)


def test_what_is_kept_of_a_merge_has_the_most_of_both(brain, fares):
    fields = {"title": "T", "importance": 0.9, "private": True, "tags": ["t"], "status": "todo"}
    dates = {"valid_from": "2026-01-01", "expires_at": "2026-09-01T00:00Z"}
    copy = add(brain, "Alpha", kind="gotcha", anchors=["fares.py"], **dates, **fields)
    kept = add(brain, "Beta", kind="goal", pinned=True, expires_at="2026-08-01")
    rival, other = add(brain, "Gamma"), add(brain, "Delta")
    brain.link(copy, rival, "conflicts_with")
    brain.link(copy, other, "cites")
    brain.link(copy, kept, "same_as")
    [question] = [q for q in brain.review().questions if q.kind != "conflict"]
    brain.decide(question.id, "accept", keep=kept)
    memory = brain.show(kept).memory
    assert attributes(memory, fields) == fields
    assert (memory.kind, memory.pinned, places(memory)) == ("goal", True, ["fares.py"])
    assert (memory.valid_from, memory.expires_at, memory.conflicts) == (day(1), day(9), [rival])
    assert (kept, "cites", other) in links(brain, kept)
    [ending] = [each for each in brain.why(copy).events if each.type == "memory.superseded"]
    assert (ending.details["merged"], brain.show(copy).memory.valid_to) == (True, day(6))


def test_a_merge_with_what_never_expires_never_expires(brain):
    copy, kept = (
        add(brain, "Alpha", title="A"),
        add(brain, "Beta", title="B", expires_at="2027-01-01"),
    )
    memory = settle(brain, "same_as", copy, kept)
    assert (memory.expires_at, memory.private, memory.title) == (None, False, "B")


def test_a_proposal_is_made_once_and_takes_effect_when_it_is_approved(brain, reviewed):
    old, other = add(brain, "Old"), add(brain, "Other")
    proposal = reviewed.correct(old, "New").memory
    assert (proposal.state, proposal.would_replace) == ("pending", old)
    assert reviewed.correct(old, "New").memory.id == proposal.id
    assert reviewed.correct(other, "New").memory.id != proposal.id
    assert (state_of(brain, old), brain.remember("New").memory.supersedes) == ("live", [old])


def test_a_proposal_replaces_nothing_that_has_gone_meanwhile(brain, reviewed):
    old = add(brain, "Old")
    proposal = reviewed.correct(old, "New").memory.id
    brain.forget(old)
    memory = brain.remember("New").memory
    assert (memory.id, memory.state, memory.supersedes) == (proposal, "live", [])


def test_an_agent_cannot_approve_its_own_proposal_by_repeating_it(brain, agent):
    note = add(brain, "A design", kind="rfc")
    proposal = agent.correct(note, "A better design").memory.id
    again = agent.remember("A better design").memory
    assert (again.id, again.state, state_of(brain, note)) == (proposal, "pending", "live")


def test_an_agent_under_review_can_only_confirm_what_is_known(brain, reviewed):
    known, gone = add(brain, "Known"), add(brain, "Gone")
    brain.forget(gone)
    given = [NewMemory(text, pinned=True) for text in ("Known", "Gone", "New", "New")]
    result = reviewed.remember_many(given)
    assert (result.reinforced, result.pending, result.ids[0]) == (2, 3, known)
    assert (brain.show(known).memory.pinned, state_of(brain, gone)) == (False, "forgotten")


def test_the_same_words_of_another_period_are_another_memory(brain):
    past = {"valid_from": "2026-01-01", "expires_at": "2026-02-01"}
    present, then = add(brain, "Frozen"), add(brain, "Frozen", **past)
    assert (add(brain, "Frozen", **past), add(brain, "Frozen")) == (then, present)
    assert add(brain, "Frozen", valid_from="2026-01-01", expires_at=NOW) not in (present, then)
    soon = add(brain, "Thawed", expires_at="2026-07-01")
    assert add(brain, "Thawed", valid_from="2026-08-01") != soon
    later = add(brain, "Melted", valid_from="2026-08-01")
    assert add(brain, "Melted", expires_at="2026-08-01T00:00Z") != later


def test_saying_it_again_adds_what_is_new_under_its_own_session(brain):
    brain.forget(memory_id := add(brain, "Alpha", aliases=["A"], valid_from="2026-02-01"))
    fields = {"title": "T", "confidence": 0.5, "private": True}
    again = brain.remember("Alpha", aliases=["B"], valid_from="2026-03-01", session="s", **fields)
    assert attributes(again.memory, fields) == fields
    assert (again.memory.aliases, again.memory.valid_from) == (["A", "B"], day(2))
    sessions = {each.type: each.session for each in brain.why(memory_id).events}
    assert (sessions["memory.restored"], sessions["memory.confirmed"]) == ("s", "s")


def test_what_is_archived_is_not_brought_back_by_its_words(brain):
    brain.archive(old := add(brain, "Alpha"))
    assert add(brain, "Alpha") != old
    assert (texts(brain.list().memories), state_of(brain, old)) == (["Alpha"], "archived")
