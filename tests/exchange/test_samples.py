"""Each format's sample store."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from somna import Brain
from support import git, make_repo, places, write

SAMPLES = Path(__file__).parent / "samples"
NAMES = sorted(folder.name for folder in SAMPLES.iterdir())


def everything(brain):
    return brain.list(all=True).memories


def holding(brain, words):
    [memory] = (memory for memory in everything(brain) if words in memory.text)
    return memory


def links(brain, words):
    memory = holding(brain, words)
    found = brain.why(memory.id).neighbours
    return {
        (each.link.relation, each.memory.title or each.memory.text)
        for each in found
        if each.link.source == memory.id or not each.link.directed
    }


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def expect(brain, name):
    for wanted in json.loads((SAMPLES / name / "expected.json").read_text()):
        assert (holding(brain, wanted["contains"]).state == "live") == wanted["current"], wanted
    return {memory.id: memory.state for memory in everything(brain)}


@pytest.mark.parametrize("name", NAMES)
def test_it_imports_twice_and_rolls_back(brain, repo, sample, name):
    folder = sample(name)
    before = contents(folder)
    planned = brain.import_(folder)
    assert (planned.id, planned.skipped, planned.warnings) == (None, [], [])
    assert not (repo / ".git" / "somna").exists()

    first = brain.import_(folder, apply=True)
    assert [item.excerpt for item in first.items] == [item.excerpt for item in planned.items]
    states, revision = expect(brain, name), brain.revision()
    assert len(states) == len(first.items)
    second = brain.import_(folder, apply=True)
    assert {item.action for item in second.items} == {"known"}
    assert (second.id, brain.revision()) == (None, revision)

    brain.dream()
    assert brain.rollback().kept == {}
    assert {memory.state for memory in everything(brain)} == {"forgotten"}
    brain.import_(folder, apply=True)
    assert expect(brain, name) == states
    assert contents(folder) == before


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_store_saved_on_windows_reads_the_same(brain, sample, name, encoding):
    folder = sample(name)
    brain.import_(folder, apply=True)
    for file, content in contents(folder).items():
        file.write_bytes(content.decode().replace("\n", "\r\n").encode(encoding))
    again = brain.import_(folder)
    assert ({item.action for item in again.items}, again.skipped) == ({"known"}, [])
    assert len(again.items) == len(everything(brain))


@pytest.mark.parametrize("name", ["mind-v6", "mind-v7"])
def test_mind_keeps_both_ends_of_a_correction_and_the_way_that_links_point(brain, sample, name):
    brain.import_(sample(name), apply=True)
    old, new = ("postgres 14", "postgres 16") if "6" in name else ("elasticsearch", "meilisearch")
    assert holding(brain, old).superseded_by == [holding(brain, new).id]
    assert holding(brain, old).valid_to == holding(brain, new).valid_from
    assert [hit.memory.id for hit in brain.recall(old, at="2026-03-20").hits[:1]] == [
        holding(brain, old).id
    ]
    if "6" in name:
        assert ("depends_on", "the orders database is postgres 16") in links(brain, "alembic")
        assert links(brain, new) == links(brain, "exponential") == set()
    else:
        assert [relation for relation, _ in links(brain, new)] == ["depends_on"]
        assert links(brain, "every ten minutes") == set()
        assert (holding(brain, "cents").pinned, holding(brain, "cents").kind) == (True, "decision")


def test_what_mind_has_pruned_since_the_last_import_becomes_history(brain, sample):
    folder = sample("mind-v7") / ".mind"
    brain.import_(folder, apply=True)
    graph = json.loads((folder / "graph.json").read_text())
    text = graph["nodes"].pop("b8920b63dfb2")["text"]
    write(folder, "graph.json", json.dumps(graph))
    write(folder, "archive-2026-04.md", f"## forgotten on 2026-04-01\n\n- {text}\n")
    brain.import_(folder, apply=True)
    assert holding(brain, text).state == "archived"


def test_harnmem_keeps_what_it_says_of_each_memory(brain, repo, sample):
    git(repo, "remote", "add", "origin", "git@git.example.com:shop/webshop.git")
    brain.import_(sample("harnmem"), apply=True)
    cards = holding(brain, "Mask every")
    assert (cards.pinned, cards.tags, cards.importance) == (True, ["payments", "logging"], 0.6)
    assert (cards.private, cards.source_project) == (False, "repo")
    assert cards.fields["review_cycle"] == "quarterly"
    assert cards.valid_from.isoformat() == "2026-02-03T10:00:00+00:00"
    assert links(brain, "发票") == {
        ("relates_to", "Cart lifetime, extended"),
        ("mentions", "Card numbers stay out of logs"),
    }
    assert holding(brain, "one small commit").scope == "user"


def test_brain_memory_keeps_private_life_out_of_the_project(brain, sample):
    brain.import_(sample("brain-memory"), apply=True, share=True)
    habit, photo = holding(brain, "before noon"), holding(brain, "WebP")
    assert (habit.scope, habit.private) == ("user", True)
    assert (photo.title, photo.fields["ticket"], photo.private) == (
        "Photo format",
        "SHOP-88",
        False,
    )
    assert holding(brain, "Round VAT").pinned


def test_mindgraph_keeps_tasks_and_time_and_starts_no_clock(brain, sample, set_clock):
    set_clock("2026-03-03T09:00Z")
    brain.import_(sample("mindgraph"), apply=True)
    set_clock("2026-03-03T12:00Z")
    form, mail = holding(brain, "on blur"), holding(brain, "Mail a receipt")
    assert (form.status, form.assignee, str(form.due.date())) == (
        "doing",
        "claude-code",
        "2026-04-01",
    )
    assert (mail.blocked_by, mail.fields["estimate"]) == ((form.id,), "2d")
    assert ("context_for", "Build the checkout form") in links(brain, "single form")
    spent = {(worker.name, worker.actor): worker.seconds for worker in brain.work().workers}
    assert {who: seconds for who, seconds in spent.items() if seconds} == {
        ("tester", "person"): 900,
        ("claude-code", "agent"): 1200,
    }


def test_kimetsu_is_read_with_its_write_ahead_log_and_left_alone(brain, tmp_path):
    folder = tmp_path / "shop" / ".kimetsu"
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(folder / "brain.db")) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript((SAMPLES / "kimetsu" / "brain.sql").read_text())
        before = contents(folder)
        brain.import_(folder, apply=True)
        assert contents(folder) == before
    expect(brain, "kimetsu")
    hang = holding(brain, "webhook")
    assert (hang.kind, hang.tags, hang.source_project) == (
        "gotcha",
        ["testing", "payments"],
        "shop",
    )


def test_an_early_kimetsu_lacks_tables_and_columns(brain, tmp_path):
    with closing(sqlite3.connect(tmp_path / "old")) as db:
        db.executescript(
            "CREATE TABLE memories (memory_id, text); INSERT INTO memories VALUES (1, 'x')"
        )
    assert [item.excerpt for item in brain.import_(tmp_path / "old").items] == ["x"]


def test_a_cursor_rule_is_anchored_where_its_globs_point(brain, repo, sample):
    write(repo, "web/tokens.css", ":root {}")
    brain.import_(sample("cursor-rules", repo) / ".cursor" / "rules", apply=True)
    assert sorted(places(holding(brain, "design tokens"))) == ["web", "web/tokens.css"]
    assert holding(brain, "Money type").pinned
    assert holding(brain, "nullable").fields == {"owner": "platform"}


def test_part_of_a_store_is_read_as_the_store_has_it(brain, sample):
    folder = sample("brain-memory") / ".brain"
    [item] = brain.import_(folder / "professional" / "webshop" / "photo-format.md").items
    assert (item.format, item.excerpt[:13]) == ("Brain Memory", "Photo format:")
    assert [item.state for item in brain.import_(folder / "_archived").items] == ["archived"]


def test_auto_takes_this_project_s_and_the_user_s_and_a_path_takes_all(
    tmp_path, sample, monkeypatch
):
    account, repo = tmp_path / "account", make_repo(tmp_path / "webshop")
    monkeypatch.setenv("HOME", str(account))
    for name in ("claude-code", "harnmem"):
        sample(name, account)
    projects = account / ".claude" / "projects"
    own = "".join(c if c.isalnum() else "-" for c in str(repo))
    (projects / "-home-dev-webshop").rename(projects / own)
    write(account, ".claude/plans/other.md", "# Restyle the blog")
    write(account, ".claude/CLAUDE.md", "- Answer briefly.")
    monkeypatch.setenv("MEMORY_FILE_PATH", str(sample("mcp-memory") / "memory.jsonl"))
    sample("mind-v6", repo)
    with Brain(repo) as brain:
        result = brain.import_("auto", apply=True)
        scopes = {
            words: holding(brain, words).scope
            for words in (
                "real database",
                "without buying",
                "alembic",
                "new to SQL",
                "small commit",
                "briefly",
                "in Python",
            )
        }
        assert list(scopes.values()) == ["project"] * 3 + ["user"] * 4
        assert (result.foreign, result.skipped) == (8, [])
        assert not [m for m in everything(brain) if "capitals" in m.text or "carts" in m.text]

        assert {i.action for i in brain.import_(os.environ["MEMORY_FILE_PATH"]).items} == {"known"}
        brain.import_(account / ".claude", apply=True)
        other = holding(brain, "in capitals")
        assert (other.source_project, other.private) == ("home-dev-webshop-admin", True)
        assert holding(brain, "real database").source_project == "webshop"
