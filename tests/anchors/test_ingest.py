import json

import pytest

from support import edit, write

PACKAGE = {"engines": {"node": ">=20"}, "scripts": {"test": "vitest run", "build": "tsc"}}


def proposed(brain):
    return {proposal.anchor: proposal.text for proposal in brain.ingest().proposals}


def test_facts_are_proposed_and_stored_only_when_asked(brain, repo):
    write(repo, "package.json", json.dumps(PACKAGE))
    write(repo, "pnpm-lock.yaml", "lockfileVersion: 9\n")
    facts = proposed(brain)
    assert "`pnpm run test`" in facts["package.json::scripts.test"]
    assert ">=3.11" in facts["pyproject.toml::project.requires-python"]
    assert brain.list().total == 0
    brain.ingest(apply=True)
    assert {each.action for each in brain.ingest(apply=True).proposals} == {"known"}
    assert brain.list().total == brain.check().checked == len(facts)
    assert (
        brain.recall("how do I run the tests?").hits[0].memory.anchors[0].symbol == "scripts.test"
    )


def test_a_changed_manifest_corrects_its_fact(brain, repo):
    [first] = brain.ingest(apply=True).proposals
    edit(repo, "pyproject.toml", "3.11", "3.13")
    [second] = brain.ingest(apply=True).proposals
    assert second.action == "corrects"
    assert brain.show(first.id).memory.superseded_by == [second.id]
    assert brain.check().memories == []


def test_a_forgotten_fact_stays_forgotten(brain):
    [first] = brain.ingest(apply=True).proposals
    brain.forget(first.id)
    brain.ingest(apply=True)
    assert brain.list().total == 0


@pytest.mark.parametrize(
    ("file", "content", "expected"),
    [
        ("Cargo.toml", '[package]\nrust-version = "1.80"', "cargo test"),
        ("go.mod", "module x\n\ngo 1.23\n", "Go 1.23"),
        ("pom.xml", "<java.version>21</java.version>", "Java 21"),
        ("build.gradle.kts", "plugins {}", "gradle test"),
        ("Gemfile", "gem 'rspec'", "bundle exec rspec"),
        ("composer.json", '{"scripts": {"test": "phpunit"}}', "composer test"),
        ("Package.swift", "let package = 1", "swift test"),
        ("Makefile", "test:\n\tpytest\n", "make test"),
    ],
)
def test_each_kind_of_manifest_is_read(brain, repo, file, content, expected):
    write(repo, file, content)
    brain.ingest(apply=True)
    assert any(expected in memory.text for memory in brain.about(file).memories)


@pytest.mark.parametrize("content", ["{", "[]", '{"scripts": 3, "engines": {"node": {}}}'])
def test_an_odd_manifest_does_not_stop_the_others(somna, repo, content):
    write(repo, "package.json", content)
    assert "Python" in somna("ingest", "--apply").stdout


def test_a_fact_that_outlasts_a_change_is_verified(brain, repo):
    write(repo, "package.json", '{"packageManager": "pnpm@9.1.0"}')
    brain.ingest(apply=True)
    edit(repo, "package.json", "9.1", "9.2")
    assert "verifies" in {each.action for each in brain.ingest(apply=True).proposals}
    assert brain.check().memories == []


def store_as_released(brain, text, topic, anchor):
    return brain.remember(text, tags=["manifest"], aliases=[topic], anchors=[anchor]).memory.id


def actions(brain):
    return {each.text: (each.action, each.id) for each in brain.ingest(apply=True).proposals}


def test_facts_of_the_first_release_are_recognised_or_corrected(brain, repo):
    write(repo, "go.mod", "module x\n\ngo 1.23\n")
    write(repo, "Taskfile.yml", "tasks:\n  test: go test -race ./...\n")
    python = "The project's language is Python, version `>=3.11`."
    kept = store_as_released(brain, python, "Python", "pyproject.toml::project.requires-python")
    old = store_as_released(brain, "Run the tests with `go test ./...`.", "go.mod test", "go.mod")
    found, tests = (
        actions(brain),
        "Run the tests with `task test`, which runs `go test -race ./...`.",
    )
    assert found[python] == ("known", kept)
    assert found[tests] == ("corrects", brain.show(old).memory.superseded_by[0])
    assert {action for action, _ in actions(brain).values()} == {"known"}
    brain.forget(found[tests][1])
    assert actions(brain)[tests][0] == "known"
    assert brain.list().total == 2


def test_what_a_person_corrected_is_left_alone(brain):
    [first] = brain.ingest(apply=True).proposals
    brain.correct(first.id, "Python 3.11 works, but develop on 3.13.")
    assert [each.action for each in brain.ingest().proposals] == ["known"]


def test_a_fact_follows_its_source_to_another_file(brain, repo):
    write(repo, "pytest.ini", "[pytest]\n")
    brain.ingest(apply=True)
    (repo / "pytest.ini").unlink()
    write(repo, "requirements-dev.txt", "pytest==8.0\n")
    action, memory_id = actions(brain)["Run the tests with `pytest`."]
    assert action == "verifies"
    assert [a.path for a in brain.show(memory_id).memory.anchors] == ["requirements-dev.txt"]
    assert (brain.list().total, brain.check().memories) == (2, [])
