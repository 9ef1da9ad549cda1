"""What `remember --batch` reads."""

import json

from hypothesis import example, given
from hypothesis import strategies as st

from fuzz.fuzzing import VALUES, awkward, damaged, fuzz, scratch_brain, stored
from somna import SomnaError
from somna.api.batch import Batch
from somna.api.writes import NewMemory
from somna.operations import REMEMBER_MANY

ITEMS = st.lists(
    st.builds(
        lambda text, said: {"text": text} | said,
        st.text(min_size=1, max_size=10),
        st.dictionaries(awkward(NewMemory.__struct_fields__), VALUES, max_size=2),
    ),
    max_size=3,
)
GAPS = st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \n\t", "\n\ufeff"])


def check(text):
    """All of it is stored, or none and the error says where."""
    with scratch_brain() as (brain, _):
        batch = None
        try:
            batch = Batch(text)
            ids = brain.call(REMEMBER_MANY.name, {"memories": batch.items}).ids
        except SomnaError as error:
            message, ids = (batch.locate(error) if batch else error).message, None
        if ids is None:
            assert message.startswith(("Line ", "Item ", "The array ")), message
        else:
            assert len(ids) == len(batch.items)
        assert {memory.id for memory in stored(brain)} == set(ids or ())


@fuzz(20)
@given(ITEMS, GAPS)
@example([{"text": "0", "quotation": ""}], "\n")
def test_lines_with_odd_values(items, gap):
    check(gap.join(map(json.dumps, items)))


@fuzz(8)
@given(damaged(b'[{"text": "a", "tags": ["b"]},\n{"text": "c", "due": "2026-03-14"}]'))
def test_a_damaged_array(content):
    check(content.decode(errors="replace"))


@fuzz(20)
@given(st.lists(st.text()), GAPS)
def test_lines_are_read_back_and_counted(texts, gap):
    items = [{"text": text} for text in texts]
    batch = Batch(gap.join(json.dumps(item, ensure_ascii=False) for item in items))
    assert batch.items == items
    for index in range(len(items)):
        error = batch.locate(SomnaError("secret", "", f"memories[{index}].text"))
        assert error.message.startswith(f"Line {index * (2 if gap == chr(10) * 2 else 1) + 1}:")
