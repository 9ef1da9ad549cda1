"""What `ingest` says of a project, and when that goes stale."""

import json

import pytest

from somna import Brain
from support import edit, git, write

CI = ".github/workflows/ci.yml"
WORKFLOW = """\
on: [pull_request]
jobs:
  test:
    strategy: {matrix: {python: [3.10, 3.9]}}
    services:
      db: {image: "postgres:16"}
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip install pytest
      - run: (cd tests && gcc ext.c) && pytest -m fast
      - run: npm run lint
        working-directory: web
      - run: mypy .
        continue-on-error: true
      - run: make check-release
        if: github.ref == 'refs/heads/main'
"""
GITLAB = """\
image: golang:1.23
.db: {services: [{name: "redis:7"}]}
unit:
  extends: .db
  script: [go mod download, go test ./...]
vet:
  rules: [{if: $CI_PIPELINE_SOURCE == "merge_request_event"}]
  script: go vet ./...
flaky: {script: make test-flaky, allow_failure: true}
nightly:
  rules: [{if: $CI_PIPELINE_SOURCE == "schedule"}]
  script: make test-slow
"""
MAKE = "clean:\n\trm -rf out\n\ntest:\n\tpytest -x unit\n\nfmt:\n\tblack .\n\tisort .\n"
GO = "module x\n\ngo 1.23\n\nrequire example.com/testify v1.2.0\n"
RUFF = '[project]\nname = "a"\n[tool.ruff]\nline-length = 90\n'


@pytest.fixture
def folder(tmp_path):
    (empty := tmp_path / "empty").mkdir()
    git(empty, "init")
    return empty


def fill(folder, files):
    for path, content in files.items():
        write(folder, path, content if isinstance(content, str) else json.dumps(content))


def facts(folder, files):
    fill(folder, files)
    with Brain(folder) as brain:
        proposals = brain.ingest(apply=True).proposals
        assert brain.check().memories == []
        assert {each.action for each in brain.ingest().proposals} <= {"known"}
    return [each.text for each in proposals]


def test_a_typescript_monorepo(folder):
    scripts = {"test:e2e": "playwright test", "test:all": "pnpm -r test", "build:all": "tsc -b"}
    files = {
        "package.json": {"engines": {"node": ">=20"}, "scripts": scripts},
        "pnpm-workspace.yaml": "packages: ['apps/*', '!apps/old']",
        "apps/web/package.json": {"scripts": {"test": "vitest"}},
        **dict.fromkeys(("apps/web/a.ts", "apps/web/b.tsx", "eslint.config.js"), ""),
    }
    assert facts(folder, files) == [
        "The project's language is TypeScript, on Node.js `>=20`.",
        "The pnpm workspace has its TypeScript packages in `apps/`. "
        "Run one package's tests with `pnpm --filter <name> test`.",
        "Run the tests with `pnpm run test:all`, which runs `pnpm -r test`.",
        "Build the project with `pnpm run build:all`, which runs `tsc -b`.",
    ]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, "`go test ./...`"),
        (
            {"Taskfile.yml": "tasks: {test: {cmds: ['go test -race {{.CLI_ARGS}}']}}"},
            "`task test`, which runs `go test -race`",
        ),
        ({"justfile": "test pkg:\n  go test {{pkg}}\n"}, "`just test`"),
        (
            {"Makefile": "include mk/a.mk\n", "mk/a.mk": "test: unit e2e\n"},
            "`make test`, which stands for `unit` and `e2e`",
        ),
        (
            {"Makefile": "test-unit:\n\ta\ntest-watch:\n\tb\ntest-e2e:\n\tc\n"},
            "`make test-unit` and `make test-e2e`",
        ),
        ({"mise.toml": "tasks.test = 'gotestsum'"}, "`mise run test`, which runs `gotestsum`"),
        ({"mise-tasks/test": "#!/bin/sh\ngo vet\ngo test\n"}, "`mise run test`"),
        (
            {"bin/test.sh": 'set -e\nexec gotestsum "$@"'},
            "`bash bin/test.sh`, which runs `gotestsum`",
        ),
        ({"package.json": {"scripts": {"test": 'echo "no test specified"'}}}, "`go test ./...`"),
    ],
)
def test_the_projects_own_command_takes_the_place_of_the_usual_one(folder, files, command):
    assert facts(folder, {"go.mod": GO, "main.go": "", **files}) == [
        "The project's language is Go 1.23.",
        f"Run the tests with {command}.",
    ]


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (
            {"pyproject.toml": '[dependency-groups]\ndev = ["pytest"]', "uv.lock": ""},
            "`uv run pytest`",
        ),
        ({"pyproject.toml": "[tool.poe.tasks]\ntest = 'ward'"}, "`poe test`, which runs `ward`"),
        (
            {"tox.ini": "[testenv]\ncommands =\n  ward {posargs}\n"},
            "`tox -e py`, which runs `ward`",
        ),
        ({"tox.toml": "[env_run_base]\ncommands = [['ward']]"}, "`tox -e py`"),
        ({"noxfile.py": "@nox.session(\n  python='3')\ndef tests(s): ..."}, "`nox -s tests`"),
        (
            {"Gemfile": "gem 'rspec'", "config/application.rb": "", "test/a.rb": ""},
            "`bin/rails test`",
        ),
        (
            {"deno.json": {"tasks": {"test": "deno test"}}},
            "`deno task test`, which runs `deno test`",
        ),
    ],
)
def test_a_languages_test_command(folder, files, command):
    assert facts(folder, files) == [f"Run the tests with {command}."]


