import json
import re
import sys
from pathlib import Path

import pytest

from somna.api import limits

LINES = ['{"text": "one \u2028 é"}', '{"text": "two", "tags": ["own"], "kind": "gotcha"}']


def stored(somna):
    return [memory["text"] for memory in reversed(somna.json("list")["memories"])]


def test_stdin_is_kept_byte_for_byte(somna):
    text = "# Steps\r\n\r\n```sh\nmake 🚀\n```\n"
    assert somna.json("remember", stdin=text)["memory"]["text"] == text
    assert somna.json("correct", "steps", "-", stdin="new\n")["memory"]["text"] == "new\n"


@pytest.mark.parametrize(
    ("content", "code"),
    [(b"", "invalid_input"), (b"caf\xe9", "invalid_input"), (b"x" * 2_000_000, "too_large")],
    ids=["empty", "latin-1", "huge"],
)
def test_bad_stdin_is_refused(somna, content, code):
    assert somna.error("remember", stdin=content)["code"] == code


def test_remember_does_not_wait_on_a_terminal(somna):
    assert "Give the text" in somna.on_terminal("remember")


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(LINES).encode(),
        "\r\n\r\n".join([*LINES, ""]).encode("utf-8-sig"),
        "\n".join(LINES).encode("utf-16"),
        json.dumps([json.loads(line) for line in LINES], indent=1).encode(),
    ],
    ids=["plain", "bom-crlf", "utf-16", "array"],
)
def test_a_batch_as_people_save_it(somna, content):
    ids = somna.json("remember", "--batch", stdin=content)["ids"]
    assert [somna.json("show", each)["memory"]["text"] for each in ids] == ["one \u2028 é", "two"]


def test_flags_apply_to_every_line_of_a_batch(somna):
    somna("remember", "--batch", "--tag", "all", "--kind", "goal", stdin="\n".join(LINES))
    memories = somna.json("list")["memories"]
    assert [(m["kind"], m["tags"]) for m in memories] == [
        ("gotcha", ["own", "all"]),
        ("goal", ["all"]),
    ]


@pytest.mark.parametrize(
    "line",
    ["{oops", "42", '{"txt": "x"}', '{"text": ""}', '{"text": "x", "valid_from": "soon"}'],
)
def test_a_bad_line_is_named_and_nothing_is_stored(somna, line):
    error = somna.error("remember", "--batch", stdin=f"{LINES[0]}\n\n{line}\n")
    assert error["message"].startswith("Line 3")
    assert stored(somna) == []


def test_a_batch_past_the_limit_is_refused(somna):
    content = '{"text": "x"}\n' * (limits.BATCH_MEMORIES + 1)
    assert somna.error("remember", "--batch", stdin=content)["code"] == "too_large"


@pytest.fixture
def editor(tmp_path):
    """An editor that is a real program: it saves a given text, and ends with a given status."""

    def make(text, status=0):
        script = tmp_path / "my editor.py"
        script.write_text(f"import sys\nopen(sys.argv[1], 'w').write({text!r})\nsys.exit({status})")
        (tmp_path / "drafts").mkdir(exist_ok=True)
        return {"EDITOR": f"'{sys.executable}' '{script}'", "TMPDIR": str(tmp_path / "drafts")}

    return make


def test_edit_makes_a_correction(somna, editor, tmp_path):
    old = somna.add("old")
    memory = somna.json("edit", old, env=editor("new\n"))["memory"]
    assert (memory["text"], memory["supersedes"]) == ("new", [old])
    assert list((tmp_path / "drafts").iterdir()) == []


def test_saving_the_same_text_changes_nothing(somna, editor):
    assert somna("edit", somna.add("old"), env=editor("old\n")).stdout.startswith("Unchanged")
    assert len(somna.json("log")["events"]) == 1


@pytest.mark.parametrize(("text", "status"), [("DB_PASSWORD=" + "swordfish", 0), ("new", 1)])
def test_a_draft_that_is_not_taken_is_not_lost(somna, editor, text, status):
    message = somna.error("edit", somna.add("old"), env=editor(text, status))["message"]
    assert Path(re.search(r"draft is in (.*)\.$", message)[1]).read_text() == text
    assert stored(somna) == ["old"]


def test_a_missing_editor_is_explained(somna):
    assert (
        "EDITOR" in somna.error("edit", somna.add("x"), env={"EDITOR": "no-such-editor"})["message"]
    )
