"""Issue trackers' exports become tasks."""

import json

import pytest

from support import write


def issue(name, status="open", priority=2, **more):
    said = {"id": f"shop-{name}", "title": name, "description": f"About {name}.", "status": status}
    return said | {"priority": priority, "issue_type": "task"} | more


def needs(name, kind="blocks"):
    return [{"depends_on_id": f"shop-{name}", "type": kind}]


@pytest.fixture
def bring(brain, repo):
    def run(*rows, name=".beads/issues.jsonl"):
        write(repo, name, "".join(f"{json.dumps(row)}\n" for row in rows))
        return brain.import_(name, apply=True)

    return run


def test_beads_become_tasks_and_stay_out_of_the_brief(brain, bring):
    rows = [
        issue("docs", priority=4, dependencies=needs("cart", "parent-child")),
        issue("cart", "in_progress", assignee="ann", pinned=True),
        issue("tax", "blocked", dependencies=needs("cart")),
        issue("crash", priority=0, dependencies=needs("login"), notes="Only on Safari."),
        issue("login", "closed"),
        issue("spam", "tombstone"),
    ]
    assert bring(*rows).warnings == []
    found = {memory.title: memory for memory in brain.list(all=True).memories}
    assert {title: (m.status, m.state) for title, m in found.items()} == {
        "docs": ("todo", "live"),
        "cart": ("doing", "live"),
        "tax": ("todo", "live"),
        "crash": ("todo", "live"),
        "login": ("done", "live"),
        "spam": ("dropped", "forgotten"),
    }
    crash = found["crash"]
    assert (crash.importance, crash.fields["priority"], found["cart"].assignee) == (1, 0, "ann")
    assert crash.text == "About crash.\n\n## Notes\n\nOnly on Safari."
    assert [memory.title for memory in brain.ready().memories] == ["crash", "docs"]
    assert brain.brief().ids == []
    assert {item.action for item in bring(*rows).items} == {"known"}


def test_a_rerun_follows_an_issue_to_its_end(brain, bring):
    bring(issue("cart"), issue("tax", dependencies=needs("cart")))
    bring(issue("cart", "closed"), issue("tax", dependencies=needs("cart")))
    assert [memory.title for memory in brain.ready().memories] == ["tax"]
    bring(issue("cart", "closed"), issue("tax", "tombstone"))
    assert [(m.title, m.status) for m in brain.list().memories] == [("cart", "done")]


def test_the_list_that_beads_prints(brain, repo):
    write(repo, "list.json", json.dumps([issue("cart", priority=1.0)], indent=2))
    brain.import_("list.json", apply=True)
    assert [(m.status, m.importance) for m in brain.list().memories] == [("todo", 0.8)]


def test_two_issues_with_the_same_words_are_two_tasks(brain, bring):
    bring(issue("release", "closed"), issue("release", id="shop-2"))
    assert sorted(memory.status for memory in brain.list().memories) == ["done", "todo"]


def test_an_odd_part_of_an_issue_costs_only_that_part(brain, bring):
    odd = issue("cart", description="Use ghp_" + "a1B2" * 9, dependencies=[7], priority="high")
    result = bring(odd, [], {"_type": "memory", "key": "db", "value": "Orders are in Postgres."})
    assert [(m.text, m.status) for m in brain.list().memories[::-1]] == [
        ("cart", "todo"),
        ("Orders are in Postgres.", None),
    ]
    assert [p.line for p in (*result.warnings, *result.skipped)] == [1, 1, 2]


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ({"status": "Open"}, "todo"),
        ({"state": "OPEN"}, "todo"),
        ({"Status": "blocked"}, "todo"),
        ({"status": "In Review"}, "doing"),
        ({"state": "closed"}, "done"),
        ({"status": "Resolved"}, "done"),
        ({"status": "Won't fix"}, "dropped"),
    ],
)
def test_any_record_may_have_a_tracker_s_status(brain, bring, said, status):
    bring({"title": "Cart", "body": "It is slow."} | said, name="export.jsonl")
    assert [memory.status for memory in brain.list().memories] == [status]
