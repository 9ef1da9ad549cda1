"""Where a workspace's packages are, and how to run the tests of one."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice
from typing import NamedTuple

from somna.code.runners import strings_in, value_at
from somna.exchange.manifests.facts import Fact, is_quotable, quoted
from somna.exchange.manifests.files import Files
from somna.exchange.manifests.stacks import NODE, Stack, node_manager
from somna.exchange.manifests.tasks import runner_tasks

MOST_PATTERNS, MOST_MEMBERS, MOST_SHOWN = 100, 50, 5
ONE_PACKAGE = {
    "pnpm": "pnpm --filter <name> test",
    "npm": "npm test -w <name>",
    "yarn": "yarn workspace <name> test",
    "bun": "bun run --filter <name> test",
    "Cargo": "cargo test -p <name>",
    "Go": "go test ./<folder>/...",
    "uv": "uv run --directory <folder> pytest",
}


class Layout(NamedTuple):
    tool: str
    anchor: str
    patterns: list[str]
    manifest: str  # The file that each package has.


def workspace_facts(files: Files, stacks: list[Stack]) -> Iterator[Fact]:
    """Only for the main language: a workspace that holds the docs site does not shape the work."""
    for stack in stacks:
        layout = _layout(files, stack) if stack.is_main else None
        if layout and (members := _members(files, layout)):
            places = quoted(_roots(layout.patterns), MOST_SHOWN)
            text = f"The {layout.tool} workspace has its {stack.language} packages in {places}."
            if places:
                text += _advice(files, layout, members)
                yield Fact(f"{stack.platform.runtime} workspace", text, anchors=(layout.anchor,))


def _layout(files: Files, stack: Stack) -> Layout | None:
    if stack.platform.topic == "Go":
        text = re.sub(r"//.*|^replace *\([^)]*|^replace.*", "", files.text("go.work"), flags=re.M)
        used = re.findall(r'(?m)^(?:use)?[ \t]*"?(\./[^\s"]+)', text)
        return Layout("Go", "go.work", used, "go.mod")
    if stack.platform.topic == NODE:
        tool = node_manager(files)
        place = "pnpm-workspace.yaml::packages" if tool == "pnpm" else "package.json::workspaces"
    elif stack.platform.topic == "Rust":
        tool, place = "Cargo", "Cargo.toml::workspace.members"
    elif stack.platform.topic == "Python":
        tool, place = "uv", "pyproject.toml::tool.uv.workspace.members"
    else:
        return None
    file, _, key = place.partition("::")
    patterns = strings_in(value_at(files.data(file), key), "packages")
    return Layout(tool, place, patterns, stack.manifest)


def _members(files: Files, layout: Layout) -> list[str]:
    """The folders of its packages."""
    globs = [_plain(each).replace("**/", "") for each in layout.patterns[:MOST_PATTERNS]]
    folders = (p.rpartition("/")[0] for p in files.checkout.ending_with(layout.manifest))
    members = (f for f in folders if f and any(fnmatchcase(f, glob) for glob in globs))
    return list(islice(members, MOST_MEMBERS))


def _plain(pattern: str) -> str:
    return pattern[:200].removeprefix("./").rstrip("/")


def _roots(patterns: list[str]) -> list[str]:
    """`apps/*` and `apps/**/*` both give `apps/`."""
    roots = (re.sub(r"(/\*+)+$", "", _plain(p)) for p in patterns if not p.startswith("!"))
    return [f"{root}/" for root in roots if root not in ("", ".")]


def _advice(files: Files, layout: Layout, members: list[str]) -> str:
    names = {f"test-{member.rpartition('/')[2]}" for member in members}
    for tasks in runner_tasks(files):
        for name, task in tasks.items():
            if re.sub("^test[:_]", "test-", name) in names and is_quotable(task.command):
                return f" Test one with its own task, such as `{task.command}`."
    manifests = (f"{member}/{layout.manifest}" for member in members)
    if layout.manifest == "package.json":
        has_tests = any("test" in files.targets(path) for path in manifests)
    else:
        paths = (layout.manifest, *manifests)
        has_tests = layout.tool != "uv" or any("pytest" in files.text(path) for path in paths)
    return f" Run one package's tests with `{ONE_PACKAGE[layout.tool]}`." if has_tests else ""