def test_a_lesser_language_is_named_in_its_commands(folder):
    files = {"go.mod": GO, "a.go": "", "b.go": "", "ui.ts": "", ".nvmrc": "v22.1\n"}
    assert facts(folder, files | {"package.json": {"scripts": {"test": "vitest"}}})[1:] == [
        "The project needs Node.js `22.1`.",
        "Run the tests with `go test ./...`.",
        "Run the TypeScript tests with `npm run test`, which runs `vitest`.",
    ]


UV = {
    "pyproject.toml": "tool.uv.workspace.members = ['libs/*']",
    "libs/a/pyproject.toml": "# pytest",
}
NPM = {
    "package.json": {"workspaces": ["libs/*"]},
    "libs/a/package.json": {"scripts": {"test": "a"}},
}


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (NPM, "npm test -w <name>"),
        (NPM | {"yarn.lock": ""}, "yarn workspace <name> test"),
        (
            {"Cargo.toml": "workspace.members = ['libs/*']", "libs/a/Cargo.toml": ""},
            "cargo test -p <name>",
        ),
        ({"go.work": "use (\n\t./libs\n)\n", "libs/go.mod": ""}, "go test ./<folder>/..."),
        (UV, "uv run --directory <folder> pytest"),
        (UV | {"Makefile": "test-a:\n\tward\n"}, "make test-a"),
    ],
)
def test_a_workspace_says_how_to_test_one_package(folder, files, command):
    text = facts(folder, files)[0]
    assert "packages in `libs/`. " in text
    assert text.endswith(f"`{command}`.")


@pytest.mark.parametrize("is_called", [False, True])
def test_github_actions(folder, is_called):
    files = {"setup.py": "", CI: WORKFLOW}
    files[".github/workflows/a.yml"] = "on: {push: {tags: [v*]}}\njobs: {a: {steps: [run: tox]}}"
    if is_called:
        files[CI] = WORKFLOW.replace("pull_request", "workflow_call")
        files[".github/workflows/pr.yml"] = f"on: pull_request\njobs:\n  ci:\n    uses: ./{CI}"
    assert facts(folder, files) == [
        f"CI (`{CI}`) checks pull requests with `pytest -m fast` and `cd web && npm run lint`. "
        "It uses Python 3.9 and 3.10, and the service `postgres:16`."
    ]


def test_two_names_for_one_command_give_one_fact(folder):
    files = {"package.json": {"scripts": {"lint": "tsc", "typecheck": "tsc"}}}
    assert facts(folder, files) == ["Lint the code with `npm run lint`, which runs `tsc`."]


