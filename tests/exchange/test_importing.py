"""Files as people write them, reruns, and what is refused."""

import json
import os

import pytest

from support import add, commit, fails, files_holding, places, texts, write

TOKEN = "ghp_" + "a1B2" * 9
RULES = """\
# Shop

@AGENTS.md

## Testing

- Run `make check` before each commit.
- Use factories,
  and no fixtures.
  - Except for images.

Never:

- Push to main.

## How to release

1. Tag it.
2. Push the tag.

Start the server with:

```sh
# not a heading
- not a rule
```

<!-- a comment -->
"""


@pytest.fixture
def bring(brain, repo):
    def run(name, content, **params):
        write(repo, name, content)
        return brain.import_(name, apply=True, **params)

    return run


def live(brain):
    return brain.list().memories[::-1]


def test_a_rule_file_gives_one_memory_for_each_rule_and_none_for_our_block(brain, repo, bring):
    add(brain, "Prices are in cents.")
    write(repo, "AGENTS.md", RULES)
    brain.export()
    assert len(brain.import_("AGENTS.md", apply=True).items) == 5
    assert [(memory.title, memory.text) for memory in live(brain)[1:]] == [
        ("Testing", "Run `make check` before each commit."),
        ("Testing", "Use factories,\nand no fixtures.\n- Except for images."),
        ("Testing", "Never: Push to main."),
        ("How to release", "1. Tag it.\n2. Push the tag."),
        ("How to release", "Start the server with:\n\n```sh\n# not a heading\n- not a rule\n```"),
    ]
    brain.export()
    assert (repo / "AGENTS.md").read_text().count("make check") == 1


def test_a_nested_rule_file_is_about_its_folder_and_a_local_one_is_private(brain, repo):
    write(repo, "web/AGENTS.md", "- Use tokens.")
    write(repo, "CLAUDE.local.md", "- My port is 8123.")
    (repo / "web" / "CLAUDE.md").symlink_to("AGENTS.md")
    brain.import_("auto", apply=True)
    assert {m.text: (places(m), m.private) for m in live(brain)} == {
        "Use tokens.": (["web"], False),
        "My port is 8123.": ([], True),
    }


def test_rules_are_judged_against_the_code_as_it_was_when_they_were_written(brain, repo):
    code = "MAX_RETRIES = 3\ndef load_cart(key):\n    return db[key]\ndef get_db():\n    return 1\n"
    write(repo, "shop.py", code)
    rules = (
        "- `MAX_RETRIES` is 3.\n- Carts come from `load_cart`.\n- Use `get_db()` for sessions.\n"
    )
    write(repo, "CLAUDE.md", rules)
    commit(repo)
    write(repo, "shop.py", "MAX_RETRIES = 5\n\n\ndef get_db():\n    return pool.take(1)\n")
    write(repo, "CLAUDE.md", f"{rules}- `MAX_RETRIES` was raised to 5.\n")
    commit(repo)
    reasons = [item.stale for item in brain.import_("CLAUDE.md").items]
    assert "says `3`" in reasons[0]
    assert "`load_cart` was removed from shop.py" in reasons[1]
    assert reasons[2:] == [None, None]
    brain.import_("CLAUDE.md", apply=True)
    assert [memory.stale for memory in live(brain)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("rule", "is_stale"),
    [
        ("Invoices are built in `src/billing.py`.", True),
        ("Fares go through `calc_fare` in `fares.py`.", True),
        ("Fares go through `ride_fare` in `fares.py`.", False),
        ("Never create `setup.py`.", False),
        ("The site uses React/Next.js and `Node.js`.", False),
        ("The bundle is `dist/app.js`.", False),
    ],
)
def test_without_history_what_a_rule_names_must_be_there(repo, fares, bring, rule, is_stale):
    write(repo, ".gitignore", "dist/\n")
    assert bool(bring("CLAUDE.md", f"- {rule}").items[0].stale) == is_stale


def test_a_rerun_corrects_a_reworded_rule_and_a_rollback_restores_it(brain, repo, bring):
    bring("AGENTS.md", "- Retry uploads three times.\n- Keep it simple.\n- Use tabs.\n")
    result = bring("AGENTS.md", "- Log in JSON.\n- Use tabs.\n- Retry uploads five times.\n")
    assert [item.action for item in result.items] == ["new", "known", "changed"]
    assert [brain.show(each).memory.text for each in result.vanished] == ["Keep it simple."]
    assert "Retry uploads three times." not in texts(live(brain))
    brain.rollback()
    assert texts(live(brain)) == ["Retry uploads three times.", "Keep it simple.", "Use tabs."]


