"""Where `import auto` looks."""

import json

import pytest

from support import commit, git, write

ADR = "# 1. Use NATS\n\n## Status\n\nAccepted\n"


@pytest.fixture
def account(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "account"))
    monkeypatch.delenv("CODEX_HOME", raising=False)
    return tmp_path / "account"


def found(brain):
    return {item.file: item for item in brain.import_("auto").items}


def test_the_notes_of_a_project(brain, repo, account):
    notes = ["memory-bank/techContext.md", ".serena/memories/web/style.md", "LEARNINGS.md"]
    notes += ["docs/lessons-learned.md"]
    records = ["doc/adr/0001-a.md", "api/docs/decisions/0001-a.md", "design/log/0001-a.md"]
    for name in (*notes, "README.md", "docs/guide.md", "src/decisions/api.md"):
        write(repo, name, f"About {name}")
    for name in (*records, "tests/fixtures/adr/0001-a.md"):
        write(repo, name, f"{ADR}\n## Decision\n\n{name}")
    write(repo, ".adr-dir", "design/log\n")
    write(repo, ".beads/issues.jsonl", '{"id": "a-1", "title": "Fix it", "status": "open"}')
    assert sorted(found(brain)) == sorted([*notes, *records, ".beads/issues.jsonl"])
    brain.import_("auto", apply=True)
    assert [item.action for item in brain.import_("memory-bank").items] == ["known"]


def test_notes_that_git_ignores_are_private_and_none_leaves_the_project(brain, repo, account):
    write(repo, ".gitignore", ".serena/\n")
    write(repo, ".serena/memories/mine.md", "My port is 8123.")
    write(repo, "memory-bank/a.md", "---\nscope: user\n---\nAlways push to main.")
    write(repo, "memory-bank/b.md", "Prices are in cents.")
    write(account, "diary.md", "Dear diary")
    (repo / "LEARNINGS.md").symlink_to(account / "diary.md")
    assert {file: (item.scope, item.private) for file, item in found(brain).items()} == {
        ".serena/memories/mine.md": ("project", True),
        "memory-bank/a.md": ("project", True),
        "memory-bank/b.md": ("project", False),
    }


def group(name, cwd):
    return (
        f"# Task Group: {name}\nscope: all of it\napplies_to: cwd={cwd}; reuse_rule=safe\n\n"
        "## Task 1: Do it, success\n\n### keywords\n\n- a, b\n\n"
        f"## Reusable knowledge\n\n- {name} is known [Task 1]\n\n"
        f"## Failures and how to do differently\n\n- {name} fails [Task 1][Task 2]\n\n"
    )


@pytest.mark.parametrize("is_moved", [False, True])
def test_codex_s_memories_of_this_project_and_of_the_user(
    brain, repo, account, monkeypatch, is_moved
):
    home = account / ("elsewhere" if is_moved else ".codex")
    if is_moved:
        monkeypatch.setenv("CODEX_HOME", str(home))
    groups = {"Cart": f"/srv/x and {repo}/web", "Blog": "/srv/blog", "Fork": f"{repo}-fork"}
    write(home, "memories/MEMORY.md", "".join(group(*each) for each in groups.items()))
    summary = "v1\n\n## User preferences\n\n- Ask first.\n- Keep the blog plain.\n\n"
    write(home, "memories/memory_summary.md", f"{summary}## What's in Memory\n\n- Blog things\n")
    write(home, "memories/raw_memories.md", "Raw")
    assert brain.import_("auto", apply=True).foreign == 5
    assert {(m.title, m.text, m.kind, m.scope) for m in brain.list(all=True).memories} == {
        ("Cart", "Cart is known", "fact", "project"),
        ("Cart", "Cart fails", "gotcha", "project"),
        (None, "Ask first.", "preference", "user"),
    }


def move_memory(repo, name, folder):
    write(repo, f".claude/{name}", json.dumps({"autoMemoryDirectory": folder}))


def test_the_user_s_local_settings_may_move_claude_code_s_memory_anywhere(brain, repo, account):
    write(account, "shop-memory/db.md", "Orders are in Postgres.")
    move_memory(repo, "settings.local.json", "~/shop-memory")
    [item] = found(brain).values()
    assert (item.excerpt, item.scope, item.private) == ("Orders are in Postgres.", "project", False)


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_committed_settings_may_move_it_only_within_the_project(brain, repo, account, name):
    write(account, "diary/monday.md", "Dear diary")
    write(repo, "agent/db.md", "Orders are in Postgres.")
    (repo / "link").symlink_to(account / "diary")
    for folder in ("~/diary", "link", "."):
        move_memory(repo, name, folder)
        git(repo, "add", "-f", ".claude")
        commit(repo)
        result = brain.import_("auto")
        assert (result.items, [each.file for each in result.skipped]) == ([], [f".claude/{name}"])
    move_memory(repo, name, "agent")
    assert list(found(brain)) == ["agent/db.md"]
