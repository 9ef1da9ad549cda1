"""One odd line or field costs no more than itself, and no mark of privacy is lost."""

import json

import pytest

from support import files_holding, texts, write

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def bring(brain, repo):
    def run(name, content):
        write(repo, name, content)
        return brain.import_(name, apply=True)

    return run


def live(brain):
    return brain.list().memories[::-1]


@pytest.mark.parametrize(
    "odd",
    [
        {"created": "soon"},
        {"created": "01/02/2026"},
        {"expires": "when v2 ships"},
        {"status": "todo", "due": [1]},
        {"status": "todo", "assignee": "a" * 400},
        {"tags": ["ok", "t" * 400]},
        {"tags": ["ok", TOKEN]},
        {"tags": ["ok", *map(str, range(1000))]},
        {"aliases": ["a\0b"]},
        {"title": f"Use {TOKEN}"},
        {"id": TOKEN},
        {"project": "p" * 400},
        {"related": TOKEN},
        {"anchors": [TOKEN]},
        {"password": "hunter2x9"},
        {TOKEN: 1},
        {"more": {"token": TOKEN}},
        {"blob": "b" * 70_000},
        {"one": "b" * 40_000, "two": "b" * 40_000},
        {"count": 10**30},
        {"by": "\ud83d"},
        {"by": "a\0b"},
        {"confidence": "high"},
    ],
    ids=lambda odd: ascii(odd)[:30],
)
def test_a_bad_side_field_costs_only_itself(brain, repo, bring, odd):
    result = bring("a.jsonl", json.dumps({"text": "Kept", "tags": ["ok"], "size": 3} | odd))
    [memory] = brain.list(all=True).memories
    assert (memory.text, memory.state, memory.tags[0], memory.fields["size"]) == (
        "Kept",
        "live",
        "ok",
        3,
    )
    assert (result.skipped, bool(result.warnings), TOKEN in repr(result)) == ([], True, False)
    assert files_holding(repo / ".git", TOKEN) == files_holding(repo / ".git", "hunter2x9") == []
    assert brain.import_("a.jsonl").items[0].action == "known"


@pytest.mark.parametrize("ending", [{"valid_to": "01/02/2020"}, {"expired_at": "last spring"}])
def test_what_has_surely_ended_is_history_even_if_the_day_is_unclear(bring, ending):
    assert bring("a.json", json.dumps([{"text": "Old"} | ending])).items[0].state == "archived"


LINES = b'{"text": "One"}\n%s\n{"text": "Three"}\n'
LIST = b'[\n  {"text": "One"},\n  %s,\n  {\n    "text": "Three"\n  }\n]\n'
TABLE = b'text,by\nOne,ann\n%s\nThree,bob\n,""\n'


@pytest.mark.parametrize(
    ("name", "content", "is_kept"),
    [
        *(
            (name, frame % line, is_kept)
            for name, frame in (("a.jsonl", LINES), ("a.json", LIST))
            for line, is_kept in (
                (b'{"text": "Caf\xe9"}', False),
                (b'{"text": "T\0wo"}', False),
                (b'{"text": "Two', False),
                (b'{"text": "Two", "by": "Ren\xe9"}', True),
            )
        ),
        ("a.jsonl", LINES % (b"\0" * 4096), False),
        ("a.csv", TABLE % b"Caf\xe9,ann", False),
        ("a.csv", TABLE % b"T\0wo,ann", False),
        ("a.csv", TABLE % b'"Two,ann', False),
        ("a.csv", TABLE % b"Two,a,n,n", False),
        ("a.csv", TABLE % b"Two,Ren\xe9", True),
    ],
    ids=lambda value: ascii(value)[:50],
)
def test_a_bad_line_costs_at_most_itself(brain, bring, name, content, is_kept):
    result = bring(name, content)
    assert texts(live(brain)) == (["One", "Two", "Three"] if is_kept else ["One", "Three"])
    assert len(result.warnings if is_kept else result.skipped) == 1


@pytest.mark.parametrize(
    "line", ['\u00a0{"text":\u00a0"Two",}', '{"text": "Two", "by": "a\tb", "n": NaN}\x1a']
)
def test_litter_around_json_costs_nothing(brain, bring, line):
    bring("a.jsonl", LINES % line.encode())
    assert texts(live(brain)) == ["One", "Two", "Three"]


@pytest.mark.parametrize(
    ("front", "lines"),
    [
        ("---\noops\ntitle: Tax\ntags: [a]\n---\n", [2]),
        ("---\ntitle: Tax\n=======\ntags: [a]\n---\n", [3]),
        ("---\ntitle: Tax\ntags:\n  - a\noops\n---\n", [5]),
        ("---\ntitle: Tax\ntags: [a]\n\n", [3]),
        ("---\ntitle: Tax\ntags: [a]\n--\n", []),
        ("---\n title: Tax\ntags: [a]\n---\n", []),
        ("---\u00a0\ntitle\u00a0:\u00a0Tax\n\u200btags:\n\u00a0\u00a0-\u00a0a\n---\u202f\n", []),
    ],
)
def test_a_broken_line_of_front_matter(brain, bring, front, lines):
    result = bring("n.md", f"{front}It is 19%.\n\nAlways.\n\n---\n\nReally.")
    [memory] = live(brain)
    assert (memory.title, memory.tags) == ("Tax", ["a"])
    assert memory.text == "It is 19%.\n\nAlways.\n\n---\n\nReally."
    assert [warning.line for warning in result.warnings] == lines