def test_a_rerun_changes_only_what_the_source_changed(brain, repo, bring):
    rows = [{"id": 1, "text": "Ship it", "status": "todo"}, {"id": 2, "text": "Old"}]
    task, old = (item.id for item in bring("a.json", json.dumps(rows)).items)
    brain.task(task, "done")
    brain.forget(old)
    result = bring("a.json", json.dumps([row | {"tags": ["x"], "size": 3} for row in rows]))
    assert [item.action for item in result.items] == ["changed"] * 2
    [memory] = live(brain)
    assert (memory.status, memory.tags, memory.fields["size"]) == ("done", ["x"], 3)


def test_a_text_changed_on_both_sides_is_a_conflict(brain, repo, bring):
    [item] = bring("queue.md", "The queue is Redis.").items
    brain.correct(item.id, "The queue is NATS.")
    bring("queue.md", "The queue is Kafka.")
    [question] = brain.review().questions
    assert set(texts(question.memories)) == {"The queue is NATS.", "The queue is Kafka."}


def test_an_old_file_does_not_bring_back_what_was_corrected(brain, bring):
    brain.correct(add(brain, "The queue is Redis."), "The queue is NATS.")
    assert bring("AGENTS.md", "- The queue is Redis.").items[0].action == "known"
    assert texts(live(brain)) == ["The queue is NATS."]


def test_a_rollback_spares_what_was_there_before_and_what_was_built_on(brain, bring):
    add(brain, "Mine")
    result = bring("a.csv", "text,tags\nMine,new\nUsed,\nUnused,\n")
    brain.confirm([result.items[1].id])
    assert list(brain.rollback(result.id[:6]).kept) == [result.items[1].id]
    assert [(memory.text, memory.tags) for memory in live(brain)] == [("Mine", []), ("Used", [])]
    with fails("not_found"):
        brain.rollback()


@pytest.fixture
def contradicting(brain, bring):
    """Many imported memories, because a conflict is filed under the lower of two random ids."""
    queues = [
        "mail",
        "push",
        "audit",
        "search",
        "billing",
        "export",
        "backup",
        "thumbnail",
        "invoice",
        "report",
    ]
    for queue in queues:
        add(brain, f"`{queue}_queue` retries 3 times.")
    rows = "".join(f"`{queue}_queue` retries 5 times.\n" for queue in queues)
    brought = [item.id for item in bring("a.csv", f"text\n{rows}").items]
    assert all(brain.show(each).memory.conflicts for each in brought)
    return brought


def test_a_rollback_counts_no_memory_that_was_only_contradicted(brain, contradicting):
    assert brain.rollback().undone == contradicting
    assert not any(memory.conflicts for memory in live(brain))


def test_what_a_rollback_spares_keeps_its_conflicts(brain, contradicting):
    brain.confirm(contradicting)
    result = brain.rollback()
    assert (result.undone, list(result.kept)) == ([], contradicting)
    assert all(brain.show(each).memory.conflicts for each in contradicting)


@pytest.mark.parametrize(
    "table",
    [
        'text,tags,created,pinned,confidence\nUse uv,"a, b",2026-03-14,true,0.9\n',
        "Notes\n\nText;Tags;Created At;Pinned;Confidence\nUse uv;a, b;14.03.2026;WAHR;0,9\n;;;;\n",
        "sep=;\ncontent;tags;date;pin;confidence\nUse uv;a|b;3/14/2026;yes;90%\n",
        "Memory\tLabels\tDate\tPinned\tConfidence\n Use uv \t#a #b\t14 March 2026\t1\t.9\r",
        "text,tags,created,pinned,confidence\nUse uv,a;b,46095,TRUE,0.90\n",
    ],
)
def test_tables_as_spreadsheets_save_them(brain, bring, table):
    result = bring("a.csv", table)
    [m] = live(brain)
    assert (result.skipped, result.warnings, m.fields) == ([], [], None)
    assert (m.text, m.tags, m.pinned, m.confidence) == ("Use uv", ["a", "b"], True, 0.9)
    assert m.valid_from.isoformat() == "2026-03-14T00:00:00+00:00"


