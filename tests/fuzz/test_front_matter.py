"""Front matter, and the values that are read from it."""

import json

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from fuzz.fuzzing import ALIASES_THAT_EXPAND, FRONT_MATTER, fuzz, spliced
from somna.text import frontmatter

LINES = spliced(
    *("---\n", "\n", "\n  ", "\n  - ", "a: ", "b:", '"', "'", "[", "]", "[[", "]]", "{", "}", ", "),
    *("|", ">", "&a ", "*a", "!!", " # ", "\\", "\\U", "\\u", "\t", "? ", "1", "1.0", "true", "~"),
    most=25,
)
PLAIN = st.one_of(
    st.text(),
    LINES,
    st.none(),
    st.booleans(),
    st.integers(-(10**14), 10**14),
    st.sampled_from([0.5, 1.0, -2.25]),
)
PROPERTIES = st.dictionaries(
    st.text(max_size=8) | LINES,
    PLAIN | st.lists(PLAIN, max_size=3) | st.dictionaries(st.text(max_size=4), PLAIN, max_size=2),
    max_size=3,
)


@fuzz(40)
@given(FRONT_MATTER | LINES.map("---\na: {}\n---\nBody".format) | LINES)
@example("---\na: " + "[ " * 2000 + " ]" * 2000 + "\n---\n")
@example('---\na: "\\UFFFFFFFF"\n---\n')
@example("---\na: " + "{" * 20 + '"\'\\""' + "}" * 20 + "\n---\n")
@example(f"---\na: {ALIASES_THAT_EXPAND}\n---\n")
def test_any_text_splits_into_plain_data_of_its_own_size_and_a_body(text):
    said, body = frontmatter.split(text)
    assert text.endswith(body)
    assert len(json.dumps(said)) <= 20 * len(text) + 2


@fuzz(40)
@given(PROPERTIES, LINES)
def test_what_is_written_is_read_back(said, body):
    text = frontmatter.join(said, f"{body}\n")
    assert frontmatter.split(text) == (said, f"\n{body}\n")


@fuzz(25)
@given(st.text(max_size=20) | LINES)
def test_a_written_text_is_the_same_to_any_yaml_reader(value):
    block = frontmatter.join({"a": value}, "").rpartition("---")[0]
    assert yaml.load(block, yaml.BaseLoader) == {"a": value}


def test_escapes_give_whole_characters_or_stay_as_written():
    said, _ = frontmatter.split('---\na: "\\ud83d\\ude00"\nb: "\\ud83d"\n---\n')
    assert said == {"a": "\U0001f600", "b": "\\ud83d"}


@pytest.mark.parametrize("value", ["{{date}}", "{[a]: b}"])
def test_a_template_placeholder_stays_text(value):
    assert frontmatter.split(f"---\na: {value}\n---\n")[0] == {"a": value}
