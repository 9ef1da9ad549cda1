"""Reading across projects, and moving a memory out of one."""

import shutil
from pathlib import Path

import pytest

from somna import Brain
from support import add, make_repo, recalled, state_of, store_file, texts


@pytest.fixture
def shop(tmp_path):
    with Brain(make_repo(tmp_path / "shop")) as other:
        add(other, "Invoices are immutable.", title="Invoices")
        add(other, "Send the invoices.", status="todo", due="yesterday")
        yield other


def test_nothing_crosses_unless_asked_and_then_it_is_labelled(brain, repo, shop, tmp_path):
    add(brain, "Print the invoices.", status="todo")
    add(brain, "I hate invoices.", scope="user")
    assert len(recalled(brain, "invoices")) == 2
    assert "immutable" not in brain.context("Invoices").markdown
    assert [m.project for m in brain.ready().memories] == [None]
    labels = [hit.memory.project for hit in brain.recall("invoices", all_projects=True).hits]
    assert sorted(labels, key=str) == [str(repo), *[str(tmp_path / "shop")] * 2, None]
    assert texts(brain.ready(all_projects=True).memories) == [
        "Send the invoices.",
        "Print the invoices.",
    ]
    bundle = brain.context("Invoices", all_projects=True).markdown
    assert ("immutable" in bundle, "in shop" in bundle) == (True, True)
    assert brain.list(all=True, all_projects=True, limit=3).total == 4


def test_a_vanished_or_damaged_project_is_skipped_with_a_note(somna, shop, tmp_path):
    with Brain(make_repo(tmp_path / "broken")) as broken:
        add(broken, "Invoices again.")
    store_file(tmp_path / "broken").write_bytes(b"rubbish" * 999)
    somna.add("Invoices are here.")
    assert "[shop]" in somna("ready", "--all-projects").stdout
    shop.close()
    shutil.rmtree(tmp_path / "shop")
    for command in (["recall", "invoices"], ["context", "invoices"], ["ready"]):
        notes = somna(*command, "--all-projects").stderr
        assert ("shop: It is gone" in notes, "damaged" in notes) == (True, True)
    listed = somna.json("projects")["projects"]
    assert [("problem" in each, each["current"]) for each in listed] == [
        (True, False),
        (False, True),
        (True, False),
    ]


def test_pruning_unlists_only_what_is_gone_until_it_is_back(somna, repo, shop, tmp_path):
    def listed():
        return [Path(each["root"]).name for each in somna.json("projects")["projects"]]

    for name in ("broken", "emptied"):
        with Brain(make_repo(tmp_path / name)) as other:
            add(other, "Invoices again.")
    store_file(tmp_path / "broken").write_bytes(b"rubbish" * 999)
    shutil.rmtree(store_file(tmp_path / "emptied").parent)
    shop.close()
    away = (tmp_path / "shop").rename(tmp_path / "unmounted")
    assert somna("projects", "prune").stdout == "".join(
        f"Unlisted {tmp_path / name}\n" for name in ("emptied", "shop")
    )
    assert (listed(), store_file(repo).exists()) == (["broken"], False)
    away.rename(tmp_path / "shop")
    add(shop, "Back again.")
    assert listed() == ["broken", "shop"]


def test_promoting_moves_a_memory_with_its_links_and_can_be_undone(brain, shop):
    other, habit = (
        add(brain, "Reviews are slow."),
        add(brain, "Commit small.", tags=["git"], pinned=True),
    )
    brain.link(other, habit)
    new = brain.promote(habit).memory
    assert (new.scope, new.tags, new.pinned) == ("user", ["git"], True)
    assert [each.memory.id for each in brain.why(new.id).neighbours] == [other]
    assert recalled(shop, "commit small") == ["Commit small."]
    assert recalled(brain, "commit small").count("Commit small.") == 1
    brain.undo()
    assert (state_of(brain, habit), recalled(shop, "commit small")) == ("live", [])
