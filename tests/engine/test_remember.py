from datetime import UTC, datetime

import pytest

from somna import Brain, NewMemory
from somna.api import limits
from support import add, fails, recalled, texts


@pytest.mark.parametrize(
    "text",
    [
        "Run:\n\n```sh\nmake test   # all\n```\n",
        "Ship it 🚀 👩‍💻",
        "--force is never allowed",
        "  indented\r\nwith CRLF\r\n",
        "e\u0301 is not é, and ﬁ is not fi",
        "'; DROP TABLE events; --",
    ],
)
def test_text_comes_back_byte_for_byte(brain, text):
    assert brain.show(add(brain, text)).memory.text == text


def test_every_field_is_kept(brain, set_clock):
    set_clock("2026-03-14T09:30:00Z")
    given = {
        "kind": "decision",
        "tags": ["billing", "Money"],
        "pinned": True,
        "title": "Cents",
        "aliases": ["minor units"],
        "private": True,
        "confidence": 0.8,
        "importance": 0.9,
        "session": "s1",
    }
    memory = brain.remember(
        "Prices are in cents.", valid_from="2026-01-02", expires_at="2027-01-01T00:00Z", **given
    ).memory
    assert {name: getattr(memory, name) for name in given} == given
    assert memory.valid_from == datetime(2026, 1, 2, tzinfo=UTC)
    assert memory.valid_to == memory.expires_at == datetime(2027, 1, 1, tzinfo=UTC)
    assert memory.recorded_at == datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
    assert (memory.by, memory.actor, memory.state) == ("tester", "person", "live")


@pytest.mark.parametrize(
    ("first", "second", "question"),
    [
        ("Force pushes are permitted", "Force pushes are not permitted", "can I force push?"),
        ("The freeze starts March 3", "The freeze starts March 4", "when does the freeze start?"),
    ],
)
def test_near_opposites_are_both_kept_and_both_recalled(
    either_mode, brain, first, second, question
):
    assert brain.remember(first).created
    assert brain.remember(second).created
    hits = brain.recall(question).hits
    assert {hit.memory.text for hit in hits if not hit.weak} == {first, second}


def test_the_same_text_is_one_memory_reinforced(brain):
    first = brain.remember("Uploads retry twice", tags=["io"])
    again = brain.remember("Uploads retry twice\n", tags=["net"])
    assert (again.created, again.memory.id) == (False, first.memory.id)
    assert again.memory.strength > first.memory.strength
    assert again.memory.tags == ["io", "net"]
    assert brain.list(all=True).total == 1


def test_remembering_a_forgotten_text_brings_it_back(brain):
    brain.forget(add(brain, "Uploads retry twice"))
    assert recalled(brain, "uploads") == []
    brain.remember("Uploads retry twice")
    assert recalled(brain, "uploads") == ["Uploads retry twice"]
    assert brain.list(all=True).total == 1


def test_saying_it_again_does_not_unpin_or_publish(brain):
    add(brain, "A note to self", pinned=True, private=True, kind="gotcha")
    memory = brain.remember("A note to self").memory
    assert (memory.pinned, memory.private, memory.kind) == (True, True, "gotcha")


def test_a_batch_gives_ids_in_input_order(brain):
    given = [NewMemory("one"), NewMemory("two", scope="user"), NewMemory("one")]
    ids = brain.remember_many(given).ids
    assert [brain.show(each).memory.text for each in ids] == ["one", "two", "one"]
    assert ids[0] == ids[2]


@pytest.mark.parametrize(
    ("bad", "code"),
    [(NewMemory(" \n"), "invalid_input"), (NewMemory("x", valid_from="soon"), "invalid_params")],
)
def test_a_batch_is_all_or_nothing(brain, bad, code):
    add(brain, "before")
    with fails(code, r"memories\[1\]"):
        brain.remember_many([NewMemory("good"), bad])
    assert texts(brain.list(all=True).memories) == ["before"]


@pytest.mark.parametrize(
    ("params", "code", "field"),
    [
        ({}, "invalid_params", "text"),
        ({"text": ""}, "invalid_input", "text"),
        ({"text": "a\0b"}, "invalid_input", "text"),
        ({"text": "a\udcffb"}, "invalid_input", "text"),
        ({"text": "x" * (limits.TEXT_CHARACTERS + 1)}, "too_large", "text"),
        ({"text": "x", "tags": ["t"] * (limits.LIST_ITEMS + 1)}, "too_large", "tags"),
        ({"text": "x", "pinned": "false"}, "invalid_params", "pinned"),
        ({"text": "x", "tags": "one"}, "invalid_params", "tags"),
        ({"text": "x", "kind": "rumour"}, "invalid_params", "kind"),
        ({"text": "x", "confidence": 2}, "invalid_params", "confidence"),
        ({"text": "x", "colour": "red"}, "invalid_params", "colour"),
        ({"text": "x", "valid_from": "2026-02-30"}, "invalid_params", "valid_from"),
        ({"text": "x", "expires_at": "2001-01-01"}, "invalid_params", "expires_at"),
    ],
)
def test_bad_input_names_its_field_and_creates_nothing(brain, params, code, field):
    with fails(code, field) as caught:
        brain.call("remember", params)
    assert caught.value.field == field
    assert "\n" not in caught.value.message
    assert brain.status().stores == []


def test_a_text_at_the_limit_is_taken(brain):
    text = "word " * (limits.TEXT_CHARACTERS // 5)
    assert brain.remember(text).memory.text == text


def test_author_and_session_come_from_the_caller_then_the_environment(repo, monkeypatch):
    monkeypatch.setenv("SOMNA_SESSION", "s9")
    with Brain(repo) as person, Brain(repo, by="bot", agent=True, session="s1") as agent:
        written = [person.remember("one").memory, agent.remember("two").memory]
    assert [(m.by, m.actor, m.session) for m in written] == [
        ("tester", "person", "s9"),
        ("bot", "agent", "s1"),
    ]


def test_an_empty_batch_makes_no_store(brain):
    assert (brain.remember_many([]).ids, brain.status().stores) == ([], [])
