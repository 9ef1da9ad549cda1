"""The editor of hosts' settings files."""

import json

from hypothesis import given
from hypothesis import strategies as st

from fuzz.fuzzing import awkward, damaged, fuzz
from somna_protocol.wiring import jsonc

GAPS = awkward(["", "", " ", "\n", "\r\n  ", "\n\t", '// a, "}\n', "/* ] // */", " /*\n*/ "])
NAMES = st.sampled_from(["a", "b", "//", "/*", ",", '"', "\\", "é"])
DATA = st.dictionaries(
    NAMES,
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.just(-1.5e-9) | NAMES,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
        max_leaves=4,
    ),
    max_size=3,
)


@st.composite
def documents(draw):
    """Data, and a spelling of it with comments and trailing commas."""

    def padded(text):
        return draw(GAPS) + text + draw(GAPS)

    def spell(value):
        if not isinstance(value, dict | list):
            return json.dumps(value)
        if isinstance(value, dict):
            ends, parts = "{}", [f"{padded(spell(k))}:{padded(spell(v))}" for k, v in value.items()]
        else:
            ends, parts = "[]", [padded(spell(each)) for each in value]
        comma = "," * (bool(parts) and draw(st.booleans()))
        return ends[0] + ",".join(parts) + comma + draw(GAPS) + ends[1]

    data = draw(DATA)
    return data, padded(spell(data))


@fuzz(25)
@given(documents())
def test_what_is_added_is_taken_out_again(document):
    data, text = document
    root = jsonc.parse(text)
    assert root.value == data
    added = jsonc.add(text, root, "somna", {"args": ["mcp"]})
    root = jsonc.parse(added)
    assert root.value == data | {"somna": {"args": ["mcp"]}}
    removed = jsonc.remove(added, root, root.items[-1])
    assert removed == text if data else removed.split() != [] and jsonc.parse(removed).value == {}


@fuzz(25)
@given(documents())
def test_any_member_can_be_removed(document):
    data, text = document
    root = jsonc.parse(text)
    for item in root.items:
        left = {key: value for key, value in data.items() if key != item.key}
        assert jsonc.parse(jsonc.remove(text, root, item)).value == left


@fuzz(40)
@given(damaged(b'{"a": [1, -2.5e3, "\\"\\u00e9", {"b": null}],\n "c": true}'))
def test_it_agrees_with_json_or_raises_value_error(content):
    text = content.decode(errors="surrogateescape")

    def read(parse, *errors):
        try:
            return repr(value) if isinstance(value := parse(text), dict) else None
        except errors:
            return None

    found = read(lambda text: jsonc.parse(text).value, ValueError)
    assert read(json.loads, ValueError, RecursionError) in (None, found)
