"""The guarded block in a rule file."""

from hypothesis import given
from hypothesis import strategies as st

from fuzz.fuzzing import awkward, damaged, fuzz, scratch_brain, spliced
from somna import SomnaError
from somna.rulefiles.block import BEGIN, END, Page
from support import add

OWN = ["## Memory (Somna)", "Known so far:"]
CONTENT = [*OWN, "", "- [1aaaaaaaaa] Prices are in cents."]
THEIRS = [
    "\n",
    "\n",
    "\r\n",
    "\r",
    " ",
    "# Rules",
    "- mine",
    "```",
    "~~~",
    "<!--",
    "-->",
    "`",
    "\f",
]
LINES = [
    *(BEGIN, END, BEGIN, END, "<!-- somna:begin v0 -->", f"  {END}", "", " ", "```", "~~~~", *OWN),
    *("- [2bbbbbbbbb] Old", "  wrapped", "(3 more are in the memory.)", "=======", "<<<<<<< a"),
    *(None, None, None, None),  # A line of the user's own.
]


@fuzz(40)
@given(spliced(*THEIRS))
def test_a_file_is_given_back_as_it_was(text):
    added = Page(text).with_block(CONTENT)
    page = Page(added)
    assert added.startswith(text)
    assert list(page.facts) == ["1aaaaaaaaa"]
    assert page.with_block(CONTENT) == added
    assert page.without_block() == text


@fuzz(60)
@given(st.lists(awkward(LINES), max_size=12), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_the_users_lines_survive_any_markers(lines, newline, is_ended):
    lines = [f"Mine {number}." if line is None else line for number, line in enumerate(lines)]
    text = newline.join(lines) + newline * is_ended
    page = Page(text)
    try:
        added, removed = page.with_block(CONTENT), page.without_block()
    except SomnaError:
        assert "<<<<<<< " in text
        return

    def mine(text):
        return [line for line in text.splitlines() if line.startswith("Mine")]

    assert mine(added) == mine(removed) == mine(page.outside)
    assert mine(added) == mine(text) or "v0" in text
    assert Page(added).with_block(CONTENT) == added
    assert not Page(removed).has_block


@fuzz(6)
@given(damaged(f"# Rules\r\n\r\nMine.\n\n{BEGIN}\n- [2bbbbbbbbb] Old\n{END}\nMore.".encode()))
def test_a_second_export_changes_nothing(content):
    with scratch_brain() as (brain, folder):
        add(brain, "Prices are in cents.", pinned=True)
        file = folder / "project" / "AGENTS.md"
        file.write_bytes(content)
        action = brain.export().files[0].action
        once = file.read_bytes()
        assert once == content if action == "skipped" else b"Prices are in cents." in once
        brain.export()
        assert file.read_bytes() == once
