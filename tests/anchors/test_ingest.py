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
    assert "pnpm" in facts["pnpm-lock.yaml"]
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
        ("Package.swift", "let package = 1", "swift build"),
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
