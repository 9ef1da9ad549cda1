"""The facts that a project's manifests state. Each reader takes one kind of manifest."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from somna.api.base import Kind
from somna.code.checkout import Checkout
from somna.text.inert import excerpt

# The scripts and targets that a newcomer needs, and what each is for.
PURPOSES = {
    "test": "Run the tests",
    "build": "Build the project",
    "lint": "Lint the code",
    "format": "Format the code",
    "fmt": "Format the code",
    "typecheck": "Check the types",
    "check": "Run the checks",
    "dev": "Start it for development",
    "start": "Start it",
}
PYTHON_TOOLS = {
    "pytest": "Run the tests with `{}pytest`.",
    "ruff": "Lint the Python code with `{}ruff check`.",
    "black": "Format the Python code with `{}black .`.",
    "mypy": "Check the Python types with `{}mypy`.",
    "pyright": "Check the Python types with `{}pyright`.",
}
PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}

_DEEP_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){32}""")


class Fact(NamedTuple):
    topic: str  # What it answers. A later fact on the same topic corrects this one.
    text: str
    anchor: str
    kind: Kind = "fact"


def _python(text: str, checkout: Checkout) -> Iterator[Fact]:
    data, file = _toml(text), "pyproject.toml"
    versions = ("project.requires-python", "tool.poetry.dependencies.python")
    yield _language("Python", file, data, *versions)
    runner = ""
    for lock, manager in _present(checkout, PYTHON_LOCKS):
        runner = f"{manager} run "
        yield _manager("Python", manager, lock)
    if backend := _value(data, "build-system.build-backend"):
        fact = f"The Python package is built with `{backend}`."
        yield Fact("python build", fact, f"{file}::build-system.build-backend")
    source = checkout.source(file)
    keys = source.outline.definitions if source and source.outline else ()
    for tool, sentence in PYTHON_TOOLS.items():
        if key := next((key for key in keys if f"{key}.".startswith(f"tool.{tool}.")), None):
            yield Fact(tool, sentence.format(runner), f"{file}::{key}", "command")


def _node(text: str, checkout: Checkout) -> Iterator[Fact]:
    data, file = json.loads(text), "package.json"
    if checkout.exists("tsconfig.json"):
        yield Fact("typescript", "The project is written in TypeScript.", "tsconfig.json")
    yield _language("JavaScript (Node.js)", file, data, "engines.node")
    managers = [*_present(checkout, NODE_LOCKS)]
    if declared := _value(data, "packageManager"):
        managers = [(f"{file}::packageManager", declared.partition("@")[0])]
    yield from (_manager("JavaScript", manager, anchor) for anchor, manager in managers)
    yield from _scripts(file, data, f"{managers[0][1] if managers else 'npm'} run")


def _php(text: str, checkout: Checkout) -> Iterator[Fact]:
    data, file = json.loads(text), "composer.json"
    yield _language("PHP", file, data, "require.php")
    yield _manager("PHP", "composer", file)
    yield from _scripts(file, data, "composer")


def _rust(text: str, checkout: Checkout) -> Iterator[Fact]:
    keys = ("package.rust-version", "workspace.package.rust-version")
    yield _language("Rust", "Cargo.toml", _toml(text), *keys)
    yield from _commands("Cargo.toml", build="cargo build", test="cargo test")


def _go(text: str, checkout: Checkout) -> Iterator[Fact]:
    version = re.search(r"^go +([\d.]+)", text, re.M)
    yield Fact(
        "Go", f"The project's language is Go{f' {version[1]}' if version else ''}.", "go.mod"
    )
    yield from _commands("go.mod", build="go build ./...", test="go test ./...")


def _maven(text: str, checkout: Checkout) -> Iterator[Fact]:
    maven = "./mvnw" if checkout.exists("mvnw") else "mvn"
    version = re.search(r"<(?:java\.version|maven\.compiler\.(?:release|source))>([\d.]+)", text)
    language = f"Java {version[1]}" if version else "Java"
    yield Fact("Java", f"The project's language is {language}, built with Maven.", "pom.xml")
    yield from _commands("pom.xml", build=f"{maven} package", test=f"{maven} test")


def _gradle(text: str, checkout: Checkout) -> Iterator[Fact]:
    file = "build.gradle.kts" if checkout.exists("build.gradle.kts") else "build.gradle"
    gradle = "./gradlew" if checkout.exists("gradlew") else "gradle"
    return _commands(file, build=f"{gradle} build", test=f"{gradle} test")


def _ruby(text: str, checkout: Checkout) -> Iterator[Fact]:
    yield _manager("Ruby", "bundler", "Gemfile")
    if re.search(r"""gem ["']rspec""", text):
        yield from _commands("Gemfile", test="bundle exec rspec")


def _swift(text: str, checkout: Checkout) -> Iterator[Fact]:
    return _commands("Package.swift", build="swift build", test="swift test")


def _make(text: str, checkout: Checkout) -> Iterator[Fact]:
    targets = re.findall(r"^([a-z]+) *:(?!=)", text, re.M)
    return _commands("Makefile", **{name: f"make {name}" for name in targets if name in PURPOSES})


READERS: dict[str, Callable[[str, Checkout], Iterator[Fact]]] = {
    "pyproject.toml": _python,
    "package.json": _node,
    "composer.json": _php,
    "Cargo.toml": _rust,
    "go.mod": _go,
    "pom.xml": _maven,
    "build.gradle": _gradle,
    "build.gradle.kts": _gradle,
    "Gemfile": _ruby,
    "Package.swift": _swift,
    "Makefile": _make,
}


def _toml(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):  # tomllib's memory grows with the square of a key's length.
        raise ValueError("a key has too many parts")
    return tomllib.loads(text)


def _language(name: str, file: str, data: Any, *keys: str) -> Fact:
    for key in keys:
        if version := _value(data, key):
            text = f"The project's language is {name}, version `{version}`."
            return Fact(name, text, f"{file}::{key}")
    return Fact(name, f"The project's language is {name}.", file)


def _manager(language: str, name: str, anchor: str) -> Fact:
    text = f"The package manager for {language} dependencies is {name}."
    return Fact(f"{language} packages", text, anchor, "convention")


def _scripts(file: str, data: Any, runner: str) -> Iterator[Fact]:
    for name, purpose in PURPOSES.items():
        if script := _value(data, f"scripts.{name}"):
            text = f"{purpose} with `{runner} {name}`, which runs `{script}`."
            yield Fact(f"{file} {name}", text, f"{file}::scripts.{name}", "command")


def _commands(file: str, **commands: str) -> Iterator[Fact]:
    for name, command in commands.items():
        yield Fact(f"{file} {name}", f"{PURPOSES[name]} with `{command}`.", file, "command")


def _present(checkout: Checkout, locks: dict[str, str]) -> list[tuple[str, str]]:
    return [(lock, manager) for lock, manager in locks.items() if checkout.exists(lock)][:1]


def _value(data: Any, key: str) -> str | None:
    """A string at a dotted key, made fit to stand in backticks."""
    for name in key.split("."):
        data = data.get(name) if isinstance(data, dict) else None
    return excerpt(data, 160).replace("`", "'") if isinstance(data, str) else None