def test_a_stray_byte_in_a_note_is_reported_and_another_encoding_is_refused(brain, repo):
    write(repo, "notes/a.md", b"Prices are in cents.\nThey don\x92t include tax.")
    write(repo, "notes/b.md", b"Die Gr\xf6\xdfe der Warenk\xf6rbe ist f\xfcr alle Kunden begrenzt.")
    result = brain.import_("notes", apply=True)
    assert texts(live(brain)) == ["Prices are in cents.\nThey don\ufffdt include tax."]
    problems = [(each.file, each.line) for each in (*result.warnings, *result.skipped)]
    assert problems == [("notes/a.md", 2), ("notes/b.md", None)]


MARKS = [
    {"private": "yes"},
    {"isPrivate": True},
    {"private": False, "sensitive": True},
    {"Confidential": 1},
    {"secret": True},
    {"visibility": "Private"},
    {"public": False},
    {"sensitivity": "high"},
    {"classification": "Strictly confidential"},
    {"scope": "private"},
    {"metadata": {"private": True}},
    {"private": False, "metadata": {"access": {"visibility": "private"}}},
    {"tags": ["a", "#Private"]},
    {"tags": ["a"], "labels": ["private/health"]},
    {"private": "ask Ann"},
    {"visibility": ["ann"]},
]


def as_front_matter(said):
    return (
        "---\n" + "".join(f"{key}: {json.dumps(value)}\n" for key, value in said.items()) + "---\n"
    )


@pytest.mark.parametrize("mark", MARKS, ids=str)
def test_a_mark_of_privacy_in_any_format(brain, repo, mark):
    front = as_front_matter(mark)
    cells = (each if isinstance(each, str) else json.dumps(each) for each in mark.values())
    row = ",".join('"' + cell.replace('"', '""') + '"' for cell in cells)
    files = {
        "a.md": f"{front}Note",
        "LEARNINGS.md": f"{front}## A\nOne\n## B\nTwo",
        "adr/0001-a.md": f"{front}# A\n## Status\nAccepted",
        "AGENTS.md": f"{front}- Rule",
        "a.mdc": f"{front}Cursor",
        "memory/MEMORY.md": f"{front}- Listed",
        "memory/a.md": f"{front}Remembered",
        "a.jsonl": json.dumps({"text": "Record"} | mark),
        "a.json": json.dumps({"memories": [{"text": "Wrapped"}]} | mark),
        "a.csv": f"text,{','.join(mark)}\nRow,{row}\n",
        "graph.jsonl": json.dumps({"name": "E", "entityType": "t", "observations": ["O"]} | mark),
        "issues.jsonl": json.dumps({"title": "Bead", "issue_type": "bug", "priority": 1} | mark),
    }
    for name, content in files.items():
        write(repo, f"in/{name}", content)
    result = brain.import_("in")
    assert [item.file for item in result.items if not item.private] == []
    assert len(result.items) == 13


@pytest.mark.parametrize(
    "content",
    [
        "---\nprivate: true\nprivate: false\n---\nText",
        "---\ntitle: A\n  private: true\n---\nText",
        "---\ntitle: A\nprivate true\n---\nText",
        "---\nprivate: true\nText",
        "+++\nprivate = true\n+++\nText",
        "**Visibility:** private\n\nText",
        "> CONFIDENTIAL\n\nText",
        "# Salaries (private)\n\nText",
        "Text #private",
    ],
)
def test_a_mark_that_is_not_a_tidy_key(bring, content):
    assert [item.private for item in bring("a.md", content).items] == [True]


def test_a_mark_that_cannot_be_read_is_reported(bring):
    [warning] = bring("a.md", "---\nprivate: maybe\n---\nText").warnings
    assert "made private" in warning.cause


@pytest.mark.parametrize(
    "content",
    [
        "---\nprivate: false\npublic: true\nvisibility: team\nsensitivity: internal\n---\nText",
        "---\ntags: [secrets, private-api]\nprivate:\n---\nPrivate fields start with `#private`.",
        "```yaml\nprivate: true\n```\n\n- public\n- private\n\nType: Secret\n\n_Secret:_",
    ],
)
def test_what_is_no_mark(bring, content):
    result = bring("a.md", content)
    assert ([item.private for item in result.items], result.warnings) == ([False], [])


def test_a_heading_s_mark_holds_for_its_section(bring):
    result = bring("LEARNINGS.md", "## Tax\nOne\n## Salaries [private]\nTwo")
    assert [item.private for item in result.items] == [False, True]


def test_a_plan_of_this_project_keeps_its_mark(brain, repo):
    write(repo, ".claude/plans/a.md", "---\nprivate: true\n---\nPlan")
    assert [item.private for item in brain.import_(".claude").items] == [True]


def test_a_private_item_makes_the_memory_that_it_joins_private(brain, bring):
    brain.remember("Known")
    bring("a.csv", "text,private\nKnown,yes\nTwice,no\nTwice,yes\n")
    assert [(m.text, m.private) for m in live(brain)] == [("Known", True), ("Twice", True)]


def test_a_new_wording_is_as_private_as_the_memory_that_it_stands_beside(brain, bring):
    [item] = bring("a.md", "The queue is Redis.").items
    brain.update(brain.correct(item.id, "The queue is NATS.").memory.id, private=True)
    bring("a.md", "The queue is Kafka.")
    assert [m.private for m in live(brain)] == [True, True]