def test_a_date_that_can_be_read_in_two_ways_is_not_guessed(brain, repo, bring):
    table = "text,date\nOne,01/02/2026\n"
    write(repo, "a.csv", table)
    [problem] = brain.import_("a.csv").warnings
    assert (problem.line, "01/02/2026" in problem.cause, "--dates" in problem.cause) == (
        2,
        True,
        True,
    )
    bring("a.csv", table, dates="month-first")
    bring("b.csv", "text,date\nTwo,01/02/2026\nThree,25/02/2026\n")
    assert [f"{m.valid_from:%m-%d}" for m in live(brain)] == ["01-02", "02-01", "02-25"]


@pytest.mark.parametrize(
    "content",
    [
        '[{"text": "One"}, {"content": "Two"}]',
        '["One", "Two"]',
        '{"results": [{"memory": "One"}, {"memory": "Two"}], "count": 2}',
        '{"a": {"text": "One"}, "b": {"text": "Two"}}',
        '{"text": "One"}\n\n{"text": "Two"}',
    ],
)
def test_json_of_the_usual_shapes(brain, bring, content):
    bring("export", content)
    assert texts(live(brain)) == ["One", "Two"]


def test_front_matter_need_not_be_yaml(brain, bring):
    front = 'title: Fix #12: the "big" one\nglobs: **/*.py\ntags:\n- a\n- b\nsaid: "a "b" c"\n'
    bring(
        "n.md", f"---\n{front}pinned: True # why\nmore:\n  x: [1, y]\nlong: >-\n  a\n  b\n---\nText"
    )
    [m] = live(brain)
    assert (m.title, m.tags, m.pinned) == ('Fix #12: the "big" one', ["a", "b"], True)
    assert m.fields == {
        "globs": "**/*.py",
        "said": 'a "b" c',
        "more": {"x": [1, "y"]},
        "long": "a b",
    }


def test_each_bad_item_is_listed_and_stops_nothing(brain, repo, tmp_path):
    files = {
        "good.md": "Fine",
        "empty.md": "",
        "latin.md": b"caf\xe9",
        "secret.md": f"Use {TOKEN}",
        "torn.jsonl": '{"text": "Whole"}\n{"text": "To',
        "headless.csv": "kind,tags\nfact,a\nfact,b\n",
        "wide.csv": "text,kind\nOne, two,fact\nRow,fact\n",
        "package.json": '{"name": "x", "description": "No memory"}',
    }
    for name, content in files.items():
        write(repo, f"notes/{name}", content)
    write(tmp_path, "outside.md", "Not for the team")
    (repo / "notes" / "link.md").symlink_to(tmp_path / "outside.md")
    os.mkfifo(repo / "notes" / "pipe.md")
    result = brain.import_("notes", apply=True)
    assert sorted(texts(live(brain))) == ["Fine", "Row", "Whole"]
    assert sorted(problem.file for problem in result.skipped) == sorted(
        f"notes/{name}" for name in (*list(files)[1:], "link.md", "pipe.md")
    )
    assert TOKEN not in repr(result)
    assert files_holding(repo / ".git", TOKEN) == []


def test_cycles_in_the_source_are_broken_and_reported(brain, bring):
    rows = [{"id": i, "text": i, "status": "todo", "depends_on": [o]} for i, o in ("ab", "ba")]
    [warning] = bring("a.json", json.dumps(rows)).warnings
    assert ("cycle" in warning.cause, len(brain.ready().memories)) == (True, 1)


def test_the_command_is_a_dry_run_until_it_is_told(somna, repo):
    write(repo, "a.csv", "what,when\nOne \x1b[31m,now\n")
    assert "--text-field" in somna.error("import", "a.csv")["message"]
    done = somna("import", "a.csv", "--text-field", "what")
    assert ("Would import: 1 new" in done.stdout, "\x1b" in done.stdout) == (True, False)
    assert somna.json("list")["total"] == 0
    somna("import", "a.csv", "--text-field", "what", "--apply")
    assert "1 memory" in somna("import", "rollback").stdout
    assert somna.error("import", "nowhere")["code"] == "not_found"


