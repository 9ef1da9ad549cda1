"""The vault's reader, on files that were added and edited."""

from hypothesis import example, given
from hypothesis import strategies as st

from fuzz.fuzzing import (
    FRONT_MATTER,
    KEYS,
    YAML,
    as_bytes,
    awkward,
    damaged,
    fuzz,
    scratch_brain,
    stored,
)
from support import add, write


def check(change):
    """A file that is skipped stays as it is, and a second run has nothing more to take in."""
    with scratch_brain() as (brain, folder):
        add(brain, "The queue is Redis", title="a", tags=["queue"], status="todo")
        add(brain, "Prices are in cents", title="b")
        vault = folder / "vault"
        brain.vault(vault)
        name, content = change((vault / "a.md").read_bytes())
        write(vault, name, content)
        actions = {each.action for each in brain.vault(vault).changes if each.path == name}
        if "skipped" in actions:
            assert (vault / name).read_bytes() == content
        if actions >= {
            "corrected",
            "skipped",
        }:  # Its refused key was reported, and is now put back.
            brain.vault(vault)
        before, files = stored(brain), {file: file.read_bytes() for file in vault.rglob("*.md")}
        assert "Prices are in cents" in [memory.text for memory in before]
        assert {each.action for each in brain.vault(vault).changes} <= {"skipped"}
        assert [(m.id, m.text) for m in stored(brain)] == [(m.id, m.text) for m in before]
        assert {file: file.read_bytes() for file in vault.rglob("*.md")} == files


@fuzz(6)
@given(FRONT_MATTER)
@example("---\na: " + "[ " * 2000 + " ]" * 2000 + "\n---\n")
def test_a_new_file(front_matter):
    check(lambda _: ("new.md", as_bytes(f"{front_matter}Deploys are on Fridays\n")))


@fuzz(6)
@given(awkward(KEYS), YAML)
def test_an_edited_key(key, value):
    line = as_bytes(f"\n{key}: {value}\n---\n")
    check(lambda content: ("a.md", content.replace(b"\n---\n", line, 1)))


@fuzz(4)
@given(st.data())
def test_a_damaged_file(data):
    def change(content):
        own, _, rest = content.partition(b"\ntitle")  # The id is new in every run.
        return "a.md", own + data.draw(damaged(b"\ntitle" + rest))

    check(change)


def test_a_new_text_with_a_date_that_is_refused():
    def change(content):
        return "a.md", content.replace(b"from: 2026", b"from: 2020").replace(b"Redis", b"NATS")

    check(change)
