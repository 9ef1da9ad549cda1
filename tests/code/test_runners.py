"""Reading the targets of task runners."""

import pytest

from somna.code.runners import parse, runner_of, targets_in


def read(path, text):
    return {name: target[:3] for name, target in targets_in(path, text).items()}


@pytest.mark.parametrize(
    ("runner", "paths"),
    [
        ("make", "Makefile api/GNUmakefile build/rules.mk Makefile.common"),
        ("just", "justfile .justfile tools/db.just"),
        ("task", "Taskfile.yml Taskfile.dist.yaml .taskfiles/db.yml"),
        ("mise", "mise.toml .mise.local.toml .config/mise/config.toml mise-tasks/db/seed"),
        ("npm", "web/package.json"),
        ("composer", "composer.json"),
        ("deno", "deno.jsonc"),
        ("poe", "pyproject.toml"),
        (None, "promise.toml README.md tasks/run.sh my-package.json"),
    ],
)
def test_a_file_belongs_to_its_runner(runner, paths):
    assert {runner_of(path) for path in paths.split()} == {runner}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_make(newline):
    text = (
        "URL = http://localhost\nNOW ::= 1\n"
        "# Compile it.\n.PHONY: build\nbuild all: gen\n\t@go build \\\n\t  ./cmd\n\n"
        "test: RACE=1\ntest: build ## Run the tests\nifdef CI\n\tgo test\nendif\n"
    )
    built = ("go build  ./cmd", "Compile it.", ("gen",))
    assert read("Makefile", text.replace("\n", newline)) == {
        "build": built,
        "all": built,
        "test": ("go test", "Run the tests", ("build",)),
    }


def test_just():
    text = (
        'set shell := ["sh"]\nalias t := test\n\n'
        '# Run the tests\n[unix]\ntest port="a:1": build\n    cargo test\n'
    )
    test = ("cargo test", "Run the tests", ("build",))
    assert read("justfile", text) == {"test": test, "t": test}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "Taskfile.yml",
            "x: &x {desc: All}\ntasks:\n  test:\n    <<: *x\n    cmds: [{task: gen}, {cmd: go}]",
        ),
        ("mise.toml", '[tasks.test]\ndescription = "All"\ndepends = ["gen"]\nrun = "go"'),
        ("mise-tasks/test.sh", '#!/bin/sh\n#MISE description="All"\n#MISE depends=["gen"]\ngo'),
        ("pyproject.toml", '[tool.poe.tasks.test]\nhelp = "All"\nsequence = ["gen", {cmd = "go"}]'),
        (
            "deno.jsonc",
            '{"tasks": {"test": // Slow.\n'
            '{"command": "go", "description": "All", "dependencies": ["gen"],}}}',
        ),
    ],
)
def test_each_data_file_gives_commands_description_and_needs(path, text):
    assert read(path, text) == {"test": ("go", "All", ("gen",))}


def test_an_alias_gives_the_same_target():
    targets = targets_in("Taskfile.yml", "tasks:\n  test: {aliases: [t], cmd: go test}\n")
    assert targets["t"] == targets["test"]
    assert (targets["t"].name, targets["t"].key) == ("test", "tasks.test")


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(1500))
PADDING = "#" * 20_000 + "\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", "{"),
        ("package.json", "[" * 100_000),
        ("mise.toml", "a." * 100_000 + "a = 1"),
        ("Taskfile.yml", "tasks: [a"),
        ("Taskfile.yml", "[" * 100_000),
        ("Taskfile.yml", "- " * 100_000),
        ("Taskfile.yml", LAUGHS),
    ],
    ids=range(7),
)
def test_a_broken_or_endless_file_is_refused(path, text):
    with pytest.raises(ValueError, match=r"\w"):
        targets_in(path, text)


def test_a_long_chain_of_aliases_is_read():
    text = PADDING + CHAIN + "tasks: {test: *a1500}"
    assert targets_in("Taskfile.yml", text)["test"].body == "x"


def test_yaml_scalars_stay_as_written():
    assert parse("ci.yml", "on: [3.10, no]") == {"on": ["3.10", "no"]}
