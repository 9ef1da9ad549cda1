import pytest

from somna.api import limits
from somna.api.agents import EndSession
from somna.api.reads import About, Entity, Recall
from somna.api.work import Context
from somna.api.writes import Anchoring, Confirm, MakeLink, NewMemory, OneMemory, PullModel
from somna.writing.gate import admit, admit_fields
from support import fails

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3oR6"


def nested(depth, wrap):
    value = 1
    for _ in range(depth):
        value = wrap(value)
    return {"key": value}


@pytest.mark.parametrize(
    ("field", "most", "make"),
    [
        ("title", limits.LABEL_CHARACTERS, lambda s: NewMemory("x", title=s)),
        ("tags[1]", limits.LABEL_CHARACTERS, lambda s: NewMemory("x", tags=["a", s])),
        ("reason", limits.REASON_CHARACTERS, lambda s: Confirm([], reason=s)),
        ("question", limits.REASON_CHARACTERS, lambda s: Confirm([], question=s)),
        ("query", limits.QUESTION_CHARACTERS, Recall),
        ("task", limits.QUESTION_CHARACTERS, lambda s: Recall("x", task=s)),
        ("file", limits.QUESTION_CHARACTERS, lambda s: Recall("x", file=s)),
        ("topic", limits.QUESTION_CHARACTERS, Context),
        ("term", limits.QUESTION_CHARACTERS, Entity),
        ("id", limits.QUESTION_CHARACTERS, OneMemory),
        ("name", limits.QUESTION_CHARACTERS, PullModel),
        ("target", limits.QUESTION_CHARACTERS, About),
        ("targets[0]", limits.QUESTION_CHARACTERS, lambda s: Anchoring("x", [s])),
        ("anchors[0]", limits.QUESTION_CHARACTERS, lambda s: NewMemory("x", anchors=[s])),
        ("typed[0]", limits.TEXT_CHARACTERS, lambda s: EndSession("x", [s])),
        ("ids", limits.LIST_ITEMS, lambda s: Confirm(list(s))),
    ],
)
def test_each_field_is_taken_up_to_its_limit_and_no_further(field, most, make):
    admit(make("x" * most), stored=True)
    with fails("too_large", f"has {most + 1:,} .* the limit is {most:,}") as caught:
        admit(make("x" * (most + 1)), stored=True)
    assert caught.value.field == field


def test_only_what_is_stored_is_searched_for_secrets():
    admit(Recall(TOKEN), stored=False)
    ending = EndSession("x", [TOKEN])
    for request in (OneMemory(TOKEN), Confirm([TOKEN]), MakeLink(TOKEN, TOKEN), ending):
        admit(request, stored=True)
    with fails("secret", "where the secret is kept") as caught:
        admit(MakeLink("a", "b", TOKEN), stored=True, path="links.")
    assert caught.value.field == "links.relation"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"a": {"b": [1, (TOKEN,)]}}, "secret"),
        ({"a": [{TOKEN: {}}]}, "secret"),
        ({"a": "b\0"}, "invalid_input"),
        ({"a": "\udcff"}, "invalid_input"),
        ({"a": 1 << 70}, "invalid_input"),
        ({"a": "x" * limits.FIELDS_BYTES}, "too_large"),
    ],
)
def test_free_keys_are_checked_to_any_depth(fields, code):
    with fails(code) as caught:
        admit_fields(fields)
    assert caught.value.field == "fields"


def test_free_keys_may_fill_their_limit_of_bytes():
    framing = 6  # In MessagePack: the map, its key, and the length of the value.
    admit_fields({"a": "x" * (limits.FIELDS_BYTES - framing)})
    with fails("too_large", f"`notes` .* {limits.FIELDS_BYTES:,} bytes"):
        admit_fields({"a": "x" * (limits.FIELDS_BYTES - framing + 1)}, "notes")


@pytest.mark.parametrize("wrap", [lambda inner: [inner], lambda inner: {"key": inner}])
def test_free_keys_may_nest_up_to_their_limit(wrap):
    admit_fields(nested(limits.FIELDS_DEPTH - 1, wrap))
    with fails("too_large", f"{limits.FIELDS_DEPTH} levels"):
        admit_fields(nested(limits.FIELDS_DEPTH, wrap))