@pytest.mark.parametrize(
    "rules",
    [
        "## Never\n### Git\n- Force push",
        "# Never do these\n- Force push",
        "**Never do this.**\n\n- Force push",
        "Things never to do\n\n- Force push",
        f"Never do any of the following, {'however tempting ' * 10}it is.\n\n- Force push\n- Lie",
    ],
)
def test_a_rule_keeps_what_forbids_it(bring, brain, rules):
    bring("CLAUDE.md", rules)
    [memory] = live(brain)
    assert "never" in f"{memory.title} {memory.text}".lower()


def test_the_same_words_under_two_headings_are_two_rules(bring, brain):
    for action in ("new", "known", "known"):
        result = bring("CLAUDE.md", "## Do\n- Use mocks.\n## Never\n- Use mocks.")
        assert [item.action for item in result.items] == [action] * 2


def test_a_rule_that_is_changed_back_is_current_again(bring, brain):
    for tool in ("npm", "pnpm", "npm", "npm"):
        bring("CLAUDE.md", f"- Use {tool} for installing packages.")
        assert texts(live(brain)) == [f"Use {tool} for installing packages."]


def test_a_like_rule_about_something_else_is_no_rewording(bring, brain):
    bring("CLAUDE.md", "- Run the unit tests with `make test`.")
    assert bring("CLAUDE.md", "- Run the linter with `make lint`.").items[0].action == "new"


def test_a_superseded_note_stays_so_until_its_successor_says_otherwise(brain, repo, bring):
    write(repo, "notes/Old.md", "Ship flat.")
    write(repo, "notes/New.md", "---\nsupersedes: Old\ntags: a\nsize: 1\n---\nShip by weight.")
    brain.import_("notes", apply=True)
    bring("notes/Old.md", "Ship at a flat rate.")
    assert texts(live(brain)) == ["Ship by weight."]
    write(repo, "notes/Old.md", "Ship at a flat rate.")
    write(repo, "notes/New.md", "Ship by weight.")
    brain.import_("notes", apply=True)
    assert [(m.text, m.tags, m.fields) for m in live(brain)] == [
        ("Ship by weight.", [], None),
        ("Ship at a flat rate.", [], None),
    ]
    (repo / "notes" / "Old.md").unlink()
    assert brain.import_("notes").vanished == [live(brain)[1].id]


def test_a_memory_that_two_items_share_outlives_the_edit_of_one(bring, brain):
    for second in ("Use pnpm", "Lint with ruff"):
        bring("a.csv", f"id,text\n1,Use pnpm\n2,{second}\n")
    assert (texts(live(brain)), brain.review().total) == (["Use pnpm", "Lint with ruff"], 0)


def test_the_source_does_not_overrule_what_was_decided_here(bring, brain):
    first, second = bring("a.csv", "id,text,archived\n1,Use Redis 6,\n2,Use nginx,\n").items
    brain.forget(first.id)
    brain.correct(second.id, "Use Caddy")
    bring("a.csv", "id,text,archived\n1,Use Redis 6.,\n2,Use nginx,yes\n")
    assert texts(live(brain)) == ["Use Caddy"]


@pytest.mark.parametrize(
    "ending",
    [
        {"isDeleted": True},
        {"archived_at": "2026-01-01"},
        {"invalid_at": "2026-01-01"},
        {"active": False},
        {"status": "Superseded by ADR-2"},
    ],
)
def test_what_its_source_has_ended_is_history(bring, brain, ending):
    bring("a.json", json.dumps([{"text": "Old"} | ending, {"text": "New", "deleted_at": None}]))
    assert (texts(live(brain)), brain.list(all=True).total) == (["New"], 2)


@pytest.mark.parametrize(
    "table",
    [
        'Notes,exported today,\ntext,tags,created\n"One, two",,\n',
        'Title,Description,Notes\nT,"One, two",aside\n',
        'Task,Notes\n"One, two",\n',
        "text\nOne, two\n",
    ],
)
def test_which_column_is_the_text(bring, brain, table):
    assert (bring("a.csv", table).skipped, texts(live(brain))) == ([], ["One, two"])


def test_an_entity_is_known_by_its_keys(brain, tmp_path):
    row = '{"type":"Entity","name":"Cart","entityType":"service","observations":["Is slow"]}'
    write(tmp_path, "in/memory.jsonl", row)
    brain.import_(tmp_path / "in", apply=True)
    assert texts(brain.list().memories) == ["Cart: Is slow"]
