"""Procedures: listed in the brief, loaded on demand, and exported as skills."""

import pytest
import yaml

from somna import Brain
from support import add, edit, fails, write
from team import Team

STEPS = "1. Bump the version.\n2. Push the tag."
TEXT = f"When a release\nis due.\n\n{STEPS}"
SKILL = ".agents/skills/cut-a-release/SKILL.md"


@pytest.fixture(autouse=True)
def account(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "account"))
    monkeypatch.setattr("shutil.which", lambda program: None)
    return tmp_path / "account"


def procedure(brain, text=TEXT, title="Cut a release", **fields):
    return add(brain, text, kind="command", title=title, **fields)


def export(brain, given, **params):
    return {file.path: file.action for file in brain.export(skill=given, **params).files}


def read(file):
    _, front, body = file.read_text().split("---", 2)
    return yaml.safe_load(front), body


def test_it_is_listed_without_its_steps_and_loaded_on_demand(brain, repo):
    made = procedure(brain)
    line = f"- [{made}] Cut a release: When a release is due. (steps: `somna context {made}`)"
    brain.export()
    for listing in (brain.brief().markdown, (repo / "AGENTS.md").read_text()):
        assert (line in listing.splitlines(), "Bump" in listing) == (True, False)
    assert STEPS in brain.context(made).markdown
    assert STEPS in brain.context("cut-a-release").markdown
    assert brain.remember(line).memory.id == made


@pytest.mark.parametrize(
    ("text", "fields", "is_listed"),
    [
        (STEPS, {}, True),
        (TEXT.replace("\n", "\r\n"), {}, True),
        ("When due.\n```sh\nBump\ngit push\n```", {}, True),
        ("Run this:\n```sh\nBump\n```", {}, False),
        ("Bump the version,\nand then\npush the tag.", {}, False),
        (TEXT, {"title": None}, False),
        (TEXT, {"kind": "gotcha"}, False),
    ],
)
def test_only_a_titled_command_with_steps_is_one(brain, text, fields, is_listed):
    add(brain, text, **{"kind": "command", "title": "Release"} | fields)
    brief = brain.brief().markdown
    assert ("(steps: " in brief, "Bump" not in brief) == (is_listed, is_listed)


def test_it_is_exported_for_each_host_and_removed(brain, repo, somna):
    made = procedure(brain)
    assert export(brain, made, dry_run=True) == {SKILL: "created"}
    assert not (repo / ".agents").exists()
    (repo / ".claude").mkdir()
    both = (SKILL, SKILL.replace(".agents", ".claude"))
    files = somna.json("export", "--skill", "cut a release")["files"]
    assert files == [{"path": path, "action": "created"} for path in both]
    front, body = read(repo / SKILL)
    assert front == {
        "name": "cut-a-release",
        "description": "Cut a release: When a release is due.",
    }
    assert STEPS in body
    (repo / SKILL).write_bytes((repo / SKILL).read_bytes().replace(b"\n", b"\r\n"))
    assert export(brain, made[:5]) == dict.fromkeys(both, "unchanged")
    assert export(brain, made, remove=True) == dict.fromkeys(both, "removed")
    assert list(repo.glob(".*/skills/*")) == []


@pytest.mark.parametrize(
    ("title", "aliases", "name"),
    [
        ('../Größe: "Café" --- #1_', [], "grosse-cafe-1"),
        ("发布 v2", ["Ship it"], "ship-it"),
        ("abc " * 30, [], "-".join(["abc"] * 16)),
        ("2026-01-01", [], "2026-01-01"),
    ],
)
def test_any_text_makes_a_valid_skill_that_runs_nothing(brain, repo, title, aliases, name):
    steps = "- See !`date` and `println!`\n```!\ndate\n```"
    export(brain, procedure(brain, f"When: {'so ' * 900}\n\n{steps}", title, aliases=aliases))
    front, body = read(repo / f".agents/skills/{name}/SKILL.md")
    assert (front.keys(), front["name"]) == ({"name", "description"}, name)
    assert 1000 < len(front["description"]) <= 1024
    assert "- See ! `date` and `println!`\n``` !\ndate" in body


