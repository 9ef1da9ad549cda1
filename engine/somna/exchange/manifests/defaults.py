"""A language's usual commands, for a project that defines none of its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from somna.code.runners import table_at, value_at
from somna.exchange.manifests.files import Files
from somna.exchange.manifests.stacks import Stack, python_prefix
from somna.exchange.manifests.workflows import workflows_of

# For each tool: its purpose, its arguments, and the files that only it reads.
PYTHON_TOOLS = {
    "pytest": ("test", "", ("pytest.ini", "conftest.py", "tests/conftest.py")),
    "ruff": ("lint", " check", ("ruff.toml", ".ruff.toml")),
    "black": ("format", " .", ()),
    "mypy": ("typecheck", " .", ("mypy.ini", ".mypy.ini")),
    "pyright": ("typecheck", "", ("pyrightconfig.json",)),
}
_PYTEST_USERS = (
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "requirements-dev.txt",
    "requirements.txt",
)


class Default(NamedTuple):
    topic: str
    purpose: str
    command: str
    anchor: str


def defaults_of(files: Files, stack: Stack) -> Iterator[Default]:
    if stack.platform.topic == "Python":
        yield from _python(files)
    elif command := _test_command(files, stack.manifest):
        yield Default(f"{stack.manifest} test", "test", command, stack.manifest)


def _test_command(files: Files, manifest: str) -> str | None:
    text = files.text(manifest)
    match manifest:
        case "Cargo.toml" if data := files.data(manifest):
            has_members = value_at(data, "workspace.members")
            return "cargo test --workspace" if has_members else "cargo test"
        case "go.mod":
            return "go test ./..."
        case "pom.xml":
            return "./mvnw test" if files.first("mvnw") else "mvn test"
        case "build.gradle" | "build.gradle.kts":
            return "./gradlew test" if files.first("gradlew") else "gradle test"
        case "Gemfile" if files.first("test") and files.first("config/application.rb"):
            return "bin/rails test"
        case "Gemfile" if re.search(r"""(?m)^[ \t]*gem ["']rspec""", text):
            return "bundle exec rspec"
        case "Gemfile" if "TestTask" in files.text("Rakefile"):
            return "bundle exec rake test"
        case "composer.json" if "phpunit/phpunit" in table_at(files.data(manifest), "require-dev"):
            return "vendor/bin/phpunit"
        case "deno.json" | "deno.jsonc":
            return "deno test"
        case "Package.swift":
            return "swift test"
    return None


def _python(files: Files) -> Iterator[Default]:
    tools = table_at(files.data("pyproject.toml"), "tool")
    for tool, (purpose, arguments, own) in PYTHON_TOOLS.items():
        anchor = "pyproject.toml" if tool in tools else files.first(*own)
        if tool == "pytest" and not anchor:
            anchor = next((file for file in _PYTEST_USERS if tool in files.text(file)), None)
        if tool == "mypy" and {"files", "packages", "modules"} & {*table_at(tools, tool)}:
            arguments = ""
        is_guess = tool == "mypy" and arguments and _is_run_by_ci(files, tool)
        if anchor and not is_guess:
            yield Default(tool, purpose, f"{python_prefix(files)}{tool}{arguments}", anchor)


def _is_run_by_ci(files: Files, tool: str) -> bool:
    """Then the fact about CI has the paths that it is really given."""
    scripts = (s.text for each in workflows_of(files) for job in each.jobs for s in job.scripts)
    return any(re.search(rf"(?m)^(?:.* run | *){tool} ", script) for script in scripts)
