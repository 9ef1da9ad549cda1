from support import add, fails, texts


def use_days(brain, set_clock, days):
    for day in days:
        set_clock(f"2026-01-{day:02}T12:00Z")
        add(brain, f"work on day {day}")


def test_a_confirmation_after_a_gap_is_worth_more(brain, set_clock):
    set_clock("2026-01-01T12:00Z")
    crammed, spaced, never = (add(brain, name) for name in ("crammed", "spaced", "never"))
    brain.confirm([crammed])
    use_days(brain, set_clock, range(2, 10))
    brain.confirm([spaced])
    use_days(brain, set_clock, range(10, 28))
    first, second, third = (brain.show(each).memory.strength for each in (spaced, crammed, never))
    assert first > second > third


def test_days_without_use_cost_no_strength(brain, set_clock):
    set_clock("2026-01-01T12:00Z")
    memory = brain.remember("x").memory
    set_clock("2026-12-01T12:00Z")
    assert brain.show(memory.id).memory.strength == memory.strength


def test_memories_confirmed_together_grow_an_edge(brain):
    ids = [add(brain, "one"), add(brain, "two")]
    weights = []
    for _ in range(2):
        brain.confirm(ids)
        [neighbour] = brain.why(ids[0]).neighbours
        weights.append(neighbour.link.weight)
    assert neighbour.link.inferred
    assert 0 < weights[0] < weights[1] < 1


def test_wrong_lowers_confidence_and_asks_for_review_until_confirmed(brain):
    ids = [add(brain, "one"), add(brain, "two")]
    assert [m.confidence for m in brain.confirm(ids, wrong=True).memories] == [0.5, 0.5]
    assert brain.why(ids[0]).neighbours == []
    assert brain.confirm(ids[:1]).memories[0].confidence == 1
    assert texts(brain.list(disputed=True).memories) == ["two"]
    assert brain.status().stores[0].disputed == 1


def test_one_bad_id_confirms_none(brain):
    good, forgotten = add(brain, "one"), add(brain, "two")
    brain.forget(forgotten)
    with fails("not_found"):
        brain.confirm([good, "nothing"])
    with fails("refused", "somna restore"):
        brain.confirm([good, forgotten])
    assert brain.show(good).memory.confirmations == 0


def test_the_log_keeps_the_question_or_the_reason_if_one_is_given(brain):
    ids = [add(brain, "x")]
    for given in ({}, {"question": " Is it\n x? "}, {"wrong": True, "reason": "It is y"}):
        brain.confirm(ids, **given)
    details = [event.details for event in brain.log(limit=3).events]
    assert details == [{"reason": "It is y"}, {"question": "Is it x?"}, {}]
