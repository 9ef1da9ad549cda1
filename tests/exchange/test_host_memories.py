"""The memories of DSH, pi and ZCode, where `import auto` finds them."""

import hashlib

import pytest

from somna import Brain
from support import edit, make_repo, write


@pytest.fixture
def account(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "account"))
    monkeypatch.delenv("PI_MEMORY_DIR", raising=False)
    return tmp_path / "account"


def imported(brain, path="auto"):
    """By the last word of each. A second run must change nothing."""
    result = brain.import_(path, apply=True)
    assert result.warnings == []
    assert brain.import_(path, apply=True).id is None
    return {memory.text.split()[-1].rstrip("."): memory for memory in brain.list(all=True).memories}


def test_zcode_is_told_from_another_project_of_the_same_name(brain, repo, account, sample):
    projects = sample("zcode", account) / ".zcode/cli/memories/projects"
    digest = hashlib.sha256(str(repo).encode()).hexdigest()[:16]
    next(projects.iterdir()).rename(projects / f"repo-{digest}")
    write(projects, f"repo-{'0' * 16}/memory/a.md", "It is of another checkout.")
    found = imported(brain)
    assert {word: (m.scope, m.private) for word, m in found.items()} == {
        "more": ("project", False),
        "most": ("user", False),
    }
    assert found["more"].title == "Refund window"
    other = imported(brain, projects)["checkout"]
    assert (other.private, other.source_project) == (True, "repo")


def test_both_layouts_of_dsh(tmp_path, account, sample, monkeypatch):
    project = make_repo(tmp_path / "my 店😀")
    store = sample("dsh") / ".dsh/memory"
    monkeypatch.setenv("DSH_HOME", str(store.parent))
    above = str(tmp_path).replace("/", "-")
    (store / "--home-dev-webshop--").rename(own := store / f"-{above}-my~0020~5E97~D83D~DE00--")
    (store / "workspaces/---home-dev-webshop--").rename(store / f"workspaces/--{above}-my 店😀--")
    write(store, "--home-dev-blog--/a.md", "It is of the blog.")
    with Brain(project) as brain:
        found = imported(brain)
        edit(own, "stock-sync.md", "reads: 3", "reads: 4")
        assert brain.import_("auto", apply=True).id is None
        assert brain.rollback().kept == {}
        assert brain.list().total == 0
    assert {word: m.scope for word, m in found.items()} == {
        **dict.fromkeys(("sale", "gaps"), "project"),
        **dict.fromkeys(("请用中文回答。", "English", "dependency"), "user"),
    }
    sale = found["sale"]
    assert (sale.title, sale.kind, sale.importance) == ("Stock sync", "convention", 0.8)
    assert [str(found[w].valid_from.date()) for w in ("sale", "gaps")] == [
        "2026-02-03",
        "2026-03-04",
    ]
    assert (found["请用中文回答。"].pinned, found["gaps"].text[:8]) == (True, "Invoices")


def test_pi_has_a_memory_for_each_entry_and_a_task_for_each_checkbox(brain, account, sample):
    store = sample("pi", account) / ".pi/agent/memory"
    write(store, "daily/2026-02-14.md", "Worked on the queue.")
    assert [each.file for each in brain.import_("auto").skipped] == [str(store / "daily")]
    found = imported(brain)
    assert found.keys() == {"grep", "tag", "polling", "branch", "certificate", "bucket"}
    assert {memory.scope for memory in found.values()} == {"user"}
    assert (found["tag"].title, found["polling"].kind) == ("Release steps", "decision")
    assert found["polling"].valid_from.isoformat() == "2026-02-14T09:30:05+00:00"
    assert [word for word, memory in found.items() if memory.pinned] == ["branch"]
    assert (found["certificate"].status, found["bucket"].status) == ("todo", "done")

    edit(store, "SCRATCHPAD.md", "[ ]", "[x]")
    edit(
        store,
        "MEMORY.md",
        "branch.\n",
        "branch.\n\n<!-- 2026-03-01 10:00:00 [ab] -->\nNew #private\n",
    )
    again = imported(brain)
    assert (again["certificate"].status, again["#private"].private, len(again)) == ("done", True, 7)
    assert "queue" in imported(brain, store / "daily/2026-02-14.md")


@pytest.mark.parametrize("folder", [".pi/agent", ".dsh", ".zcode"])
def test_the_users_own_rule_file_is_followed(brain, account, folder):
    write(account, f"{folder}/AGENTS.md", "- Always answer briefly.\n")
    rule = imported(brain)["briefly"]
    assert (rule.scope, rule.rule_file) == ("user", f"~{folder[1:].partition('/')[0]}/AGENTS.md")
