import pytest

from support import add, fails, recalled, texts

QUEUES = {"01": "Redis", "03": "RabbitMQ", "05": "NATS", "07": "Redis"}


@pytest.fixture
def versions(brain, set_clock):
    set_clock("2026-01-01T12:00Z")
    ids = [add(brain, "The queue is Redis", kind="decision", tags=["infra"], pinned=True)]
    brain.link(add(brain, "Workers scale at night"), ids[0], "depends_on")
    for month, queue in list(QUEUES.items())[1:]:
        set_clock(f"2026-{month}-01T12:00Z")
        ids.append(brain.correct(ids[-1], f"The queue is {queue}").memory.id)
    return ids


def test_a_chain_of_corrections_leaves_one_current_fact(brain, versions):
    assert [hit.memory.id for hit in brain.recall("queue").hits if not hit.weak] == versions[-1:]
    assert len(set(versions)) == 4
    assert [m.id for m in brain.why(versions[1]).lineage] == versions


def test_each_version_is_found_at_its_date(brain, versions):
    for month, queue in QUEUES.items():
        assert recalled(brain, "queue", at=f"2026-{month}-15")[0] == f"The queue is {queue}"
    assert recalled(brain, "queue", at="2025-12-31") == []


def test_pin_kind_tags_and_links_carry_over(brain, versions):
    why = brain.why(versions[-1])
    assert (why.memory.pinned, why.memory.kind, why.memory.tags) == (True, "decision", ["infra"])
    [neighbour] = why.neighbours
    assert (neighbour.link.relation, neighbour.link.target) == ("depends_on", versions[-1])


def test_intervals_meet(brain, versions):
    result = brain.entity("queue")
    assert [m.id for m in result.current] == versions[-1:]
    chain = [*result.past, *result.current]
    assert [m.valid_to for m in chain[:-1]] == [m.valid_from for m in chain[1:]]


def test_correcting_history_points_to_the_latest_version(brain, versions):
    with fails("refused", versions[-1]):
        brain.correct(versions[0], "The queue is SQS")


def test_a_hint_that_only_one_memory_holds_is_enough(brain):
    old = add(brain, "Sessions are cached in Redis")
    add(brain, "Pages are cached in Varnish")
    assert brain.correct("session cache", "Sessions live in Postgres").memory.supersedes == [old]


@pytest.mark.parametrize(("hint", "code"), [("cached", "ambiguous"), ("cached Mongo", "not_found")])
def test_any_other_hint_lists_candidates_and_changes_nothing(brain, hint, code):
    ids = add(brain, "Sessions are cached in Redis"), add(brain, "Pages are cached in Varnish")
    with fails(code) as caught:
        brain.correct(hint, "Something else")
    assert all(each in caught.value.message for each in ids)
    assert len(brain.log().events) == 2


def test_a_private_memory_stays_private_and_in_its_store(brain):
    new = brain.correct(add(brain, "I like tabs", scope="user", private=True), "I like spaces")
    assert (new.memory.scope, new.memory.private) == ("user", True)


def test_correcting_to_what_is_already_known_makes_no_copy(brain):
    old, known = add(brain, "We use pip"), add(brain, "We use uv")
    assert brain.correct(old, "We use uv").memory.id == known
    assert texts(brain.list().memories) == ["We use uv"]


def test_the_same_text_is_no_correction(brain):
    with fails("refused", "already says"):
        brain.correct(add(brain, "We use uv"), "We use uv")


def test_a_correction_cannot_begin_before_the_fact(brain):
    with fails("refused", "before the old fact"):
        brain.correct(add(brain, "a", valid_from="2026-03-01"), "b", valid_from="2026-02-01")


def test_a_mistaken_correction_can_be_taken_back(brain):
    old = add(brain, "We use pip")
    new = brain.correct(old, "We use uv").memory.id
    brain.unlink(new, old, "supersedes")
    brain.forget(new)
    [memory] = brain.list().memories
    assert (memory.id, memory.valid_to) == (old, None)


def test_a_correction_cannot_begin_in_the_future(brain):
    with fails("refused", "future"):
        brain.correct(add(brain, "a"), "b", valid_from="in 30 days")


def test_a_short_number_is_not_taken_for_an_id(brain):
    memory_id = add(brain, "Widgets are blue")
    with fails("ambiguous", memory_id):
        brain.correct(memory_id[0], "Node is version 24")


def test_moving_a_corrections_date_moves_the_handover(brain):
    new = brain.correct(add(brain, "queue old", valid_from="2020-01-05"), "queue new").memory.id
    brain.update(new, valid_from="2020-03-01")
    assert recalled(brain, "queue", at="2020-04-01") == ["queue new"]
    assert recalled(brain, "queue", at="2020-02-01") == ["queue old"]
    with fails("refused", "which it replaced"):
        brain.update(new, valid_from="2019-01-01")


def test_a_short_word_is_a_hint_and_what_has_expired_is_no_match(brain):
    add(brain, "We tried uv", valid_from="2020-01-01", expires_at="2020-02-01")
    old = add(brain, "We use uv")
    assert brain.correct("uv", "We use pip").memory.supersedes == [old]