def test_gitlab(folder):
    assert facts(folder, {".gitlab-ci.yml": GITLAB}) == [
        "CI (`.gitlab-ci.yml`) checks pull requests with `go test ./...` and `go vet ./...`. "
        "It uses the image `golang:1.23`, and the service `redis:7`."
    ]


@pytest.mark.parametrize("body", ["TOKEN=ghp_" + "aB3dE6gH9" * 4 + " jest", "a `b`", "a \x1b[2J"])
def test_a_secret_or_markup_is_left_out_and_the_command_is_kept(folder, body):
    files = {"package.json": {"scripts": {"test": body}}}
    assert facts(folder, files) == ["Run the tests with `npm run test`."]


@pytest.mark.parametrize("broken", [CI, "Taskfile.yml", "mise.toml", "package.json"])
def test_a_broken_file_costs_only_itself(somna, repo, broken):
    write(repo, broken, "{a: [")
    done = somna("ingest")
    assert done.stderr.count(f"Skipped {broken}, which does not parse") == 1
    assert ">=3.11" in done.stdout


@pytest.mark.parametrize(
    ("path", "content", "old", "new", "stale"),
    [
        ("Makefile", MAKE, "rm -rf out", "rm -r dist", None),
        ("Makefile", MAKE, "pytest -x", "ward", "make test"),
        ("Makefile", MAKE, "-x unit", "-x all", "make test"),
        ("Makefile", MAKE, "test:", "unit:", "make test"),
        ("Makefile", MAKE, "fmt:", "tidy:", "make fmt"),
        ("Makefile", MAKE, "isort .", "isort src", None),
        ("justfile", MAKE, "fmt:", "tidy:", "just fmt"),
        ("Taskfile.yml", "tasks:\n  a: b\n  test: ward\n", "a: b", "a: c", None),
        ("Taskfile.yml", "tasks:\n  a: b\n  test: ward\n", "ward", "ward -x", "task test"),
        ("Taskfile.yml", "tasks:\n  test: [a, b]\n", "test:", "unit:", "task test"),
        ("bin/test.sh", "set -e\nward -x unit\n", "set -e", "set -eu", None),
        ("bin/test.sh", "set -e\nward -x unit\n", "ward -x", "pytest", "bin/test.sh"),
        ("go.mod", GO, "example.com/testify v1.2.0", "example.com/b v2.0.0", None),
        ("go.mod", GO, "1.23", "1.24", "Go 1.23"),
        ("pyproject.toml", RUFF, "90", "100", None),
        ("pyproject.toml", RUFF, "tool.ruff", "tool.other", "ruff check"),
        (CI, WORKFLOW, "@v5", "@v6", None),
        (CI, WORKFLOW, "pip install", "uv pip install", None),
        (CI, WORKFLOW, "pytest -m fast", "pytest -m slow", "CI"),
        (CI, WORKFLOW, "npm run lint", "npm run style", "CI"),
        (CI, WORKFLOW, "postgres:16", "postgres:17", "CI"),
        (".gitlab-ci.yml", GITLAB, "test-slow", "test-long", None),
        (".gitlab-ci.yml", GITLAB, "go vet", "staticcheck", "CI"),
        (".gitlab-ci.yml", GITLAB, "redis:7", "redis:8", "CI"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_fact_goes_stale_with_its_source_and_not_otherwise(
    folder, path, content, old, new, stale
):
    facts(folder, {path: content})
    edit(folder, path, old, new)
    with Brain(folder) as brain:
        found = [each.text for each in brain.check().memories]
    assert [bool(stale and stale in text) for text in found] == ([True] if stale else [])


def test_no_paths_are_guessed_for_a_checker_that_ci_runs(folder):
    workflow = "on: [pull_request]\njobs:\n  test:\n    steps:\n      - run: mypy shop\n"
    project = '[project]\nname = "a"\n[tool.mypy]\nstrict = true\n'
    said = " ".join(facts(folder, {"pyproject.toml": project, "shop/a.py": "", CI: workflow}))
    assert ("`mypy shop`" in said, "`mypy .`" in said) == (True, False)