def test_a_skill_that_is_not_as_somna_wrote_it_is_never_touched(brain, repo):
    made = procedure(brain)
    write(repo, SKILL, "Mine.")
    assert (export(brain, made), (repo / SKILL).read_text()) == ({SKILL: "skipped"}, "Mine.")
    (repo / SKILL).unlink()
    export(brain, made)
    namesake = procedure(brain, "If asked.\n\n- Wait.\n- Ask again.", "Cut a release!")
    assert export(brain, namesake) == {SKILL: "skipped"}
    edit(repo, SKILL, "Push", "Sign")
    assert export(brain, made) == {SKILL: "skipped"}
    brain.forget(made)
    with fails("not_found"):
        export(brain, made, remove=True)
    assert "Sign the tag" in (repo / SKILL).read_text()


def test_no_skill_is_written_through_a_link_out_of_the_checkout(brain, repo, account):
    account.mkdir()
    (repo / ".agents").symlink_to(account)
    assert (export(brain, procedure(brain)), list(account.iterdir())) == ({SKILL: "skipped"}, [])


def test_what_cannot_be_relied_on_or_shared_is_refused(brain, repo, fares):
    refused = {
        "private": procedure(brain, f"A.\n\n{STEPS}", private=True),
        "stale": procedure(brain, f"B.\n\n{STEPS}", anchors=["fares.py::ride_fare"]),
        "no name": add(brain, "Nameless."),
        "letters a to z": procedure(brain, f"C.\n\n{STEPS}", "发布"),
        "forgotten": brain.forget(procedure(brain, f"D.\n\n{STEPS}")).memory.id,
    }
    edit(repo, "fares.py", "25", "30")
    write(repo, ".git/somna/settings.toml", "review_agents = true\n")
    with Brain(repo, agent=True) as agent:
        refused["approval"] = procedure(agent, f"E.\n\n{STEPS}")
    for cause, memory_id in refused.items():
        with fails("refused", cause):
            export(brain, memory_id)
    assert not (repo / ".agents").exists()


def test_a_teammates_procedure_is_refused_until_it_is_vetted(tmp_path):
    with Team(tmp_path / "team") as team:
        ann, bob = team.clone("ann"), team.clone("bob")
        made = procedure(ann)
        ann.sync()
        bob.sync()
        with fails("refused", "came from elsewhere"):
            export(bob, made)


@pytest.mark.parametrize("scope", ["project", "user"])
@pytest.mark.parametrize("end", ["forget", "purge", "private"])
def test_a_skill_follows_its_memory(brain, repo, account, scope, end):
    file = (repo if scope == "project" else account) / SKILL
    made = procedure(brain, scope=scope)
    export(brain, made)
    made = brain.correct(made, TEXT.replace("Push", "Sign")).memory.id
    assert "Sign the tag" in file.read_text()
    if end == "private":
        brain.update(made, private=True)
    else:
        getattr(brain, end)(made)
    assert not file.parent.exists()


def test_brain_memorys_skills_are_imported_as_procedures(brain, repo, account):
    front = 'name: {}\ndescription: "When: a release is due."\ntriggers: ["ship it"]\nuse_count: 4'
    for name, failures in (("cut-a-release", 1), ("broken", 3)):
        page = f"---\n{front.format(name)}\nfail_count: {failures}\n---\n## {name}\n{STEPS}\n"
        write(account, f".brain/_skills/{name}/SKILL.md", page)
    learned = "---\nid: mem_1\ntitle: Restore\ntype: learning\ncognitive_type: procedural\n---\n"
    write(account, ".brain/professional/a.md", f"{learned}After a crash.\n\n- Stop.\n- Copy.\n")
    brain.import_(account / ".brain", apply=True)
    assert brain.import_(account / ".brain", apply=True).id is None
    lines = sorted(
        line[15:].partition(" (steps: ") for line in brain.brief().markdown.split("\n")[1:-1]
    )
    assert [(said, bool(note)) for said, note, _ in lines] == [
        ("Restore: After a crash.", True),
        ("cut-a-release: When: a release is due.", True),
    ]
    assert export(brain, "ship it") == {SKILL: "created"}
