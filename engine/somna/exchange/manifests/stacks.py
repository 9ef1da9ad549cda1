"""The languages that have a manifest at the root: their versions, and their package managers."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from somna.code.languages import language_of
from somna.code.listing import is_product
from somna.code.runners import value_at
from somna.exchange.manifests.facts import Fact, is_quotable
from somna.exchange.manifests.files import Files

NODE = "JavaScript (Node.js)"


class Platform(NamedTuple):
    topic: str
    runtime: str  # What the version is of.
    languages: dict[str, str]  # The name of each of its grammars.
    manifests: tuple[str, ...]
    versions: tuple[str, ...] = ()  # Each is `file::key`, `file=pattern`, or a file of one word.


PLATFORMS = (
    Platform(
        "Python",
        "Python",
        {"python": "Python"},
        (
            "pyproject.toml",
            "setup.cfg",
            "setup.py",
            "requirements.txt",
            "tox.ini",
            "tox.toml",
            "noxfile.py",
        ),
        (
            "pyproject.toml::project.requires-python",
            "pyproject.toml::tool.poetry.dependencies.python",
            r"setup.cfg=^python_requires *= *(.+)",
            r"""setup.py=python_requires *= *["']([^"'\n]+)""",
            ".python-version",
        ),
    ),
    Platform(
        NODE,
        "Node.js",
        {"javascript": "JavaScript", "typescript": "TypeScript", "tsx": "TypeScript"},
        ("package.json", "deno.json", "deno.jsonc"),
        ("package.json::engines.node", ".nvmrc", ".node-version"),
    ),
    Platform("PHP", "PHP", {"php": "PHP"}, ("composer.json",), ("composer.json::require.php",)),
    Platform(
        "Rust",
        "Rust",
        {"rust": "Rust"},
        ("Cargo.toml",),
        (
            "Cargo.toml::package.rust-version",
            "Cargo.toml::workspace.package.rust-version",
            "rust-toolchain.toml::toolchain.channel",
        ),
    ),
    Platform(
        "Go",
        "Go",
        {"go": "Go"},
        ("go.mod", "go.work"),
        (r"go.mod=^go +([\d.]+)", r"go.work=^go +([\d.]+)"),
    ),
    Platform(
        "Java",
        "Java",
        {"java": "Java", "kotlin": "Kotlin"},
        ("pom.xml", "build.gradle.kts", "build.gradle"),
        (
            r"pom.xml=<(?:java\.version|maven\.compiler\.(?:release|source))>([\d.]+)",
            r"build.gradle.kts=(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)",
            r"build.gradle=(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)",
        ),
    ),
    Platform(
        "Ruby",
        "Ruby",
        {"ruby": "Ruby"},
        ("Gemfile",),
        (r"""Gemfile=^ruby +["']([^"'\n]+)""", ".ruby-version"),
    ),
    Platform(
        "Swift",
        "Swift",
        {"swift": "Swift"},
        ("Package.swift",),
        (r"Package.swift=swift-tools-version: *([\d.]+)",),
    ),
)
PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "pnpm-workspace.yaml": "pnpm",
}


class Stack(NamedTuple):
    platform: Platform
    manifest: str
    language: str
    size: int  # How many source files it has.
    is_main: bool  # No other language has more.


def stacks_of(files: Files) -> list[Stack]:
    """The largest first."""
    languages = (language_of(path) for path in files.checkout.own_files if is_product(path))
    counts = Counter(each.name for each in languages if each and not each.is_data)
    del counts["bash"]
    stacks = []
    for platform in PLATFORMS:
        if manifest := files.first(*platform.manifests):
            sizes: Counter[str] = Counter()
            for grammar, name in platform.languages.items():
                sizes[name] += counts[grammar]
            language = max(sizes, key=sizes.__getitem__)
            stacks.append(Stack(platform, manifest, language, sizes.total(), is_main=False))
    stacks.sort(key=lambda stack: -stack.size)
    if stacks and stacks[0].size >= max(counts.values(), default=0):
        stacks[0] = stacks[0]._replace(is_main=True)
    return stacks


def stack_facts(files: Files, stacks: list[Stack]) -> Iterator[Fact]:
    """A language alone, or a package manager that has a lock file, is seen at a glance."""
    for stack in stacks:
        versions = (_version(files, place) for place in stack.platform.versions)
        if found := next(filter(None, versions), None):
            yield Fact(stack.platform.topic, _needs(stack, found[0]), anchors=(found[1],))
    if (manager := _declared_manager(files)) and not files.first(*NODE_LOCKS):
        text = f"The package manager for JavaScript dependencies is {manager}."
        yield Fact("JavaScript packages", text, "convention", ("package.json::packageManager",))


def node_manager(files: Files) -> str:
    return _declared_manager(files) or NODE_LOCKS.get(files.first(*NODE_LOCKS) or "", "npm")


def python_prefix(files: Files) -> str:
    """What runs a program in the project's environment."""
    if lock := files.first(*PYTHON_LOCKS):
        return f"{PYTHON_LOCKS[lock]} run "
    tools = (t for t in ("uv", "poetry") if value_at(files.data("pyproject.toml"), f"tool.{t}"))
    return next((f"{tool} run " for tool in tools), "")


def _declared_manager(files: Files) -> str | None:
    declared = value_at(files.data("package.json"), "packageManager")
    name = declared.partition("@")[0] if isinstance(declared, str) else None
    return name if name in NODE_LOCKS.values() else None


def _version(files: Files, place: str) -> tuple[str, str] | None:
    """The version at a place, and its anchor."""
    file, joint, rest = re.split(r"(::|=|$)", place, maxsplit=1)
    if joint == "::":
        version = value_at(files.data(file), rest)
    else:
        match = re.search(rest or r"^[\w/-]*?(\d[\w.]*|lts/\S+)", files.text(file), re.M)
        version = match and match[1].strip()
    return (version, place if joint == "::" else file) if is_quotable(version) else None


def _needs(stack: Stack, version: str) -> str:
    runtime = stack.platform.runtime
    is_bare = runtime in ("Go", "Java")  # As people write them: "Go 1.23".
    versioned = f"{runtime} {version}" if is_bare else f"{runtime} `{version}`"
    if not stack.is_main:
        return f"The project needs {versioned}."
    if runtime != stack.language:
        return f"The project's language is {stack.language}, on {versioned}."
    return (
        f"The project's language is {versioned if is_bare else f'{runtime}, version `{version}`'}."
    )
